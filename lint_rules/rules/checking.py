"""Running the rules over one file."""

from typing import TYPE_CHECKING, NamedTuple

from lint_rules.finding import Finding, Span
from lint_rules.rules.catalogue import RULES
from lint_rules.syntax.text import Source, Unreadable

if TYPE_CHECKING:
    from lint_rules.semantic.project import Project


class FileResult(NamedTuple):
    findings: list[Finding]
    gave_up: list[str]  # a line for each path that was given up


def check_source(project: "Project", source: Source, codes: frozenset[str]) -> FileResult:
    from lint_rules.rules.candidates import ALL_HOOKS, is_candidate  # a cached run needs none

    source = project.kept(source)
    if not is_candidate(project, source, codes):
        return FileResult([], [])
    from lint_rules.rules.dispatch import review  # which most of flake8's files never need

    findings: list[Finding] = []
    gave_up: list[str] = []
    try:
        findings, gave_up, hooks = review(project, source, codes, lambda case: case.finding)
        if source.entry.definitions(ALL_HOOKS) - hooks:  # a syntax error may be hiding one
            from lint_rules.syntax.soundness import require_sound_classes

            require_sound_classes(source, ALL_HOOKS)
    except Unreadable as error:
        findings.append(unreadable(error))
    findings = [_with_excerpt(finding, source) for finding in findings if finding.code in codes]
    return FileResult(
        sorted(findings, key=lambda finding: (finding.span.row, finding.span.column, finding.code)),
        gave_up,
    )


def unreadable(error: Unreadable) -> Finding:
    span = Span(error.path, error.row, error.column, error.row, error.column + 1)
    message = f"this code cannot be checked: {error.cause}"
    return Finding("LW001", RULES["LW001"].name, message, span)


def _with_excerpt(finding: Finding, source: Source) -> Finding:
    row = finding.span.row
    before = [source.line(row - 1)] if source.line(row - 1).strip() else []
    return finding._replace(excerpt=(*before, source.line(row)))
