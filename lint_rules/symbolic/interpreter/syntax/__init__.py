"""Expressions, statements and calls of functions in source."""
