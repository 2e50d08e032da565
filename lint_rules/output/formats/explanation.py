"""A finding's steps and advice as lines of text."""

from collections.abc import Iterator
from itertools import groupby

from lint_rules.finding import Finding, Span, Step
from lint_rules.output.formats import places
from lint_rules.output.formats.terminal import BLUE, GREEN, Style, width
from lint_rules.workspace.settings.folders import shown

_WIDTH = 114  # with the gutter, a line of 120


def explain(finding: Finding, style: Style) -> Iterator[str]:
    bullet = style.paint("=", BLUE)
    for are_frames, steps in groupby(finding.steps, key=lambda step: step.hop):
        texts = [style.text(_describe(step, finding.span)) for step in steps]
        if are_frames:
            first, *rest = _chain(texts)
            yield f"{bullet} {first}"
            yield from (f"    {line}" for line in rest)
        else:
            yield from (f"{bullet} {text}" for text in texts)
    if advice := finding.advice or (finding.fix and finding.fix.message):
        first, *rest = map(style.text, advice.split("\n"))
        yield f"{bullet} {style.paint('fix:', GREEN)} {first}"
        yield from (f"    {line}" for line in rest)


def _describe(step: Step, home: Span) -> str:
    """A step says where it is when that is not in the finding's own file or cell."""
    if step.span and step.span.path != home.path:
        return f"{step.message} ({shown(step.span.path)}:{places.row(step.span)})"
    if step.span and step.span.cell != home.cell:
        return f"{step.message} ({places.row(step.span)})"
    return step.message


def _chain(frames: list[str]) -> list[str]:
    """`a -> b -> c`, broken before an arrow where it grows too wide."""
    lines = frames[:1]
    for frame in frames[1:]:
        if width(joined := f"{lines[-1]} -> {frame}") <= _WIDTH:
            lines[-1] = joined
        else:
            lines.append(f"-> {frame}")
    return lines
