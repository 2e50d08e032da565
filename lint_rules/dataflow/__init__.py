"""Where values come from, and the calls that copy, pickle or send them."""
