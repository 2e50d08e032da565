"""The edits themselves. Only the child process imports this package, or libcst."""
