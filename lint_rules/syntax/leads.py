"""What stands before a place in its statement, told from the lines around it alone."""

import re

from lint_rules.syntax.lexing import COMMENT, STRING

GROUP = "~"  # stands in a lead for a pair of brackets and what they hold
_MAX_LINES = 60
_MAX_CHARACTERS = 1_000
_NOISE = re.compile(f"{COMMENT}|{STRING}")
_BRACKET = re.compile(rf"[()\[\]{{}}]|{COMMENT}|{STRING}")
_NEEDLESS = re.compile(r"\((?:(?<![\w~]\()([\w. ~]*+)\)|([\w. ~]*+)\)(?= *+\())")
_PAIR = re.compile(r"[(\[{][^()\[\]{}]*+[)\]}]")
_CLOSER = re.compile(r"[)\]}]")
_GOES_ON = re.compile(r"\s*+(?:[.|]|(?:or|(?:if\b.*)?else)\b(?!:))")
_LEFT_OPEN = ("(", "\\", "|", ".", " else", " or", " in")


class LongStatement(Exception):
    pass


def lead_of(text: str, offset: int) -> str:
    """On one line, without strings and comments. Long strings must have been masked.

    It begins with a space if it is indented. In a list with an item a line, it is only that item's.
    """
    start = text.rfind("\n", 0, offset) + 1
    if offset - start > _MAX_CHARACTERS:
        raise LongStatement
    lead = without_strings(text[start:offset])
    for _ in range(_MAX_LINES):
        end, start = start - 1, text.rfind("\n", 0, max(start - 1, 0)) + 1
        above = without_strings(text[start:end]).rstrip() if end >= 0 else "pass"
        flat = _flattened(lead) if _CLOSER.search(lead) else lead
        is_open = _CLOSER.search(flat)
        is_cut = not above or above.endswith(_LEFT_OPEN) or is_open or _GOES_ON.match(lead)
        if end < 0 or not is_cut:
            return flat.replace("\t", " ")
        lead = above.removesuffix("\\") + f" {lead}" if above else lead
    raise LongStatement


def without_strings(code: str) -> str:
    """And without comments."""
    return _NOISE.sub("", code) if "#" in code or '"' in code or "'" in code else code


def past_bracket(text: str, position: int) -> int:
    """The end of the bracket that is open there."""
    depth = 1
    for token in _BRACKET.finditer(text, position):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if not depth:
            return token.end()
    return len(text)


def _flattened(code: str) -> str:
    count = 1
    while count:
        code, count = _NEEDLESS.subn(
            lambda found: (found[1] or found[2] or "").strip() or GROUP, code
        )
        if not count:
            code, count = _PAIR.subn(GROUP, code)
    return code
