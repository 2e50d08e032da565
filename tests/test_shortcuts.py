"""Text rules out only what is not there, however the code is spelled."""

import pytest

from lint_rules.rules.checking import check_source
from lint_rules.semantic import fields
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import MIN_OUTLINED_CHARACTERS, Project
from lint_rules.syntax.text import MAX_SEARCHES, Source

PADDING = "#\n" * MIN_OUTLINED_CHARACTERS
both_ways = pytest.mark.parametrize("plain", [False, True], ids=["usual", "plain"])

STORES = [
    "self.x = 1",
    "self.x: int = 1",
    "self.x: \\\n int = 1",
    "self.x, y = given",
    "self.x, *y, (z, given[0]) = given",
    "self.x, (given).y = given",
    "(self.x,  # one\n y) = given",
    "[self.x] = given",
    "y = self.x = 1",
    "(self.\n x) = 1",
    "self. x = 1",
    "(self.  # the field\n x) = 1",
    "self.\\\n x = 1",
    "for self.x in given: pass",
    "for self.x, y in given: pass",
    "with given as self.x: pass",
    "with given as self.x:\n            pass",
    "with given as (y, self.x), given as z:\n            pass",
    "setattr(self, 'x', 1)",
    "object.__setattr__(self, 'x', 1)",
    "self.__dict__['x'] = 1",
    "vars(self).update(x=1)",
    "if given:\n            self.x += 1",
]
READS = ["print(self.x, 1)", "if self.x:\n            pass", "x = 1", "print(x=1)", "given['x']"]


def source(tmp_path, text):
    return Source(str(tmp_path / "a.py"), text + PADDING)


def codes(tmp_path, text, code, plain):
    project = Project(Environment((str(tmp_path),)), plain=plain)
    verdict = check_source(project, source(tmp_path, text), frozenset({code}))
    return [finding.code for finding in verdict.findings]


@both_ways
@pytest.mark.parametrize("statement", STORES + READS)
def test_a_field_is_one_that_python_would_store(statement, plain, tmp_path):
    text = f"class A:\n    def method(self, given):\n        {statement}\n"
    compile(text, "a.py", "exec")
    [cls] = classes_in(Project(Environment(()), plain=plain).open(source(tmp_path, text)))
    assert fields.is_field(cls, "x") == (statement in STORES)


@both_ways
@pytest.mark.parametrize(
    "members",
    [
        "@property\n    def size(this):\n        return this.size",
        "@property\n    def size(self):\n        return getattr(self, 'size')",
        '@property\n    def size(self):\n        """Größe."""\n        return (self\n.size)',
        "def get(self):\n        return self.size\n    size = property (get)",
        "@property\n    def size(self):\n        return self.größe()\n"
        "    def größe(self):\n        return self.size",
    ],
)
def test_a_property_that_reads_itself(members, plain, tmp_path):
    text, made = f"class A:\n    {members}\n", {}
    exec(text, made)
    with pytest.raises(RecursionError):
        made["A"]().size  # noqa: B018
    assert codes(tmp_path, text, "LW107", plain) == ["LW107"]


@both_ways
@pytest.mark.parametrize(
    ("top", "inside", "maker", "found"),
    [
        ("import threading as threads", "pass", "threads.Lock", ["LW411"]),
        ("", "import threading", "threading.Lock", ["LW411"]),
        ("", "from threading import Lock", "Lock", ["LW411"]),
        ("from compat import threading", "pass", "threading.Lock", ["LW411"]),
        ("from compat import Lock", "pass", "Lock", ["LW411"]),
        ("import compat", "pass", "compat.Lock", ["LW411"]),
        ("from compat import (Lock  # renamed\n  as Guard)", "pass", "Guard", ["LW411"]),
        ("", "from threading import Lock as Guard", "Guard", ["LW411"]),
        ("from compat import Mutex", "pass", "Mutex", []),  # a stated limit
    ],
)
def test_a_lock_in_a_dataset(top, inside, maker, found, plain, write):
    root = write({"compat.py": "import threading\nfrom threading import Lock, Lock as Mutex\n"})
    text = f"""\
from torch.utils.data import Dataset
{top}
class A(Dataset):
    def __init__(self):
        {inside}
        self.guard = {maker}()
"""
    assert codes(root, text, "LW411", plain) == found


@both_ways
@pytest.mark.parametrize(
    ("top", "inside", "call", "found"),
    [
        ("import pickle", "pass", "pickle.dumps", ["LW411"]),
        ("import os, pickle as store", "pass", "store.dumps", ["LW411"]),
        ("from \\\n pickle import (\n dumps as keep)", "pass", "keep", ["LW411"]),
        ("", "import pickle", "pickle.dumps", ["LW411"]),
        ("from compat import pickle", "pass", "pickle.dumps", ["LW411"]),
        ("from compat import *", "pass", "pickle.dumps", ["LW411"]),
        ("import compat  # import pickle", "pass", "compat.pickle.dumps", []),  # a stated limit
    ],
)
def test_a_sink_counts_where_its_package_is_imported(top, inside, call, found, plain, write):
    root = write({"compat.py": "import pickle\n"})
    text = f"""\
{top}
class A:
    def __init__(self):
        self.key = lambda: 1
def main():
    {inside}
    {call}(A())
"""
    assert codes(root, text, "LW411", plain) == found


@pytest.mark.parametrize("earlier", [0, MAX_SEARCHES], ids=["searched", "indexed"])
@pytest.mark.parametrize(
    ("word", "rows"),
    [("size", {1, 2, 3}), ("__x", {4, 5}), ("__len__", {6}), ("a-b", {7}), ("absent", set())],
)
def test_a_much_searched_text_gives_the_same_rows(word, rows, earlier):
    text = Source("a.py", "size\na.size = size\n'size'\na.__x\na._A___x\n__len__\n'a-b'")
    for _ in range(earlier):
        text.rows_with("other")
    assert set(text.rows_with(word)) == rows
    assert text.is_indexed == bool(earlier)
