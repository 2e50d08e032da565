"""Measurements on real code.

Run each from the checkout as `python -m benchmarks.NAME`, and see its `--help`.

speed        time and memory beside ruff, flake8 and pylint
server       how soon the language server answers, and whether its memory grows
equivalence  no shortcut and no number of workers changes a finding
history      how many of the bugs that maintainers fixed are found
bugs         how many bugs that shipped in real releases are found
findings     findings gained and lost on current releases, and how many of them are true
audits       the verdicts of `audit` on applications, and its time beside `check`
tracebacks   how often `explain` names the cause
fixes        fixing every release breaks no file, and fixing twice changes nothing;
             with --use, whatever could be imported, copied or pickled still can
"""
