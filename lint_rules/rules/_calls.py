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
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.problems import problems
from lint_rules.rules.rule import Problem, SourceClass
from lint_rules.semantic.scope import Module
from lint_rules.symbolic import saving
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
    return [failing for failing in refused_calls(module) if _is_harmful(failing)]


@memoised
def refused_calls(module: Module) -> list[FailingCall]:
    """Also those that are never made, or have an excuse."""
    calls = imported.sink_calls(module)
    found = (_failing(call) for call in calls if call.start_method not in start_methods.FORKING)
    return list(filter(None, found))


def payload_of(call: SinkCall, way: str = "") -> Payload:
    question = suspects.Question(call.sink.by, _round_trips.is_broken)
    if call.sink.by == "deepcopy" and not call.sink.takes_apart:
        question = question._replace(has_own_way=saving.has_own_way)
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
    call = failing.call
    if not helpers.is_made(call) or _fails_by_itself(call.inner, failing.failure):
        return False
    return not (is_handled(failing) or call.may_fork or is_taught(failing))


def is_handled(failing: FailingCall) -> bool:
    sink, links = failing.call.sink, failing.call.links
    error = sink.raises or failing.failure.model.error_under(sink.by).partition(":")[0]
    return any(excuses.is_handled(link.place, error, sink.is_deferred) for link in links)


def is_taught(failing: FailingCall) -> bool:
    modules = [link.place.scope.module for link in failing.call.links]
    return excuses.is_taught([*modules, *(cls.module for cls in failing.classes)], failing.classes)


def code_at_class(failing: FailingCall) -> str:
    """That of the finding at a class in the call's own file, if one has the same cause."""
    module, failure = failing.call.module, failing.failure
    if failure.broken:
        code, _, owner = _round_trips.known(failure.broken)[0]
        return code if owner.module is module else ""
    is_told = any(
        problem.subject == field
        for cls, field in failure.path
        for base in cls.lineage
        if base.module is module
        for problem in problems(RULES["LW411"], base)
    )
    return "LW411" if is_told else ""


def _fails_by_itself(inner: SinkCall | None, failure: PicklingFailure) -> bool:
    """Whether the call in the helper has the finding, whatever the helper is given."""
    if inner is None:
        return False
    own = _failing(inner) if helpers.is_made(inner) and not inner.may_fork else None
    return own.failure.origin == failure.origin if own else _fails_by_itself(inner.inner, failure)


def call_that_shows(problem: Problem, cls: SourceClass) -> SinkCall | None:
    return next(calls_that_show(problem, cls), None)


def calls_that_show(problem: Problem, cls: SourceClass) -> Iterator[SinkCall]:
    """Those in a class's own file that bring its problem about, also in a subclass."""
    for call, _, failure, _ in failing_calls(cls.module):
        fields = [field for holder, field in failure.path if cls in holder.lineage]
        known = _round_trips.known(failure.broken) if failure.broken else []
        if problem.subject in fields or any(problem is told.problem for told in known):
            yield call
    if problem.harm in ("handle", "rare", "holding"):  # which it takes more than a copy to show
        return
    is_raised = isinstance(problem.proof, Failure) and problem.proof.phase != "use"
    for other in cls, *cls.subclasses:
        for call in sent.calls_sending(other):
            is_met = call.sink.by in (problem.shows_under or [call.sink.by])
            if (
                is_met
                and not _is_sender(problem, call)
                and (not is_raised or _round_trips.raised(other, call.sink.by))
            ):
                yield call


def _is_sender(problem: Problem, call: SinkCall) -> bool:
    """Whether what fails on a copy is the very method that sends one, and so runs in the parent."""
    failure, method = problem.proof, call.links[-1].place.scope.owner
    if not (method and isinstance(failure, Failure) and call.sink.to_process):
        return False
    return failure.phase == "use" and failure.trace.entry == method.name


def fields_failing(cls: SourceClass) -> set[str]:
    """Its fields on which a call in its own file fails."""
    paths = (failing.failure.path[:1] for failing in failing_calls(cls.module))
    return {field for path in paths for holder, field in path if holder is cls}
