"""Errors and warnings, `--min-severity`, findings with one cause, and `--add-noqa`."""

import json

import pytest
from driving import STATE, STRICT, USES_MIXIN, codes, parsed, places
from samples import MIXIN, WRAPPER, notebook, valid_sarif

from lint_rules import UsageError, check_paths, check_source

ERROR = """\
class Late(Exception):
    def __init__(self, days, fee):
        super().__init__(f"{days} days cost {fee}")
"""
NET = """\
import torch

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.act = lambda x: x
"""
HOLDER = """
class Shop:
    def __init__(self):
        self.till = Wrapper([])

    def clone(self):
        return self
"""


@pytest.mark.parametrize(
    ("text", "path", "severity", "reason"),
    [
        (WRAPPER, "a.py", "warning", "nothing suggests"),
        (WRAPPER + "# copy.copy(Wrapper([]))\n", "a.py", "warning", "nothing suggests"),
        (WRAPPER + "from copy import deepcopy as d\nd(Wrapper([]))\n", "a.py", "error", "copies"),
        (WRAPPER + "import copy\nw = Wrapper([])\ncopy.copy(w)\n", "test_a.py", "error", "copies"),
        (WRAPPER + "    def copy(self): ...\n", "a.py", "error", "`Wrapper.copy` shows"),
        (WRAPPER + HOLDER, "a.py", "error", "a `Shop` holds an instance"),
        (WRAPPER + HOLDER.replace("clone", "close"), "a.py", "warning", "nothing suggests"),
        (WRAPPER.replace("Wrapper", "Wrapper(list)"), "a.py", "error", "public container"),
        ("import gym\n" + WRAPPER.replace("Wrapper", "W(gym.Env)"), "a.py", "error", "environment"),
        (WRAPPER.replace("self.wrapped, n", "self, n"), "test_a.py", "error", "ordinary use"),
        (ERROR, "a.py", "error", "public exception"),
        (ERROR, "contest.py", "error", "public exception"),
        (ERROR, "_a.py", "warning", "nothing suggests"),
        (ERROR, "test_a.py", "warning", "test or vendored"),
        (ERROR.replace("Late", "_Late"), "a.py", "warning", "nothing suggests"),
        (ERROR.replace("days, fee", "days, fee=0"), "a.py", "warning", "what it prints"),
        (STATE, "a.py", "error", "`Job.__getstate__` shows"),
        (NET, "a.py", "warning", "the usual ways"),
        (NET.replace("nn.Module", "utils.data.Dataset"), "a.py", "error", "DataLoader"),
        (STRICT, "a.py", "warning", "works today"),
    ],
)
def test_what_decides_the_severity(tmp_path, text, path, severity, reason):
    [finding] = check_source(text, tmp_path / path, isolated=True, strict=True)
    assert finding.severity == severity
    assert finding.steps[-1].message.startswith(f"{severity}: ")
    assert reason in finding.steps[-1].message


def test_a_private_module_makes_public_what_its_package_hands_on(write):
    two = ERROR + ERROR.replace("Late", "Lost")
    root = write({"shop/__init__.py": "from ._errors import Late", "shop/_errors.py": two})
    assert [each.severity for each in check_paths(root)] == ["error", "warning"]


def test_a_vendored_folder_need_not_be_a_package(write):
    root = write({"pyproject.toml": "", "shop/_vendor/late/__init__.py": ERROR, "late.py": ERROR})
    assert [each.severity for each in check_paths(root)] == ["error", "warning"]


@pytest.fixture
def both(write):
    return write({"a.py": WRAPPER, "b.py": ERROR})


def test_each_format_has_its_own_levels(both, lintwrap):
    def report(format):
        return lintwrap("check", f"--output-format={format}")

    assert [each["severity"] for each in parsed(report("json"))] == ["warning", "error"]
    assert [each["severity"] for each in parsed(report("gitlab"))] == ["minor", "major"]
    results = valid_sarif(report("sarif").stdout)["results"]
    assert [each["level"] for each in results] == ["warning", "error"]
    assert [line.split()[0] for line in report("github").stdout.splitlines()] == [
        "::warning",
        "::error",
    ]
    assert "= warning: " in report("full").stdout and "= error: " in report("full").stdout
    assert "warning" not in report("concise").stdout
    assert "1 error, 1 warning" in report("concise").stderr


def test_min_severity_under_every_front(both, write, lintwrap, tool):
    assert codes(lintwrap("check", "--min-severity=error")) == ["LW403"]
    hidden = lintwrap("check", "--min-severity=error", "a.py")
    assert (hidden.returncode, hidden.stdout) == (0, "")
    assert "hides 1 warning" in hidden.stderr
    assert [each.code for each in check_paths(both, min_severity="error")] == ["LW403"]

    write({"lintwrap.toml": 'min-severity = "error"'})
    assert codes(lintwrap("check")) == codes(tool("flake8", "--select=LW")) == ["LW403"]
    assert codes(lintwrap("check", "--min-severity=warning")) == ["LW101", "LW403"]
    lintwrap("check", "--fix")
    assert (both / "a.py").read_text() == WRAPPER


def test_an_unknown_severity_is_refused(both, write, lintwrap):
    assert lintwrap("check", "--min-severity=fatal").returncode == 2
    with pytest.raises(UsageError, match="fatal"):
        check_paths(both, min_severity="fatal")
    write({"lintwrap.toml": 'min-severity = "errors"'})
    assert '"warning" or "error"' in lintwrap("check").stderr


def test_a_hidden_warning_keeps_its_baseline_entry_and_its_comment(both, write, lintwrap):
    flags = "check", "--baseline=known.json", "--extend-select=LW002"
    write({"c.py": WRAPPER.rstrip() + "  # lintwrap: ignore[LW101]\n"})
    lintwrap(*flags, "--update-baseline")
    recorded = (both / "known.json").read_bytes()
    run = lintwrap(*flags, "--min-severity=error")
    assert run.returncode == 0 and "stale" not in run.stderr
    lintwrap(*flags, "--min-severity=error", "--update-baseline")
    assert (both / "known.json").read_bytes() == recorded


def test_findings_with_one_cause_are_explained_once(write, lintwrap):
    write({"mixins.py": MIXIN, "a.py": USES_MIXIN, "b.py": WRAPPER, "c.py": USES_MIXIN})
    write({"d.py": WRAPPER})
    full = lintwrap("check").stdout
    assert [place[0] for place in places(full)] == ["a.py", "c.py", "b.py", "d.py"]
    assert (full.count("MRO:"), full.count("RecursionError")) == (1, 2)
    assert "the same cause is behind 1 more:\nc.py:6:1: LW301" in full


def test_add_noqa_silences_each_finding_and_changes_nothing_else(write, lintwrap):
    commented = WRAPPER.rstrip() + "  # type: ignore\n"
    root = write(
        {
            "a.py": ("# coding: latin-1\n# é\n" + STATE).replace("\n", "\r\n").encode("latin-1"),
            "b.py": commented,
            "c.ipynb": notebook("%time pass", STATE),
            "d.py": "class Broken(:\n",
        }
    )
    before = {path: path.read_bytes() for path in root.iterdir()}
    run = lintwrap("check", "--add-noqa")
    assert codes(run) == codes(lintwrap("check")) == ["LW001"]
    assert "Added a comment for 3 findings. 1 finding cannot take one." in run.stderr
    assert (root / "b.py").read_text().endswith("# type: ignore  # lintwrap: ignore[LW101]\n")
    for name in "a.py", "c.ipynb":
        after = (root / name).read_bytes()
        assert after.replace(b"  # lintwrap: ignore[LW401]", b"") == before[root / name] != after
    assert json.loads((root / "c.ipynb").read_text())


def test_add_noqa_on_stdin_and_with_other_ways_to_write(lintwrap):
    run = lintwrap("check", "--add-noqa", "-", stdin=WRAPPER)
    assert (run.returncode, run.stdout) == (0, WRAPPER.rstrip() + "  # lintwrap: ignore[LW101]\n")
    assert lintwrap("check", "--add-noqa", "-", stdin="x = 1\n").stdout == "x = 1\n"
    assert lintwrap("check", "--add-noqa", "--fix").returncode == 2
