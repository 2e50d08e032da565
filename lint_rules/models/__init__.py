"""Data about libraries, and its loader."""
