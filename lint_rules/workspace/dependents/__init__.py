"""The files that may have a finding with a step in a named one, for `--with-dependents`."""
