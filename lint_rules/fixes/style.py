"""How a file's author writes, so that new code can look the same."""

import re
from collections import Counter
from typing import NamedTuple

from lint_rules.syntax.lexing import COMMENT, STRING


class Style(NamedTuple):
    indent: str  # one level
    quote: str


def usual_quote(text: str) -> str:
    """The quote of most short strings. Nearly everyone gives docstrings double quotes."""
    tokens = re.findall(f"{COMMENT}|{STRING}", text)
    counts = Counter(token[0] for token in tokens if token[:3] != token[0] * 3)
    return "'" if counts["'"] > counts['"'] else '"'
