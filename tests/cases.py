"""The fixtures, and what lintwrap says of each. Run as a script, it rewrites every `.expected`."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from lint_rules.rules.catalogue import RULES
from lint_rules.rules.checking import check_source
from lint_rules.rules.revising import given_anew, is_provisional
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.index import ProjectIndex
from lint_rules.semantic.project import Project
from lint_rules.syntax.text import read_source

FIXTURES = Path(__file__).parent / "fixtures"
CASES = sorted(
    path
    for path in FIXTURES.glob("LW*/*")
    if path.name.startswith(("bad_", "ok_")) and path.suffix != ".expected"
)
RAISES = re.compile(rb"(?:\r?\n)*^# raises: (.+)$", re.MULTILINE)


class ExpectedError(NamedTuple):
    names: list[str]  # more than one where Pythons differ
    words: str  # a part of the message


def label(case):
    return f"{case.parent.name}/{case.stem}"


def is_bad(case):
    return case.name.startswith("bad_")


def expected_error(case):
    """What the `# raises:` line of a bad case says, if it has one."""
    line = RAISES.search((case / "main.py" if case.is_dir() else case).read_bytes())
    if not line:
        return None
    names, _, words = line[1].decode().strip().partition(": ")
    return ExpectedError(names.split(" or "), words)


def stage(root):
    """Map each case to its main.py under the root."""
    return {case: stage_case(case, root) for case in CASES}


def stage_case(case, root):
    """Copy it to a folder where it cannot see the others, and return its main.py there."""
    program = root / label(case) / "main.py"
    if case.is_dir():
        shutil.copytree(case, program.parent, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        program.parent.mkdir(parents=True)
        shutil.copyfile(case, program)
    # The words of the error could make up for a search of the text that misses the code.
    program.write_bytes(RAISES.sub(b"", program.read_bytes()))
    return program


def files_of(program):
    return sorted(program.parent.rglob("*.py"))


def check(program, site_packages=(), plain=False):
    """The findings of every rule in the program's files."""
    project = Project(Environment((str(program.parent),), site_packages), plain=plain)
    sources = (read_source(str(file)) for file in files_of(program))
    verdicts = [check_source(project, source, frozenset(RULES)) for source in sources]
    findings = [finding for verdict in verdicts for finding in verdict.findings]
    index = ProjectIndex(map(str, files_of(program)), {})
    answers = given_anew(list(filter(is_provisional, findings)), project, index)
    return [finding for finding in (answers.get(one, one) for one in findings) if finding.message]


def transcript(program, findings):
    """Everything that lintwrap says of the program."""
    lines = [line for finding in findings for line in _lines(finding, program.parent)]
    return "\n".join(lines or ["no findings"]) + "\n"


def _lines(finding, home):
    def place(span):
        path = Path(span.path)
        if not path.is_relative_to(home):  # the standard library's lines move between releases
            return path.name
        rows = f"{span.row}:{span.column}-{span.end_row}:{span.end_column}"
        return f"{path.relative_to(home).as_posix()}:{rows}"

    yield f"{place(finding.span)} {finding.code} {finding.message}"
    yield f"  symbol: {finding.symbol}; subject: {finding.subject}"
    for message, span, is_hop in finding.steps:
        yield f"  {'->' if is_hop else '='} {message}" + (f" ({place(span)})" if span else "")
    yield f"  advice: {finding.advice}"
    if fix := finding.fix:
        yield f"  {'safe' if fix.safe else 'unsafe'} fix: {fix.message}"
        for action, span, code in fix.edits:
            yield f"    {action} at {place(span)}"
            yield from (f"      {line}".rstrip() for line in code.split("\n"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for case, program in stage(Path(scratch)).items():
            case.with_suffix(".expected").write_bytes(transcript(program, check(program)).encode())
