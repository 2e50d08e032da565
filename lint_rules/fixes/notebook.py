"""A notebook as lines that can be replaced while every other byte of its JSON stays."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from lint_rules.finding import Span
from lint_rules.fixes import FixError, Refused
from lint_rules.fixes.document import Document, Patch
from lint_rules.syntax.notebook import parse_notebook

_FILLER = re.compile(r"[\s,:]*")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_decode = json.JSONDecoder().raw_decode


class NotebookDocument(Document):
    """Its lines are those of the Python that the cells come to."""

    def __init__(self, path: str, content: bytes) -> None:
        self._notebook = parse_notebook(path, content)
        try:
            self._json = content.decode()
            super().__init__(path, self._notebook.text.encode())
        except UnicodeError as error:
            raise FixError("it is not UTF-8") from error
        cells = _members(self._json, self._json.index("{"))["cells"]
        self._cells = list(_items(self._json, cells.start))

    def row_of(self, span: Span) -> int:
        return self._notebook.first_row(span.cell) + span.row - 1 if span.cell else span.row

    def patched(self, patches: Iterable[Patch], *, keeps_comments: bool = True) -> bytes:
        last_first = sorted(patches, reverse=True)
        super().patched(last_first, keeps_comments=keeps_comments)  # which may refuse them
        text = self._json
        for cell, group in groupby(
            last_first, lambda patch: self._notebook.cell_at(patch.origin + 1)
        ):
            place = _members(text, self._cells[cell - 1].start)["source"]
            source = self._edited(json.loads(text[place]), self._notebook.first_row(cell), group)
            text = text[: place.start] + _spelled(source, text[place]) + text[place.stop :]
        return text.encode()

    def _edited(self, source: str | list[str], first_row: int, patches: Iterable[Patch]) -> str:
        text = "".join(source)
        end = found[0] if (found := re.search(r"\r\n|\r", text)) else "\n"
        lines = text.split(end)
        for start, stop, origin, new in patches:
            within = slice(start - first_row + 1, stop - first_row + 1)
            checked = slice(min(origin, start) - first_row + 1, within.stop)
            if lines[checked] != self.lines[min(origin, start) : stop]:
                raise Refused("the statement holds a magic, a prompt or a margin")
            lines[within] = new
        return end.join(lines)


def _items(text: str, opening: int) -> Iterator[slice]:
    """Where each item of an array stands. An object has its keys and values in turn."""
    position = opening + 1
    while (gap := _FILLER.match(text, position)) and text[gap.end()] not in "]}":
        position = _decode(text, gap.end())[1]
        yield slice(gap.end(), position)


def _members(text: str, opening: int) -> dict[str, slice]:
    items = _items(text, opening)
    return {json.loads(text[key]): next(items) for key in items}


def _spelled(source: str, old: str) -> str:
    """In the style of the old value, whose lines keep their spelling."""
    is_escaped = old.isascii() and "\\u" in old
    if not old.startswith("["):
        return json.dumps(source, ensure_ascii=is_escaped)
    first, *others = items = list(_items(old, 0))
    known = {json.loads(old[item]): old[item] for item in items}
    comma = old[first.stop : others[0].start] if others else f",{old[1 : first.start]}"
    lines = (
        known.get(line) or json.dumps(line, ensure_ascii=is_escaped)
        for line in _LINE.findall(source)
    )
    return old[: first.start] + comma.join(lines) + old[items[-1].stop :]


def open_document(path: str, content: bytes) -> Document:
    return (NotebookDocument if path.endswith(".ipynb") else Document)(path, content)
