"""A linter for object-protocol bugs."""

__version__ = "0.1.0"
