"""A whole audit: a check that gives verdicts on calls, through the same workers and cache."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from lint_rules.finding import UNREADABLE, Finding
from lint_rules.rules.audit.file import audit_source
from lint_rules.rules.audit.verdicts import UNKNOWN, AuditedCall
from lint_rules.workspace.check import Check
from lint_rules.workspace.settings.finder import Settings
from lint_rules.workspace.settings.folders import shown
from lint_rules.workspace.workspace import Outcome

if TYPE_CHECKING:
    from lint_rules.rules.audit.premises import Objections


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
                    report.calls.append(self._upheld(path, AuditedCall.unpacked(finding)))
        return report

    def _upheld(self, path: str, call: AuditedCall) -> AuditedCall:
        """An `ok` stands unless some file of the project goes against it. That is never cached."""
        if not call.premises:
            return call
        from lint_rules.rules.audit.premises import Objections
        from lint_rules.semantic.index import ProjectIndex
        from lint_rules.semantic.project import Project
        from lint_rules.workspace import withdrawal

        settings = self.files[path]
        key = settings, withdrawal.extent_of(path, settings, self.options)
        if key not in self._objections:
            index = ProjectIndex(withdrawal.files_within(key[1]), self.contents)
            project = Project(settings.environment, overlay=withdrawal.overlay_of(self.contents))
            self._objections[key] = Objections(project, index)
        reason = self._objections[key].to_any(call.premises, path)
        return call._replace(verdict=UNKNOWN, reason=reason) if reason else call

    @cached_property
    def _objections(self) -> "dict[object, Objections]":
        return {}


def _error(finding: Finding) -> str:
    span = finding.span
    cell = "" if span.cell is None else f"cell {span.cell}:"
    return f"{shown(span.path)}:{cell}{span.row}: {finding.message}"
