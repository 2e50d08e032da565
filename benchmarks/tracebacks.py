"""How often `lintwrap explain` names the cause of a real traceback, and whether it blames a decoy.

A program is bad_*.py, or a folder so named with a main.py, whose `witness()` fails. It counts if
its traceback holds an error of pickling, or of starting a process. A `# cause` comment marks each
line that would answer it, and is taken out first. Each answer has to name one, at its place or in
a step. With no mark, any line of the program will do.

Two copies of each program lie beside it as decoys, which nothing imports: one under the same file
names in another folder, and one under other names. Paths are changed to those of another machine.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.commands import installed, parser_for

PROGRAMS = Path(__file__).parent.parent / "tests" / "tracebacks"
_MARK = re.compile(r" *# cause$", re.MULTILINE)
_CONCERNED = re.compile(
    r"^[\w.]*(?:Error|Pool): .*(?:pickl|Can't get|_main__'|through inheritance|serialize|deepcopy)"
    r"|^[\w.]*(?:PicklingError|BrokenProcessPool)|bootstrapping phase",
    re.MULTILINE,
)
# As on macOS, unless the program chooses. What a subprocess has printed is its traceback.
_RUN = """\
import multiprocessing, pathlib, subprocess, sys
if not any("set_start_method" in file.read_text() for file in pathlib.Path().rglob("*.py")):
    multiprocessing.set_start_method("spawn" if sys.version_info < (3, 14) else None)
import main
try:
    main.witness()
except subprocess.CalledProcessError as error:
    sys.exit(error.stderr.decode() if isinstance(error.stderr, bytes) else error.stderr)
"""

Line = tuple[str, int]


def files_of(program: Path) -> dict[Path, str]:
    if program.is_file():
        return {Path("main.py"): program.read_text()}
    return {file.relative_to(program): file.read_text() for file in program.rglob("*.py")}


def stage(files: dict[Path, str], home: Path) -> None:
    for name, text in files.items():
        for copy in name, "attic" / name, name.with_stem(f"old_{name.stem}"):
            (home / copy).parent.mkdir(parents=True, exist_ok=True)
            (home / copy).write_text(_MARK.sub("", text))


def traceback_of(home: Path, python: str, environment: dict[str, str] | None = None) -> str:
    with tempfile.TemporaryFile("w+") as log:  # a pipe would be held by what the program starts
        try:
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": log}
            command = [python, "-B", "-c", _RUN]
            subprocess.run(command, cwd=home, env=environment, timeout=90, **streams)
        except subprocess.TimeoutExpired:
            pass
        log.seek(0)
        return log.read().replace(str(home.resolve()), "/srv/app")


def outcome(files: dict[Path, str], home: Path, traceback: str) -> list[str]:
    command = [installed("lintwrap"), "explain", "--isolated", "--output-format=json"]
    run = subprocess.run(command, cwd=home, input=traceback, capture_output=True, text=True)
    return judged(files, run)


def judged(files: dict[Path, str], run: subprocess.CompletedProcess[str]) -> list[str]:
    if run.returncode not in (0, 1):
        return ["error"]
    answers = list(map(lines_in, json.loads(run.stdout)))
    here = {Path(file) for named in answers for file, _ in named if not Path(file).is_absolute()}
    decoy = ["decoy"] if here - files.keys() else []
    if not run.returncode:
        return ["guess" if answers else "nothing", *decoy]
    marked = marks(files)
    is_right = all(marked & named for named in answers) if marked else here & files.keys()
    return ["cause" if is_right else "other line", *decoy]


def lines_in(finding: dict[str, Any]) -> set[Line]:
    places = finding, *finding["steps"]
    return {(place["filename"], place["location"]["row"]) for place in places if place["location"]}


def marks(files: dict[Path, str]) -> set[Line]:
    return {
        (str(name), row)
        for name, text in files.items()
        for row, line in enumerate(text.splitlines(), 1)
        if _MARK.search(line)
    }


def measure(programs: list[Path], python: str, kept: Path) -> None:
    outcomes: Counter[str] = Counter()
    total = unmarked = 0
    for program in programs:
        files, saved = files_of(program), kept / f"{program.stem}.txt"
        with tempfile.TemporaryDirectory() as scratch:
            stage(files, home := Path(scratch))
            if not saved.exists():
                saved.write_text(traceback_of(home, python))
            if not _CONCERNED.search(traceback := saved.read_text()):
                continue
            outcomes.update(told := outcome(files, home, traceback))
        total += 1
        unmarked += not marks(files)
        if told != ["cause"]:
            print(f"  {', '.join(told)}: {program.stem}")
    print(f"{kept.name}: the cause of {outcomes.pop('cause', 0)} of {total}", end="")
    print(f" ({unmarked} with no mark); else {dict(outcomes)}")


def main() -> int:
    parser = parser_for(__doc__)
    add = parser.add_argument
    add("programs", nargs="?", type=Path, default=PROGRAMS)
    add("--python", action="append", help="what runs the programs; may be given again")
    add("--keep", type=Path, metavar="FOLDER", help="keep the tracebacks there, and use them again")
    arguments = parser.parse_args()
    programs = [path for path in arguments.programs.glob("bad_*") if path.suffix in ("", ".py")]
    with tempfile.TemporaryDirectory() as scratch:
        for python in arguments.python or [sys.executable]:
            version = subprocess.check_output([python, "--version"], text=True).strip()
            (kept := (arguments.keep or Path(scratch)) / version).mkdir(parents=True, exist_ok=True)
            measure(sorted(programs), python, kept)
    return 0


if __name__ == "__main__":
    sys.exit(main())
