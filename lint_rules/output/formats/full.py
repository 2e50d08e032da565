"""Each finding with its source line, the steps to the failure, and what to write instead."""

from collections.abc import Iterator, Sequence

from lint_rules.finding import Finding
from lint_rules.output.formats.concise import color_of, headline
from lint_rules.output.formats.explanation import explain
from lint_rules.output.formats.terminal import BLUE, Style, width

_SHOWN = 120  # characters of a source line
_LEAD = 40  # of those, how many stand before the carets in a line that is cut on the left
_CUT = "..."


def render(findings: Sequence[Finding], style: Style) -> str:
    by_cause: dict[object, list[Finding]] = {}
    for finding in findings:
        by_cause.setdefault(_cause(finding), []).append(finding)
    return "".join(f"{line}\n" for alike in by_cause.values() for line in _lines(alike, style))


def _cause(finding: Finding) -> object:
    """Findings whose steps end at the same place have one explanation."""
    spans = [step.span for step in finding.steps[:-1] if step.span]
    return (finding.code, finding.severity, finding.subject, spans[-1]) if spans else finding


def _lines(alike: list[Finding], style: Style) -> Iterator[str]:
    finding, *others = alike
    gutter = " " * len(str(finding.span.row))
    yield headline(finding, style)
    if finding.excerpt:
        yield from _excerpt(finding, gutter, style)
    yield from (f"{gutter} {line}" for line in explain(finding, style))
    if others:
        yield f"{gutter} {style.paint('=', BLUE)} the same cause is behind {len(others)} more:"
        yield from (headline(other, style) for other in others)
    yield ""


def _excerpt(finding: Finding, gutter: str, style: Style) -> Iterator[str]:
    span, line = finding.span, finding.excerpt[-1]
    start = span.column - 1
    end = span.end_column - 1 if span.end_row == span.row else len(line.rstrip())
    left = start - _LEAD if len(line) > _SHOWN and start > _SHOWN - _LEAD else 0
    right = left + _SHOWN

    def show(text: str, stop: int) -> str:
        return (_CUT if left and text else "") + style.text(text[left:stop].replace("\t", "    "))

    yield style.paint(f"{gutter} |", BLUE)
    for row, text in enumerate(finding.excerpt, span.row - len(finding.excerpt) + 1):
        number = style.paint(f"{row:>{len(gutter)}} |", BLUE)
        yield f"{number} {show(text, right)}{_CUT if len(text) > right else ''}".rstrip()
    before = width(show(line, start))
    carets = "^" * max(width(show(line, min(end, right))) - before, 1)
    painted = style.paint(carets, color_of(finding))
    yield f"{style.paint(f'{gutter} |', BLUE)} {' ' * before}{painted}"
