"""Finding and writing files."""
