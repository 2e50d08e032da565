"""The parts of the command: what it takes, and what it prints."""
