"""A cause that no rule has found, in the shape of a finding so that it prints as one."""

from collections.abc import Iterable

from lint_rules.finding import Finding, Span, Step
from lint_rules.output.explain.leads import Leads
from lint_rules.semantic.scope import Definition
from lint_rules.syntax.notebook import Notebook

CAUSE, GUESS = "cause", "guess"
MAX_SHOWN = 3
CALLS = FAILS_AT, SENT_BY = "the error comes up at", "it is sent by"  # which begin steps


def cause(message: str, span: Span, steps: Iterable[Step], advice: str) -> Finding:
    return Finding(CAUSE, CAUSE, message, span, tuple(steps), advice)


def header(code: Definition) -> Span:
    return code.module.header(code.block.head)


def as_guess(finding: Finding) -> Finding:
    if finding.code == CAUSE:
        return finding._replace(code=GUESS, name=GUESS, severity="warning")
    return finding._replace(message=f"a guess: {finding.message}")


def printable(finding: Finding, leads: Leads) -> Finding:
    """With its line of source, and in a notebook by cell."""
    source = leads.index.source(finding.span.path)
    finding = finding._replace(excerpt=(source.line(finding.span.row),))
    spans = finding.span, *(step.span for step in finding.steps)
    for path in {span.path for span in spans if span and span.path.endswith(".ipynb")}:
        if isinstance(notebook := leads.index.source(path), Notebook):
            finding = notebook.locate(finding)
    return finding
