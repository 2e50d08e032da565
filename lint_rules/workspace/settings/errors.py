"""Wording what went wrong: the user's mistakes, and lintwrap's."""

import os
from collections.abc import Iterable


class UsageError(Exception):
    """Wrong usage, bad settings or a missing path. The message says what is wrong, and where."""


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A clause to end an error with: the nearest of `known`, if one is near."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    for nearest in get_close_matches(word.lower(), spellings, n=1):
        return f"; did you mean `{spellings[nearest]}`?"
    return f"; {otherwise}" if otherwise else ""


def describe_failure(error: BaseException) -> str:
    """An internal error on one line, with enough in it for a bug report."""
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    where, frame = "", error.__traceback__
    while frame:
        file = os.path.basename(frame.tb_frame.f_code.co_filename)
        where, frame = f" ({file}, line {frame.tb_lineno})", frame.tb_next
    return f"internal error, please report it: {type(error).__name__}: {error}{where}"
