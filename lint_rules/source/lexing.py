"""Tells comments from strings in text that may not be valid Python, and far faster than `tokenize`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# A string that is never closed ends with its line, or with the text if its quotes are triple.
STRING = "|".join(
    [rf"{q * 3}(?:[^{q}\\]+|\\[\s\S]?|{q}(?!{q}{q}))*+(?:{q * 3})?" for q in "\"'"]
    + [rf"{q}(?:[^{q}\\\n]+|\\[\s\S]?)*+{q}?" for q in "\"'"]
)
COMMENT = r"#[^\n]*"
CONTINUATION = r"\\\n"


class Comment(NamedTuple):
    text: str
    row: int
    column: int
    first_row: int  # of the rows that multi-line strings and backslashes join to this one


def comments(text: str) -> Iterator[Comment]:
    row = first_row = 1
    position = 0
    for token in re.finditer(f"{STRING}|{COMMENT}|{CONTINUATION}", text):
        start = token.start()
        if line_ends := text.count("\n", position, start):
            row = first_row = row + line_ends
        if text[start] == "#":
            yield Comment(token[0], row, start - text.rfind("\n", 0, start), first_row)
        position = token.end()
        row += text.count("\n", start, position)
