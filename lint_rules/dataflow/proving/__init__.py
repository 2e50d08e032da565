"""Showing that all of a value is known, for `audit`. The tracer only finds what may be in it.

It is a points-to analysis over a slice of the code: the statements that bind a variable which the
value comes from, and all that mention one which holds something that can change.
"""
