"""How reports name a file and a place in it."""

from lint_rules.finding import Span
from lint_rules.workspace.settings.folders import shown, with_slashes


def portable(path: str, root: str | None = None) -> str:
    return with_slashes(shown(path, root))


def position(span: Span) -> str:
    """`13:24`, or `cell 2:13:24`."""
    return f"{row(span)}:{span.column}"


def row(span: Span) -> str:
    return str(span.row) if span.cell is None else f"cell {span.cell}:{span.row}"


def in_file(span: Span) -> Span:
    """For readers that know nothing of cells, a notebook's finding stands at its top."""
    return span if span.cell is None else Span(span.path, 1, 1, 1, 1)


def with_cell(message: str, span: Span) -> str:
    """The message, with what `in_file` takes from its span."""
    return message if span.cell is None else f"cell {span.cell}, line {span.row}: {message}"
