"""A whole check: settings, discovery, workers, cache, baseline, fixing and checking again."""
