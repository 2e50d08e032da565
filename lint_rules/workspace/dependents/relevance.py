"""Which findings concern the named files."""

import os
from collections.abc import Collection
from functools import cached_property

from lint_rules.finding import Finding


class Relevance:
    def __init__(self, named: Collection[str]) -> None:
        self._named = named

    def holds(self, finding: Finding) -> bool:
        """Whether it is in a named file, or has a step in one."""
        if finding.span.path in self._named:
            return True
        paths = (step.span.path for step in finding.steps if step.span)
        return not self._real_paths.isdisjoint(map(os.path.realpath, paths))

    def narrowed(self, findings: list[Finding]) -> list[Finding]:
        """Those of a dependent for which it holds, or may once they are worded. None has a fix.

        Before them stand any others that a baseline cannot tell from them, to use up its entries.
        """
        wanted = {one.identity for one in findings if not one.message or self.holds(one)}
        alike = (finding for finding in findings if finding.identity in wanted)
        return sorted(map(_without_fix, alike), key=self.holds)

    @cached_property
    def _real_paths(self) -> set[str]:
        return set(map(os.path.realpath, self._named))


def _without_fix(finding: Finding) -> Finding:
    advice = finding.advice or (finding.fix.message if finding.fix else "")
    return finding._replace(fix=None, advice=advice)
