"""What a new user sees: installs releases, checks them, and runs the proof test of each finding.

With pins, it writes their findings to first_run.jsonl, for a verdict to be added to each row:
`true` and `wanted`, with a `reason`. Without, it prints the figures of that record, which is of
the releases in first_run.txt. A row has the severity of its day. first_errors.jsonl is a record of
errors alone, from applications and libraries.
"""

import json
import site
import subprocess
import sys
import tempfile
import venv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import proofs
from benchmarks.commands import check, parser_for

RECORD = Path(__file__).with_name("first_run.jsonl")
Row = dict[str, Any]
_CONFINED_PYTEST = """\
import faulthandler, os, pathlib, sys, tempfile, pytest
sys.path.append(sys.argv.pop(1))
from benchmarks.confinement import confine
os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = os.getcwd()
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
faulthandler.dump_traceback_later(300, exit=True)
class Confinement:
    def pytest_collection_finish(self):
        confine(pathlib.Path.cwd().parent)
pytest.main(sys.argv[1:], [Confinement()])
"""


def install(pin: str, home: Path) -> tuple[Path, str]:
    """The release in a folder of its own, and a Python that has what it depends on."""
    root, python = home / "release", str(home / "environment" / "bin" / "python")
    venv.create(home / "environment")
    [packages] = home.glob("environment/lib/*/site-packages")
    (packages / "shared.pth").write_text("\n".join(site.getsitepackages()))  # torch is large
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", pin]
    for options in ["--no-deps", "--target", str(root)], []:
        subprocess.run([*pip, *options], capture_output=True, check=bool(options))
    return root, python


def rows_of(pin: str, home: Path) -> Iterator[Row]:
    root, python = install(pin, home)
    if not (findings := check(root, f"--python={python}")):
        return
    proofs.write_tests(root, "test_proofs.py", "--isolated", f"--python={python}")
    runner = python, "-B", "-c", _CONFINED_PYTEST, str(Path(__file__).parent.parent)
    runs = proofs.run_tests(root, "test_proofs.py", runner=runner)
    for finding, run in zip(findings, runs, strict=True):
        place = {"release": pin, "file": finding["filename"], "line": finding["location"]["row"]}
        told = {key: finding[key] for key in ("code", "severity", "message")}
        yield place | told | {"proof": run.outcome, "proof_says": run.message[:200]}


def read(record: Path) -> list[Row]:
    return list(map(json.loads, record.read_text(encoding="utf-8").splitlines()))


def figures(rows: list[Row]) -> Iterator[str]:
    def share(title: str, among: list[Row], key: str) -> str:
        count = sum(row[key] for row in among)
        return f"{title}: {count} of {len(among)} ({count / max(len(among), 1):.0%})"

    errors = [row for row in rows if row["severity"] == "error"]
    yield share("findings that are true", rows, "true")
    yield share("errors that a maintainer would want", errors, "wanted")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("pins", nargs="*", metavar="NAME==VERSION")
    parser.add_argument("--record", type=Path, default=RECORD)
    parser.add_argument("--keep", type=Path, help="install here, and leave it to be looked at")
    options = parser.parse_args()
    if not options.pins:
        print(*figures(read(options.record)), sep="\n")
        return 0
    with tempfile.TemporaryDirectory() as scratch, options.record.open("w") as record:
        for pin in options.pins:
            home = (options.keep or Path(scratch)).resolve() / pin.partition("==")[0]
            record.writelines(json.dumps(row) + "\n" for row in rows_of(pin, home))
            record.flush()
    print(f"proof tests: {dict(Counter(row['proof'] for row in read(options.record)))}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
