"""The calls that copy, pickle or send something: a library's, and the helpers that lead to one."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lint_rules.dataflow import reaching, start_methods, values
from lint_rules.dataflow.places import calls_with, sink_words_in, spellings
from lint_rules.dataflow.sources import Expression, Parameter, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models.sink_models import SINKS, SinkModel, sink_words, sinks_by_name
from lint_rules.semantic import records
from lint_rules.semantic.classes import SourceClass, classes_in
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import last_name

MAX_HELPERS = 3  # between a call and its sink
MAX_SINKS_OF_HELPER = 8


class SinkCall(NamedTuple):
    site: Expression
    sink: SinkModel
    sent: list[Expression]
    start_method: str  # where that matters
    workers: ast.expr | None  # the argument without which nothing is sent
    library_call: Expression  # the site, or the call that a helper leads to
    inner: SinkCall | None = None  # the one in the helper that is called here

    @property
    def chain(self) -> list[SinkCall]:
        return [self, *(self.inner.chain if self.inner else ())]

    @property
    def may_fork(self) -> bool:
        """Whether nothing is pickled after all. This reads other files, so ask it last."""
        module = self.site.place.scope.module
        return self.start_method == start_methods.DEFAULT and start_methods.may_force_fork(module)


Helpers = dict[Function, list[tuple[SinkCall, list[Parameter]]]]
"""For a function, each of its sink calls that some of its parameters are sure to reach."""


@memoised
def sink_calls(module: Module, words: tuple[str, ...]) -> list[SinkCall]:
    """Those of the sinks with these `sink_words`, and then those of the file's helpers."""
    held = sink_words_in(module, words)
    sinks = [sink for sink in SINKS if sink.word in held]
    calls = calls_with(module.scope, _call_words(module, sinks)) if sinks else ()
    direct = (_sink_call(Expression(call, place)) for call, place in calls)
    found = latest = [call for call in direct if call and call.sink in sinks]
    for _ in range(MAX_HELPERS):
        latest = list(calls_of_helpers(module, helpers_of(latest)))
        found = found + latest
    for helper in helpers_of(latest):
        module.note_stop(f"`{helper.symbol}`: more than {MAX_HELPERS} helpers lead to a sink")
    return [call for call in found if reaching.is_reached(call.site.place)]


def _call_words(module: Module, sinks: list[SinkModel]) -> set[str]:
    words = spellings(module, *(sink.title.rpartition(".")[2] for sink in sinks))
    classes = [sink for sink in sinks if not sink.is_method and not sink.word.islower()]
    if not classes:
        return words
    for sink in classes:  # a keyword tells of such a call under any name
        words.add(sink.only_with or str([*sink.arguments, *sink.items][0]))
    bases = [name for sink in classes for name in sink.names]
    subclasses = [cls.name for cls in classes_in(module) if cls.derives_from(*bases)]
    return words.union(subclasses, ["__init__"] if subclasses else ())


def _model_of(tracer: Tracer, callee: ValueSource) -> SinkModel | None:
    table = sinks_by_name()
    cls = tracer.class_of(callee.owner) if callee.owner else callee.symbol
    if not isinstance(cls, SourceClass):
        return table.get(tracer.name_of(callee))
    definer, _, member = name_of(callee.symbol).rpartition(".")
    if not callee.owner:
        definer, member = name_of(records.initializer(cls)), "__init__"
    for position, base in enumerate(cls.mro):
        if (sink := table.get(f"{base.qualified_name}.{member}")) and base.derives_from(definer):
            own_ways = table.get(base.qualified_name, sink).unless_overridden
            below = cls.mro[:position]
            return None if any(sub.own(name) for sub in below for name in own_ways) else sink
    return None


@cache
def _signature(parameters: str) -> ast.arguments:
    function = ast.parse(f"def sink({parameters}): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    return function.args


def _sink_call(site: Expression) -> SinkCall | None:
    tracer = Tracer()
    callees = [found for found in tracer.trace(site.called) if not found.is_none]
    sink, *others = [_model_of(tracer, callee) for callee in callees] or [None]
    if sink is None or any(other is not sink for other in others):
        return None
    callee, is_init = callees[0], last_name(site.called.node) == "__init__"
    signature = _signature(f"self, {sink.signature}" if is_init else sink.signature)
    is_bound = callee.owner and (sink.is_method or is_init)
    given, is_open = tracer.bind(site, signature, *([ast.Constant(None)] if is_bound else []))
    workers = site.at(given[sink.only_with]) if sink.only_with in given else None
    if sink.only_with and not (_may_be_true(tracer, workers) if workers else is_open):
        return None
    method = ""
    if sink.by == "spawn":
        contexts = [None if is_init else callee.owner for callee in callees]
        if sink.context in given:
            contexts = [tracer.sole(site.at(given[sink.context]))]
        method, *other_methods = {start_methods.start_method(tracer, one) for one in contexts}
        if other_methods or method not in (start_methods.DEFAULT, *start_methods.WITHOUT_FORK):
            return None
    sent = list(_sent(site, sink, signature, given))
    return SinkCall(site, sink, sent, method, workers.node if workers else None, site)


def _sent(
    site: Expression, sink: SinkModel, signature: ast.arguments, given: dict[str | int, ast.expr]
) -> Iterator[Expression]:
    variadic = [parameter.arg for parameter in (signature.vararg, signature.kwarg) if parameter]
    for parameter, node in given.items():
        nodes = [node]
        if parameter in variadic:
            nodes = node.values if isinstance(node, ast.Dict) else getattr(node, "elts", [])
        if parameter in sink.arguments:
            yield from map(site.at, nodes)
        elif parameter in sink.items:
            yield from (site.at(node).items for node in nodes)


def _may_be_true(tracer: Tracer, expression: Expression) -> bool:
    nodes = (source.node for source in tracer.trace(expression))
    return not all(isinstance(node, ast.Constant) and not node.value for node in nodes)


def helpers_of(calls: list[SinkCall]) -> Helpers:
    helpers: Helpers = {}
    for call in calls:
        function = call.site.place.scope.owner
        parameters = [
            source.parameter
            for source in _sent_sources(Tracer(), call)
            if source.parameter and source.parameter.function is function
            if not (source.receiver or source.tests)
            if source.parameter.is_item or not source.has_alternatives
        ]
        if parameters and reaching.is_inevitable(call.site.place):
            helpers.setdefault(parameters[0].function, []).append((call, parameters))
    return helpers


def calls_of_helpers(module: Module, helpers: Helpers) -> Iterator[SinkCall]:
    owners = (helper.scope.owner if helper.name == "__init__" else helper for helper in helpers)
    for node, place in calls_with(module.scope, {owner.name for owner in owners if owner}):
        tracer, site = Tracer(), Expression(node, place)
        if call := tracer.call(site, tracer.sole(site.called)):
            for inner, parameters in helpers.get(call.function, ())[:MAX_SINKS_OF_HELPER]:
                # The arguments may also choose the start method, or ask for no workers.
                if outer := _sink_call(inner.library_call.within(call)):
                    sent = list(filter(None, map(call.argument, parameters)))
                    yield outer._replace(site=site, sent=sent, inner=inner)


def _sent_sources(tracer: Tracer, call: SinkCall) -> Iterator[ValueSource]:
    for value in call.sent:
        yield from tracer.trace(value) if call.sink.by == "copy" else values.contents(tracer, value)


@memoised
def sent_classes(module: Module, words: tuple[str, ...]) -> dict[SourceClass, SinkCall]:
    """The classes whose instances reach one of the file's sinks, each with the first such call."""
    found: dict[SourceClass, SinkCall] = {}
    for call in sink_calls(module, words):
        tracer = Tracer()
        sources = [source for source in _sent_sources(tracer, call) if not source.is_none]
        classes = list(map(tracer.class_of, sources))
        is_unanimous = len(set(classes)) == 1
        for source, cls in zip(sources, classes, strict=True):
            if cls and (is_unanimous or not source.has_alternatives) and not call.may_fork:
                found.setdefault(cls, call)
    return found


def call_that_pickles(cls: SourceClass) -> SinkCall | None:
    """The first in its own file, but for those that send it to another process."""
    return sent_classes(cls.module, sink_words(pickles=True, to_process=False)).get(cls)
