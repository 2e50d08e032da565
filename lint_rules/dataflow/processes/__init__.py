"""What a new process does not get from its parent, unless it is forked."""
