"""Compares the findings in the corpus and this Python's standard library with findings.jsonl.

Prints what was gained, lost and moved, and exits 1 if the record is out of date. A row's
model-labelled `verdict` is "reproduced", "true by reading", "false" or "not sampled".
"""

import contextlib
import json
import platform
import sys
import sysconfig
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import lint_rules
from benchmarks.commands import parser_for
from benchmarks.releases import CORPUS, add_release_option, release

RECORD = Path(__file__).with_name("findings.jsonl")
STANDARD_LIBRARY = f"stdlib=={platform.python_version()}"


class Key(NamedTuple):
    """What a finding is known by. Several findings that share one are one row."""

    release: str
    file: str
    code: str
    symbol: str
    subject: str


class Label(NamedTuple):
    verdict: str = "not sampled"
    reason: str = ""
    line: int = 0


def load() -> dict[Key, Label]:
    rows = map(json.loads, RECORD.read_text(encoding="utf-8").splitlines())
    return {Key(*map(row.get, Key._fields)): Label(*map(row.get, Label._fields)) for row in rows}


def save(labels: dict[Key, Label]) -> None:
    rows = (key._asdict() | label._asdict() for key, label in sorted(labels.items()))
    RECORD.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def findings_in(pin: str) -> dict[Key, lint_rules.Finding]:
    """In an empty environment, so that what happens to be installed changes nothing."""
    root = Path(sysconfig.get_path("stdlib")).resolve() if pin == STANDARD_LIBRARY else release(pin)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(root):
        Path(scratch, "lib", "python", "site-packages").mkdir(parents=True)
        settings = Path(scratch, "lintwrap.toml")
        settings.write_text(f"python = {json.dumps(scratch)}\n")
        findings = lint_rules.check_paths(root, config=settings)
    return {
        Key(pin, Path(f.span.path).relative_to(root).as_posix(), f.code, f.symbol, f.subject): f
        for f in reversed(findings)  # so that the first of those with one key stands for them
    }


def main() -> int:
    parser = parser_for(__doc__)
    add_release_option(parser, [*CORPUS, STANDARD_LIBRARY])
    parser.add_argument(
        "--update", action="store_true", help="rewrite the record, keeping the known verdicts"
    )
    options = parser.parse_args()

    with ProcessPoolExecutor() as pool:
        found = {
            key: finding
            for part in pool.map(findings_in, options.pins)
            for key, finding in part.items()
        }
    recorded = load()
    current = {key: recorded.get(key, Label())._replace(line=found[key].span.row) for key in found}
    unchecked = {
        key: label for key, label in recorded.items() if was_left_out(key.release, options.pins)
    }
    if options.update:
        save(unchecked | current)

    gained, lost = (
        sorted(current.keys() - recorded),
        sorted(recorded.keys() - current - unchecked.keys()),
    )
    for key in gained:
        print(
            f"gained {key.release} {key.file}:{found[key].span.row} "
            f"{key.code} {key.symbol}: {found[key].message}"
        )
    for key in lost:
        print("lost  ", *key, f"({recorded[key].verdict})")
    moved = sorted(key for key in current.keys() & recorded if current[key] != recorded[key])
    for key in moved:
        print("moved ", *key, f"from line {recorded[key].line} to {current[key].line}")
    print(f"{len(gained)} gained, {len(lost)} lost, {len(moved)} moved")
    return int(bool(gained or lost or moved) and not options.update)


def was_left_out(pin: str, checked: list[str]) -> bool:
    """Rows of another Python's library stay. Those of a release that left the corpus do not."""
    return pin not in checked and (pin in CORPUS or pin.startswith("stdlib=="))


if __name__ == "__main__":
    sys.exit(main())
