"""Tells comments from strings, even in invalid Python, and far faster than `tokenize`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SHORT = [rf"{q}(?:[^{q}\\\n]+|\\[\s\S]?)*+{q}" for q in "\"'"]
_LONG = [rf"{q * 3}(?:[^{q}\\]+|\\[\s\S]?|{q}(?!{q}{q}))*+(?:{q * 3})" for q in "\"'"]
SHORT_STRING = "|".join(_SHORT)
# Any string. One that is never closed ends with its line, or with the text if it is long.
STRING = "|".join(f"{closed}?" for closed in _LONG + _SHORT)
COMMENT = r"#[^\n]*"
CONTINUATION = r"\\\n"
_TEMPLATE = r"""(?<!\w)(?P<prefix>[rR]?[fFtT]|[fFtT][rR])(?P<quote>"{3}|'{3}|"|')"""
TOKEN = f"{COMMENT}|{_TEMPLATE}|{STRING}|{CONTINUATION}"  # of a template, only the opening
_IN_FIELD = rf"{TOKEN}|[(\[{{)\]}}:\n]"
_IN_TEXT = r"""\\N\{[\w -]*\}|\\[^{}]|\{\{?|\}|"{3}|'{3}|["'\n]"""


class Comment(NamedTuple):
    text: str
    row: int
    column: int
    first_row: int  # of the rows that multi-line strings and backslashes join to this one


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


class Unclosed(Exception):
    pass


class TemplateScanner:
    """Finds the end of an f-string or a t-string. From Python 3.12 its fields hold any code."""

    def __init__(self, text: str) -> None:
        self._text = text

    def end_of(self, opening: re.Match[str]) -> int:
        """Raises Unclosed."""
        return self._text_up_to(opening["quote"], opening.end(), opening["quote"])

    def _visit(self, token: re.Match[str], end: int, quote: str) -> None:
        """Is shown each string, comment, bracket and line end in a field."""

    def _text_up_to(self, closer: str, position: int, quote: str) -> int:
        while token := re.compile(_IN_TEXT).search(self._text, position):
            mark, position = token[0], token.end()
            if mark.startswith(closer):
                return token.start() + len(closer)
            if mark == "{" or (mark == "{{" and closer == "}"):
                position = self._field(token.start() + 1, quote)
            elif mark == "\n" and len(quote) == 1:
                break
        raise Unclosed

    def _field(self, position: int, quote: str) -> int:
        depth = 0
        while token := re.compile(_IN_FIELD).search(self._text, position):
            mark, position = token[0], token.end()
            if not depth and mark in ("}", ":"):
                return position if mark == "}" else self._text_up_to("}", position, quote)
            if token["quote"]:
                position = self._text_up_to(token["quote"], position, token["quote"])
            self._visit(token, position, quote)
            depth += (mark in "([{") - (mark in ")]}")
        raise Unclosed


def tokens(text: str, position: int = 0) -> Iterator[tuple[int, int]]:
    """Where each string, comment and continuation starts and ends. A prefix is left out."""
    pattern, scanner = re.compile(TOKEN), TemplateScanner(text)
    while token := pattern.search(text, position):
        start, position = token.span()
        if token.lastgroup:
            start = token.start("quote")
            try:
                position = scanner.end_of(token)
            except (Unclosed, RecursionError):  # no Python takes it, so it counts as any string
                pattern, position = re.compile(f"{COMMENT}|{STRING}|{CONTINUATION}"), start
                continue
        yield start, position


def comments(text: str) -> Iterator[Comment]:
    row = first_row = 1
    position = 0
    for start, end in tokens(text):
        if line_ends := text.count("\n", position, start):
            row = first_row = row + line_ends
        if text[start] == "#":
            yield Comment(text[start:end], row, start - text.rfind("\n", 0, start), first_row)
        position = end
        row += text.count("\n", start, end)
