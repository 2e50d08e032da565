"""The ways to run lintwrap on a folder, and the rows of the speed benchmark that compare them."""

import json
import re
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.commands import installed
from benchmarks.timing import Command
from benchmarks.workloads import Comparison, flake8, lay_out, lintwrap, pins_of

_TRACEBACK = """\
Traceback (most recent call last):
  File "{}", line {}, in call
TypeError: cannot pickle '_thread.lock' object
"""
_TRACEBACKS = 5


def _command(folder: Path, *arguments: str) -> Command:
    return Command(arguments[0], folder, [installed("lintwrap"), *arguments, "--isolated"])


def _uncached(*arguments: str) -> Callable[[Path], Command]:
    return lambda folder: _command(folder, *arguments, "--no-cache")


def _explaining(folder: Path, file: str, row: int) -> Command:
    label = f"{Path(file).name}-{row}"
    (folder / f"{label}.txt").write_text(_TRACEBACK.format(file, row))
    return _command(folder, "explain", f"{label}.txt")._replace(label=label)


def _explaining_last_finding(folder: Path) -> Command:
    check = _uncached("check", "--output-format=json")(folder)
    *_, last = json.loads(subprocess.run(check.arguments, cwd=folder, capture_output=True).stdout)
    return _explaining(folder, last["filename"], last["location"]["row"])


FRONTS: dict[str, Callable[[Path], Command]] = {
    "check": partial(lintwrap, "check"),
    "audit": _uncached("audit"),
    "explain": _explaining_last_finding,
    "fix": _uncached("check", "--diff"),  # as `--fix` would change the next round's input
    "pytest": _uncached("check", "--output-format=pytest"),
    "flake8": partial(flake8, plugin=True),
}


def audit(folder: Path) -> Comparison:
    """`audit` beside `check`, on a part that copies and sends much."""
    size = lay_out(pins_of("dask", "django", "scikit-learn"), folder)
    commands = [FRONTS[front](folder) for front in ("check", "audit")]
    title = f"dask, django and scikit-learn, {size}"
    return Comparison(title, commands, 3, {"audit": 1.5}, measure="cpu")


def explain(folder: Path) -> Comparison:
    """`explain` beside `check`. No lock is where its tracebacks say, so it searches all it can."""
    size = lay_out(pins_of("django"), folder)
    (root,) = folder.iterdir()
    calls = [
        (str(file.relative_to(root)), row)
        for file in sorted(root.rglob("*.py"))
        for row, line in enumerate(file.read_text("utf-8").split("\n"), 1)
        if re.match(r"[^#>`]*\bcopy\.deepcopy\(", line)
    ]
    spread = calls[:: len(calls) // _TRACEBACKS][:_TRACEBACKS]
    commands = [_explaining(root, *call) for call in spread]
    limits = {command.label: 1.0 for command in commands}
    title = f"five tracebacks in django, {size}"
    return Comparison(title, [FRONTS["check"](root), *commands], 3, limits, measure="cpu")
