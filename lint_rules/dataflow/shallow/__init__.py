"""Shallow copies, and the edits through them that reach the original."""
