"""What the simulator and the rules say of a class whose instance travels."""

from collections.abc import Iterator

from lint_rules.dataflow import excuses
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.models.value_models import KINDS
from lint_rules.rules import _round_trips
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.problems import problems
from lint_rules.rules.rule import Problem, SourceClass
from lint_rules.symbolic import saving
from lint_rules.symbolic.results import ANY_ARGUMENTS, Examined, Saved
from lint_rules.syntax.memo import memoised

_ANY_FIELD = "some_field"


def copy_problems(cls: SourceClass) -> Iterator[tuple[str, Problem]]:
    """Its own that take a copy to show, each with its rule's code."""
    for rule in (rule for rule in RULES.values() if rule.default):
        found = problems(rule, cls)
        yield from ((rule.code, one) for one in found if one.harm not in ("use", "cosmetic"))


def doubt_about(call: SinkCall, cls: SourceClass) -> str:
    """Why the operation may fail on an instance, though all that it holds survives."""
    if excuses.is_taught([call.module, cls.module], [cls]):
        return f"pickle may have been taught another way with `{cls.name}`"
    if not (saving.has_hook(cls) or cls.all_slots):
        return ""
    from lint_rules.symbolic.scenarios import always

    for code, problem in (found for base in cls.lineage for found in copy_problems(base)):
        if problem.harm not in ("holding", "rare"):
            return f"`{cls.name}` may not survive: see {code}"
    steps = _round_trips._round_trip(cls, call.sink.by, ANY_ARGUMENTS)
    is_sound = always(cls, lambda path: not path.failure or path.phase == "build", *steps)
    return "" if is_sound else f"the hooks of `{cls.name}` may fail"


def is_left_out(cls: SourceClass, field: str) -> bool:
    """That the simulator finds another field in the state shows that it has kept track."""
    return _ways(cls, field) == {False} and _ways(cls, _ANY_FIELD) == {True}


@memoised
def _ways(cls: SourceClass, field: str) -> set[bool]:
    """For each path through its hook, whether that saves the field, or may."""
    from lint_rules.symbolic.scenarios import BUILT, DUMP, WRITE, put, thoroughly

    result = thoroughly(cls, BUILT, put(field, KINDS["lock"]), DUMP, WRITE)
    return {
        any(saved.given == field for saved in path.events_of(Saved))
        or bool(path.events_of(Examined))
        for path in (() if result.stops else result.paths)
    }
