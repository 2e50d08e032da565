"""The built-in and standard functions that the interpreter plays itself. Library code is never stepped into."""

from lint_rules.rehearsal.library import functions, iterables, objects, text
from lint_rules.rehearsal.library.registry import is_played, play

__all__ = ["functions", "is_played", "iterables", "objects", "play", "text"]
