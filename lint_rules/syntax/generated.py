"""Files that say that a program writes them. An edit there would be lost, so none is made."""

import re

from lint_rules.syntax.lexing import COMMENT, STRING

_NOTICE = r"@generated\b|DO NOT EDIT|AUTO-?GENERATED"
_IMPORT = r"(?:import|from)[ \t][^\n#]*"
_HEAD = rf"(?:\s++|{COMMENT}|[rRuU]?(?:{STRING})|{_IMPORT})*+"


def is_generated(text: str) -> bool:
    """Only what stands above its code counts: a generator holds such words too."""
    head = re.search(_NOTICE, text) and re.match(_HEAD, text)
    return bool(head and re.search(_NOTICE, head[0]))
