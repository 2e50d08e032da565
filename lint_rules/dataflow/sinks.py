"""The calls of a library that copy, pickle or send something."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from lint_rules.dataflow import start_methods
from lint_rules.dataflow.arguments import Arguments
from lint_rules.dataflow.places import calls_with, names, places_with, sinks_in_reach, spellings
from lint_rules.dataflow.sources import Call, Elsewhere, Expression, ValueSource, unknown
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models.sink_models import Choices, SinkModel, sink_table
from lint_rules.models.value_models import KINDS
from lint_rules.semantic import records, usage
from lint_rules.semantic.classes import SourceClass, classes_in
from lint_rules.semantic.conventions import is_capitalized
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import last_name, walk

Given = dict[str | int, Expression]


class SinkCall(NamedTuple):
    site: Expression
    sink: SinkModel
    sent: list[Expression]
    task: Expression | None  # whose result comes back
    start_method: str  # where that matters
    workers: ast.expr | None  # the argument without which nothing is sent
    pool: Expression | None  # which runs the task
    initializer: Expression | None
    inner: SinkCall | None = None  # the one in the helper that is called here
    call: Call | None = None  # of that helper

    @property
    def links(self) -> list[Expression]:
        """The calls from this one down to the library's, each with its callers' arguments."""
        if self.inner is None or self.call is None:
            return [self.site]
        return [self.site, *(link.within(self.call) for link in self.inner.links)]

    @property
    def is_on_field(self) -> bool:
        """As in `self.pool.map(...)`."""
        return isinstance(getattr(self.links[-1].called.node, "value", None), ast.Attribute)

    @property
    def module(self) -> Module:
        return self.site.place.scope.module

    @property
    def start_methods(self) -> set[str]:
        """Those that it may have, where that matters. This reads other files, so ask it last."""
        if self.start_method != start_methods.DEFAULT:
            return {self.start_method} - {""}
        return start_methods.methods_for([link.place.scope.module for link in self.links])

    @property
    def is_left_to_importers(self) -> bool:
        """Whether it is in a function, and nothing in sight has chosen its start method."""
        return bool(self.site.place.scope.owner) and len(self.start_methods) > 1

    @property
    def may_fork(self) -> bool:
        """Whether nothing is pickled after all."""
        return not self.start_methods.issubset(start_methods.WITHOUT_FORK)


@memoised
def direct_calls(module: Module) -> list[SinkCall]:
    return list(calls_among(module, sites(module.scope, call_words(module))))


def calls_among(
    module: Module, found: Iterable[Expression], is_wanted: Callable[[Expression], object] = bool
) -> Iterator[SinkCall]:
    sinks = sinks_in_reach(module)
    methods = {sink.called for sink in sinks if sink.is_method}
    near = (site for site in found if may_be_sink(site, methods) and is_wanted(site))
    return (call for call in map(sink_call, near) if call and call.sink in sinks)


def may_be_sink(site: Expression, methods: Collection[str]) -> bool:
    """False for `frame.copy()`, whose object then need not be traced."""
    called, scope = site.called.node, site.place.scope
    if not isinstance(called, ast.Attribute) or scope.module.environment.sinks:
        return True
    is_told = called.attr in (*methods, "__init__") or is_capitalized(called.attr)
    return is_told or scope.resolve(called) is not None


def call_words(module: Module, pickling: bool | None = None, has_child: bool = False) -> set[str]:
    """The names and keywords by which its calls of sinks are found: of all, or of one kind."""
    return _call_words(module, pickling, has_child)


@memoised
def _call_words(module: Module, pickling: bool | None, has_child: bool) -> set[str]:
    sinks = [sink for sink in sinks_in_reach(module) if pickling in (None, sink.pickles)]
    sinks = [sink for sink in sinks if sink.has_child or not has_child]
    titles = (sink.title.rpartition(".")[2] for sink in sinks)
    words = spellings(module, *titles) | (subclass_words(module) if sinks else set())
    for sink in sinks:
        if sink.called == "__setitem__":
            words.add(sink.called)
        elif sink.called == "__call__":
            words.update(_given_results_of(module, sink.word))
        elif sink.needs_no_import and sink.to_process and not sink.is_method:
            words.add(sink.only_with or str(sink.arguments[0]))  # it tells under any name
    return words


@memoised
def subclass_words(module: Module) -> set[str]:
    """Its classes that derive from a sink, and their constructors."""
    sinks = (sink for sink in sinks_in_reach(module) if not sink.is_method)
    bases = [name for sink in sinks if not sink.called.islower() for name in sink.names]
    found = {cls.name for cls in classes_in(module) if cls.derives_from(*bases)} if bases else set()
    return found and found | {"__init__"}


def _given_results_of(module: Module, word: str) -> Iterator[str]:
    for call, place in calls_with(module.scope, [word]):
        match place.part:
            case ast.Assign([target], value) | ast.withitem(value, target) if value is call:
                yield last_name(target or call)


def sites(scope: Scope, words: Collection[str]) -> Iterator[Expression]:
    """The calls with those words. To decorate a function or to store an item is one, too."""
    yield from (Expression(*found) for found in calls_with(scope, words))
    yield from _decorations(scope, words)
    for place in places_with(scope) if "__setitem__" in words else ():
        match place.part:
            case ast.Assign([ast.Subscript(table, key) as target], value):
                method = ast.copy_location(ast.Attribute(table, "__setitem__"), target)
                call = ast.copy_location(ast.Call(method, [key, value], []), place.part)
                yield Expression(call, place)


def _decorations(scope: Scope, words: Collection[str]) -> Iterator[Expression]:
    for block, branch in scope.blocks if words and scope.module.may_hold("@") else ():
        if block.keyword == "class" and any(map(block.mentions, words)):
            yield from _decorations(scope.define(block).body, words)
        elif block.name and (branch is None or branch.runs is not False):
            spelled = [name.rpartition(".")[2] for name in reversed(block.decorator_names)]
            function = scope.define(block) if any(name in words for name in spelled) else None
            if isinstance(function, Function):
                tracer = Tracer()
                bound = tracer.trace(tracer.decorations(function)[-1])
                is_replaced = all(source.symbol not in (function, None) for source in bound)
                model = KINDS["replaced function"] if is_replaced else None
                pairs = zip(spelled, tracer.decorations(function, model), strict=False)
                yield from (site for name, site in pairs if name in words)


def sink_call(site: Expression) -> SinkCall | None:
    """A file's own check, its importers and the search for starts all ask about the same sites."""
    return _sink_call(site) if site.calls else _sink_call_in(site.place.scope, site)


@memoised
def _sink_call_in(scope: Scope, site: Expression) -> SinkCall | None:
    return _sink_call(site)


def _sink_call(site: Expression) -> SinkCall | None:
    tracer, table = Tracer(), sink_table(site.place.scope.module.environment.sinks).by_name
    callees = [ValueSource()]
    is_method = isinstance(site.called.node, ast.Attribute)
    rows = table.get(f".{last_name(site.called.node)}", []) if is_method else []
    if call := _first_call_of(rows, site, callees):  # of a method that its name is enough for
        return None if _is_of_project(site) else call
    callees = [found for found in tracer.trace(site.called) if not found.is_none]
    rows, *others = [_rows_of(tracer, table, callee) for callee in callees] or [[]]
    return None if any(other != rows for other in others) else _first_call_of(rows, site, callees)


def _first_call_of(
    rows: list[SinkModel], site: Expression, callees: list[ValueSource]
) -> SinkCall | None:
    return next(filter(None, (_as_call_of(sink, site, callees) for sink in rows)), None)


def _is_of_project(site: Expression) -> bool:
    """Whether it is `self.name(...)`, and the project's own class defines that."""
    receiver, scope = getattr(site.called.node, "value", site.node), site.place.scope
    cls = scope.enclosing_class if usage.is_receiver(receiver, scope) else None
    method = cls and cls.attribute(last_name(site.called.node))
    return isinstance(method, Function) and not method.module.is_library


def _rows_of(
    tracer: Tracer, table: dict[str, list[SinkModel]], callee: ValueSource
) -> list[SinkModel]:
    cls = tracer.class_of(callee.owner) if callee.owner else callee.symbol
    rows = table.get(tracer.name_of(callee), [])
    is_declared = rows and rows[0].signature.startswith("*")
    if isinstance(cls, SourceClass) and not is_declared:
        return _inherited_rows(table, cls, callee)
    return [sink for sink in rows if not sink.only_on_subclass]


def _inherited_rows(
    table: dict[str, list[SinkModel]], cls: SourceClass, callee: ValueSource
) -> list[SinkModel]:
    definer, _, member = name_of(callee.symbol).rpartition(".")
    if not callee.owner:
        definer, member = name_of(records.initializer(cls)), "__init__"
    for position, base in enumerate(cls.mro):
        if (rows := table.get(f"{base.qualified_name}.{member}")) and base.derives_from(definer):
            own_ways = table.get(base.qualified_name, rows)[0].unless_overridden
            below = cls.mro[:position]
            is_own = (sub.own(name) for sub in below for name in own_ways if name != member)
            return [] if any(is_own) else rows
    return []


@cache
def _signature(parameters: str) -> ast.arguments:
    function = ast.parse(f"def sink({parameters}): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    return function.args


def _as_call_of(sink: SinkModel, site: Expression, callees: list[ValueSource]) -> SinkCall | None:
    tracer, callee, called = Tracer(), callees[0], site.called.node
    is_init = last_name(called) == "__init__"
    signature = _signature(
        f"self, {sink.signature}" if is_init and not sink.is_method else sink.signature
    )
    receiver = called if sink.called == "__call__" else getattr(called, "value", called)
    is_bound = sink.is_method if not is_init else callee.owner
    arguments = tracer.bind(site, signature, *([receiver] if is_bound else []))
    given = _placed(site, signature, arguments)
    workers = given[sink.only_with] if sink.only_with in arguments.given else None
    if sink.only_with and not (_may_be_true(tracer, workers) if workers else arguments.is_open):
        return None
    if sink.made_with:
        maker = tracer.sole(site.at(receiver)).expression
        if maker is None or not isinstance(maker.node, ast.Call):
            return None
        made_with = _signature(sink.made_with)
        given = _placed(maker, made_with, tracer.bind(maker, made_with)) | given
    if not _is_chosen(tracer, sink, given):
        return None
    if any(names(site.place.scope.module, word) for word in sink.unless_named):
        return None
    method = _start_method(tracer, sink, given, [] if is_init else callees)
    sent = [*_sent(sink, signature, given), *_parameters_sent(sink, site, given)]
    task, pool, initializer = map(given.get, (sink.task, sink.pool, sink.initializer))
    if sink.initializer and arguments.is_open and not initializer:
        initializer = site.at(Elsewhere(unknown("a `*` gives it")))
    return SinkCall(site, sink, sent, task, method, workers and workers.node, pool, initializer)


def _placed(site: Expression, signature: ast.arguments, arguments: Arguments) -> Given:
    """With the constants that are the defaults, unless a `*` may give others."""
    defaults = {} if arguments.is_open else defaults_of(signature)
    given: Given = {
        name: site.at(node) for name, node in defaults.items() if type(node) is ast.Constant
    }
    return given | {key: site.at(node) for key, node in arguments.given.items()}


def _may_be_true(tracer: Tracer, expression: Expression) -> bool:
    nodes = (source.node for source in tracer.trace(expression))
    return not all(isinstance(node, ast.Constant) and not node.value for node in nodes)


def _is_chosen(tracer: Tracer, sink: SinkModel, given: Given) -> bool:
    def is_among(name: str, choices: Choices) -> bool:
        sources = tracer.trace(given[name]) if name in given else []
        return bool(sources) and all(
            _spelled(tracer, source) in choices[name] for source in sources
        )

    is_ruled_out = any(is_among(name, sink.unless) for name in sink.unless)
    return not is_ruled_out and all(is_among(name, sink.only_if) for name in sink.only_if)


def _spelled(tracer: Tracer, source: ValueSource) -> object:
    if isinstance(source.node, ast.Constant):
        return source.node.value
    return tracer.maker_of(source) or tracer.name_of(source)


def _start_method(tracer: Tracer, sink: SinkModel, given: Given, callees: list[ValueSource]) -> str:
    """Empty where the start method does not matter."""
    if not sink.minds_start_method:
        return ""
    is_of_context = not (sink.is_method or sink.start_method)
    contexts = [callee.owner for callee in callees if is_of_context] or [None]
    if sink.context in given and not (context := tracer.sole(given[sink.context])).is_none:
        contexts = [context]
    elif sink.spawns_with in given and not tracer.sole(given[sink.spawns_with]).is_none:
        return "spawn"
    method, *others = {start_methods.start_method(tracer, context) for context in contexts}
    if others:
        return start_methods.UNTOLD
    return sink.start_method or method if method == start_methods.DEFAULT else method


def _sent(sink: SinkModel, signature: ast.arguments, given: Given) -> Iterator[Expression]:
    variadic = [parameter.arg for parameter in (signature.vararg, signature.kwarg) if parameter]
    for parameter, argument in given.items():
        values, node = [argument], argument.node
        if parameter in variadic:
            nodes = node.values if isinstance(node, ast.Dict) else getattr(node, "elts", [])
            values = list(map(argument.at, nodes))
        values = [value for value in values if not isinstance(value.node, ast.Constant)]
        if parameter in sink.arguments:
            yield from values
        elif parameter in sink.items:
            yield from (value.items for value in values)


def _parameters_sent(sink: SinkModel, site: Expression, given: Given) -> Iterator[Expression]:
    """`self.save_hyperparameters(ignore=["log"])`"""
    method = site.place.scope.owner
    if not sink.takes_parameters or not method or method.name != "__init__":
        return
    left_out = given.get(sink.takes_parameters)
    nodes = list(walk(left_out.node)) if left_out else []
    is_told = nodes and all(isinstance(node, ast.Constant | ast.List | ast.Tuple) for node in nodes)
    if is_told and not getattr(given["args"].node, "elts", True):
        ignored = {getattr(node, "value", None) for node in nodes}
        kept = (name for name in method.parameters[1:] if name not in ignored)
        yield from (site.at(ast.copy_location(ast.Name(name), site.node)) for name in kept)


def result_of(task: Expression) -> Expression:
    """What the task returns, whatever it is called with."""
    given = Elsewhere(unknown("the pool gives it"))
    call = ast.Call(Elsewhere(task), [ast.Starred(given)], [ast.keyword(None, given)])
    return Expression(ast.copy_location(call, task.node), task.place)
