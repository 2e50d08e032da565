"""A rule's page, for its code in a comment."""

import re

from lsprotocol import types

from lint_rules.frontends.lsp.documents import lines_of
from lint_rules.frontends.lsp.places import Places
from lint_rules.rules.catalogue import RULES
from lint_rules.syntax.lexing import comments
from lint_rules.syntax.text import read_source


def hover(
    text: str, position: types.Position, places: Places, kind: types.MarkupKind
) -> types.Hover | None:
    row, lines = position.line + 1, lines_of(text)
    on_row = (comment for comment in comments(read_source("", text).text) if comment.row == row)
    for comment in on_row:
        for code in re.finditer(r"\bLW\d+\b", comment.text):
            start, end = (places.position(lines, row, comment.column + at) for at in code.span())
            if code[0] in RULES and start.character <= position.character <= end.character:
                page = types.MarkupContent(kind, RULES[code[0]].page)
                return types.Hover(page, types.Range(start, end))
    return None
