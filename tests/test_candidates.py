"""The index spares the files and classes that concern no rule, and never one that does."""

import pytest

from lint_rules.models.estimators import ESTIMATORS
from lint_rules.rules import triggers
from lint_rules.rules.candidates import INHERITED, is_candidate, is_candidate_class
from lint_rules.rules.catalogue import HOOKS
from lint_rules.rules.checking import check_source
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import MIN_OUTLINED_CHARACTERS, Project
from lint_rules.syntax.text import read_source

PADDING = "#\n" * MIN_OUTLINED_CHARACTERS
HARMLESS = "class Base:\n    pass\n"
HOOKED = """\
class Base:
    def __init__(self):
        self.handle = object()
    def __getstate__(self):
        state = self.state()
        del state["handle"]
        return state
    def state(self):
        return dict(self.__dict__)
"""
BODY = "    def state(self):\n        return self.__dict__\n"  # which the inherited hook then edits

# Each is a way from `app/user.py` to `Base`: the code before the class, its base, and other files.
FOLLOWED = {
    "absolute": ("from app.core import Base", "Base", {}),
    "relative": ("from .core import Base", "Base", {}),
    "renamed": ("from .core import (Base  # the usual one\n  as Root)", "Root", {}),
    "module": ("from . import core", "core.Base", {}),
    "renamed module": ("import app.core as parts", "parts.Base", {}),
    "dotted": ("import app.core", "app.core.Base", {}),
    "subscript": ("from .core import Base", "Base[list[int]]", {}),
    "keyword": ("import abc\nfrom .core import Base", "Base, metaclass=abc.ABCMeta", {}),
    "optional": ("try: from .core import Base\nexcept ImportError: raise", "Base", {}),
    "package": ("from app import Base", "Base", {"app/__init__.py": "from .core import Base"}),
    "grandchild": (
        "from .middle import Middle",
        "Middle",
        {"app/middle.py": "from .core import Base\nclass Middle(Base): pass"},
    ),
    "ring": (
        "from .middle import Base",
        "Base",
        {"app/middle.py": "from .user import Base\nfrom .core import Base"},
    ),
    "library": ("from kit import Base", "Base", {"site/kit/__init__.py": "from .core import Base"}),
}
LEFT_TO_THE_RESOLVER = {
    "star": ("from .core import *", "Base", {}),
    "star over a class": ("class Base: pass\nfrom .core import *", "Base", {}),
    "alias": ("from . import core\nclass Root: pass\nRoot = core.Base", "Root", {}),
    "annotated": ("from . import core\nclass Root: pass\nRoot: type = core.Base", "Root", {}),
    "bracketed": ("from . import core\nclass Root: pass\n(Root # a\n) = core.Base", "Root", {}),
    "continued": ("from . import core\nclass Root: pass\nRoot \\\n = core.Base", "Root", {}),
    "built-in name": ("from . import core\nint = core.Base", "int", {}),
    "attribute": ("from . import core\nclass Kinds:\n    Root = core.Base", "Kinds.Root", {}),
    "commented": ("from .core import Base", "Base  # the usual one\n", {}),
    "call": ("import six\nfrom .core import Base", "six.with_metaclass(type, Base)", {}),
}
WAYS = FOLLOWED | LEFT_TO_THE_RESOLVER


@pytest.fixture
def program(write):
    """program(way, base) gives a project, and the file with a subclass of that base."""

    def make(way, base):
        before, spelling, others = way
        user = f"{before}\nclass User({spelling}):\n{BODY}{PADDING}"
        files = {"app/__init__.py": "", "app/core.py": base, "site/kit/core.py": base}
        root = write(files | {"app/user.py": user} | others)
        project = Project(Environment((str(root),), (str(root / "site"),)))
        return project, read_source(str(root / "app/user.py"))

    return make


@pytest.mark.parametrize("way", WAYS)
def test_an_inherited_hook_is_found_however_the_base_is_reached(way, program):
    findings = check_source(*program(WAYS[way], HOOKED), frozenset({"LW401"})).findings
    assert [finding.symbol for finding in findings] == ["User"]


@pytest.mark.parametrize("way", FOLLOWED)
def test_no_file_is_outlined_for_a_base_that_brings_nothing(way, program, monkeypatch):
    monkeypatch.setattr(Project, "_read", None)
    assert check_source(*program(FOLLOWED[way], HARMLESS), frozenset({"LW401"})).findings == []


@pytest.mark.parametrize(
    ("before", "base", "matters"),
    [
        ("", "ValueError", True),
        ("import collections", "collections.OrderedDict", True),
        ("from torch import nn", "nn.Linear", True),
        ("import flax.linen as nn", "nn.Module", True),
        ("import abc", "abc.ABC", False),
        ("from unittest import TestCase", "TestCase", False),
        ("from absent import Base", "Base", False),
    ],
)
def test_a_library_base_counts_by_its_model(before, base, matters, program):
    assert is_candidate(*program((before, base, {}), HARMLESS)) == matters


@pytest.mark.parametrize("base", [b"\xff", "class Base:\n<<<<<<< ours\n", "class Bas e:\n'''"])
def test_an_unreadable_base_is_reported_at_its_subclass(base, program):
    findings = check_source(*program(FOLLOWED["relative"], base), frozenset({"LW001"})).findings
    assert [finding.symbol for finding in findings] == ["User"]


def test_a_name_that_imports_lengthen_for_ever(program):
    ring = {"site/kit/__init__.py": "from other.b import a", "site/other.py": "from kit.a import b"}
    way = "from kit import a", "a", ring
    assert check_source(*program(way, HARMLESS), frozenset({"LW401"})).findings == []


def test_only_the_classes_with_a_sign_are_candidates(program):
    before = """\
from .core import Base
class Quiet(Base): pass
class Failure(ValueError): pass
class Joined(Base, int): pass
class Sized(Base):
    @property
    def size(self): ...
"""
    project, source = program((before, "Quiet", {}), HARMLESS)
    chosen = [cls for cls in classes_in(project.open(source)) if is_candidate_class(project, cls)]
    assert [cls.name for cls in chosen] == ["Failure", "Joined", "Sized"]


@pytest.mark.parametrize("hook", sorted({*HOOKS, "__getnewargs__", "__getnewargs_ex__"}))
@pytest.mark.parametrize("header", ["Alone", "Derived(int)"])
def test_a_class_with_a_hook_of_its_own_is_a_candidate(header, hook, program):
    project, source = program((f"class {header}:\n    def {hook}(self): ...", "", {}), HARMLESS)
    hooked, _ = classes_in(project.open(source))
    assert is_candidate(project, source)
    assert is_candidate_class(project, hooked)


def test_entries_are_searched_for_every_base_that_gives_a_trigger():
    assert INHERITED.bases == triggers._TELLING_BASES.keys() | ESTIMATORS
