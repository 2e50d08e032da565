"""Whether there is anything for a copy to lose."""

from lint_rules.semantic.classes import SourceClass
from lint_rules.symbolic.explorer import simulate
from lint_rules.symbolic.results import Made
from lint_rules.symbolic.scenarios.building import CONSTRUCT


def has_state(cls: SourceClass) -> bool:
    """Whether a new instance has anything in its dict or its slots."""
    paths = simulate(cls, CONSTRUCT).paths
    return any(made.has_state for path in paths for made in path.events_of(Made))
