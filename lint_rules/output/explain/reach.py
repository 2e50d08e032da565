"""All that a call may send, on any branch.

A rule has to prove that a value is sent. Here the error has proved it, and says which value to
look for, so this walk may follow what only might hold one. It counts those doubts.
"""

import ast
import heapq
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from typing import NamedTuple

from lint_rules.dataflow import containers, imported, parts, raising, sinks
from lint_rules.dataflow.history import History
from lint_rules.dataflow.places import inner_binders, places_with
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.models.value_models import Transport
from lint_rules.output.explain.stack import Statement
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.conventions import is_capitalized
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import STATE_HOOKS
from lint_rules.syntax.trees import dotted_name, last_name, walk

MAX_VALUES = 2_000
MAX_DOUBTS = 6
UNLIKELY = 4  # with so many doubts, a value is only a guess
_LOOKUPS = {"items", "values", "get", "pop", "copy"}
_ADDERS = {"append", "appendleft", "add", "extend", "insert", "setdefault", "update", "put"}


class Hold(NamedTuple):
    """A field on the way to a value."""

    cls: SourceClass
    field: str  # empty for what a hook saves
    at: Expression


class Way(NamedTuple):
    """An expression, and how a call comes to send it."""

    expression: Expression
    holds: tuple[Hold, ...] = ()
    keys: frozenset[object] = frozenset()  # of the fields and dicts on the way
    doubts: int = 0

    def to(self, expression: Expression, doubts: int = 0, key: object = None) -> "Way":
        return Way(expression, self.holds, self.keys | {key}, self.doubts + doubts)

    def through(self, hold: Hold, value: Expression, doubts: int = 0) -> "Way":
        return self.to(value, doubts, hold.field)._replace(holds=(*self.holds, hold))


class Reach:
    def __init__(self, by: Transport, is_of_result: bool) -> None:
        self._by, self._is_of_result = by, is_of_result
        self._open: set[object] = set()  # the functions at whose parameters a walk has ended

    def starts(self, stack: list[Statement]) -> Iterator[Iterable[Way]]:
        """Where to look, one try after another. A caller has a say only through a parameter."""
        for inner, statement in pairwise([None, *stack]):
            if statement and (inner is None or inner.place.scope.owner in self._open):
                yield from self._starts_at(statement)

    def _starts_at(self, statement: Statement) -> Iterator[Iterable[Way]]:
        place, node = statement.place, statement.node
        calls = imported.sink_calls(place.scope.module)
        near = [call for call in calls if call.site.place.scope is place.scope]
        own = [call for call in near if call.site.place == place and not call.inner]
        sites = [statement.at(call.site.node) for call in own] or statement.sites
        ways = [way for site in sites for way in self._of_call(Way(site))]
        value = node if isinstance(node, ast.expr) else getattr(node, "value", None)
        if value and not own:
            ways.append(Way(statement.at(value), doubts=bool(sites)))  # table[key] = value
        yield ways
        if not own:  # an executor raises the error where a result is read
            earlier = (call for call in near if call.site.place.precedes(place))
            sent = (way for call in earlier for way in self._of_sink(call, Way(call.site)))
            yield (way.to(way.expression.within(*statement.calls)) for way in sent)

    def values(self, starts: Iterable[Way]) -> Iterator[tuple[ValueSource, Way]]:
        """Those with the fewest doubts first."""
        order = count()
        pending = sorted((way.doubts, next(order), way) for way in starts)
        seen: set[object] = set()
        while pending and len(seen) < MAX_VALUES:
            *_, way = heapq.heappop(pending)
            for source in Tracer().trace(way.expression):
                made = source.expression or way.expression
                identity = made.node, made.calls[:1], source.symbol, source.parameter
                if source.is_none or (key := (*identity, way.holds[-1:])) in seen:
                    continue
                seen.add(key)
                if source.root and not source.receiver:
                    self._open.add(source.root.function)
                yield source, way
                for part in self._parts(source, way):
                    if part.doubts <= MAX_DOUBTS and not _is_cycle(part.holds):
                        heapq.heappush(pending, (part.doubts, next(order), part))

    def _of_call(self, way: Way, doubts: int = 0) -> Iterator[Way]:
        """What a sink sends and gets back, or with doubts what any other call is given."""
        site = way.expression
        assert isinstance(site.node, ast.Call)
        if call := sinks.sink_call(site):
            yield from self._of_sink(call, way)
            return
        given = list(map(site.at, arguments_of(site.node)))
        yield from (way.to(value, doubts) for value in given)
        if isinstance(method := site.node.func, ast.Attribute):
            is_bare = all(isinstance(value.node, ast.Constant) for value in given)
            is_library = not isinstance(Tracer().sole(site.called).symbol, Function)
            is_sent = method.attr in _LOOKUPS or (is_bare and not doubts)  # process.start()
            yield way.to(site.at(method.value), 0 if is_sent and is_library else UNLIKELY)
        if self._is_of_result and given and given[0].is_written:
            yield way.to(sinks.result_of(given[0]), doubts)

    def _of_sink(self, call: sinks.SinkCall, way: Way) -> Iterator[Way]:
        yield from (way.to(value, self._is_of_result) for value in call.sent)
        if call.task and call.task.is_written:
            results = sinks.result_of(call.task), *raising.raised_by(call.task)
            yield from (way.to(value, not self._is_of_result) for value in results)

    def _parts(self, source: ValueSource, way: Way) -> Iterator[Way]:
        tracer, made = Tracer(), source.expression
        if cls := _class_of(tracer, source):
            yield from _fields_of(cls, source, way)
        elif known := parts.taken_along(tracer, source, self._by):
            keys = {node: key for key, node in _keyed(source.node)}
            yield from (way.to(part, key=keys.get(part.node)) for part in known)
        elif made and isinstance(made.node, ast.Call):  # a library's object keeps its arguments
            is_class = is_capitalized(last_name(made.node.func))
            yield from self._of_call(way.to(made), 1 if is_class else 2)
        elif not source.symbol and (source.unknown or not _is_plain(source.node)):
            yield from self._around(made or way.expression, way)

    def _around(self, value: Expression, way: Way) -> Iterator[Way]:
        """What a value that cannot be told is taken from."""
        match value.node:
            case ast.Starred(whole):
                yield way.to(value.at(whole))
            case ast.Attribute(whole, name):  # which takes none of its owner's other fields along
                tracer = Tracer()
                classes = (_class_of(tracer, owner) for owner in tracer.trace(value.at(whole)))
                stored = (held for cls in filter(None, classes) for held in stored_in(cls))
                field = value.place.scope.mangle(name)
                yield from (
                    way.to(held.expression, 1) for held in stored if held.holds[0].field == field
                )
            case ast.Subscript(whole) | ast.Await(whole):
                yield way.to(value.at(whole), 2)
            case ast.BinOp(left, _, right):
                yield from (way.to(value.at(side), 1) for side in (left, right))
            case ast.Name(name):
                yield from (way.to(whole, 1) for whole in _unpacked_into(name, value))
            case ast.Call():
                yield from self._of_call(way.to(value), 2)


def _unpacked_into(name: str, use: Expression) -> Iterator[Expression]:
    """`rows` of `for key, row in rows`, and `pair` of `key, row = pair`."""
    scope = use.place.scope
    if isinstance(
        loop := inner_binders(scope.module, use.place.part).get(use.node), ast.comprehension
    ):
        yield use.at(loop.iter)
        return
    for place in places_with(scope, name, nested=False):
        match place.block.head if place.block.keyword == "for" else place.part:
            case ast.For(target, whole) | ast.Assign([ast.Tuple() as target], whole):
                if name in map(dotted_name, walk(target)) and place.precedes(use.place):
                    yield Expression(whole, place, use.calls)


def _fields_of(cls: SourceClass, source: ValueSource, way: Way) -> Iterator[Way]:
    """What is seen to be stored in an instance, and then what any of its methods may store."""
    made = source.expression if isinstance(source.node, ast.Call) else None
    history = History(cls, is_exact=False)
    history.construct(made)
    for held in source.trail:
        history.follow(held, {})
    for change in history.changes:
        yield way.through(Hold(cls, change.field, change.at), change.value)
    for field, value, at in _stores(cls):
        yield way.through(Hold(cls, field, at), value, 1)
    if made and isinstance(made.node, ast.Call):  # which a library's base may keep
        yield from (way.to(made.at(node), 2) for node in arguments_of(made.node))


def stored_in(cls: SourceClass) -> Iterator[Way]:
    """What the fields of any instance may hold."""
    history = History(cls, is_exact=False)
    history.construct(None)
    built = ((change.field, change.value, change.at) for change in history.changes)
    for field, value, at in *built, *_stores(cls):
        yield Way(value, (Hold(cls, field, at),))


def _stores(cls: SourceClass) -> Iterator[tuple[str, Expression, Expression]]:
    """A field, a value, and where a method puts the one in the other."""
    bases = (base for base in cls.lineage if not base.module.is_library)
    for method in (method for base in bases for method in base.methods if method.parameters):
        receiver = method.parameters[0]
        for place in places_with(method.body, receiver, "return", nested=False):
            for target, value in _put_by(place.part):
                if field := _field_in(target, receiver):
                    stored = Expression(value, place), Expression(target, place)
                    yield method.scope.mangle(field), *stored
            saved = place.part.value if isinstance(place.part, ast.Return) else None
            is_cached = "cached_property" in " ".join(method.decorator_names)
            if saved and (is_cached or method.name in STATE_HOOKS):
                kept = Expression(saved, place)
                yield method.name if is_cached else "", kept, kept


def _put_by(part: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    for node in walk(part):
        match node:
            case ast.Assign(targets, value):
                yield from ((target, value) for target in targets)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.AugAssign(target, _, value):
                yield target, value
            case ast.Call(ast.Attribute(target, name)) if name in _ADDERS:
                yield from ((target, value) for value in arguments_of(node))


def _field_in(target: ast.expr, receiver: str) -> str:
    """`rows` of `self.rows`, and of `self.rows[key].items`."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        if isinstance(target.value, ast.Name) and target.value.id == receiver:
            return last_name(target)
        target = target.value
    return ""


def _class_of(tracer: Tracer, source: ValueSource) -> SourceClass | None:
    function, name, is_item = source.parameter or (None, "", True)
    cls = function.annotation_of(name) if function and not is_item else None
    return tracer.class_of(source) or (cls if isinstance(cls, SourceClass) else None)


def _keyed(node: ast.expr | None) -> Iterable[tuple[object, ast.expr]]:
    if isinstance(node, ast.Call):
        return ((keyword.arg, keyword.value) for keyword in node.keywords)
    return (containers.entries(node, whole=False) or {}).items()


def _is_plain(node: ast.expr | None) -> bool:
    return node is None or isinstance(node, ast.Constant)


def _is_cycle(holds: tuple[Hold, ...]) -> bool:
    return any(hold[:2] == holds[-1][:2] for hold in holds[:-1])
