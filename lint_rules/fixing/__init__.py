"""Edits to new bytes.

The statements that a fix touches are cut out (`snippets`) and rewritten by libcst (`cst`) in a child process (`child`).
Only the lines that changed are put back (`document`), so libcst never sees the rest of a file and cannot alter it.
"""


class FixError(Exception):
    """A file cannot be fixed and stays as it was. The message gives the cause; the caller names the file."""


class Refused(Exception):
    """One fix cannot be made faithfully. The file's other fixes still can."""
