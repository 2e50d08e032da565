"""One line a finding."""

import os
from collections.abc import Sequence

from lint_rules.finding import Finding
from lint_rules.output.formats import places
from lint_rules.output.formats.terminal import BOLD, RED, YELLOW, Style
from lint_rules.workspace.settings.folders import shown


def render(findings: Sequence[Finding], style: Style) -> str:
    return "".join(headline(finding, style) + "\n" for finding in findings)


def headline(finding: Finding, style: Style) -> str:
    path = shown(finding.span.path)
    if path.lstrip().startswith("::"):  # GitHub Actions would obey the line
        path = os.path.join(os.curdir, path)
    place = f"{style.paint(style.text(path), BOLD)}:{places.position(finding.span)}"
    return f"{place}: {style.paint(finding.code, color_of(finding))} {style.text(finding.message)}"


def color_of(finding: Finding) -> str:
    return RED if finding.severity == "error" else YELLOW
