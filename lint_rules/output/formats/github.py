"""Workflow commands, which GitHub Actions shows as annotations."""

import os
from collections.abc import Sequence

from lint_rules.finding import Finding
from lint_rules.output.formats import places
from lint_rules.output.formats.concise import headline
from lint_rules.output.formats.explanation import explain
from lint_rules.output.formats.terminal import Style, printable


def render(findings: Sequence[Finding]) -> str:
    return "".join(_annotation(finding) for finding in findings)


def _annotation(finding: Finding) -> str:
    span = places.in_file(finding.span)
    properties: dict[str, object] = {
        "title": f"lintwrap ({finding.code})",
        "file": places.portable(span.path, os.environ.get("GITHUB_WORKSPACE")),
        "line": span.row,
        "endLine": span.end_row,
    }
    if span.row == span.end_row:  # GitHub takes columns only within one line
        properties |= {"col": span.column, "endColumn": span.end_column}
    listed = ",".join(f"{name}={_escape_property(value)}" for name, value in properties.items())
    # The log shows the message alone, so that names the place too.
    message = "\n".join([headline(finding, Style()), *explain(finding, Style())])
    return f"::{finding.severity} {listed}::{_escape(message)}\n"


def _escape(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _escape_property(value: object) -> str:
    return _escape(str(value)).replace(":", "%3A").replace(",", "%2C")
