"""The calls of a file that fail on what they copy, pickle or send, for LW414 and LW601."""

import ast
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lint_rules.dataflow import (
    excuses,
    helpers,
    imported,
    raising,
    sent,
    sinks,
    start_methods,
    suspects,
)
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import LIMITS
from lint_rules.rules import _round_trips
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.problems import problems
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, spelling
from lint_rules.semantic.scope import Module
from lint_rules.symbolic.payload import TOO_DEEP, Payload, PicklingFailure
from lint_rules.symbolic.results import Failure
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import walk

LEAVE_OUT = "leave it out in `__getstate__`, and recreate it in `__setstate__`"
NO_TEST = "only the code around the call would show it, and no test runs that"
_DEFAULTS = "macOS and Windows use spawn, and Linux uses forkserver from Python 3.14"


class FailingCall(NamedTuple):
    call: SinkCall
    value: Expression
    failure: PicklingFailure
    way: str  # "", or how the value comes back: "returns" or "raises"

    @property
    def classes(self) -> list[SourceClass]:
        """Those on the way to the value."""
        path, broken = self.failure.path, self.failure.broken
        return [*(cls for cls, _ in path), *([broken] if broken else ())]


@memoised
def failing_calls(module: Module) -> list[FailingCall]:
    found = (_failing(call) for call in imported.sink_calls(module))
    return [failing for failing in found if failing and _is_harmful(failing)]


def _failing(call: SinkCall) -> FailingCall | None:
    values = [(value, "") for value in call.sent]
    if call.task:
        values.append((sinks.result_of(call.task), "returns"))
        values += (
            (error, "raises") for error in raising.raised_by(call.task) if call.sink.to_process
        )
    for value, way in values:
        payload = _payload(call, way)
        if failure := payload.failure(value):
            return FailingCall(call, value, failure, way)
        for limit in (
            reason for reason in payload.unknowns if reason in (*LIMITS, TOO_DEEP, suspects.LIMIT)
        ):
            call.module.note_stop(f"line {call.site.node.lineno}: `{call.sink.title}`: {limit}")
    return None


def _payload(call: SinkCall, way: str = "") -> Payload:
    question = suspects.Question(call.sink.by, _round_trips.is_broken)
    return Payload(question, call, partial(_round_trips.failure_of, call, way))


def _is_harmful(failing: FailingCall) -> bool:
    """The questions that take long, or read other files, come last."""
    call, failure = failing.call, failing.failure
    if not helpers.is_made(call) or _fails_by_itself(call.inner, failure):
        return False
    error = call.sink.raises or failure.model.error_under(call.sink.by).partition(":")[0]
    if any(excuses.is_handled(link.place, error) for link in call.links) or call.may_fork:
        return False
    modules = [link.place.scope.module for link in call.links]
    return not excuses.is_taught(
        [*modules, *(cls.module for cls in failing.classes)], failing.classes
    )


def _fails_by_itself(inner: SinkCall | None, failure: PicklingFailure) -> bool:
    """Whether the call in the helper has the finding, whatever the helper is given."""
    if inner is None:
        return False
    own = _failing(inner) if helpers.is_made(inner) else None
    return own.failure.origin == failure.origin if own else _fails_by_itself(inner.inner, failure)


def problems_in(module: Module, to_process: bool) -> Iterator[Problem]:
    causes = set()
    for failing in failing_calls(module):
        if failing.call.sink.to_process == to_process and not _is_told_at_class(failing):
            problem = _problem(failing)
            if problem.cause not in causes:
                causes.add(problem.cause)
                yield problem


def _is_told_at_class(failing: FailingCall) -> bool:
    module, failure = failing.call.module, failing.failure
    if failure.broken:
        return any(base.module is module for base in _round_trips.blamed(failure.broken))
    return any(
        problem.subject == field
        for cls, field in failure.path
        for base in cls.lineage
        if base.module is module
        for problem in problems(RULES["LW411"], base)
    )


def call_that_shows(problem: Problem, cls: SourceClass) -> SinkCall | None:
    """The first in a class's own file that brings its problem about, also in a subclass."""
    for call, _, failure, _ in failing_calls(cls.module):
        is_held = any(
            cls in holder.lineage and field == problem.subject for holder, field in failure.path
        )
        if is_held or (failure.broken and problem in _round_trips.problems_of(failure.broken)):
            return call
    if problem.harm in ("handle", "rare", "holding"):  # which it takes more than a copy to show
        return None
    is_raised = isinstance(problem.proof, Failure) and problem.proof.phase != "use"
    for other in cls, *cls.subclasses:
        for call in sent.calls_sending(other):
            is_met = call.sink.by in (problem.shows_under or [call.sink.by])
            if is_met and (not is_raised or _round_trips.raised(other, call.sink.by, None, "")):
                return call
    return None


def fields_failing(cls: SourceClass) -> set[str]:
    """Its fields on which a call in its own file fails."""
    paths = (failing.failure.path[:1] for failing in failing_calls(cls.module))
    return {field for path in paths for holder, field in path if holder is cls}


def _problem(failing: FailingCall) -> Problem:
    call, _, failure, way = failing
    sink, scope, model = call.sink, call.site.place.scope, failure.model
    verb = "copy" if sink.by in ("copy", "deepcopy") else "pickle"
    what = f"{model.noun}{f' in {path}' if (path := path_of(failure)) else ''}"
    what = f"what the task {way}, {what}" if way else what
    when, why = _when_and_why(call, way)
    *outer, library = (link.called for link in call.links)
    steps = [Step(f"`{helper.quoted}` passes it on", helper.span) for helper in outer]
    steps.append(Step(why, library.span))
    steps += (
        Step(f"a `{cls.name}` is on the way", cls.span)
        for cls in failing.classes[:1]
        if cls.module is not call.module and not cls.module.is_library
    )
    steps += *failure.steps, Step(model.error_under(sink.by), hop=True)
    error = sink.raises or model.raised_by(sink.by)
    fails_at = (
        "unpickling it"
        if failure.broken and verb == "pickle" and not sink.to_process
        else sink.fails_at
    )
    return Problem(
        f"`{sink.title}` has to {verb} {what}, so{when} {fails_at} raises {error}",
        scope.module.span(_shown(failing)),
        steps,
        _advice(failing),
        subject=sink.title,
        cause=(scope.owner, failure.origin),
        symbol=scope.owner.symbol if scope.owner else "",
        proof=Proof("", error="Exception", text=model.sign, skips=NO_TEST),
    )


def path_of(failure: PicklingFailure, root: str = "") -> str:
    """Such as "`job.cache.lock`"."""
    if not failure.path:
        return ""
    fields = [spelling(cls, field).removeprefix("self.") for cls, field in failure.path]
    path = ".".join([root or failure.root or "self", *filter(None, fields)])
    return f"`{path}`" if all(fields) else f"the state of `{path}`"


def _when_and_why(call: SinkCall, way: str) -> tuple[str, str]:
    if method := call.start_method:
        is_default = method == start_methods.DEFAULT
        why = _DEFAULTS if is_default else f"its start method is {method}"
        when = " under spawn and forkserver" if is_default else f" under {method}"
        return when, f"only a forked process gets it without pickle; {why}"
    if way:
        return "", f"what a task {way} is pickled too"
    if call.sink.task and call.sink.to_process:
        return "", "a pool pickles each task and its arguments, under every start method"
    parts = f"the {call.sink.takes_apart} of what it is given" if call.sink.takes_apart else "it"
    how = "pickle" if call.sink.by == "multiprocessing" else call.sink.by
    return (
        "",
        f"`{call.sink.title}` hands {parts} to `{how}`"
        if call.sink.title != how
        else f"`{how}` goes through all that it is given",
    )


def _shown(failing: FailingCall) -> ast.expr:
    """The argument that brings the value, or else the call."""
    call, site = failing.call, failing.call.site
    node = (call.task if failing.way and call.task else failing.value).node
    if call.inner and isinstance(site.node, ast.Call):
        given = [*site.node.args, *(keyword.value for keyword in site.node.keywords)]
        parts = (
            part for argument in given for part in (site.at(argument), site.at(argument).items)
        )
        failures = ((part, _payload(call).failure(part)) for part in parts)
        node = next(
            (
                part.node
                for part, failure in failures
                if failure and failure.origin == failing.failure.origin
            ),
            site.node,
        )
    while isinstance(node, ast.Starred):
        node = node.value
    return node if hasattr(node, "lineno") and node in walk(site.node) else site.node


def _advice(failing: FailingCall) -> str:
    sink, failure = failing.call.sink, failing.failure
    if advice := failure.advice or failure.model.advice:
        return advice
    if sink.takes_apart == "fields":
        return "pick the fields that you need, or replace this one with `dataclasses.replace` first"
    if sink.takes_apart:
        return "make it in `fit`, from parameters that are plain data"
    if failing.way:
        return "give back only plain data"
    if sink.to_process and failure.model.cure in ("shared", "manager"):
        is_inherited = sink.by == "spawn" and failure.model.cure == "shared"
        return f"use the one of {'`multiprocessing`' if is_inherited else 'a `multiprocessing.Manager()`'} instead"
    if failure.path and failure.path[-1][1]:
        return f"in `{failure.path[-1][0].name}`, {LEAVE_OUT}"
    if sink.to_process:
        return "make it in the worker, and send only plain data"
    return "leave it out, and make a new one where it is needed"
