"""Suggestions for misspelt keys, codes and flags."""

from collections.abc import Iterable


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A clause to end an error with: the nearest of `known`, if one is near."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    for nearest in get_close_matches(word.lower(), spellings, n=1):
        return f"; did you mean `{spellings[nearest]}`?"
    return f"; {otherwise}" if otherwise else ""
