"""Writes proof tests, runs them, and reads their outcomes."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from benchmarks.commands import installed

PYTEST = sys.executable, "-B", "-m", "pytest"
NO_PLUGINS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}  # which would take most of a short run
_OUTCOMES = {"failure": "fails", "skipped": "skips", "error": "is broken"}


class Run(NamedTuple):
    module: str
    test: str
    outcome: str  # "fails", "skips", "passes" or "is broken"
    message: str


def write_tests(root: Path, file: str, *arguments: str) -> None:
    command = [installed("lintwrap"), "check", "--no-cache", "--output-format=pytest", "--quiet"]
    subprocess.run([*command, "--exit-zero", "-o", file, *arguments], cwd=root, check=True)


def run_tests(root: Path, *arguments: str) -> list[Run]:
    report = root / "proofs.xml"
    options = ["-q", "--tb=no", "--noconftest", "-p", "no:cacheprovider", f"--junitxml={report}"]
    command = [*PYTEST, *options, "--continue-on-collection-errors"]
    report.unlink(missing_ok=True)
    with tempfile.TemporaryFile("w+") as log:  # a pipe would be held by what the tests start
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        subprocess.run([*command, *arguments], cwd=root, env=os.environ | NO_PLUGINS, **streams)
        if not report.exists():
            log.seek(0)
            raise SystemExit(f"pytest wrote no report:\n{log.read()[-2000:]}")
    return list(runs_in(report))


def runs_in(report: Path) -> Iterator[Run]:
    for test in ElementTree.parse(report).iter("testcase"):
        told = next((child for child in test if child.tag in _OUTCOMES), None)
        outcome = "passes" if told is None else _OUTCOMES[told.tag]
        message = "" if told is None else told.get("message", "").partition("\n")[0]
        is_our_slip = outcome == "fails" and message.startswith(("NameError", "SyntaxError"))
        names = test.get("classname", ""), test.get("name", "")
        yield Run(*names, "is broken" if is_our_slip else outcome, message)
