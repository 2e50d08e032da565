"""The `severity` setting, which overrules what lintwrap has made of a rule's findings."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lint_rules.finding import Finding, Severity, severity_step
from lint_rules.workspace.settings.selection import matching, specificity


class Override(NamedTuple):
    selector: str
    severity: Severity

    def apply(self, finding: Finding) -> Finding:
        """The last step names the setting, and keeps the reason that it overrules."""
        if finding.severity == self.severity:
            return finding
        steps, span = finding.steps, None
        reason = f"the `severity` setting says so for {self.selector}"
        if steps and steps[-1].message.startswith(label := f"{finding.severity}: "):
            reason += f"; by default it is {_NAMED[finding.severity]}, as "
            reason += steps[-1].message.removeprefix(label)
            steps, span = steps[:-1], steps[-1].span
        last = severity_step(self.severity, reason, span)
        return finding._replace(severity=self.severity, steps=(*steps, last))


_NAMED = {"error": "an error", "warning": "a warning"}


def overrides_in(tables: Iterable[Mapping[str, Severity]]) -> dict[str, Override]:
    """By code. Each table amends those before it, and within one the longer selector wins."""
    return {
        code: Override(selector, table[selector])
        for table in tables
        for selector in sorted(table, key=specificity)
        for code in matching([selector])
    }
