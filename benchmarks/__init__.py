"""Measurements on real code. Run each as `python -m benchmarks.NAME`, and see its `--help`.

The figures in the docs:

precision    how many findings are true on a first run
history      how many of the bugs that maintainers fixed are found
audits       how many calls `audit` leaves unknown
tracebacks   how often `explain` names the cause
speed        time and memory beside other linters
server       how soon the language server answers, and whether its memory grows

The checks of a change:

findings     findings gained and lost on current releases
bugs         the bugs that shipped in real releases are still found
equivalence  no shortcut and no number of workers changes a finding
fixes        no fix breaks a file, or what could be imported, copied or pickled
"""
