"""The thin fronts: the command, the API, flake8 and the language server."""
