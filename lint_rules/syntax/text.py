"""A file's text, decoded as CPython decodes it."""

import codecs
import io
import os
import re
import stat
from collections.abc import Iterable, Iterator

from lint_rules.finding import Span
from lint_rules.syntax.entry import Entry
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.search import Context

MAX_BYTES = 10_000_000
MAX_SEARCHES = 300


class Unreadable(Exception):
    """Code that is needed cannot be read, decoded or parsed."""

    def __init__(self, path: str, cause: str, row: int = 1, column: int = 1) -> None:
        super().__init__(path, cause, row, column)
        self.path = path
        self.cause = cause
        self.row = row
        self.column = column

    @property
    def may_pass(self) -> bool:
        """Whether the same file may be readable another time, or for another user."""
        cause = self.__cause__
        return isinstance(cause, OSError) and not isinstance(cause, FileNotFoundError)


class Source:
    """Python text with `\\n` line ends, and the absolute path that it stands for."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        self._lines: list[str] | None = None
        self._searches = 0

    def line(self, row: int) -> str:
        if self._lines is None:
            self._lines = self.text.split("\n")
        return self._lines[row - 1] if 0 < row <= len(self._lines) else ""

    @lazy
    def entry(self) -> Entry:
        return Entry(self.text)

    def may_hold(self, word: str, context: Context | None = None) -> bool:
        if word.startswith("__") and word.endswith("__"):
            return word in self.entry.dunders
        return self.is_indexed or self.entry.has(word, context)

    def rows_with(self, word: str) -> Iterable[int]:
        """Rows among which are all that hold the word whole, or mangled if it is private."""
        self._searches += 1
        if self.is_indexed and word.isidentifier():
            return self._rows_by_word.get(word, ())
        return self._search(word)

    @property
    def is_indexed(self) -> bool:
        """Whether it has been searched so often that an index is cheaper."""
        return self._searches > MAX_SEARCHES

    def _search(self, word: str) -> Iterator[int]:
        row, counted = 1, 0
        while (found := self.text.find(word, counted)) >= 0:
            yield (row := row + self.text.count("\n", counted, found))
            if (counted := self.text.find("\n", found)) < 0:
                return

    @lazy
    def _rows_by_word(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, line in enumerate(self.text.split("\n"), 1):
            for word in re.findall(r"(?=((?:\b|__)\w+))", line):  # `_A__x` holds `__x` too
                rows.setdefault(word, []).append(row)
        return rows

    def span(self, row: int, offset: int, end_row: int, end_offset: int) -> Span:
        """The span between two positions as `ast` gives them, in UTF-8 bytes from 0."""
        column, end_column = self._column(row, offset), self._column(end_row, end_offset)
        return Span(self.path, row, column, end_row, end_column)

    def _column(self, row: int, offset: int) -> int:
        return len(self.line(row).encode(errors="replace")[:offset].decode(errors="ignore")) + 1


def read_source(path: str, content: bytes | str | None = None) -> Source:
    """The file's text, or `content` as if the file held it."""
    content = read_bytes(path) if content is None else content
    check_size(path, len(content))
    text = content.removeprefix("\ufeff") if isinstance(content, str) else decode(path, content)
    return Source(path, text)


def read_lines(path: str) -> list[str]:
    """The lines of a list of paths. As git does, go on without one that cannot be read."""
    try:
        return list(map(os.fsdecode, read_bytes(path).removeprefix(codecs.BOM_UTF8).splitlines()))
    except (Unreadable, ValueError):
        return []


def check_size(path: str, size: int, limit: int = MAX_BYTES, subject: str = "it") -> None:
    if size > limit:
        raise Unreadable(path, f"{subject} is larger than the limit of {limit // 1_000_000} MB")


def read_bytes(path: str, limit: int = MAX_BYTES) -> bytes:
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):  # it is only handed over when its files cannot be
            raise Unreadable(path, "it is a folder that cannot be listed")
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would block
            raise Unreadable(path, "it is not a regular file")
        check_size(path, status.st_size, limit)
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise Unreadable(path, error.strerror or str(error)) from error


def encoding_of(content: bytes) -> str:
    """Raises SyntaxError for first lines that Python refuses."""
    from tokenize import detect_encoding  # a run that the cache answers decodes nothing

    return detect_encoding(io.BytesIO(content).readline)[0]


def decode(path: str, content: bytes) -> str:
    if b"\0" in content:  # which Python refuses in any encoding
        raise Unreadable(path, "it has null bytes, so it is UTF-16 or binary: save it as UTF-8")
    try:
        return content.decode(encoding_of(content))
    except (SyntaxError, LookupError, UnicodeError) as error:
        advice, row = "save it as UTF-8, or name its encoding in a coding line", 1
        if isinstance(error, UnicodeDecodeError):
            row += error.object.count(b"\n", 0, error.start)
        raise Unreadable(path, f"{error}: {advice}", row) from error
