"""The calls of a pool or a queue whose origin is not in sight. They may or may not pickle."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.places import calls_with, sinks_in_reach
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.models.sink_models import POOL_METHODS, SINKS
from lint_rules.rules.audit.pool_words import POOL_WORDS, TASK_METHODS
from lint_rules.semantic.scope import Module
from lint_rules.syntax.trees import last_name

_COMMON = {"map", "apply", "send", "start"}  # which many other things have


def untold_sites(module: Module) -> Iterator[Expression]:
    """Those whose object is named as a pool is, or whose file makes such a thing."""
    near = {sink.called for sink in sinks_in_reach(module) if sink.is_of_pool} - _COMMON
    if any(sink.starts and not sink.only_with for sink in sinks_in_reach(module)):
        near |= POOL_METHODS - TASK_METHODS - {"start"}  # a process is handed its queues
    for call, place in calls_with(module.scope, sorted(TASK_METHODS | near)):
        if isinstance(called := call.func, ast.Attribute) and call.args:
            is_named = last_name(called.value).lower().endswith(POOL_WORDS)
            if called.attr in near or (is_named and called.attr in TASK_METHODS):
                site, tracer = Expression(call, place), Tracer()
                sources = tracer.trace(site.at(called.value))
                if any(_may_pickle(tracer, source, site) for source in sources):
                    yield site


def as_sent(site: Expression) -> SinkCall | None:
    """What `put` or `send` does at worst. A pool's task needs more than that to be known."""
    node = site.node
    assert isinstance(node, ast.Call)
    rows = (sink for sink in SINKS if sink.is_of_pool and not sink.has_child)
    sink = next((sink for sink in rows if sink.called == last_name(node.func)), None)
    sent = list(map(site.at, arguments_of(node)))
    return sink and SinkCall(site, sink, sent, None, "", None, None, None)


def _may_pickle(tracer: Tracer, source: ValueSource, site: Expression) -> bool:
    if source.is_none or source.symbol or tracer.class_of(source):
        return False
    method = tracer.name_of(ValueSource(site.called, owner=source))
    return not method or method in site.place.scope.module.origins.sinks.by_name
