"""Classes across files: imports, names, scopes, the MRO and the project index."""
