"""A Jupyter notebook as one Python text, and the way back from that text to its cells."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lint_rules.finding import Finding, Span
from lint_rules.syntax import ipython
from lint_rules.syntax.lexing import comments
from lint_rules.syntax.text import Source, Unreadable, check_size, read_bytes, read_source
from lint_rules.syntax.trees import parse_source

MAX_NOTEBOOK_BYTES = 100_000_000  # it is mostly outputs; its code has the limit of any file


class BrokenCell(NamedTuple):
    """A cell that does not parse. It is left out, so that the other cells can be checked."""

    text: str
    error: Unreadable  # its row counts in the notebook's text


class Notebook(Source):
    """The Python cells one after another, line for line, with IPython's syntax made harmless."""

    def __init__(self, path: str, cells: Mapping[int, str]) -> None:
        self.path = path
        self.broken_cells: list[BrokenCell] = []
        self._numbers = list(cells)
        self._first_rows: list[int] = []
        self._written: list[str] = []  # each row as its author sees it
        self._margins: list[int] = []  # the characters dropped from the start of each row
        code = [self._add(Source(path, cell).text) for cell in cells.values()]
        super().__init__(path, "".join(code))

    def locate(self, finding: Finding) -> Finding:
        """The finding by cell and row. Its fix keeps the rows of the whole text."""
        row = finding.span.row
        span = self._locate(finding.span)
        shown = min(len(finding.excerpt), span.row)
        steps = (
            step._replace(span=step.span and self._locate(step.span)) for step in finding.steps
        )
        return finding._replace(
            span=span,
            steps=tuple(steps),
            excerpt=tuple(self._written[row - shown : row]) if span.cell else finding.excerpt,
        )

    def cell_at(self, row: int) -> int:
        return self._numbers[bisect_right(self._first_rows, row) - 1]

    def first_row(self, cell: int) -> int:
        return self._first_rows[self._numbers.index(cell)]

    def _locate(self, span: Span) -> Span:
        if span.path != self.path or not self._written:
            return span
        row, end_row = (
            min(max(given, 1), len(self._written)) for given in (span.row, span.end_row)
        )
        index = bisect_right(self._first_rows, row) - 1
        above, cell = self._first_rows[index] - 1, self._numbers[index]
        column = span.column + self._margins[row - 1]
        end_column = span.end_column + self._margins[end_row - 1]
        return Span(self.path, row - above, column, end_row - above, end_column, cell)

    def _add(self, cell: str) -> str:
        """Notes where the cell stands, and returns its Python."""
        above = len(self._written)
        written = cell.split("\n")
        lines = ipython.without_margin(written)
        self._first_rows.append(above + 1)
        self._written += written
        self._margins += [len(old) - len(new) for old, new in zip(written, lines, strict=True)]

        code = ipython.without_magics("\n".join(lines)) + "\n"
        try:
            parse_source(Source(self.path, code))
        except Unreadable as error:
            row = above + min(error.row, len(lines))
            cause = f"{error.cause} (only this cell is left out)"
            problem = Unreadable(self.path, cause, row, error.column)
            self.broken_cells.append(BrokenCell(code, problem))
            return _comments_only(code)
        return code


def parse_notebook(path: str, content: bytes | str | None) -> Notebook:
    """The Python cells of `content`, or else of the file. Raises Unreadable."""
    content = read_bytes(path, MAX_NOTEBOOK_BYTES) if content is None else content
    content = content.encode(errors="replace") if isinstance(content, str) else content
    cells = dict(_python_cells(path, _document(path, content))) if content.strip() else {}
    check_size(path, sum(map(len, cells.values())), subject="its code")
    return Notebook(path, cells)


def _document(path: str, content: bytes) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        cause = f"it is not valid JSON, as a notebook must be ({error.msg}: {where})"
        raise Unreadable(path, cause, error.lineno, error.colno) from error
    except UnicodeDecodeError as error:
        cause = f"byte 0x{error.object[error.start]:02x} is not valid utf-8: save it as UTF-8"
    except (RecursionError, ValueError):
        cause = "its JSON is nested too deeply or holds too long a number"
    raise Unreadable(path, cause)


def _python_cells(path: str, document: Any) -> Iterator[tuple[int, str]]:
    if _field(document, "worksheets") is not None:
        advice = "convert it with `jupyter nbconvert --to notebook`"
        raise Unreadable(path, f"it has a notebook format older than 4: {advice}")
    cells = _field(document, "cells")
    if not isinstance(cells, list):
        raise Unreadable(path, "it is not a notebook: it has no list of `cells`")
    is_python = _is_python(_language(_field(document, "metadata")))
    for number, cell in enumerate(cells, 1):
        kind = _field(cell, "cell_type")
        if kind not in ("code", "markdown", "raw"):
            kinds = "`code`, `markdown` or `raw`"
            raise Unreadable(path, f"the `cell_type` of cell {number} is not {kinds}")
        if kind == "code" and _is_python(_field(cell, "metadata", "vscode", "languageId")):
            text = _source_of(path, number, cell)
            if ipython.is_python(text, by_default=is_python):
                yield number, text


def _language(metadata: Any) -> object:
    databricks = _field(metadata, "application/vnd.databricks.v1+notebook", "language")
    kernel, info = _field(metadata, "kernelspec", "language"), _field(metadata, "language_info")
    is_python = _field(info, "mimetype") == "text/x-python"  # as that of a PySpark kernel is
    return databricks or ("python" if is_python else kernel or _field(info, "name"))


def _source_of(path: str, number: int, cell: Any) -> str:
    source = _field(cell, "source")
    if isinstance(source, str):
        return source
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        return "".join(source)
    raise Unreadable(path, f"the `source` of cell {number} is neither text nor a list of lines")


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_python(language: object) -> bool:
    return not language or any(name in str(language).lower() for name in ("python", "pyspark"))


def _comments_only(code: str) -> str:
    """A broken cell keeps its comments, which may silence the report about it."""
    lines = [""] * (code.count("\n") + 1)
    for comment in comments(code):
        parsable = comment.text.encode(errors="replace").decode().replace("\0", " ")
        lines[comment.row - 1] = " " * (comment.column - 1) + parsable
    return "\n".join(lines)


def read_code(path: str, content: bytes | str | None = None) -> Source:
    """The Python in a file of either kind."""
    return (parse_notebook if path.endswith(".ipynb") else read_source)(path, content)
