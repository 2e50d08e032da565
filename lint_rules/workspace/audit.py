"""A whole audit: a check that gives verdicts on calls, through the same workers and cache."""

from typing import NamedTuple

from lint_rules.finding import UNREADABLE, Finding
from lint_rules.rules.audit.file import audit_source
from lint_rules.rules.audit.verdicts import AuditedCall
from lint_rules.workspace.check import Check
from lint_rules.workspace.settings.finder import Settings
from lint_rules.workspace.settings.folders import shown
from lint_rules.workspace.workspace import Outcome


class Report(NamedTuple):
    calls: list[AuditedCall]  # in the order of files and places
    errors: list[str]  # each names a file that could not be audited


class Audit(Check):
    examine = staticmethod(audit_source)

    def _add(self, path: str, settings: Settings) -> None:
        """No baseline hides a call, so none is read."""
        self.files[path] = settings

    def report(self, outcomes: list[Outcome]) -> Report:
        report = Report([], sorted(set(self.refused)))
        for path, (findings, _), _, error in sorted(outcomes, key=lambda outcome: outcome.path):
            report.errors.extend([f"{shown(path)}: {error}"] if error else ())
            for finding in findings:
                if finding.code == UNREADABLE:
                    report.errors.append(_error(finding))
                else:
                    report.calls.append(AuditedCall.unpacked(finding))
        return report


def _error(finding: Finding) -> str:
    span = finding.span
    cell = "" if span.cell is None else f"cell {span.cell}:"
    return f"{shown(span.path)}:{cell}{span.row}: {finding.message}"
