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
FRAGILE = """\
class Job:
    def __getstate__(self):
        return {"name": self.name}

    def __setstate__(self, state):
        self.name = state["title"]

    def __init__(self):
        self.name = "job"
"""
SAVED_ONCE = """\
class Run:
    def __init__(self, sampler):
        self.sampler, self.rounds = sampler, 0

    def __getstate__(self):
        state = self.__dict__.copy()
        del state["sampler"]
        return state
"""
GIVEN_A_FIELD = """\
class Published:
    def attach(self, broker):
        self.broker = broker

    def __getstate__(self):
        state = self.__dict__.copy()
        del state["broker"]
        return state
"""
WORKER = """\
import multiprocessing

class Worker:
    def __init__(self):
        self.child = None

    def start(self):
        self.child = multiprocessing.Process(target=self.work)
        self.child.start()
        return self.child.pid

    def work(self):
        print("working")

    @property
    def pid(self):
        return self.child and self.child.pid

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "child"}
"""
SAVES_NOTHING = WORKER[: WORKER.rindex("{")] + "{}\n"
SHOWN = """\
import torch

class ShapeMixin:
    def extra_repr(self):
        return f"shape={self.shape}"

class Net(torch.nn.Module, ShapeMixin): ...
"""
SOMEONE_ELSE = "only if someone else copies it"


@pytest.mark.parametrize(
    ("text", "path", "severity", "reason"),
    [
        (WRAPPER, "a.py", "warning", SOMEONE_ELSE),
        (WRAPPER + "# copy.copy(Wrapper([]))\n", "a.py", "warning", SOMEONE_ELSE),
        (WRAPPER + "from copy import deepcopy as d\nd(Wrapper([]))\n", "a.py", "error", "copies"),
        (WRAPPER + "import copy\nw = Wrapper([])\ncopy.copy(w)\n", "test_a.py", "error", "copies"),
        (WRAPPER + "    def copy(self): ...\n", "a.py", "warning", SOMEONE_ELSE),
        (WRAPPER.replace("Wrapper", "Wrapper(list)"), "a.py", "warning", SOMEONE_ELSE),
        ("import gym\n" + WRAPPER.replace("Wrapper", "W(gym.Env)"), "a.py", "error", "environment"),
        (WRAPPER.replace("self.wrapped, n", "self, n"), "test_a.py", "error", "ordinary use"),
        (ERROR, "a.py", "warning", SOMEONE_ELSE),
        (ERROR + "import pickle\npickle.dumps(Late(1, 2))\n", "a.py", "error", "pickles an"),
        (ERROR.replace("days, fee", "days, fee=0"), "a.py", "warning", "what it prints"),
        (SHOWN, "a.py", "warning", "what it prints"),
        (STATE, "contest.py", "error", "damages the original"),
        (STATE, "test_a.py", "warning", "test or vendored"),
        (FRAGILE, "a.py", "error", "no instance gets through its own `__setstate__`"),
        (SAVED_ONCE, "a.py", "warning", "the usual ways"),
        (GIVEN_A_FIELD, "a.py", "warning", "the usual ways"),
        (f"{FRAGILE}\n\nclass Heir(Job):\n    pass\n", "a.py", "warning", SOMEONE_ELSE),
        (WORKER, "a.py", "warning", "dropped on purpose"),
        (SAVES_NOTHING, "a.py", "warning", "dropped on purpose"),
        (WORKER.replace('"working"', "self.child"), "a.py", "error", "pickles an instance"),
        (NET, "a.py", "warning", "the usual ways"),
        (NET.replace("nn.Module", "utils.data.Dataset"), "a.py", "error", "DataLoader"),
        (NET.replace("nn.Module", "utils.data.Sampler"), "a.py", "warning", SOMEONE_ELSE),
        (STRICT, "a.py", "warning", "works today"),
    ],
)
def test_what_decides_the_severity(tmp_path, text, path, severity, reason):
    [finding] = check_source(text, tmp_path / path, isolated=True, strict=True)
    assert finding.severity == severity
    assert finding.steps[-1].message.startswith(f"{severity}: ")
    assert reason in finding.steps[-1].message


def test_a_class_that_the_settings_call_picklable_must_survive(write):
    settings = 'picklable = ["shop.Late"]'
    root = write({"lintwrap.toml": settings, "shop.py": ERROR + ERROR.replace("Late", "Lost")})
    assert [finding.severity for finding in check_paths(root)] == ["error", "warning"]


def test_a_call_in_another_file_has_an_error_of_its_own(write):
    caller = "import copy\nfrom shop import Wrapper\ncopy.copy(Wrapper([]))\n"
    at_call, at_class = check_paths(write({"shop.py": WRAPPER, "main.py": caller}))
    assert (at_call.code, at_call.severity) == ("LW414", "error")
    assert (at_class.code, at_class.severity) == ("LW101", "warning")
    assert at_class.span in [step.span for step in at_call.steps]


def test_a_vendored_folder_need_not_be_a_package(write):
    root = write({"pyproject.toml": "", "shop/_vendor/job/__init__.py": STATE, "job.py": STATE})
    assert [each.severity for each in check_paths(root)] == ["error", "warning"]


@pytest.fixture
def both(write):
    return write({"a.py": WRAPPER, "b.py": STATE})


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
    assert codes(lintwrap("check", "--min-severity=error")) == ["LW401"]
    hidden = lintwrap("check", "--min-severity=error", "a.py")
    assert (hidden.returncode, hidden.stdout) == (0, "")
    assert "hides 1 warning" in hidden.stderr
    assert [each.code for each in check_paths(both, min_severity="error")] == ["LW401"]

    write({"lintwrap.toml": 'min-severity = "error"'})
    assert codes(lintwrap("check")) == codes(tool("flake8", "--select=LW")) == ["LW401"]
    assert codes(lintwrap("check", "--min-severity=warning")) == ["LW101", "LW401"]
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
