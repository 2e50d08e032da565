"""The classes whose instances a file's calls copy, pickle or send, told without any simulation."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import excuses, helpers, parts, sinks
from lint_rules.dataflow.places import sinks_in_reach, spellings
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.models.sink_models import SinkModel
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass, classes_in
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import PASSED


@memoised
def calls_by_class(module: Module) -> dict[SourceClass, list[SinkCall]]:
    """Those of sinks, and of the file's own helpers."""
    found: dict[SourceClass, list[SinkCall]] = {}
    for call in helpers.own_calls(module):
        tracer = Tracer()
        sources = [source for source in _sources(tracer, call) if not source.is_none]
        classes = list(map(tracer.class_of, sources))
        is_unanimous = len(set(classes)) == 1
        for source, cls in zip(sources, classes, strict=True):
            if cls and (is_unanimous or not source.has_alternatives):
                found.setdefault(cls, []).append(call)
    return found


def _sources(tracer: Tracer, call: SinkCall) -> Iterator[ValueSource]:
    for value in call.sent:
        yield from tracer.trace(value) if call.sink.by == "copy" else parts.contents(tracer, value)


def calls_sending(cls: SourceClass) -> list[SinkCall]:
    """Those in its own file that are really made, and are not expected to fail."""
    return [
        call
        for call in calls_by_class(cls.module).get(cls, ())
        if not call.sink.takes_apart and helpers.is_made(call) and not call.may_fork
        if not any(excuses.is_handled(link.place, "TypeError") for link in call.links)
    ]


@memoised
def calls_on_self(module: Module) -> list[tuple[Function, SinkCall]]:
    """Those by which a method pickles or deep-copies its own object, and which have no excuse."""
    words = spellings(module, *(sink.word for sink in sinks_in_reach(module) if _keeps_whole(sink)))
    classes = (cls for cls in classes_in(module) if any(map(cls.block.mentions, words)))
    methods = (one for cls in classes for one in cls.methods if any(map(one.block.mentions, words)))
    likely = (method for method in methods if _may_give_self(method, words))
    sites = (site for method in likely for site in sinks.sites(method.body, words))
    return [
        (method, call)
        for call in sinks.calls_among(module, sites, _is_given_self)
        if isinstance(method := call.site.place.scope.owner, Function) and method.is_handed_instance
        if _keeps_whole(call.sink)
        if any(usage.is_receiver(value.node, method.body) for value in call.sent)
        if not excuses.is_handled(call.site.place, "TypeError")
    ]


def _keeps_whole(sink: SinkModel) -> bool:
    """A function that pickles or deep-copies its argument, as it is and in this process."""
    return sink.by != "copy" and not (sink.is_method or sink.takes_apart or sink.to_process)


def _may_give_self(method: Function, words: set[str]) -> bool:
    blocks = (block for block, _ in method.body.blocks if any(map(block.mentions, words)))
    return any(block.mentions(method.block.first_parameter, PASSED) for block in blocks)


def _is_given_self(site: Expression) -> bool:
    given = arguments_of(site.node) if isinstance(site.node, ast.Call) else []
    return any(usage.is_receiver(node, site.place.scope) for node in given)
