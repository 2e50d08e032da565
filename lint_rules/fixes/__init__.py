"""Edits to new bytes.

The statements that a fix touches are cut out (`snippets`) and rewritten by libcst (`cst`) in a
`child` process. Only changed lines are put back (`document`), so libcst cannot alter the rest.
"""


class FixError(Exception):
    """A file cannot be fixed and stays as it was. The message gives only the cause."""


class Refused(Exception):
    """One fix cannot be made faithfully. The file's other fixes still can."""
