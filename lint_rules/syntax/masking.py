"""Seeing through strings and comments without tokenizing."""

import re

from lint_rules.syntax.blocks import OutlineError
from lint_rules.syntax.lexing import COMMENT, SHORT_STRING, tokens

_COMMENT_OR_STRING = re.compile(rf"{COMMENT}|\"\"\"|'''|{SHORT_STRING}")


def mask_long_strings(text: str) -> str:
    """The text with each triple-quoted string turned into as many underscores."""
    pieces: list[str] = []
    copied = position = 0
    double, single = _find(text, '"""', 0), _find(text, "'''", 0)
    while (start := min(double, single)) < len(text):
        position = _skip_enclosing_token(text, position, start)
        if position == start:
            position = _end_of_long_string(text, start)
            pieces += text[copied:start], "_" * (position - start)
            copied = position
        if double < position:
            double = _find(text, '"""', position)
        if single < position:
            single = _find(text, "'''", position)
    pieces.append(text[copied:])
    return "".join(pieces)


def open_brackets(masked: str) -> int:
    """How many more brackets a stretch of masked code opens than it closes."""
    code = _COMMENT_OR_STRING.sub("", masked)
    count = code.count
    return count("(") + count("[") + count("{") - count(")") - count("]") - count("}")


def _find(text: str, quotes: str, start: int) -> int:
    found = text.find(quotes, start)
    return found if found >= 0 else len(text)


def _skip_enclosing_token(text: str, known: int, quotes: int) -> int:
    """The end of the comment or short string that holds the quotes, or else their own position."""
    line = text.rfind("\n", known, quotes)
    while line > known and text[line - 1] == "\\":
        line = text.rfind("\n", known, line)
    line = max(line + 1, known)
    if text[line:quotes].strip(" \trRfFbBuU"):
        for start, end in tokens(text, line):
            if end > quotes:
                return end if start < quotes else quotes
    return quotes


def _end_of_long_string(text: str, start: int) -> int:
    quotes = text[start : start + 3]
    end = start + 2
    while (end := text.find(quotes, end + 1)) >= 0:
        escape = end
        while text[escape - 1] == "\\":
            escape -= 1
        if (end - escape) % 2 == 0:
            return end + 3
    raise OutlineError
