"""Audits 15 applications that use processes: how many calls stay unknown, and why.

The releases are read as text, and never run. With --time, it compares CPU time with that of `check`
on those and on the corpus, and exits 1 if `audit` takes more than 1.5 times as long.
"""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.commands import installed, parser_for
from benchmarks.releases import CORPUS, add_release_option, release
from benchmarks.timing import Command, interleave, typical

APPLICATIONS = Path(__file__).with_name("applications.txt").read_text().split()
MAX_RATIO = 1.5


def command(name: str, *arguments: str) -> list[str]:
    return [installed("lintwrap"), name, "--isolated", "--no-cache", "--quiet", *arguments]


def audit(root: Path) -> list[dict[str, Any]]:
    arguments = command("audit", "--output-format=json")
    run = subprocess.run(arguments, cwd=root, capture_output=True, text=True)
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


def is_quick(title: str, pins: list[str], rounds: int) -> bool:
    """Each release is a project of its own."""
    totals: Counter[str] = Counter()
    for pin in pins:
        commands = [Command(name, release(pin), command(name)) for name in ("check", "audit")]
        for timed, costs in zip(commands, interleave(commands, rounds), strict=True):
            totals[timed.label] += typical(costs).cpu
    ratio = totals["audit"] / totals["check"]
    print(
        f"{title}: check {totals['check']:.1f} s, audit {totals['audit']:.1f} s, {ratio:.2f} times"
    )
    return ratio <= MAX_RATIO


def main() -> int:
    parser = parser_for(__doc__)
    add_release_option(parser, APPLICATIONS)
    parser.add_argument("--show", metavar="VERDICT", help="also list the calls with that verdict")
    parser.add_argument("--time", type=int, metavar="ROUNDS", help="measure CPU time instead")
    options = parser.parse_args()
    if not options.time:
        report(options.pins, options.show)
        return 0
    groups = {"applications": options.pins, "corpus": CORPUS}
    met = [is_quick(title, pins, options.time) for title, pins in groups.items()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
