"""From rows and columns to LSP's positions, in the encoding that was negotiated."""

from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher

from lsprotocol import types
from pygls.uris import from_fs_path
from pygls.workspace import PositionCodec

from lint_rules.finding import Span
from lint_rules.frontends.lsp.documents import OpenFile, lines_of
from lint_rules.syntax.text import Unreadable, read_source


class Places:
    """Holds for one state of the files."""

    def __init__(self, files: Mapping[str, OpenFile], codec: PositionCodec) -> None:
        self._files = files
        self._codec = codec
        self._texts: dict[tuple[str, int | None], tuple[str, list[str]]] = {}

    def locate(self, span: Span) -> types.Location:
        if (key := (span.path, span.cell)) not in self._texts:
            self._texts[key] = self._read(*key)
        uri, lines = self._texts[key]
        start = self.position(lines, span.row, span.column)
        end = self.position(lines, span.end_row, span.end_column)
        return types.Location(uri, types.Range(start, end))

    def position(self, lines: list[str], row: int, column: int) -> types.Position:
        index = min(row, len(lines)) - 1
        line = lines[index].rstrip("\r\n")
        mark = index == 0 and line.startswith("\ufeff")  # which has no column
        return types.Position(index, self._codec.client_num_units(line[: column - 1 + mark]))

    def edits(self, before: str, after: str) -> list[types.TextEdit]:
        """Only the lines that change are replaced, so that the editor's marks stay put."""
        old, new = lines_of(before), lines_of(after)

        def start_of(index: int) -> types.Position:
            if index < len(old):
                return types.Position(index, 0)
            return types.Position(index - 1, self._codec.client_num_units(old[-1]))

        return [
            types.TextEdit(types.Range(start_of(low), start_of(high)), "".join(new[first:stop]))
            for tag, low, high, first, stop in SequenceMatcher(None, old, new).get_opcodes()
            if tag != "equal"
        ]

    def _read(self, path: str, cell: int | None) -> tuple[str, list[str]]:
        if file := self._files.get(path):
            buffer = file.buffer_of(cell)
            return buffer.uri, lines_of(buffer.text)
        text = ""
        with suppress(Unreadable):
            text = read_source(path).text
        return from_fs_path(path) or "", lines_of(text)
