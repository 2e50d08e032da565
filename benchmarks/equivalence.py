"""Shows on both corpora that no speed-up changes a finding. Exits 1 if one does.

Every file is checked with every rule but LW001, once as usual and once with a plain full parse and
no shortcut: the findings must be equal, with their steps and fixes. Then the command must print the
same list for any --jobs.
"""

import contextlib
import site
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.commands import check, parser_for
from benchmarks.releases import CACHE, CORPUS, OTHERS, add_release_option, release
from lint_rules.finding import Finding
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.checking import check_source
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.syntax.text import Unreadable, read_source

CODES = frozenset(RULES) - {"LW001"}
JOBS = (1, 2, 7)


def findings_in(root: Path, *, plain: bool) -> set[Finding]:
    project = Project(
        Environment(src=(str(root),), site_packages=tuple(site.getsitepackages())), plain=plain
    )
    findings: set[Finding] = set()
    for path in sorted(root.rglob("*.py")):
        with contextlib.suppress(Unreadable):
            findings.update(check_source(project, read_source(str(path)), CODES).findings)
    return findings


def both_ways(pin: str) -> tuple[set[Finding], set[Finding]]:
    return findings_in(release(pin), plain=False), findings_in(release(pin), plain=True)


def unmatched(finding: Finding, others: set[Finding]) -> object:
    """The fields that differ from the other side's finding there, or else the message."""
    for other in others:
        if (other.code, other.span, other.subject) == (finding.code, finding.span, finding.subject):
            return {
                name: value
                for name, value in finding._asdict().items()
                if value != getattr(other, name)
            }
    return finding.message


def shortcuts_agree(pins: list[str]) -> bool:
    differences = 0
    with ProcessPoolExecutor() as pool:
        for pin, (usual, plain) in zip(pins, pool.map(both_ways, pins), strict=True):
            print(f"{pin}: {len(plain)} findings, {len(usual ^ plain)} differences", flush=True)
            for finding in sorted(usual ^ plain, key=lambda finding: finding.span[:3]):
                side, others = ("shortcuts", plain) if finding in usual else ("full parse", usual)
                print(
                    f"  {finding.span.path}:{finding.span.row} {finding.code}, "
                    f"{side}: {unmatched(finding, others)}"
                )
            differences += len(usual ^ plain)
    return not differences


def jobs_agree(pins: list[str]) -> bool:
    folders = [release(pin).name for pin in pins]
    first, *others = (check(CACHE, "--select=ALL", f"--jobs={jobs}", *folders) for jobs in JOBS)
    agree = all(other == first for other in others)
    outcome = "the same and in the same order" if agree else "THEY DIFFER"
    print(f"--jobs {JOBS}: {len(first)} findings, {outcome}")
    return agree


def main() -> int:
    parser = parser_for(__doc__)
    add_release_option(parser, CORPUS + OTHERS)
    pins = parser.parse_args().pins
    return int(not all([shortcuts_agree(pins), jobs_agree(pins)]))


if __name__ == "__main__":
    sys.exit(main())
