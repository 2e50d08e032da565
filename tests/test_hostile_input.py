"""No input gives a traceback, hangs, exhausts 1 GB, or costs the finding in another file."""

import os
import resource
import subprocess
import sys

import pytest
from driving import USES_MIXIN, places
from hostile import READABLE, UNREADABLE, in_hooks
from samples import WRAPPER, notebook

MEMORY = 1 << 30
HANG = 120  # seconds; each run needs a few at most
KNOWN_BUG = ("zz_known.py", 6, 24, "LW101")  # in the file that is checked last

LINTWRAP = ("lintwrap", "check", "--jobs=1", "--verbose", "--output-format=concise")
FLAKE8 = ("flake8", "--jobs=1", "--select=LW")
# flake8's own parsing, or pyflakes, dies of these before any plugin has its turn.
FATAL_TO_FLAKE8 = {
    "900 terms",
    "200,000 terms",
    "200,000 attributes",
    "20,000 signs",
    "a coding line that names no text",
}


@pytest.fixture
def survive(write, tmp_path):
    """Runs a command with capped memory, on tmp_path and on a bug that it has to report."""

    def run(name, *arguments):
        write({KNOWN_BUG[0]: WRAPPER})
        result = subprocess.run(
            [os.path.join(os.path.dirname(sys.executable), name), *arguments],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=HANG,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
        )
        output = (result.stdout + result.stderr).splitlines()
        assert [line for line in output if "Traceback" in line or "internal error" in line] == []
        assert result.returncode == 1, result.stderr
        assert KNOWN_BUG in places(result.stdout)
        return result

    return run


def unreadable(run):
    return {file for file, _, _, code in places(run.stdout) if code == "LW001"}


@pytest.mark.parametrize("case", UNREADABLE)
def test_code_that_cannot_be_read_is_reported(survive, write, case):
    write(UNREADABLE[case])
    assert unreadable(survive(*LINTWRAP)) == set(UNREADABLE[case])


@pytest.mark.parametrize("case", READABLE)
def test_the_analysis_ends(survive, write, case):
    write(READABLE[case])
    assert unreadable(survive(*LINTWRAP)) == set()


@pytest.mark.parametrize(
    "case",
    [
        # The analysis of what is readable is the command's, which the test above has tried.
        pytest.param(case, marks=[pytest.mark.long] if case in READABLE else [])
        for case in UNREADABLE | READABLE
        if case not in FATAL_TO_FLAKE8
    ],
)
def test_flake8_goes_on(survive, write, case):
    write((UNREADABLE | READABLE)[case])
    assert unreadable(survive(*FLAKE8)) == set()  # what does not parse is flake8's own E999


@pytest.mark.parametrize("case", UNREADABLE)
def test_flake8_goes_on_when_a_base_cannot_be_read(survive, write, case):
    user = "import bases\nclass A(bases.Lookup): pass\nclass B(bases.Wrapper): pass\n"
    write({"bases.py": next(iter(UNREADABLE[case].values())), "app.py": user})
    assert unreadable(survive(*FLAKE8, "app.py", KNOWN_BUG[0])) == {"app.py"}


@pytest.mark.parametrize(
    "case", ["900 terms", "500 branches", "doubling calls", "1,500 aliases", "1,500 levels"]
)
def test_an_analysis_that_gives_up_says_so_under_verbose(survive, write, case):
    write(READABLE[case])
    assert ": gave up: " in survive(*LINTWRAP).stderr
    assert "gave up" not in survive("lintwrap", "check").stderr


@pytest.mark.parametrize(
    "command", [LINTWRAP, (*FLAKE8, "app.py", KNOWN_BUG[0])], ids=["lintwrap", "flake8"]
)
def test_a_30_mb_file_is_past_the_limit(survive, write, command):
    write({"mixins.py": WRAPPER.encode() + b"a = 1\n" * 5_000_000, "app.py": USES_MIXIN})
    run = survive(*command)
    assert len(unreadable(run)) == 1
    assert "larger than the limit" in run.stdout


def test_a_3_mb_hook_is_past_the_limit(survive, write):
    write({"a.py": in_hooks("a;" * 1_500_000).partition("class EveryLookup")[0]})
    run = survive(*LINTWRAP)
    assert unreadable(run) == {"a.py"}
    assert "longer than the limit" in run.stdout


@pytest.mark.parametrize("line", ["a=1\n", "class A: pass\n"], ids=["statements", "classes"])
def test_a_9_mb_file_of_short_lines_is_checked_or_refused(survive, write, line):
    write({"a.py": (line * (9_000_000 // len(line)) + WRAPPER).encode()})
    assert [code for file, _, _, code in places(survive(*LINTWRAP).stdout) if file == "a.py"] in (
        ["LW001"],
        ["LW101"],
    )


@pytest.fixture
def special_files(write, tmp_path):
    """What is no regular file, and a module that takes a base from each."""
    (tmp_path / "loop.py").symlink_to("loop.py")
    (tmp_path / "dangling.py").symlink_to("nowhere.py")
    (tmp_path / "here").symlink_to(".")
    os.mkfifo(tmp_path / "pipe.py")
    (tmp_path / "folder.py").mkdir()
    for module in "loop", "dangling", "pipe", "folder", "here.here.here.pipe":
        write({f"uses_{module.replace('.', '_')}.py": USES_MIXIN.replace("mixins", module)})
    return sorted(path.name for path in tmp_path.glob("uses_*.py"))


def test_links_and_pipes_are_reported(survive, special_files):
    assert unreadable(survive(*LINTWRAP)) >= {"loop.py", "dangling.py", "pipe.py"}


def test_flake8_goes_on_when_a_base_is_in_a_link_or_a_pipe(survive, special_files):
    assert "uses_pipe.py" in unreadable(survive(*FLAKE8, *special_files, KNOWN_BUG[0]))


def test_broken_notebooks_are_reported(survive, write):
    notebooks = {
        "cut.ipynb": notebook(WRAPPER)[:-30],
        "binary.ipynb": bytes(range(256)),
        "list.ipynb": b"[]",
        "cells.ipynb": b'{"cells": 1}',
        "source.ipynb": notebook({"cell_type": "code", "source": [1, None]}),
        "nested.ipynb": b'{"cells": ' + b"[" * 100_000 + b"]" * 100_000 + b"}",
        "syntax.ipynb": notebook(WRAPPER.replace("name):", "name:")),
        "terms.ipynb": notebook(UNREADABLE["200,000 terms"]["in_hooks.py"]),
    }
    write(notebooks)
    run = survive(*LINTWRAP)
    assert {line.partition(":")[0] for line in run.stdout.splitlines() if " LW001 " in line} == set(
        notebooks
    )
