"""The outline: blocks found by indentation, each parsed only when someone asks for its tree.

Whatever does not add up raises `OutlineError`, and the caller then starts over with a full parse.
"""

import ast
import re
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from itertools import filterfalse
from typing import cast

from lint_rules.syntax.blocks import Block, OutlineError, Sieve
from lint_rules.syntax.headers import Bases, bases_in
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.lexing import SHORT_STRING
from lint_rules.syntax.masking import mask_long_strings, open_brackets
from lint_rules.syntax.search import Context, first_place, occurs, words_in
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import MAX_PARSED_CHARACTERS, parse

_OPENING = (
    r"(?:async[ \t]+)?(?P<definition>def|class)[ \t]+(?P<name>[\w?]+)"
    r"|(?P<import>import[ \t]|from[ \t]+[\w.?]+[ \t]+import\b)"
    r"|(?P<maybe_import>(?:from|import)\b)"
    r"|(?P<decorator>@\w)"
    r"|(?:async[ \t]+)?(?P<clause>if|elif|else|try|except|finally|for|while|with)\b"
    r"|[^\s#)\]}]"
)
# Words that a backslash may part from what they introduce.
_SPLITTABLE = tuple(f"{space}{word}" for space in " \t\n" for word in ("class", "def", "async"))
_PLAIN_DECORATOR = re.compile(r"\n[ \t]*@(?:([\w.]+)(?=\(|\n))?")
_METHOD = re.compile(r"\w+[ \w]+\(\s*self\b")
_FIRST_PARAMETER = re.compile(r"[ \w]++\(\s*+(\w++)[,:)]")
_DEFINITION = re.compile(r"\n([ \t]*+)(?:def|class|async)\b")
_MAX_SHARED_IMPORT = 300
_FIRST_LINE = re.compile(r"^([ \t]*)[^\s#]", re.MULTILINE)
_PLAIN_CLASS = re.compile(r"class[ \t]+\w+[ \t]*(?:\(([\w\s.,]*)\)[ \t]*)?:", re.ASCII)
_PLAIN = r"""[^][(){}#"'\\:\n]"""
_PLAIN_HEADER = re.compile(
    rf"""(?:{_PLAIN}++|\((?:{_PLAIN}++|[:\n]|\[{_PLAIN}*+\])*+\)|\[{_PLAIN}*+\])*+:(?!=)"""
)


@cache
def _line_opening(indent: str) -> re.Pattern[str]:
    return re.compile(rf"\n{indent}(?=[^ \n])(?:{_OPENING})")


class Outline:
    def __init__(self, source: Source) -> None:
        self.path = source.path
        self.text = source.text
        self._unparsable: set[tuple[int, int]] = set()
        # Offsets are those of the mask, which is narrow to search fast, and begins with a newline
        # so that one pattern finds the first line like any other.
        narrow = self.text if self.text.isascii() else self.text.encode("ascii", "replace").decode()
        self.masked = masked = mask_long_strings(f"\n{narrow}")
        if "\f" in masked and masked.count("\f") != masked.count("\f\n"):
            raise OutlineError(self.path)
        # A merge conflict ends whatever block it stands in.
        if "<" in masked and "\n<<<<<<<" in masked:
            raise OutlineError(self.path)
        if "\\" in masked and any(
            line.rstrip().endswith(_SPLITTABLE) for line in masked.split("\\\n")[:-1]
        ):
            raise OutlineError(self.path)
        starts = (header.start + 1 for header in source.entry.headers)
        self.indented_classes = [start for start in starts if masked[start - 1] in " \t"]

    def blocks(self) -> list[Block]:
        return self.split(0, len(self.masked), "", 0)

    def split(self, start: int, end: int, indent: str, row: int) -> list[Block]:
        """The blocks that open at `indent` between two offsets; `start` is on `row`."""
        masked = self.masked
        blocks: list[Block] = []
        last: OutlinedBlock | None = None
        scanned, depth = start, 0
        for found in _line_opening(indent).finditer(masked, start, end):
            line, kind = found.start() + 1, found.lastgroup
            if masked[line - 2] == "\\" and self._is_continued(line):
                continue
            may_be_in_brackets = kind in (None, "clause", "maybe_import")
            if may_be_in_brackets or depth:
                depth += open_brackets(masked[self._last_def(scanned, line) : line])
            scanned = line
            if depth > 0 and may_be_in_brackets:
                continue
            if depth:
                raise OutlineError(self.path)
            offset = line + len(indent)
            if last is None or last.keyword != "@":
                row += self.newlines(start, line)
                start = line
                if last is not None:
                    last.end = line
                last = OutlinedBlock(self, offset, end, row)
                blocks.append(last)
            last.opening = offset
            if kind == "name":
                last.keyword, last.name = found["definition"], found["name"]
                if "?" in last.name:
                    raise OutlineError(self.path)  # a name beyond ASCII, which Python normalizes
            elif kind == "clause":
                last.keyword = found[kind]
            elif kind in ("import", "maybe_import"):
                last.keyword = "import"
            elif masked[offset] == "@":
                last.keyword = "@"
            elif masked.startswith("match", offset) and last.is_match_statement():
                last.keyword = "match"
        if last is not None and last.keyword == "@":
            raise OutlineError(self.path)
        return blocks

    def slice(self, start: int, end: int) -> str:
        return self.text[start - 1 : end - 1]

    def margin(self, offset: int) -> str:
        """What stands before an offset on its line."""
        return self.slice(self.text.rfind("\n", 0, offset - 1) + 2, offset)

    def newlines(self, start: int, end: int) -> int:
        return self.text.count("\n", start and start - 1, end - 1) + (not start)

    def _is_continued(self, line: int) -> bool:
        """Whether the backslash before this line joins the two. In a comment it does not."""
        if "#" in self.masked[self.masked.rfind("\n", 0, line - 1) + 1 : line]:
            raise OutlineError(self.path)
        return True

    def _last_def(self, start: int, end: int) -> int:
        """A late offset that is surely outside brackets, so that few have to be counted."""
        found = self.masked.rfind("\n    def ", start, end)
        return found if found >= 0 and self.masked[found - 1] != "\\" else start

    def parse(
        self, start: int, end: int, row: int, before: str = "", after: str = ""
    ) -> list[ast.stmt]:
        """The trees of a stretch of the text, at the places that they have in the file."""
        if (start, end) in self._unparsable:  # each user of a broken base comes here
            raise OutlineError(self.path)
        margin = self.margin(start)
        if margin.strip():
            margin = " " * len(margin.encode())
        code = f"{margin}{before}{self.slice(start, end)}{after}"
        if len(code) > MAX_PARSED_CHARACTERS:
            raise OutlineError(self.path)
        if margin:
            code, row = f"if 1:\n{code}", row - 1
        try:
            tree = parse(code, row)
        except (SyntaxError, ValueError, RecursionError) as error:
            self._unparsable.add((start, end))
            raise OutlineError(self.path) from error
        if not margin:
            return tree.body
        wrapper, *others = tree.body
        if others or not isinstance(wrapper, ast.If):
            raise OutlineError(self.path)
        return wrapper.body


class OutlinedBlock(Block):
    keyword = name = ""
    _header_end = 0
    _body: list[Block] | None = None
    _statements: list[ast.stmt] | None = None
    _head: ast.stmt | None = None

    def __init__(self, outline: Outline, start: int, end: int, row: int) -> None:
        self.outline = outline
        self.start = self.opening = start  # decorators stand between the two
        self.end = end
        self.row = row

    def mentions(self, word: str, context: Context | None = None) -> bool:
        end = self.end if self.name or self.keyword in ("", "import") else self._colon() + 1
        text = self.outline.text
        start = text.find(word, self.start - 1, end - 1)
        if start < 0:
            return not word.isascii()
        return context is None or occurs(word, context, text, start, end - 1) or not word.isascii()

    def sieve(self, blocks: list[Block]) -> Sieve:
        """It makes one pass over their text, and asks no block."""
        text, outlined = self.outline.text, cast("list[OutlinedBlock]", blocks)
        bounds = [block.start - 1 for block in outlined] + [outlined[-1].end - 1]

        def indexes(word: str, context: Context | None) -> list[int]:
            if not (word and word.isascii()):
                return Block.sieve(self, blocks)(word, context)
            found, after = [], 0
            while (place := first_place(word, context, text, bounds[after], bounds[-1])) >= 0:
                after = bisect_right(bounds, place)
                found.append(after - 1)
            return found

        return indexes

    def release(self) -> None:
        self._body = self._statements = self._head = None

    def words_among(self, words: set[str]) -> set[str]:
        text = self.outline.slice(self.start, self.end)
        held = words.intersection(words_in(text))
        return held if text.isascii() else held.union(filterfalse(str.isascii, words))

    @property
    def targets(self) -> str:
        if self.keyword in ("for", "with"):
            return self.outline.slice(self.start, self._colon())
        if self.keyword not in ("", "import"):
            return ""
        text = self.outline.slice(self.start, self.end)
        if self.keyword or ";" in text:
            return text
        line = text.partition("\n")[0]
        targets, equals, value = line.rpartition("=")
        if equals and value.lstrip()[:1] not in ("\\", "") and not open_brackets(targets):
            return targets
        return text.rpartition("=")[0] or (line.partition(":")[0] if ":" in text else "")

    @property
    def binders(self) -> list[ast.stmt]:
        if self.keyword == "import" and self.end - self.start < _MAX_SHARED_IMPORT:
            text = self.outline.slice(self.start, self.end)
            if ";" not in text and (shared := _parse_import(text)):
                return shared
        return super().binders

    @property
    def body(self) -> list[Block]:
        if self._body is None:
            self._body = self._split_body() if self.keyword not in ("", "import") else []
        return self._body

    @property
    def statements(self) -> list[ast.stmt]:
        if self._statements is None:
            self._statements = self.outline.parse(self.start, self.end, self.row)
        return self._statements

    @property
    def head(self) -> ast.stmt:
        if self._head is None:
            before = (
                "if 0: pass\n" + self.outline.margin(self.start) if self.keyword == "elif" else ""
            )
            head = self.outline.parse(self.start, self._colon() + 1, self.row, before, " pass")[0]
            self._head = head.orelse[0] if before and isinstance(head, ast.If) else head
        return self._head

    @lazy
    def plain_bases(self) -> Bases:
        header = _PLAIN_CLASS.match(self.outline.masked, self.opening)
        return bases_in(header[1] or "") if header else None

    @property
    def decorator_names(self) -> list[str]:
        if self.start == self.opening:
            return []
        names = _PLAIN_DECORATOR.findall("\n" + self.outline.masked[self.start : self.opening])
        return names if all(names) else super().decorator_names

    @property
    def first_parameter(self) -> str:
        found = _FIRST_PARAMETER.match(self.outline.masked, self.opening)
        return found[1] if found else super().first_parameter

    @property
    def may_hold_classes(self) -> bool:
        starts = self.outline.indented_classes
        index = bisect_left(starts, self.opening + 1)
        return index < len(starts) and starts[index] < self.end

    @property
    def may_nest_definitions(self) -> bool:
        indents = set(_DEFINITION.findall(self.outline.masked, self.opening, self.end))
        return len(indents) > (self.keyword == "class")

    @lazy
    def attributes(self) -> set[str] | None:
        text = self.outline.slice(self.opening, self.end)
        names = set(_attribute_of("self" if _METHOD.match(text) else "").findall(text))
        if "attr" in text:
            names.update(re.findall(r"""["'](\w+)(?=["'])""", text))
        return names if text.isascii() or "".join(names).isascii() else None

    def is_match_statement(self) -> bool:
        """`match` is also an ordinary name, so only a colon that ends the line tells."""
        colon = (
            -1
            if self.outline.masked[self.opening : self.opening + 6].isidentifier()
            else self._find_colon()
        )
        return colon >= 0 and not self._rest_of_line(colon)

    def _split_body(self) -> list[Block]:
        outline, colon = self.outline, self._colon()
        row = self.row + outline.newlines(self.start, colon)
        if inline := self._rest_of_line(colon):
            if inline.startswith("\\"):
                raise OutlineError(self.outline.path)
            only = OutlinedBlock(outline, outline.masked.index(inline, colon + 1), self.end, row)
            only.keyword = "import" if re.match(r"(?:from|import)\b", inline) else ""
            return [only]
        first = _FIRST_LINE.search(outline.masked, colon + 1, self.end)
        if first is None:
            raise OutlineError(self.outline.path)
        blocks = outline.split(colon, self.end, first[1], row)
        if self.keyword == "match":
            for case in blocks:
                case.keyword = "case"
        return blocks

    def _rest_of_line(self, colon: int) -> str:
        end = self.outline.masked.find("\n", colon, self.end)
        return (
            self.outline.masked[colon + 1 : end if end >= 0 else self.end].partition("#")[0].strip()
        )

    def _colon(self) -> int:
        if not self._header_end:
            self._header_end = self._find_colon()
        if self._header_end < 0:
            raise OutlineError(self.outline.path)
        return self._header_end

    def _find_colon(self) -> int:
        """The offset of the colon that ends the header, or -1."""
        masked = self.outline.masked
        if (header := _PLAIN_HEADER.match(masked, self.opening)) and "lambda" not in header[0]:
            return header.end() - 1
        depth = 0
        for token in _header_token().finditer(masked, self.opening, self.end):
            mark = token[0]
            if mark in ("(", "[", "{"):
                depth += 1
            elif mark in (")", "]", "}"):
                depth -= 1
            elif mark in (":", "\n", "lambda") and depth == 0:
                return token.start() if mark == ":" else -1
        return -1


@cache
def _attribute_of(owner: str) -> re.Pattern[str]:
    gap, name = r"(?:[\s)\\]|#.*)*+", r"((?:\w|[^\0-~])+)"
    return re.compile(rf"{owner}(?={gap}\.{gap}{name})" if owner else rf"\.(?={gap}{name})")


@cache
def _header_token() -> re.Pattern[str]:
    return re.compile(rf"[(\[{{)\]}}\n]|:(?!=)|\\\n|#.*|\blambda\b|{SHORT_STRING}")


@lru_cache(maxsize=512)
def _parse_import(text: str) -> list[ast.stmt]:
    """Neighbouring files import the same things."""
    try:
        return parse(text).body
    except (SyntaxError, ValueError):
        return []
