"""Running the rules over one file."""

import re
from typing import TYPE_CHECKING, NamedTuple

from lint_rules.finding import Finding, Span
from lint_rules.rules.catalogue import HOOKS, RULES
from lint_rules.syntax.text import Source, Unreadable, has_word

if TYPE_CHECKING:
    from lint_rules.semantic.project import Project

_WORDS = tuple(word for rule in RULES.values() for word in rule.words)
_CLASS = re.compile(r"class[ \t\\][\s\\]*+[^\s(:]+[ \t]*[(:\[\\]")


_HOOKS = {*HOOKS, "__setitem__"}
_HOOK = re.compile(rf" (?:{'|'.join(sorted(_HOOKS))})(?:\(| = )")


class FileResult(NamedTuple):
    findings: list[Finding]
    gave_up: list[str]  # a line for each path that was given up


def is_relevant(text: str) -> bool:
    """False if no rule can find anything in the text."""
    if _CLASS.search(text) or any(has_word(text, word) for word in _WORDS):
        return True
    return "def __" in text and bool(_HOOK.search(text))  # of a class whose header is broken


def check_source(project: "Project", source: Source, codes: frozenset[str]) -> FileResult:
    if not project.plain and not is_relevant(source.text):
        return FileResult([], [])
    from lint_rules.rules.dispatch import review  # which most of flake8's files never need

    findings: list[Finding] = []
    gave_up: list[str] = []
    try:
        findings, gave_up = review(project, source, codes, lambda case: case.finding)
        if not _HOOKS.isdisjoint(source.dunders):
            from lint_rules.syntax.soundness import require_sound_classes

            require_sound_classes(source, _HOOK, sorted(each.span.row for each in findings))
    except Unreadable as error:
        findings.append(unreadable(error))
    findings = [_with_excerpt(finding, source) for finding in findings if finding.code in codes]
    return FileResult(
        sorted(findings, key=lambda each: (each.span.row, each.span.column, each.code)), gave_up
    )


def unreadable(error: Unreadable) -> Finding:
    span = Span(error.path, error.row, error.column, error.row, error.column + 1)
    message = f"this code cannot be checked: {error.cause}"
    return Finding("LW001", RULES["LW001"].name, message, span)


def _with_excerpt(finding: Finding, source: Source) -> Finding:
    row = finding.span.row
    before = [source.line(row - 1)] if source.line(row - 1).strip() else []
    return finding._replace(excerpt=(*before, source.line(row)))
