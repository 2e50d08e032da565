"""Subclasses in other files answer a finding on their base, through every front alike."""

import subprocess
import sys

import pytest
from driving import STATE, codes

from lint_rules import check_paths, check_source
from lint_rules.semantic.index import ProjectIndex
from lint_rules.syntax.entry import Entry

STORE = """\
class Store:
    def __init__(self):
        self.name = "a"

    def __getstate__(self):
        state = dict(self.__dict__)
        del state["connection"]
        return state
"""
SETS_IT = """\
class DiskStore(Store):
    def __init__(self):
        super().__init__()
        self.connection = None
"""
IMPORT, IDLE = "from base import Store\n", "class IdleStore(Store):\n    pass\n"
LOWERED = """\
class Lowered:
    def __getattr__(self, name):
        return super().__getattr__(name.lower())
"""
TABLE = """\
from base import Lowered
class Table:
    def __getattr__(self, name):
        raise AttributeError(name)
class Headers(Lowered, Table):
    pass
"""
SHAPE = """\
class Shape:
    @property
    def radius(self):
        return self.diameter / 2

    @property
    def diameter(self):
        return self.radius * 2
"""
FORWARDER = """\
class Forwarder:
    def __init__(self):
        self.count = 0

    def __getattr__(self, name):
        return getattr(self.target, name)
"""


def pickling(name):
    return f"import pickle\npickle.dumps({name}())\n"


# The base, the program that uses it, and the code that is reported if the program fails.
PROGRAMS = {
    "a field": (STORE, IMPORT + SETS_IT + pickling("DiskStore"), "LW408"),
    "a renamed base": (
        STORE,
        "from base import Store as Old\n"
        + SETS_IT.replace("(Store", "(Old")
        + pickling("DiskStore"),
        "LW408",
    ),
    "a class in between": (
        STORE,
        IMPORT + IDLE + SETS_IT.replace("(Store", "(IdleStore") + pickling("DiskStore"),
        "LW408",
    ),
    "a subclass that does not": (STORE, IMPORT + SETS_IT + IDLE + pickling("IdleStore"), "LW408"),
    "the base itself": (STORE, IMPORT + SETS_IT + pickling("Store"), "LW408"),
    "another class of that name": (
        STORE,
        "import base\nclass Store: pass\n" + SETS_IT + pickling("base.Store"),
        "LW408",
    ),
    "a later base": (LOWERED, TABLE + "assert not hasattr(Headers(), 'X')\n", "LW105"),
    "a property": (
        SHAPE,
        "from base import Shape\nclass Unit(Shape):\n    radius = 1\nUnit().diameter\n",
        "LW107",
    ),
    "no property": (
        SHAPE,
        "from base import Shape\nclass Unit(Shape):\n    size = 1\nUnit().diameter\n",
        "LW107",
    ),
    "a class attribute": (
        FORWARDER,
        "from base import Forwarder\nclass Text(Forwarder):\n    target = ''\nText().upper()\n",
        "LW101",
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_base_is_reported_if_its_program_fails(name, write):
    base, main, code = PROGRAMS[name]
    root = write({"pyproject.toml": "", "base.py": base, "main.py": main})
    assert [finding.code for finding in check_source(base, isolated=True)] == [code]
    fails = subprocess.run(
        [sys.executable, "-B", "main.py"], cwd=root, capture_output=True
    ).returncode
    found = check_paths([root / "base.py"])
    assert [finding.code for finding in found] == ([code] if fails else [])


def test_every_front_gives_the_same_answer(lintwrap, tool, write):
    write({"pyproject.toml": "", "base.py": STORE, "app/main.py": IMPORT + SETS_IT})
    assert codes(lintwrap("check", "base.py")) == codes(lintwrap("check")) == []
    assert codes(lintwrap("check", "../base.py", cwd="app")) == []
    assert codes(lintwrap("check", "--stdin-filename=base.py", "-", stdin=STORE)) == []
    assert codes(tool("flake8", "--select=LW", "base.py")) == []


@pytest.mark.parametrize("flags", [[], ["--isolated"]], ids=["loose", "isolated"])
def test_without_a_root_the_working_folder_has_no_say(lintwrap, write, flags):
    files = {"shop/__init__.py": "", "shop/base.py": STORE}
    write(files | {"main.py": "from shop.base import Store\n" + SETS_IT, "other/a.txt": ""})
    for folder, path in (".", "shop"), ("shop", "base.py"), ("other", "../shop"):
        assert codes(lintwrap("check", *flags, path, cwd=folder)) == []


def test_the_cache_follows_files_that_the_base_never_imports(lintwrap, write, monkeypatch):
    monkeypatch.setattr("lint_rules.workspace.cache._FINE_TICK", 0)
    root = write({"pyproject.toml": "", "base.py": STORE})

    def found():
        first, again = (codes(lintwrap("check", "base.py")) for _ in range(2))
        assert first == again
        return first

    assert found() == ["LW408"]
    write({"app/main.py": IMPORT + SETS_IT})
    assert found() == []
    with monkeypatch.context() as patch:  # the answer is kept
        patch.setattr("lint_rules.rules.revising.revised", None)
        assert found() == []
    write({"app/main.py": IMPORT + IDLE})
    assert found() == ["LW408"]
    write({"app/main.py": IMPORT + SETS_IT})
    assert found() == []
    (root / "app/main.py").unlink()
    assert found() == ["LW408"]


def test_other_findings_never_pay_for_the_project(lintwrap, write, monkeypatch):
    monkeypatch.setattr("lint_rules.workspace.withdrawal.answered", None)
    write({"pyproject.toml": "", "a.py": STATE, "b.py": IDLE})
    assert codes(lintwrap("check", "a.py")) == ["LW401"]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("import a.b as c, d", {("a.b", "", "c"), ("d", "", "")}),
        ("from . import (b,  # (c)\n d as\n e)", {(".", "b", ""), (".", "d", "e")}),
        ("from ..a .b import\\\n c", {("..a.b", "c", "")}),
        ("from \\\n a \\\n import b, \\\n c", {("a", "b", ""), ("a", "c", "")}),
        ("from.a import*", {(".a", "*", "")}),
        ("from from_a import importer", {("from_a", "importer", "")}),
        ("def f():\n    x = 1; import a", {("a", "", "")}),
        ("# taken from here\nimport a", {("a", "", "")}),
        ("# taken from here \\\nimport a", {("a", "", "")}),
        ("# we import \\\nfrom a import b", {("a", "b", "")}),
        ("# we import (\nfrom a import b", {("a", "b", "")}),
        ("from a import (  # import c\n b)", {("a", "b", "")}),
    ],
)
def test_an_entry_has_every_import(code, names):
    compile(code, "a.py", "exec")
    assert names <= set(Entry(code).imports())


def test_files_meet_where_one_program_imports_both(write):
    root = write(
        {
            "shop/__init__.py": "",
            "shop/model.py": "import logging\n",
            "shop/util.py": "",
            "shop/unused.py": "",
            "shop/views.py": "from . import model\nfrom .util import clone\n",
            "tests/conftest.py": "from shop.views import index\n",
            "tests/test_a.py": "import helper\n",
            "tests/helper.py": "",
            "other/__init__.py": "",
            "other/logging.py": "",
        }
    )
    index = ProjectIndex(map(str, root.rglob("*.py")), {})
    apart = set(index.paths) - index.meeting([str(root / "shop/model.py")])
    assert apart == {
        str(root / name) for name in ("shop/unused.py", "other/__init__.py", "other/logging.py")
    }
