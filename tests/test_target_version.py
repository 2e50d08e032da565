"""Before Python 3.11 `object` has no `__getstate__`. A real Python 3.9 says what follows."""

import os
import subprocess
import sys
import textwrap
from typing import NamedTuple

import pytest
from driving import codes

from lint_rules import UsageError, check_paths
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.checking import check_source
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.syntax.text import read_source

DEFAULT_RULES = frozenset(code for code in RULES if not code.startswith("LW9"))
TEMPLATE = """\
import pickle
import sys

{classes}

def witness():
    original = {build}
    twin = pickle.loads(pickle.dumps(original))
    assert type(twin) is type(original) and {check}
"""
FAILED = 3
DRIVER = f"""
import sys
sys.path.insert(0, sys.argv[1])
from program import witness
try:
    witness()
except Exception:
    sys.exit({FAILED})
"""


class Program(NamedTuple):
    text: str
    breaks_before_3_11: bool


def program(*classes, build, check, breaks):
    text = "\n".join(map(textwrap.dedent, classes))
    return Program(TEMPLATE.format(classes=text, build=build, check=check), breaks)


def options(body, breaks):
    """A dict with attribute access."""
    text = "class Options(dict):\n" + textwrap.indent(textwrap.dedent(body), "    ")
    return program(text, build="Options(depth=2)", check="twin.depth == 2", breaks=breaks)


def wrapper(body, breaks, wrapped=None):
    """A wrapper of an object that has a `__getstate__`, unless another is given."""
    account = """
        class Account:
            def __init__(self):
                self.balance = 5

            def __getstate__(self):
                return {"balance": self.balance}
    """
    head = """
        class Audited:
            def __init__(self, auditor):
                self._account = Account()
                self.auditor = auditor
    """
    text = textwrap.dedent(head) + textwrap.indent(textwrap.dedent(body), "    ")
    check = "(twin.auditor, twin.balance) == ('Ida', 5)"
    return program(wrapped or account, text, build="Audited('Ida')", check=check, breaks=breaks)


def saver(body, breaks):
    """A class whose `__getstate__` has this body."""
    head = """
        class Job:
            def __init__(self):
                self.steps = 3

            def __getstate__(self):
    """
    text = textwrap.dedent(head) + textwrap.indent(textwrap.dedent(body), " " * 8)
    return program(text, build="Job()", check="twin.steps == 3", breaks=breaks)


GUARDS_ITS_FIELD = """
    def __getattr__(self, name):
        if name == "_account":
            raise AttributeError(name)
        return getattr(self._account, name)
"""
PROGRAMS = {
    "alias_of_get": options("__getattr__ = dict.get", breaks=True),
    "method_calls_get": options(
        """
        def __getattr__(self, name):
            return self.get(name)
        """,
        breaks=True,
    ),
    "lambda_calls_get": options("__getattr__ = lambda self, key: self.get(key)", breaks=True),
    "handler_returns_none": options(
        """
        def __getattr__(self, name):
            try:
                return self[name]
            except KeyError:
                return None
        """,
        breaks=True,
    ),
    "guard_lists_other_hooks": options(
        """
        def __getattr__(self, name):
            if name in ("__deepcopy__", "__setstate__"):
                raise AttributeError(name)
            return self.get(name)
        """,
        breaks=True,
    ),
    "guard_lists_getstate_too": options(
        """
        def __getattr__(self, name):
            if name in ("__deepcopy__", "__getstate__", "__setstate__"):
                raise AttributeError(name)
            return self.get(name)
        """,
        breaks=False,
    ),
    "get_behind_dunder_guard": options(
        """
        def __getattr__(self, name):
            if name.startswith("__"):
                raise AttributeError(name)
            return self.get(name)
        """,
        breaks=False,
    ),
    "alias_of_get_with_reducer": options(
        """
        __getattr__ = dict.get

        def __reduce__(self):
            return Options, (dict(self),)
        """,
        breaks=False,
    ),
    "wrapper_guards_its_field": wrapper(GUARDS_ITS_FIELD, breaks=True),
    "wrapper_tests_its_dict": wrapper(
        """
        def __getattr__(self, name):
            if "_account" not in vars(self):
                raise AttributeError(name)
            return getattr(self._account, name)
        """,
        breaks=True,
    ),
    "wrapper_reads_through_object": wrapper(
        """
        def __getattr__(self, name):
            return getattr(object.__getattribute__(self, "_account"), name)
        """,
        breaks=True,
    ),
    "wrapper_guards_private_names": wrapper(
        """
        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            return getattr(self._account, name)
        """,
        breaks=False,
    ),
    "wrapper_has_its_own_getstate": wrapper(
        GUARDS_ITS_FIELD
        + """
    def __getstate__(self):
        return dict(self.__dict__)
""",
        breaks=False,
    ),
    "wrapped_has_no_getstate": wrapper(
        GUARDS_ITS_FIELD,
        wrapped="""
        class Account:
            balance = 5
        """,
        breaks=False,
    ),
    "super_getstate": saver("return dict(super().__getstate__())", breaks=True),
    "object_getstate": saver("return dict(object.__getstate__(self))", breaks=True),
    "object_behind_hasattr": saver(
        """
        if hasattr(object, "__getstate__"):
            return dict(object.__getstate__(self))
        return dict(self.__dict__)
        """,
        breaks=False,
    ),
    "hook_only_on_old_pythons": options(
        """
        __getattr__ = dict.get

        if sys.version_info < (3, 11):
            def __getstate__(self):
                return None
        """,
        breaks=False,
    ),
    "hook_only_on_new_pythons": options(
        """
        __getattr__ = dict.get

        if sys.version_info.minor >= 11:
            def __getstate__(self):
                return None
        """,
        breaks=True,
    ),
    "class_for_each_version": program(
        """
        if sys.version_info >= (3, 11):
            class Job:
                def __init__(self):
                    self.steps = 3

                def __getstate__(self):
                    return dict(super().__getstate__())
        else:
            class Job:
                steps = 3
        """,
        build="Job()",
        check="twin.steps == 3",
        breaks=False,
    ),
    "super_behind_version_test": saver(
        """
        if sys.version_info >= (3, 11):
            return dict(super().__getstate__())
        return dict(self.__dict__)
        """,
        breaks=False,
    ),
    "super_after_early_return": saver(
        """
        if sys.version_info[:2] < (3, 11):
            return dict(self.__dict__)
        return dict(super().__getstate__())
        """,
        breaks=False,
    ),
    "super_behind_too_low_a_version": saver(
        """
        if sys.version_info >= (3, 8):
            return dict(super().__getstate__())
        return dict(self.__dict__)
        """,
        breaks=True,
    ),
    "super_behind_hasattr": saver(
        """
        if hasattr(super(), "__getstate__"):
            return dict(super().__getstate__())
        return dict(self.__dict__)
        """,
        breaks=False,
    ),
    "super_with_handler": saver(
        """
        try:
            return dict(super().__getstate__())
        except AttributeError:
            return dict(self.__dict__)
        """,
        breaks=False,
    ),
}

each_program = pytest.mark.parametrize("name", PROGRAMS)


@pytest.fixture
def path(name, tmp_path):
    path = tmp_path / "program.py"
    path.write_text(PROGRAMS[name].text)
    return path


def breaks_under(python, path):
    run = subprocess.run(
        [python, "-I", "-B", "-c", DRIVER, path.parent], capture_output=True, text=True
    )
    assert run.returncode in (0, FAILED), run.stderr
    return run.returncode == FAILED


def messages(path, environment):
    verdict = check_source(Project(environment), read_source(str(path)), DEFAULT_RULES)
    return [f"{finding.code} {finding.message}" for finding in verdict.findings]


@each_program
def test_python_3_9_bears_out_the_label(name, path, old_python):
    assert breaks_under(old_python, path) == PROGRAMS[name].breaks_before_3_11


@each_program
def test_it_works_on_this_python(path):
    assert not breaks_under(sys.executable, path)


@each_program
def test_an_old_target_reports_what_breaks_there(name, path):
    found = messages(path, Environment(target=(3, 9)))
    assert bool(found) == PROGRAMS[name].breaks_before_3_11, found


@each_program
def test_the_default_target_reports_nothing(path):
    assert messages(path, Environment()) == []


BREAKS_ON_OLD = PROGRAMS["alias_of_get"].text


def requires(specifiers):
    return f'[project]\nrequires-python = "{specifiers}"\n'


@pytest.mark.parametrize(
    ("pyproject", "is_old"),
    [
        ("", False),
        (requires(">=3.9"), True),
        (requires(">= 3.10.4, <4"), True),
        (requires(">3.10"), True),
        (requires("~=3.8"), True),
        (requires("==3.10.*"), True),
        (requires(">=3"), True),
        (requires(">=2.7, !=3.0.*"), True),
        (requires(">=3.10, !=3.10.*"), False),
        (requires(">=3.8, >=3.12"), False),
        (requires(">=3.11"), False),
        (requires("<=3.13"), False),
        (requires("whichever"), False),
        ("\ufeff" + requires(">=3.9").replace("\n", "\r\n"), True),
        ("[project]\nrequires-python = 3.9\n", False),
        ("[project\nrequires-python = '>=3.9'\n", False),
        ("[tool.other]\nrequires-python = '>=3.9'\n", False),
        (requires(">=3.9") + "[tool.lintwrap]\ntarget-version = 'py312'\n", False),
        (requires(">=3.12") + "[tool.lintwrap]\ntarget-version = 'py37'\n", True),
    ],
)
def test_the_pyproject_names_the_target(write, pyproject, is_old):
    root = write({"pyproject.toml": pyproject, "pkg/a.py": BREAKS_ON_OLD})
    assert bool(check_paths(root)) == is_old


def test_the_caller_overrules_the_files(write):
    files = {"pyproject.toml": requires(">=3.9"), "pkg/lintwrap.toml": ""}
    root = write(files | {"pkg/a.py": BREAKS_ON_OLD})
    assert check_paths(root)
    assert check_paths(root, config=root / "pyproject.toml")
    assert not check_paths(root, target_version="py311")
    assert not check_paths(root, isolated=True)
    assert check_paths(root, isolated=True, target_version="py310")


def test_a_version_that_is_misspelt_is_refused(write):
    root = write({"a.py": ""})
    with pytest.raises(UsageError, match="--target-version must be a version such as"):
        check_paths(root, target_version="3.9")
    write({"lintwrap.toml": "target-version = 3.9"})
    with pytest.raises(UsageError, match="`target-version` must be a version such as"):
        check_paths(root)


def test_the_cache_and_flake8_follow_the_target(write, lintwrap, tool):
    root = write({"pyproject.toml": requires(">=3.11"), "a.py": BREAKS_ON_OLD})
    os.utime(root / "a.py", (1, 1))
    check = "check", "--output-format=concise"
    assert codes(lintwrap(*check)) == codes(tool("flake8", "--select=LW")) == []
    assert codes(lintwrap(*check, "--target-version=py39")) == ["LW103"]
    write({"pyproject.toml": requires(">=3.10")})
    assert codes(lintwrap(*check)) == codes(tool("flake8", "--select=LW")) == ["LW103"]


def test_a_class_that_only_a_later_python_defines_is_checked(write):
    text = """
        import sys

        if sys.version_info >= (3, 13):
            from unittest import TestCase as Base

            class Mixin:
                def setUp(self):
                    self.ready = True

            class Test(Base, Mixin):
                pass
        else:
            Base = object

        if sys.version_info < (3, 9):
            from unittest import TestCase

            class Never(TestCase, Mixin):
                pass
    """
    found = check_paths(write({"a.py": text}), target_version="py39")
    assert [(each.code, each.span.row) for each in found] == [("LW301", 10)]
