"""Classes across files: imports, names, method order and facts about frameworks."""
