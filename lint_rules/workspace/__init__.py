"""A whole check: the workspace, workers, cache, baseline and repair."""
