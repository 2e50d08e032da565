"""The rules, one to a file: its docstring is its manual page."""
