"""Runs the proof tests of the bad programs in a folder of cases, before and after `--fix`.

A case is CODE/bad_*.py, or a folder so named with a main.py, as in tests/fixtures.
"""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from benchmarks.commands import installed, parser_for
from lint_rules.frontends.cli.main import main as lintwrap

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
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


def run_tests(root: Path, *arguments: str, runner: Sequence[str] = PYTEST) -> list[Run]:
    report = root / "proofs.xml"
    options = ["-q", "--tb=no", "--noconftest", "-p", "no:cacheprovider", f"--junitxml={report}"]
    command = [*runner, *options, "--continue-on-collection-errors"]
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


def measure(cases: Path, root: Path) -> tuple[dict[str, list[Run]], dict[str, list[Run]]]:
    """Each case's runs, and those of the cases that `--fix` changes and leaves without findings."""
    homes = _stage(cases, root)
    for name, home in homes.items():
        _check(root, name[:5], "--output-format=pytest", "-o", f"test_{name}.py", str(home))
    before = _by_case(run_tests(root, *(f"test_{name}.py" for name in homes)), homes)
    flagged = {name: home for name, home in homes.items() if before[name]}
    fixing = "--fix", "--unsafe-fixes"
    cured = {name: home for name, home in flagged.items() if _check(home, name[:5], *fixing)}
    return before, _by_case(run_tests(root, *(f"test_{name}.py" for name in cured)), cured)


def _stage(cases: Path, root: Path) -> dict[str, Path]:
    homes = {}
    for case in sorted(cases.glob("LW*/bad_*")):
        home = root / "cases" / f"{case.parent.name}_{case.stem}"
        if case.is_dir():
            homes[home.name] = Path(shutil.copytree(case, home))
        elif case.suffix == ".py":
            home.mkdir(parents=True)
            homes[home.name] = Path(shutil.copyfile(case, home / "main.py")).parent
    return homes


def _check(folder: Path, code: str, *arguments: str) -> bool:
    """Whether no finding is left. It runs in this process, as there are hundreds of cases."""
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
        options = "--isolated", "--no-cache", "--quiet", f"--select={code}"
        return lintwrap(["check", *options, *arguments]) == 0


def _by_case(runs: list[Run], homes: dict[str, Path]) -> dict[str, list[Run]]:
    return {name: [run for run in runs if f"test_{name}" in run[:2]] for name in homes}


def outcome_of(runs: list[Run]) -> str:
    """The outcome of a case with several tests."""
    outcomes = {run.outcome for run in runs}
    order = "is broken", "fails", "skips", "passes"
    return next((outcome for outcome in order if outcome in outcomes), "has no test")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("cases", nargs="?", type=Path, default=FIXTURES)
    with tempfile.TemporaryDirectory() as scratch:
        before, after = measure(parser.parse_args().cases, Path(scratch))
    cured = {name: runs for name, runs in after.items() if outcome_of(before[name]) == "fails"}
    for title, cases, wanted in ("with the bug", before, "fails"), ("cured", cured, "passes"):
        for name, runs in cases.items():
            if outcome_of(runs) != wanted:
                print(f"{title}: {name} {outcome_of(runs)}", *{run.message for run in runs})
        print(f"{title}, of {len(cases)}:", dict(Counter(map(outcome_of, cases.values()))))
    return 0


if __name__ == "__main__":
    sys.exit(main())
