"""How reports name a file and a place in it."""

import os

from lint_rules.finding import Span


def relative(path: str, root: str | None = None) -> str:
    """The path from `root`, or from the working folder, if it lies below that."""
    try:
        folder = os.path.abspath(root) if root else os.getcwd()
    except OSError:  # the working folder was deleted
        return path
    return path.removeprefix(os.path.join(folder, ""))


def portable(path: str, root: str | None = None) -> str:
    return relative(path, root).replace(os.sep, "/")


def position(span: Span) -> str:
    """`13:24`, or `cell 2:13:24`."""
    return f"{row(span)}:{span.column}"


def row(span: Span) -> str:
    return str(span.row) if span.cell is None else f"cell {span.cell}:{span.row}"


def in_file(span: Span) -> Span:
    """For readers that know nothing of cells, a finding in a notebook stands at the top of the file."""
    return span if span.cell is None else Span(span.path, 1, 1, 1, 1)


def with_cell(message: str, span: Span) -> str:
    """The message, with what `in_file` takes from its span."""
    return message if span.cell is None else f"cell {span.cell}, line {span.row}: {message}"
