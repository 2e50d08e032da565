"""How many findings are true on a first run. Prints the figures of each round in precision.jsonl.

Given pins, it first adds a round: it checks each release once, and records the pins in
precision.txt and the findings in precision.jsonl. Every error and a random sample of the warnings
get `"true": null`. Read the code of each, and fill in `true`, `wanted` and `reason`.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.commands import check, parser_for
from benchmarks.releases import release

PINS = Path(__file__).with_name("precision.txt")
RECORD = Path(__file__).with_name("precision.jsonl")
SAMPLED_WARNINGS = 30
Row = dict[str, Any]


def rounds() -> dict[int, list[str]]:
    pins: dict[int, list[str]] = {}
    for number, pin in map(str.split, PINS.read_text().splitlines()):
        pins.setdefault(int(number), []).append(pin)
    return pins


def rows_of(pin: str) -> Iterator[Row]:
    for finding in check(release(pin)):
        place = {"release": pin, "file": finding["filename"], "line": finding["location"]["row"]}
        yield place | {key: finding[key] for key in ("code", "severity", "message")}


def add_round(pins: list[str]) -> None:
    number = max(rounds()) + 1
    rows = [{"round": number} | row for pin in pins for row in rows_of(pin)]
    errors = [row for row in rows if row["severity"] == "error"]
    warnings = [row for row in rows if row["severity"] == "warning"]
    for row in errors + random.Random(0).sample(warnings, min(len(warnings), SAMPLED_WARNINGS)):
        row.update(true=None, wanted=None, reason="")
    with PINS.open("a") as listing, RECORD.open("a") as record:
        listing.writelines(f"{number} {pin}\n" for pin in pins)
        record.writelines(json.dumps(row) + "\n" for row in rows)


def figures(rows: list[Row]) -> Iterator[str]:
    for severity in "error", "warning":
        found = [row for row in rows if row["severity"] == severity]
        judged = [row for row in found if row.get("true") is not None]
        true, wanted = (sum(row[key] for row in judged) for key in ("true", "wanted"))
        yield f"{len(found)} {severity}s: of {len(judged)} judged, {true} true and {wanted} wanted"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("pins", nargs="*", metavar="NAME==VERSION")
    if new := parser.parse_args().pins:
        add_round(new)
    rows = list(map(json.loads, RECORD.read_text().splitlines()))
    for number, pins in rounds().items():
        print(f"round {number}, {len(pins)} releases")
        for line in figures([row for row in rows if row["round"] == number]):
            print(f"  {line}")


if __name__ == "__main__":
    main()
