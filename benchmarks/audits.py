"""Audits the releases of the last round in precision.txt: how many calls stay unknown, and why."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.commands import installed, parser_for
from benchmarks.precision import rounds
from benchmarks.releases import add_release_option, release

OPTIONS = "--isolated", "--no-cache", "--quiet", "--output-format=json"


def audit(root: Path) -> list[dict[str, Any]]:
    command = [installed("lintwrap"), "audit", *OPTIONS]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if run.returncode:
        raise SystemExit(f"lintwrap exited {run.returncode} in {root.name}:\n{run.stderr[-2000:]}")
    calls: list[dict[str, Any]] = json.loads(run.stdout)
    return [call | {"filename": f"{root.name}/{call['filename']}"} for call in calls]


def report(pins: list[str], shown: str | None) -> None:
    calls = [call for pin in pins for call in audit(release(pin))]
    for call in (call for call in calls if call["verdict"] == shown):
        print(f"{call['filename']}:{call['location']['row']}", call["call"], call["reason"] or "")
    print(f"{len(calls)} calls in {len(pins)} releases")
    for verdict, count in Counter(call["verdict"] for call in calls).most_common():
        print(f"{count:5} {count / len(calls):4.0%}  {verdict}")
    print("Why they are unknown:")
    reasons = (call["reason"] for call in calls if call["verdict"] == "unknown")
    for kind, count in Counter(re.sub("`.*?`", "_", text) for text in reasons).most_common():
        print(f"{count:5}  {kind}")


def main() -> None:
    parser = parser_for(__doc__)
    *_, pins = rounds().values()
    add_release_option(parser, pins)
    parser.add_argument("--show", metavar="VERDICT", help="also list the calls with that verdict")
    options = parser.parse_args()
    report(options.pins, options.show)


if __name__ == "__main__":
    main()
