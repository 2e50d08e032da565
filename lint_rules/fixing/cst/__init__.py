"""The edits themselves. Only the child process imports this package, and nothing else imports libcst."""
