"""What a rule yields."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from lint_rules.finding import Fix, Span, Step
from lint_rules.model.classes import SourceClass
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.marks import marks


class Problem(NamedTuple):
    """A finding, less what the engine knows already."""

    message: str
    span: Span
    steps: Sequence[Step]
    advice: str
    fix: Fix | None = None
    subject: str = ""
    cause: Hashable = None  # a class does not repeat a problem that an ancestor has for the same cause
    symbol: str = ""  # for a problem that is not a class's


def problems(code: str, cls: SourceClass) -> list[Problem]:
    """What a rule finds in a class, whether or not the rule is selected."""
    if code not in cls.notes:
        rule = RULES[code]
        cls.notes[code] = [] if marks(cls).isdisjoint(rule.needs) else list(rule.module.check(cls))
    found: list[Problem] = cls.notes[code]
    return found
