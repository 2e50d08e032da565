"""A finding as a diagnostic."""

from collections.abc import Iterator

from lsprotocol import types

from lint_rules.finding import Finding
from lint_rules.frontends.lsp.places import Places
from lint_rules.output.formats.explanation import explain
from lint_rules.output.formats.terminal import Style, printable

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def diagnostic(finding: Finding, places: Places, *, shows_related: bool) -> types.Diagnostic:
    """An editor that does not show related information gets the steps in the message too."""
    lines = [
        printable(finding.message),
        *explain(finding._replace(steps=()) if shows_related else finding, Style()),
        f"= `lintwrap rule {finding.code}` explains {finding.name}",
    ]
    return types.Diagnostic(
        range=places.locate(finding.span).range,
        message="\n".join(lines),
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        source="lintwrap",
        related_information=list(_related(finding, places)),
    )


def _related(finding: Finding, places: Places) -> Iterator[types.DiagnosticRelatedInformation]:
    follows_frame = False
    for step in finding.steps:
        message = ("-> " if follows_frame and step.hop else "") + printable(step.message)
        yield types.DiagnosticRelatedInformation(places.locate(step.span or finding.span), message)
        follows_frame = step.hop
