"""The findings of LW414 and LW601: which failing calls get one, where, and in what words."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.uses import arguments_of
from lint_rules.rules import _round_trips
from lint_rules.rules._calls import FailingCall, failing_calls, payload_of
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.problems import problems
from lint_rules.rules.rule import Problem, Proof, Step, spelling
from lint_rules.semantic.scope import Module
from lint_rules.symbolic.payload import PicklingFailure
from lint_rules.syntax.trees import walk

LEAVE_OUT = "leave it out in `__getstate__`, and recreate it in `__setstate__`"
NO_TEST = "only the code around the call would show it, and no test runs that"
_DEFAULTS = "macOS and Windows use spawn, and Linux uses forkserver from Python 3.14"
_DOES = {"copy": "makes a copy of it", "deepcopy": "makes a deep copy of it"}
_DOES |= {"pickle": "pickles it", "multiprocessing": "pickles it"}
_FOR_PARTS = {
    "fields": "pick the fields that you need, or replace this one with `dataclasses.replace` first",
    "parameters": "make it in `fit`, from parameters that are plain data",
}


def problems_in(module: Module, *, to_process: bool) -> Iterator[Problem]:
    """One for each cause. What goes to a process gets one in each function that sends it."""
    causes = set()
    for failing in failing_calls(module):
        if failing.call.sink.to_process == to_process and not _is_told_at_class(failing):
            cause = failing.failure.origin, to_process and failing.call.site.place.scope
            if cause not in causes:
                causes.add(cause)
                yield _problem(failing)


def _is_told_at_class(failing: FailingCall) -> bool:
    module, failure = failing.call.module, failing.failure
    if failure.broken:
        return _round_trips.known(failure.broken)[0].owner.module is module
    return any(
        problem.subject == field
        for cls, field in failure.path
        for base in cls.lineage
        if base.module is module
        for problem in problems(RULES["LW411"], base)
    )


def _problem(failing: FailingCall) -> Problem:
    call, _, failure, way = failing
    sink, scope, model = call.sink, call.site.place.scope, failure.model
    verb = "copy" if sink.by in ("copy", "deepcopy") else "pickle"
    what = f"{model.noun} in {path_of(failure)}" if failure.path else model.noun
    what = f"what the task {way}, {what}" if way else what
    is_at_load = model.fails_on_load and verb == "pickle"
    fails_at = "unpickling it" if is_at_load else sink.fails_at
    error = sink.raises or model.raised_by(sink.by)
    return Problem(
        f"`{sink.title}` has to {verb} {what}, so {_when(call)}{fails_at} raises {error}",
        scope.module.span(_shown(failing)),
        list(_steps(failing)),
        _advice(failing),
        subject=sink.title,
        symbol=scope.owner.symbol if scope.owner else "",
        proof=Proof("", error="Exception", text=model.sign, skips=NO_TEST),
        unless_forked=call.is_left_to_importers,
    )


def path_of(failure: PicklingFailure, root: str = "") -> str:
    """Such as "`job.cache.lock`"."""
    fields = [spelling(cls, field).removeprefix("self.") for cls, field in failure.path]
    path = ".".join([root or failure.root or "self", *filter(None, fields)])
    return f"`{path}`" if all(fields) else f"the state of `{path}`"


def _when(call: SinkCall) -> str:
    return f"under {named_methods(call)} " if call.start_method else ""


def named_methods(call: SinkCall) -> str:
    return " and ".join(sorted(call.start_methods, reverse=True))


def why_no_fork(call: SinkCall) -> str:
    method, *others = call.start_methods
    return _DEFAULTS if others else f"its start method is {method}"


def steps_through(call: SinkCall, does: str) -> list[Step]:
    """One for each helper on the way to the library's call."""
    helpers = (link.called for link in call.links[:-1])
    return [Step(f"`{helper.quoted}` {does}", helper.span) for helper in helpers]


def _steps(failing: FailingCall) -> Iterator[Step]:
    call, _, failure, way = failing
    yield from steps_through(call, "passes it on")
    yield Step(_why(call, way), call.links[-1].called.span)
    for cls in failing.classes[:1]:
        if cls.module is not call.module and not cls.module.is_library:
            yield Step(f"it is or holds an instance of `{cls.name}`", cls.span)
    yield from failure.steps
    yield Step(failure.model.error_under(call.sink.by), hop=True)


def _why(call: SinkCall, way: str) -> str:
    sink = call.sink
    if call.start_method:
        return f"only a forked process gets it without pickle; {why_no_fork(call)}"
    if way:
        return f"what a task {way} is pickled too"
    if sink.task and sink.to_process:
        return "a pool pickles each task and its arguments, under every start method"
    if sink.takes_apart:
        return f"`{sink.title}` makes a deep copy of each of the {sink.takes_apart}"
    return f"`{sink.title}` {_DOES.get(sink.by, f'pickles it with {sink.by}')}"


def _shown(failing: FailingCall) -> ast.expr:
    """The argument that brings the value, or else the call."""
    call, site = failing.call, failing.call.site
    node = (call.task if failing.way and call.task else failing.value).node
    if call.inner and isinstance(site.node, ast.Call):
        arguments = map(site.at, arguments_of(site.node))
        parts = (part for argument in arguments for part in (argument, argument.items))
        failures = ((part.node, payload_of(call).failure(part)) for part in parts)
        origin = failing.failure.origin
        node = next((at for at, found in failures if found and found.origin == origin), site.node)
    while isinstance(node, ast.Starred):
        node = node.value
    return node if site.at(node).is_written and node in walk(site.node) else site.node


def _advice(failing: FailingCall) -> str:
    sink, failure = failing.call.sink, failing.failure
    holder, field = failure.path[-1] if failure.path else (None, "")
    if advice := failure.advice or failure.model.advice or _FOR_PARTS.get(sink.takes_apart):
        return advice
    if holder and field:
        advice = f"in `{holder.name}`, {LEAVE_OUT}"
    elif failing.way:
        advice = "give back only plain data"
    elif sink.to_process:
        advice = "make it in the worker, and send only plain data"
    else:
        advice = "leave it out, and make a new one where it is needed"
    if sink.to_process and not failing.way and failure.model.cure in ("shared", "manager"):
        source = "`multiprocessing`" if sink.by == "spawn" else "a `multiprocessing.Manager()`"
        return f"to share it, take one from {source}; or else {advice}"
    return advice
