"""Writing `# lintwrap: ignore[CODE]`, for `--add-noqa` and for an editor's quick fix."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from lint_rules.finding import UNREADABLE, UNUSED_SUPPRESSION, Finding
from lint_rules.syntax.lexing import comments
from lint_rules.syntax.suppression import IGNORE
from lint_rules.syntax.text import Source


class Insertion(NamedTuple):
    """Text that goes in front of a character. Rows and columns count characters from 1."""

    row: int
    column: int
    text: str


def is_ignorable(finding: Finding) -> bool:
    """Code that does not parse has no sure place for a comment, and an unused one should go."""
    return finding.code not in (UNREADABLE, UNUSED_SUPPRESSION)


def ignore_comments(text: str, wanted: Iterable[tuple[int, str]]) -> list[Insertion]:
    """What silences each code on its row: at most one insertion a row, from the top down."""
    source = Source("", text)
    written = {comment.row: comment.text for comment in comments(source.text)}
    # The lexer tells where a comment can stand: with one on each line, those in strings vanish.
    marked = re.sub(r"(?<!\\)\n", " #\n", f"{source.text}\n")
    open_rows = sorted({comment.row for comment in comments(marked)})
    codes: dict[int, set[str]] = {}
    for row, code in wanted:
        if (index := bisect_left(open_rows, row)) < len(open_rows):
            codes.setdefault(open_rows[index], set()).add(code)
    made = (_insertion(source, row, written.get(row, ""), codes[row]) for row in sorted(codes))
    return [insertion for insertion in made if insertion]


def _insertion(source: Source, row: int, comment: str, codes: set[str]) -> Insertion | None:
    line = source.line(row)
    ours = next((match for match in re.finditer(IGNORE, comment) if not match["file"]), None)
    if not ours:  # last, as `# type: ignore` counts only at the start of a comment
        directive = f"  # lintwrap: ignore[{', '.join(sorted(codes))}]"
        return Insertion(row, len(line.rstrip(" \t")) + 1, directive)
    named = ours["codes"].rstrip(", \t")
    if not (missing := codes.difference(re.split(r"[,\s]+", named))):
        return None
    column = len(line) - len(comment) + ours.start("codes") + len(named) + 1
    return Insertion(row, column, (", " if named else "") + ", ".join(sorted(missing)))
