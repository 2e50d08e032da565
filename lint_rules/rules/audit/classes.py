"""What the simulator and the rules say of a class whose instance travels."""

import ast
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
from lint_rules.syntax.trees import last_name

_ANY_FIELD = "some_field"


def copy_problems(cls: SourceClass) -> Iterator[tuple[str, Problem]]:
    """Its own that take a copy to show, each with its rule's code."""
    for rule in (rule for rule in RULES.values() if rule.default):
        found = problems(rule, cls)
        yield from (
            (rule.code, one) for one in found if one.harm not in ("use", "inspection", "cosmetic")
        )


def doubt_about(call: SinkCall, cls: SourceClass) -> str:
    """Why the operation may fail on an instance, though all that it holds survives."""
    if excuses.is_taught([call.module, cls.module], [cls]):
        return f"pickle may have been taught another way with `{cls.name}`"
    if cls.all_slots and _may_choose_protocol(call):
        return f"`{cls.name}` has slots, which protocols 0 and 1 refuse"
    if not (saving.has_hook(cls) or cls.all_slots):
        return ""
    from lint_rules.symbolic.scenarios import BUILT, always

    for code, problem in (found for base in cls.lineage for found in copy_problems(base)):
        if problem.harm not in ("holding", "rare"):
            return f"`{cls.name}` may not survive: see {code}"
    new, *trip = _round_trips.round_trip(cls, call.sink.by, ANY_ARGUMENTS)
    is_sound = all(
        always(cls, lambda path: not path.failure or path.phase == "build", start, *trip)
        for start in ([new] if cls.derives_from("builtins.BaseException") else [new, BUILT])
    )
    return "" if is_sound else f"the hooks of `{cls.name}` may fail"


def _may_choose_protocol(call: SinkCall) -> bool:
    site = call.site.node
    assert isinstance(site, ast.Call)
    named = (keyword.value for keyword in site.keywords if keyword.arg in (None, "protocol"))
    given = [*site.args[1 if call.sink.called == "dumps" else 2 :], *named]
    is_new = all(last_name(node) in ("HIGHEST_PROTOCOL", "DEFAULT_PROTOCOL") for node in given)
    return call.sink.by == "pickle" and (call.sink.is_method or not is_new)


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
