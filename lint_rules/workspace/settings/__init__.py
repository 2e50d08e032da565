"""What to check, and with which rules."""
