"""The error for which the user, not lintwrap, has something to correct."""


class UsageError(Exception):
    """Wrong usage, bad settings or a missing path. The message says what is wrong, and where."""
