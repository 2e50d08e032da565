"""Programs that are written to mislead `audit`, and some that it has to see through.

In `data/audit_programs.txt`, each has a title and a main file, and `--- name` begins another file.
CPython runs it without fork, and `# this` marks the call on which it fails or works.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driving import parsed
from witnesses import starting_by

HEAD = """\
import collections, copy, dataclasses, functools, multiprocessing, os, pickle, threading, typing
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Pool, Process
from threading import Lock
"""
_, *PARTS = re.split(
    "(?m)^=== (.*)\n", (Path(__file__).parent / "data/audit_programs.txt").read_text()
)
PROGRAMS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
SLIPS = "SyntaxError", "ImportError", "ModuleNotFoundError"  # of a program's author


@pytest.mark.parametrize("title", PROGRAMS)
def test_a_call_is_ok_only_if_it_works(title, write, lintwrap):
    parts = ["main", *re.split("(?m)^--- (.*)\n", PROGRAMS[title])]
    files = {f"{name}.py": HEAD + text for name, text in zip(parts[::2], parts[1::2], strict=True)}
    home, works = write(files), title.startswith("works")
    environment = os.environ | starting_by("spawn")
    command = [sys.executable, "-B", "main.py"]
    run = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    assert (run.returncode == 0) == works, run.stderr
    assert not any(slip in run.stderr for slip in SLIPS), run.stderr
    assert "NameError" not in run.stderr or "reads a global" in title, run.stderr

    [call] = (
        call
        for call in parsed(lintwrap("audit", "--output-format=json"))
        if files[call["filename"]].splitlines()[call["location"]["row"] - 1].endswith("# this")
    )
    assert (call["verdict"] == "ok") == works, call["reason"]


FIXTURES = Path(__file__).parent / "fixtures"
AT_CALLS = "LW414", "LW601", "LW602", "LW603"
CASES = sorted(
    path
    for code in AT_CALLS
    for path in (FIXTURES / code).iterdir()
    if path.suffix in ("", ".py") and path.name.startswith(("bad_", "ok_"))
)


@pytest.mark.parametrize("case", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_it_agrees_with_check(case, lintwrap, tmp_path):
    if case.is_dir():
        shutil.copytree(case, tmp_path, dirs_exist_ok=True)
    else:
        shutil.copy(case, tmp_path / "main.py")
    findings = parsed(lintwrap("check", "--output-format=json"))
    calls = parsed(lintwrap("audit", "--output-format=json", "--only=fails", "--only=needs-fork"))
    at_calls = {(one["filename"], one["code"]) for one in findings if one["code"] in AT_CALLS}
    assert at_calls == {(one["filename"], one["code"]) for one in calls if one["code"] in AT_CALLS}
    assert {call["code"] for call in calls} <= {finding["code"] for finding in findings}
