"""The language server. Only `lintwrap server` imports it, as pygls is slow to load."""
