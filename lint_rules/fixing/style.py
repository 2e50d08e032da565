"""How a file's author writes, so that new code can look the same."""

import re
from collections import Counter
from typing import NamedTuple

_COMMENT_OR_STRING = re.compile(
    r"""\#[^\n]*|("{3}|'{3})(?:\\.|[^\\])*?\1|(?P<quote>["'])(?:\\.|[^\\\n])*?(?P=quote)""",
    re.DOTALL,
)


class Style(NamedTuple):
    indent: str  # one level
    quote: str


def usual_quote(text: str) -> str:
    """The quote of most short strings. Docstrings do not count, since nearly everyone gives them double quotes."""
    counts = Counter(match["quote"] for match in _COMMENT_OR_STRING.finditer(text))
    return "'" if counts["'"] > counts['"'] else '"'


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
