"""A safe fix breaks nothing in the project, and one that is held back says why.

In each project `works()` returns and `witness()` raises before it is fixed.
"""

import re
import shutil
from pathlib import Path

import pytest
import witnesses
from driving import STATE, parsed
from samples import WRAPPER, notebook

PROJECTS = Path(__file__).with_name("projects")
SUBCLASS = "from a import Wrapper\n\n\nclass Inner(Wrapper):\n    pass\n"


def test_what_worked_still_does(lintwrap, tmp_path):
    homes = [Path(shutil.copytree(each, tmp_path / each.name)) for each in PROJECTS.iterdir()]
    programs = [home / "main.py" for home in homes]
    assert all(seen.startswith("raises") for seen in witnesses.run(programs, "witness").values())
    for home in homes:
        assert lintwrap("check", "--fix", cwd=home).returncode == 1, home.name
    assert witnesses.run(programs, "works") == dict.fromkeys(programs, "returns")


@pytest.mark.parametrize(
    "user",
    [
        "from a import Wrapper\n\nWrapper([]).append(1)\n",
        "import a\n\n\ndef f(x: a.Wrapper):\n    return isinstance(x, (a.Wrapper, int))\n",
        "import copy\n\nfrom a import Wrapper\n\ncopy.deepcopy(Wrapper([]))\n",
        "from a import Wrapper\n\n__all__ = ['Wrapper']\n",
        "# class Inner(Wrapper):\n",
    ],
)
def test_a_plain_use_holds_no_fix_back(lintwrap, write, user):
    root = write({"pyproject.toml": "", "a.py": WRAPPER, "b.py": user})
    assert lintwrap("check", "--fix", "a.py").returncode == 0
    assert "raise AttributeError" in (root / "a.py").read_text()


@pytest.mark.parametrize(
    ("name", "user", "why"),
    [
        ("app/b.py", SUBCLASS, "app/b.py:4 derives from `Wrapper`"),
        ("left_out/b.py", SUBCLASS, "left_out/b.py:4 derives from `Wrapper`"),
        ("b.ipynb", notebook(SUBCLASS), "b.ipynb derives from `Wrapper`"),
        ("b.py", "import a\n\nInner = type('Inner', (a.Wrapper,), {})\n", "b.py:3 hands on"),
        ("b.py", "import a\n\na.Wrapper.size = 1\n", "b.py:3 changes `Wrapper`"),
        ("b.py", "class Inner(Wrapper:\n", "b.py may use it, and cannot be read"),
    ],
)
def test_a_user_anywhere_in_the_project_makes_it_unsafe(lintwrap, write, name, user, why):
    settings = '[tool.lintwrap]\nextend-exclude = ["left_out"]\n'
    root = write({"pyproject.toml": settings, "a.py": WRAPPER, name: user})
    for flag in "--fix", "--diff":
        run = lintwrap("check", flag, "a.py")
        assert f"a.py:6: LW101 was not fixed: it is unsafe here, as {why}" in run.stderr
    [finding] = parsed(lintwrap("check", "--fix", "--output-format=json", "a.py"))
    assert finding["fix"]["applicability"] == "unsafe"
    assert (root / "a.py").read_text() == WRAPPER
    assert lintwrap("check", "--fix", "--unsafe-fixes", "a.py").returncode == 0


def test_another_class_with_such_a_field_holds_no_fix_back(lintwrap, write):
    other = "class Door:\n    def is_open(self):\n        return self.lock is None\n"
    write({"pyproject.toml": "", "a.py": STATE, "b.py": other})
    assert lintwrap("check", "--fix").returncode == 0


def test_no_fix_is_safe_over_a_base_that_cannot_be_resolved(lintwrap, write):
    code = "from absent import Base\n" + re.sub(r"(class \w+):", r"\1(Base):", STATE)
    root = write({"pyproject.toml": "", "a.py": code})
    [finding] = parsed(lintwrap("check", "--fix", "--output-format=json"))
    assert finding["fix"]["applicability"] == "unsafe"
    assert (root / "a.py").read_text() == code


@pytest.mark.parametrize(("imports", "status"), [("import a\n", 1), ("", 0)], ids=["met", "apart"])
def test_only_code_that_can_meet_the_class_holds_a_fix_back(lintwrap, write, imports, status):
    tester = "def is_open(thing):\n    return thing.lock is None\n"
    write({"pyproject.toml": "", "a.py": STATE, "b.py": tester, "main.py": imports + "import b\n"})
    assert lintwrap("check", "--fix").returncode == status
