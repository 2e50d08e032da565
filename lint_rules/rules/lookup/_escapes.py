"""Errors other than AttributeError that get out of an attribute hook."""

from lint_rules.rules.lookup import _empty_fields
from lint_rules.rules.rule import SourceClass, Step
from lint_rules.semantic import fields
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import is_made_alike
from lint_rules.symbolic.scenarios import (
    BLANK,
    BUILT,
    CONSTRUCT,
    FINALIZE,
    PICKLE,
    UNKNOWN_NAME,
    Consulted,
    Dropped,
    Failure,
    Filled,
    SimulationResult,
    always,
    ask,
    assign,
    has_state,
    lose,
    probe,
    simulate,
)

ONLY_ATTRIBUTE_ERROR = Step(
    "`hasattr`, `getattr` with a default and `inspect` catch only AttributeError"
)


def escapes(cls: SourceClass, hook: str) -> list[Failure]:
    """The ways in which a lookup surely ends in the wrong error, other than a placeholder's."""
    result = simulate(cls, BUILT, probe(hook))
    deliberate = placeholders(result)
    wrong = [
        failure
        for failure in result.failures
        if is_wrong_error(failure) and _is_unexpected(failure, hook) and failure not in deliberate
    ]
    if wrong and (flags := _frozen_flags(cls, result)):
        left = simulate(cls, BUILT, lose(*map(Dropped, flags)), probe(hook)).failures
        wrong = [failure for failure in wrong if failure.summary in (one.summary for one in left)]
    if wrong or is_made_alike(cls, hook):
        return wrong
    return _on_blank(cls, hook) or _empty_fields.failures(cls, hook)


def _frozen_flags(cls: SourceClass, result: SimulationResult) -> list[str]:
    """The class attributes that it has looked at, and that `__setattr__` keeps off the instance."""
    if not cls.find_source("__setattr__") or fields.stores(cls, "__dict__"):
        return []
    consulted = {event.name for path in result.paths for event in path.events_of(Consulted)}
    return [
        name
        for name in sorted(filter(cls.find, consulted))
        if {store.is_direct for store in fields.stores(cls, name)} == {True}
        if always(cls, lambda path: not path.events_of(Filled), BUILT, assign(name))
    ]


def _on_blank(cls: SourceClass, hook: str) -> list[Failure]:
    on_blank = simulate(cls, BLANK, probe(hook, is_blank=True)).paths
    if not any(path.failure and is_wrong_error(path.failure, surely=False) for path in on_blank):
        return []
    loading = _too_early(simulate(cls, BUILT, PICKLE), hook) if has_state(cls) else []
    return loading or _too_early(simulate(cls, CONSTRUCT, FINALIZE), hook)


def _too_early(result: SimulationResult, hook: str) -> list[Failure]:
    """Where the hook fails on an object that does not have its fields yet."""
    return [
        failure
        for failure in result.failures
        if failure.phase in ("build", "finalize", "restore")
        if is_wrong_error(failure) and not failure.is_explicit
        if hook in failure.trace.hooks and "__setattr__" not in failure.trace.hooks
    ]


def when(failure: Failure) -> list[Step]:
    """The state that the object has to be in, if not any will do."""
    *earlier, last = failure.recipe
    if last != ask(UNKNOWN_NAME):
        return []
    match earlier[-1].arguments:
        case (field, Function() as method):
            place = method.module.header(method.node)
            return [Step(f"`{method.name}()` may leave `self.{field}` empty", place)]
        case (field, None):
            return [Step(f"on a new instance, `self.{field}` is still empty")]
    return [Step("a new instance has no items yet")]


def is_wrong_error(failure: Failure, surely: bool = True) -> bool:
    """Whether it is no AttributeError, nor a recursion, which has rules of its own."""
    if failure.kind is None or failure.kind.unknown_bases or failure.recursing:
        return False
    # A helper that was not handed the name may only reject data about which nothing is known.
    is_incidental = any(frame.has_forked and not frame.is_given_name for frame in failure.trace[1:])
    return not failure.is_a("AttributeError") and not (surely and is_incidental)


def _is_unexpected(failure: Failure, hook: str) -> bool:
    """An error for a name that is singled out is deliberate, bar `__getattribute__`'s TypeError."""
    if hook == "__getattribute__" and failure.is_a("TypeError"):
        return True
    if failure.is_explicit:
        return failure.asked.strip("_") in (UNKNOWN_NAME, "deepcopy")
    return failure.is_for_unheld_name or failure.asked == "__class__"


def placeholders(result: SimulationResult) -> list[Failure]:
    """Where the hook rejects every public name on purpose, without looking for it."""
    answers = [path for path in result.paths if not path.failure and not path.asked.startswith("_")]
    refusals = []
    for path in (path for path in result.paths if not path.was_name_sought):
        if (failure := path.failure) and failure.is_explicit and not failure.is_a("TypeError"):
            opposite = {(place, not way) for place, way in path.path_condition}
            depends_on_state = all(opposite & answer.path_condition for answer in answers)
            if failure.is_a("ImportError") or depends_on_state:
                refusals.append(failure)
    return refusals
