import functools
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from samples import MIXIN, WRAPPER

USER = "import unittest\nfrom mixins import Mixin\nclass Test(unittest.TestCase, Mixin): pass\n"
HARMLESS = MIXIN.replace("setUp", "setIt")


@pytest.fixture
def lintwrap(tool):
    """A new process each time, since the cache is what one leaves to the next."""
    return functools.partial(tool, "lintwrap")


@pytest.fixture(autouse=True)
def project(write):
    return write({"pyproject.toml": "[tool.lintwrap]\n", "user.py": USER, "wrapper.py": WRAPPER})


@pytest.fixture
def codes(lintwrap, project):
    """The codes that a run reports. It is repeated until the cache has nothing left to learn."""

    def state():
        return [file.read_bytes() for file in sorted(project.glob(".lintwrap_cache/*"))]

    def run(*arguments):
        outputs = set()
        for _ in range(50):
            before = state()
            outputs.add(lintwrap("check", "--output-format", "concise", *arguments).stdout)
            if state() == before:
                break
        assert state() == before
        [output] = outputs
        return [line.split()[1] for line in output.splitlines()]

    return run


def test_a_cached_run_reports_the_same_and_checks_nothing(codes, lintwrap, tool, write):
    write({"mixins.py": MIXIN})
    assert codes() == ["LW301", "LW101"]
    script = (
        "from lint_rules.frontends.cli import main as cli;"
        "from lint_rules.workspace.workspace import Workspace;"
        "del Workspace.check; cli.main()"
    )
    assert (
        tool("python", "-c", script, "check").stdout == lintwrap("check", "--no-cache").stdout != ""
    )


def test_an_edited_base_in_another_file(codes, write):
    write({"mixins.py": "from deeper import Mixin\n", "deeper.py": HARMLESS})
    assert codes("user.py") == []
    write({"deeper.py": MIXIN})  # of the same size
    assert codes("deeper.py") == []
    assert codes("user.py") == ["LW301"]


def test_a_module_that_appears_is_shadowed_and_goes(codes, write, project):
    assert codes("user.py") == []
    write({"mixins.py": MIXIN})
    assert codes("user.py") == ["LW301"]
    write({"mixins/__init__.py": HARMLESS})
    assert codes("user.py") == []
    (project / "mixins/__init__.py").unlink()
    assert codes("user.py") == ["LW301"]


def test_changed_settings(codes, write):
    write({"lib/mixins.py": MIXIN})
    assert codes() == ["LW101"]
    assert codes("--ignore", "LW101") == []
    settings = 'src = ["lib"]\nper-file-ignores = {"wrapper.py" = ["LW101"]}'
    write({"pyproject.toml": f"[tool.lintwrap]\n{settings}"})
    assert codes() == ["LW301"]


def test_a_cache_that_was_altered(codes, project):
    codes()
    [file] = project.glob(".lintwrap_cache/*.jsonl")
    file.write_bytes(file.read_bytes().replace(b"LW101", b"LW201"))
    assert codes() == ["LW101"]


def test_runs_at_once(lintwrap):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lintwrap, ["check"] * 6))
    assert {(result.returncode, result.stdout) for result in results} == {
        (1, lintwrap("check", "--no-cache").stdout)
    }


def test_the_cache_ignores_itself_in_git_and_can_be_turned_off(codes, project):
    codes("--no-cache")
    assert not (project / ".lintwrap_cache").exists()
    codes()
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    status = subprocess.run(
        ["git", "status", "-s", "--ignored"], cwd=project, capture_output=True, text=True
    )
    assert "!! .lintwrap_cache/" in status.stdout.splitlines()


def test_a_base_that_gains_a_hook_makes_its_subclass_a_candidate(codes, write):
    user = "from middle import Base\nclass User(Base):\n    def target(self): return self.other\n"
    write(
        {"user.py": user, "middle.py": "from core import Base\n", "core.py": "class Base: pass\n"}
    )
    assert codes("user.py") == []
    hook = "    def __getattr__(self, name): return getattr(self.target(), name)\n"
    write({"core.py": f"class Base:\n    def target(self): return ()\n{hook}"})
    assert codes("user.py") == ["LW101"]
