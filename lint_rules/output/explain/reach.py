"""All that a call may send, on any branch.

A rule has to prove that a value is sent. Here the error has proved it, and says which value to
look for, so this walk may follow what only might hold one. It counts those doubts.
"""

import ast
import heapq
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from lint_rules.dataflow import containers, imported, parts, raising, sinks
from lint_rules.dataflow.history import History
from lint_rules.dataflow.places import places_with
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.models.value_models import Transport
from lint_rules.output.explain.stack import Statement
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.conventions import is_capitalized
from lint_rules.semantic.hooks import STATE_HOOKS
from lint_rules.syntax.trees import last_name, walk

MAX_VALUES = 2_000
MAX_DOUBTS = 6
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
        self._has_met_parameter = False

    def starts(self, stack: list[Statement]) -> Iterator[list[Way]]:
        """Where to look, one try after another. A caller has a say only through a parameter."""
        for statement in stack:
            place, node = statement.place, statement.node
            calls = imported.sink_calls(place.scope.module)
            near = [call for call in calls if call.site.place.scope is place.scope]
            own = [call for call in near if call.site.place == place and not call.inner]
            self._has_met_parameter = False
            if sites := [statement.at(call.site.node) for call in own] or statement.sites:
                yield [way for site in sites for way in self._of_call(Way(site))]
            elif isinstance(node, ast.expr):  # for batch in loader
                yield [Way(statement.at(node))]
            if not own:  # an executor raises the error where a result is read
                earlier = (call for call in near if call.site.place.precedes(place))
                ways = (way for call in earlier for way in self._of_sink(call, Way(call.site)))
                yield [way.to(way.expression.within(*statement.calls)) for way in ways]
            if not self._has_met_parameter:
                return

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
                self._has_met_parameter |= bool(source.root or source.unknown)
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
        if isinstance(site.node.func, ast.Attribute):  # process.start()
            yield way.to(site.at(site.node.func.value), 2 * doubts)
        if self._is_of_result and given and given[0].is_written:
            yield way.to(sinks.result_of(given[0]), doubts)

    def _of_sink(self, call: sinks.SinkCall, way: Way) -> Iterator[Way]:
        yield from (way.to(value, self._is_of_result) for value in call.sent)
        if call.task and call.task.is_written:
            results = sinks.result_of(call.task), *raising.raised_by(call.task)
            yield from (way.to(value, not self._is_of_result) for value in results)

    def _parts(self, source: ValueSource, way: Way) -> Iterator[Way]:
        tracer, made = Tracer(), source.expression
        if cls := tracer.class_of(source) or _annotated(source):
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
            case ast.Subscript(whole) | ast.Attribute(whole) | ast.Await(whole):
                yield way.to(value.at(whole), 2)
            case ast.BinOp(left, _, right):
                yield from (way.to(value.at(side), 1) for side in (left, right))
            case ast.Call():
                yield from self._of_call(way.to(value), 2)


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
            if saved and method.name in STATE_HOOKS:
                yield "", Expression(saved, place), Expression(saved, place)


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


def _annotated(source: ValueSource) -> SourceClass | None:
    function, name, is_item = source.parameter or (None, "", True)
    cls = function.annotation_of(name) if function and not is_item else None
    return cls if isinstance(cls, SourceClass) else None


def _keyed(node: ast.expr | None) -> Iterable[tuple[object, ast.expr]]:
    if isinstance(node, ast.Call):
        return ((keyword.arg, keyword.value) for keyword in node.keywords)
    return (containers.entries(node, whole=False) or {}).items()


def _is_plain(node: ast.expr | None) -> bool:
    return node is None or isinstance(node, ast.Constant)


def _is_cycle(holds: tuple[Hold, ...]) -> bool:
    return any(hold[:2] == holds[-1][:2] for hold in holds[:-1])
