"""GitLab's Code Quality report."""

import os
from collections.abc import Sequence

from lint_rules.finding import Finding
from lint_rules.output.formats import places
from lint_rules.output.formats.fingerprints import fingerprinted
from lint_rules.output.formats.json import dump
from lint_rules.output.formats.terminal import well_formed


def render(findings: Sequence[Finding]) -> str:
    root = os.environ.get("CI_PROJECT_DIR")
    return dump([_issue(*pair, root) for pair in fingerprinted(findings, root)])


def _issue(finding: Finding, fingerprint: str, root: str | None) -> dict[str, object]:
    span = places.in_file(finding.span)
    message = places.with_cell(finding.message, finding.span)
    return {
        "check_name": finding.code,
        "description": well_formed(f"{finding.code}: {message}"),
        "fingerprint": fingerprint,
        "severity": "major" if finding.severity == "error" else "minor",
        "location": {
            "path": well_formed(places.portable(span.path, root)),
            "lines": {"begin": span.row, "end": span.end_row},
        },
    }
