"""A list with ruff's fields, and with each finding's name, steps and advice."""

import json
from collections.abc import Sequence

from lint_rules.finding import Finding, Fix, Step
from lint_rules.output.formats.terminal import well_formed
from lint_rules.workspace.settings.folders import shown


def render(findings: Sequence[Finding]) -> str:
    return dump([_finding(finding) for finding in findings])


def dump(document: object) -> str:
    """ASCII, which reads the same in any encoding, with no `##[command]` for CI to obey."""
    return json.dumps(document, indent=2).replace("##[", r"##\u005b") + "\n"


def _finding(finding: Finding) -> dict[str, object]:
    span = finding.span
    return {
        "code": finding.code,
        "name": finding.name,
        "severity": finding.severity,
        "message": well_formed(finding.message),
        "filename": well_formed(shown(span.path)),
        "cell": span.cell,
        "location": {"row": span.row, "column": span.column},
        "end_location": {"row": span.end_row, "column": span.end_column},
        "steps": [_step(step) for step in finding.steps],
        "advice": well_formed(finding.advice) or None,
        "fix": finding.fix and _fix(finding.fix),
    }


def _step(step: Step) -> dict[str, object]:
    span = step.span
    return {
        "message": well_formed(step.message),
        "filename": span and well_formed(shown(span.path)),
        "cell": span and span.cell,
        "location": span and {"row": span.row, "column": span.column},
    }


def _fix(fix: Fix) -> dict[str, object]:
    return {"applicability": "safe" if fix.safe else "unsafe", "message": well_formed(fix.message)}
