"""From a pasted traceback to the findings that explain it."""
