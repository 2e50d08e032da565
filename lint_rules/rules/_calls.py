"""The calls of a file that fail on what they copy, pickle or send."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lint_rules.dataflow import (
    excuses,
    helpers,
    imported,
    makers,
    raising,
    sent,
    sinks,
    start_methods,
    suspects,
    tracer,
)
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Call, Expression
from lint_rules.models.value_models import Transport
from lint_rules.rules import _round_trips
from lint_rules.rules.rule import Problem, SourceClass
from lint_rules.semantic.scope import Module
from lint_rules.symbolic.payload import TOO_DEEP, Payload, PicklingFailure
from lint_rules.symbolic.results import Failure
from lint_rules.syntax.memo import memoised

_LIMITS = {*tracer.LIMITS, suspects.LIMIT, TOO_DEEP}


class FailingCall(NamedTuple):
    call: SinkCall
    value: Expression
    failure: PicklingFailure
    way: str  # empty, or how the value comes back: "returns" or "raises"

    @property
    def classes(self) -> list[SourceClass]:
        """Those on the way to the value."""
        path, broken = self.failure.path, self.failure.broken
        return [*(cls for cls, _ in path), *([broken] if broken else ())]


@memoised
def failing_calls(module: Module) -> list[FailingCall]:
    calls = imported.sink_calls(module)
    found = (_failing(call) for call in calls if call.start_method not in start_methods.FORKING)
    return [failing for failing in found if failing and _is_harmful(failing)]


def payload_of(call: SinkCall, way: str = "") -> Payload:
    question = suspects.Question(call.sink.by, _round_trips.is_broken)
    return Payload(question, call, partial(_round_trips.failure_of, call, way))


def _failing(call: SinkCall) -> FailingCall | None:
    for value, way in _travelling(call):
        payload = payload_of(call, way)
        if failure := payload.failure(value):
            return FailingCall(call, value, failure, way)
        for limit in filter(_LIMITS.__contains__, payload.unknowns):
            call.module.note_stop(f"line {call.site.node.lineno}: `{call.sink.title}`: {limit}")
    return None


def _travelling(call: SinkCall) -> Iterator[tuple[Expression, str]]:
    if not call.call or _is_given_suspect(call.module, call.call, call.sink.by):
        yield from ((value, "") for value in call.sent)
    if call.task:
        yield sinks.result_of(call.task), "returns"
    if call.task and call.sink.to_process:
        yield from ((error, "raises") for error in raising.raised_by(call.task))


@memoised
def _is_given_suspect(module: Module, helper: Call, by: Transport) -> bool:
    """To look at a helper's arguments is quicker than to follow its code back to them."""
    site, question = helper.site, suspects.Question(by, _round_trips.is_broken)
    if helper.function.module is module or makers.has_lambda_default(helper.function):
        return True
    return any(suspects.Suspects(question).within(site.at(node)) for node in helpers.given_to(site))


def _is_harmful(failing: FailingCall) -> bool:
    """The questions that take long, or read other files, come last."""
    call, sink, failure = failing.call, failing.call.sink, failing.failure
    if not helpers.is_made(call) or _fails_by_itself(call.inner, failure):
        return False
    error = sink.raises or failure.model.error_under(sink.by).partition(":")[0]
    places = [link.place for link in call.links]
    if any(excuses.is_handled(place, error, sink.is_deferred) for place in places):
        return False
    modules = *(place.scope.module for place in places), *(cls.module for cls in failing.classes)
    return not call.may_fork and not excuses.is_taught(modules, failing.classes)


def _fails_by_itself(inner: SinkCall | None, failure: PicklingFailure) -> bool:
    """Whether the call in the helper has the finding, whatever the helper is given."""
    if inner is None:
        return False
    own = _failing(inner) if helpers.is_made(inner) and not inner.may_fork else None
    return own.failure.origin == failure.origin if own else _fails_by_itself(inner.inner, failure)


def call_that_shows(problem: Problem, cls: SourceClass) -> SinkCall | None:
    """The first in a class's own file that brings its problem about, also in a subclass."""
    for call, _, failure, _ in failing_calls(cls.module):
        fields = [field for holder, field in failure.path if cls in holder.lineage]
        known = _round_trips.known(failure.broken) if failure.broken else []
        if problem.subject in fields or any(problem is told.problem for told in known):
            return call
    if problem.harm in ("handle", "rare", "holding"):  # which it takes more than a copy to show
        return None
    is_raised = isinstance(problem.proof, Failure) and problem.proof.phase != "use"
    for other in cls, *cls.subclasses:
        for call in sent.calls_sending(other):
            is_met = call.sink.by in (problem.shows_under or [call.sink.by])
            if is_met and (not is_raised or _round_trips.raised(other, call.sink.by)):
                return call
    return None


def fields_failing(cls: SourceClass) -> set[str]:
    """Its fields on which a call in its own file fails."""
    paths = (failing.failure.path[:1] for failing in failing_calls(cls.module))
    return {field for path in paths for holder, field in path if holder is cls}
