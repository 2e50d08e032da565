"""From a pasted traceback to its cause: a finding, or the code that the traceback names."""
