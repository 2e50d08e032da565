"""A pytest module with one test for each finding. It is printed, and never run."""

SIGNATURE = '"""Written by lintwrap.'  # with which it begins, so that a later run may replace it
