"""A file as lines that can be replaced while every other byte stays."""

import ast
import codecs
import difflib
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lint_rules.finding import Span
from lint_rules.fixes import FixError, Refused
from lint_rules.syntax.lexing import comments
from lint_rules.syntax.newer import respelled
from lint_rules.syntax.text import Source, decode, encoding_of
from lint_rules.syntax.trees import parse

_PAGE_BREAK = re.compile(r"[ \t\f]*\f(?=[ \t]*[^\s#])")  # libcst drops a form feed before code


class Patch(NamedTuple):
    """`lines` take the place of the document's lines from index `start` up to `stop`."""

    start: int
    stop: int
    origin: int  # where its snippet starts, which orders two insertions at one index
    lines: tuple[str, ...]


class Document:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.text = Source(path, decode(path, content)).text
        if cause := _compile_error(content) and _compile_error(respelled(self.text)):
            raise FixError(f"it does not compile, so no fix can be proved: {cause}")
        self.tree = parse(self.text)
        self.lines = self.text.removesuffix("\n").split("\n")
        self._comments = _comments_in(self.text)
        self._encoding = encoding_of(content).removesuffix("-sig")
        self._bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self._raw = content.removeprefix(self._bom).splitlines(keepends=True)
        if not self.text.endswith("\n"):  # lend the last line an end, which `patched` takes back
            end = _line_end(self._raw[-2]) if len(self._raw) > 1 else b"\n"
            self._raw[-1:] = [b"".join(self._raw[-1:]) + end]

    def row_of(self, span: Span) -> int:
        return span.row

    def page_break(self, index: int) -> str:
        """The form feeds that Python allows before a line's indentation."""
        found = _PAGE_BREAK.match(self.lines[index])
        return found[0] if found else ""

    def code(self, index: int) -> str:
        return self.lines[index].removeprefix(self.page_break(index))

    def patches(self, start: int, before: str, after: str) -> Iterator[Patch]:
        """What changes between two of libcst's versions of the lines from index `start` on."""
        old, new = before.split("\n")[:-1], after.split("\n")[:-1]
        for gone, added in _differences(old, new):
            indexes, lines = range(start + gone.start, start + gone.stop), new[added]
            if indexes.stop > len(self.lines) or old[gone] != list(map(self.code, indexes)):
                raise Refused("libcst does not reproduce a line that has to change")
            if indexes and lines:
                lines[0] = self.page_break(indexes.start) + lines[0]
            yield Patch(indexes.start, indexes.stop, start, tuple(lines))

    def patched(self, patches: Iterable[Patch], *, keeps_comments: bool = True) -> bytes:
        """The file's bytes after patches that do not overlap."""
        raw, lines = self._raw.copy(), self.lines.copy()
        for patch in sorted(patches, reverse=True):
            raw[patch.start : patch.stop] = self._encode(patch)
            lines[patch.start : patch.stop] = patch.lines
        text = "\n".join(lines)
        if self.text.endswith("\n"):
            text += "\n"
        else:
            raw[-1] = raw[-1].rstrip(b"\r\n")
        content = self._bom + b"".join(raw)
        if _compile_error(content) and _compile_error(respelled(text)):
            raise Refused("the result does not compile")
        keeps_page_breaks = text.count("\f") == self.text.count("\f")
        if not keeps_page_breaks or Source(self.path, decode(self.path, content)).text != text:
            raise Refused("the new bytes do not read as the intended text")
        if keeps_comments and not self._comments <= _comments_in(text):
            raise Refused("a comment would be lost")
        return content

    def _encode(self, patch: Patch) -> list[bytes]:
        """A changed line keeps its end, and an added line ends like the one above it."""
        old = self._raw[patch.start : patch.stop]
        ends = [_line_end(line) for line in old or [self._raw[max(patch.start - 1, 0)]]]
        try:
            spelt = [line.encode(self._encoding) for line in self.lines[patch.start : patch.stop]]
            new = [line.encode(self._encoding) for line in patch.lines]
        except UnicodeError as error:
            raise Refused("the file's encoding cannot hold the new code") from error
        if spelt != list(map(_bare, old)):
            raise Refused("the encoding has two spellings for a character on a changed line")
        return [line + ends[min(index, len(ends) - 1)] for index, line in enumerate(new)]


def _comments_in(text: str) -> Counter[str]:
    return Counter(comment.text.rstrip() for comment in comments(text))


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[slice, slice]]:
    """Equal ends are set aside first: difflib is slow on a long class, and may pair others."""
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    for tag, low, high, new_low, new_high in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield slice(head + low, head + high), slice(head + new_low, head + new_high)


def _common_length(old: list[str], new: list[str]) -> int:
    shorter = min(len(old), len(new))
    return next((index for index in range(shorter) if old[index] != new[index]), shorter)


def _compile_error(content: bytes | str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(content, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        return f"{error.msg} at line {error.lineno}" if error.lineno else error.msg
    except (ValueError, RecursionError, MemoryError) as error:
        return str(error) or "it is nested too deeply"
    return None


def _bare(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def _line_end(line: bytes) -> bytes:
    return line[len(_bare(line)) :]
