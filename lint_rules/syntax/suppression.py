"""Comments that silence findings: flake8's, and lintwrap's own."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lint_rules.finding import UNREADABLE, UNUSED_SUPPRESSION, Finding, Span
from lint_rules.syntax.lexing import Comment, comments
from lint_rules.syntax.text import Source

_NOQA_CODES = r"(?::\s?(?P<codes>(?:[A-Z]+[0-9]+[,\s]*)+))?"
_NOQA = rf"(?i)# noqa{_NOQA_CODES}"
_NOQA_FILE = rf"(?i)# flake8[:=]\s*noqa{_NOQA_CODES}"
IGNORE = r"#\s*lintwrap\s*:\s*ignore(?P<file>-file)?\s*\[(?P<codes>[\w,\s-]*)\]"


class Suppression(NamedTuple):
    """One code that a comment names."""

    prefix: str  # empty for a comment that names none, and so silences all
    rows: range | None  # None for the whole file
    span: Span


class _Suppressions:
    def __init__(self, suppressions: Iterable[Suppression]) -> None:
        self.all = list(suppressions)
        by_scope: dict[range | None, set[str]] = {}
        for prefix, rows, _ in self.all:
            by_scope.setdefault(rows, set()).add(prefix)
        self._by_row = {row: by_scope[rows] for rows in by_scope for row in rows or [None]}

    def silence(self, code: str, row: int) -> bool:
        prefixes = {code[:length] for length in range(len(code) + 1)}
        return any(prefixes & self._by_row.get(scope, set()) for scope in (row, None))


def apply_suppressions(
    source: Source, findings: list[Finding], checked: frozenset[str]
) -> tuple[list[Finding], list[tuple[Span, str]]]:
    """The findings that remain and, for LW002, each checked code that is named in vain."""
    text = source.text
    wants_unused = UNUSED_SUPPRESSION in checked and "LW" in text
    if not (findings or wants_unused) or not ("lintwrap" in text or "noqa" in text.lower()):
        return findings, []
    found = _Suppressions(named for comment in comments(text) for named in _parse(source, comment))
    remaining = [
        finding for finding in findings if not found.silence(finding.code, finding.span.row)
    ]
    return remaining, _unused(found, findings, checked) if wants_unused else []


def _parse(source: Source, comment: Comment) -> Iterator[Suppression]:
    rows = range(comment.first_row, comment.row + 1)
    directives: list[tuple[re.Match[str], range | None]] = [
        *((match, rows) for match in re.finditer(_NOQA, comment.text)),
        *((match, None if match["file"] else rows) for match in re.finditer(IGNORE, comment.text)),
    ]
    whole_file = re.match(_NOQA_FILE, comment.text)
    if whole_file and source.line(comment.row).lstrip() == comment.text:
        directives.append((whole_file, None))

    for directive, scope in directives:
        for prefix, offset in _codes(directive):
            row, column = comment.row, comment.column + offset
            span = Span(source.path, row, column, row, column + len(prefix))
            yield Suppression(prefix, scope, span)


def _codes(directive: re.Match[str]) -> list[tuple[str, int]]:
    if directive["codes"] is None:
        return [("", directive.start())]
    start = directive.start("codes")
    return [(code[0], start + code.start()) for code in re.finditer(r"[^,\s]+", directive["codes"])]


def _unused(
    suppressions: _Suppressions, findings: list[Finding], checked: frozenset[str]
) -> list[tuple[Span, str]]:
    reported: dict[str, set[int]] = {}
    for finding in findings:
        reported.setdefault(finding.code, set()).add(finding.span.row)
    if UNREADABLE in reported:  # what the comments would silence is unknown
        return []

    def is_used(code: str, rows: range | None) -> bool:
        return code in reported and (rows is None or not reported[code].isdisjoint(rows))

    return sorted(
        (span, code)
        for code, rows, span in suppressions.all
        if code in checked and code != UNUSED_SUPPRESSION and not is_used(code, rows)
        if not suppressions.silence(UNUSED_SUPPRESSION, span.row)
    )
