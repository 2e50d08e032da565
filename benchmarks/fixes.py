"""Runs `--fix --unsafe-fixes` over a copy of each release in the corpus.

Exits 1 unless every changed file still compiles and a second run changes nothing. With
`--use`, the packages are also imported before and after, and the classes that had a fix and their
subclasses are made, probed, copied and pickled: nothing that worked may fail. That runs their code,
and needs what they import.
"""

import ast
import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.commands import check, parser_for
from benchmarks.releases import CORPUS, add_release_option, copy_of


def fix(root: Path) -> tuple[list[Path], int]:
    """The files that a run changes, and how many findings it leaves."""
    before = {path: path.read_bytes() for path in root.rglob("*.py")}
    remaining = check(root, "--fix", "--unsafe-fixes")
    return [path for path, content in before.items() if path.read_bytes() != content], len(
        remaining
    )


def compiles(path: Path) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(path.read_bytes(), path, "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True


def class_at(file: Path, row: int) -> str:
    """The dotted name of the innermost class around a line."""
    classes = (
        node for node in ast.walk(ast.parse(file.read_bytes())) if type(node) is ast.ClassDef
    )
    return ".".join(each.name for each in classes if each.lineno <= row <= (each.end_lineno or 0))


def fixable_classes(root: Path, findings: list[dict[str, Any]]) -> list[tuple[str, str]]:
    places = (
        (root / each["filename"], each["location"]["row"]) for each in findings if each["fix"]
    )
    return [(str(file), class_at(file, row)) for file, row in places]


def what_works(root: Path, classes: list[tuple[str, str]]) -> set[str]:
    """The imports and the uses that succeed, in a process of their own."""
    with tempfile.TemporaryDirectory() as scratch:
        checkout = str(Path(__file__).parent.parent)
        subprocess.run(
            [sys.executable, "-B", "-P", "-m", "benchmarks.uses", str(root)],
            input=json.dumps(classes).encode(),
            cwd=scratch,
            env={"HOME": scratch, "TMPDIR": scratch, "PYTHONPATH": checkout},
            capture_output=True,
            check=True,
        )
        return set(Path(scratch, "worked.txt").read_text().splitlines())


def compare(before: set[str], after: set[str]) -> dict[str, int]:
    for use in sorted(before - after):
        print("no longer works:", use)
    imports = sum(use.startswith("import ") for use in before)
    return {
        "modules imported": imports,
        "uses worked": len(before) - imports,
        "more work now": len(after - before),
    }


def trial(root: Path, use: bool = False) -> dict[str, int]:
    findings = check(root)
    classes = fixable_classes(root, findings)
    before = what_works(root, classes) if use else set()
    changed, remaining = fix(root)
    broken = [path for path in changed if not compiles(path)]
    unsettled, _ = fix(root)
    after = what_works(root, classes) if use else set()
    for path in broken:
        print("no longer compiles:", path)
    for path in unsettled:
        print("changed again:", path)
    return {
        "findings": len(findings),
        "fixable": sum(bool(finding["fix"]) for finding in findings),
        "fixed": len(findings) - remaining,
        "files changed": len(changed),
        **(compare(before, after) if use else {}),
        "faults": len(broken) + len(unsettled) + len(before - after),
    }


def describe(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def main() -> int:
    parser = parser_for(__doc__)
    add_release_option(parser, CORPUS)
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="leave the fixed copies there, to run their tests",
    )
    parser.add_argument("--use", action="store_true", help="import and round-trip the classes")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for pin in options.pins:
        with tempfile.TemporaryDirectory() as scratch:
            counts = trial(copy_of(pin, options.keep or Path(scratch)), options.use)
        print(f"{pin}: {describe(counts)}", flush=True)
        total.update(counts)
    print(f"all: {describe(total)}")
    return int(total["faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
