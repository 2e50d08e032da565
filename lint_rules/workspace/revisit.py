"""A second look at reported findings, for what no result keeps: the class and the simulation."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import TypeVar

from lint_rules.finding import Finding
from lint_rules.rules.dispatch import Case, review
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.syntax.notebook import Notebook, read_code
from lint_rules.syntax.text import Unreadable
from lint_rules.workspace.check import Check

T = TypeVar("T")


def revisit(
    check: Check, findings: list[Finding], tell: Callable[[Case], T]
) -> Iterator[tuple[Finding, T | None]]:
    """Each finding with what `tell` makes of it, or with None if no rule gave it."""
    projects: dict[Environment, Project] = {}
    for path, group in groupby(findings, lambda finding: finding.span.path):
        environment, wanted = check.settings_of(path).environment, list(group)
        if environment not in projects:
            projects = {environment: Project(environment)}
        told: dict[object, T] = {}
        with suppress(Unreadable):
            told = _told(projects[environment], path, check.contents.get(path), wanted, tell)
        yield from ((finding, told.get((finding.span, finding.identity))) for finding in wanted)


def _told(
    project: Project,
    path: str,
    content: bytes | str | None,
    wanted: list[Finding],
    tell: Callable[[Case], T],
) -> dict[object, T]:
    source = read_code(path, content)

    def keyed(case: Case) -> tuple[object, T]:
        finding = source.locate(case.finding) if isinstance(source, Notebook) else case.finding
        return (finding.span, finding.identity), tell(case)

    codes = frozenset(finding.code for finding in wanted)
    return dict(review(project, source, codes, keyed).told)
