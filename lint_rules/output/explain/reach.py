"""All that a call may send, on any branch.

A rule has to prove that a value is sent. Here the error has proved it, and says which value to
look for, so this walk may follow what only might hold one. It counts those doubts.
"""

import ast
import heapq
from collections.abc import Iterable, Iterator
from itertools import chain, count, pairwise
from typing import NamedTuple

from lint_rules.dataflow import containers, imported, parts, raising, sinks
from lint_rules.dataflow.history import History
from lint_rules.dataflow.places import inner_binders, places_with
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.models.value_models import Transport
from lint_rules.output.explain import stores
from lint_rules.output.explain.leads import Leads
from lint_rules.output.explain.stack import Statement
from lint_rules.output.explain.stores import Hold
from lint_rules.output.explain.traceback import Error
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.conventions import is_capitalized
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import dotted_name, last_name, walk

MAX_VALUES = 2_000
MAX_DOUBTS = 6
MAX_SEARCHES = 20
UNLIKELY = 4  # with so many doubts, a value is only a guess
_GIVE_PLAIN_DATA = {"all", "any", "bool", "len", "sum", "int", "float", "str", "repr", "hash", "id"}
_GIVE_PLAIN_DATA |= {"isinstance", "hasattr", "join", "format", "read", "readlines", "dumps"}
_LOOKUPS = {"items", "values", "get", "pop", "copy"}


class Way(NamedTuple):
    """An expression, and how a call comes to send it."""

    expression: Expression
    holds: tuple[Hold, ...] = ()
    keys: frozenset[object] = frozenset()  # of the fields and dicts on the way
    doubts: int = 0
    sender: Expression | None = None  # the call, unless the failing statement holds it

    def to(self, expression: Expression, doubts: int = 0, key: object = None) -> "Way":
        return Way(expression, self.holds, self.keys | {key}, self.doubts + doubts, self.sender)

    def through(self, hold: Hold, value: Expression, doubts: int = 0) -> "Way":
        return self.to(value, doubts, hold.field)._replace(holds=(*self.holds, hold))


class Reach:
    def __init__(self, stack: list[Statement], by: Transport, error: Error, leads: Leads) -> None:
        self._stack, self._by, self._leads = stack, by, leads
        self._is_of_result = error.is_of_result
        self._searches: dict[object, Iterator[Way]] = {}  # of other files, which are tried last
        self._open: set[object] = set()  # the functions at whose parameters a walk has ended

    def starts(self) -> Iterator[Iterable[Way]]:
        """Where to look, one try after another. A caller has a say only through a parameter."""
        for inner, statement in pairwise([None, *self._stack]):
            if statement and (inner is None or inner.place.scope.owner in self._open):
                yield from self._starts_at(statement)
        yield chain.from_iterable([*self._searches.values()][:MAX_SEARCHES])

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
            for cls, field in *_fields_read(way.expression), *(at[:2] for at in way.holds[-1:]):
                self._searches.setdefault((cls, field), self._from_outside(cls, field, way))
            for source in Tracer().trace(way.expression):
                made = source.expression or way.expression
                identity = made.node, made.calls[:1], source.symbol, source.parameter
                if source.is_none or (key := (*identity, way.holds[-1:])) in seen:
                    continue
                seen.add(key)
                if source.root and not source.receiver:
                    self._open.add(source.root.function)
                yield source, way
                for part in chain(self._parts(source, way), _stored_under(source, way)):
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
        method = site.node.func
        if isinstance(method, ast.Attribute) and not Tracer().sole(site.at(method.value)).symbol:
            is_bare = all(isinstance(value.node, ast.Constant) for value in given)
            is_library = not isinstance(Tracer().sole(site.called).symbol, Function)
            is_sent = method.attr in _LOOKUPS or (is_bare and not doubts)  # process.start()
            yield way.to(site.at(method.value), 0 if is_sent and is_library else UNLIKELY)
        if self._is_of_result and given and given[0].is_written:
            yield way.to(sinks.result_of(given[0]), doubts)

    def _of_sink(self, call: sinks.SinkCall, way: Way) -> Iterator[Way]:
        way = self._sent_by(call, way)
        yield from (way.to(value, self._is_of_result) for value in call.sent)
        if call.task and call.task.is_written:
            results = sinks.result_of(call.task), *raising.raised_by(call.task)
            yield from (way.to(value, not self._is_of_result) for value in results)

    def _sent_by(self, call: sinks.SinkCall | None, way: Way) -> Way:
        if way.holds or not (call and call.sink.to_process and call.site.is_written):
            return way
        return way if call.site.place == self._stack[0].place else way._replace(sender=call.site)

    def _parts(self, source: ValueSource, way: Way) -> Iterator[Way]:
        tracer, made = Tracer(), source.expression
        if cls := _class_of(tracer, source):
            yield from _fields_of(cls, source, way)
        elif known := parts.taken_along(tracer, source, self._by):
            if made and isinstance(made.node, ast.Call):  # a `DataLoader` sends what it keeps
                way = self._sent_by(sinks.sink_call(made), way)
            keys = {node: key for key, node in _keyed(source.node)}
            yield from (way.to(part, key=keys.get(part.node)) for part in known)
        elif made and (results := list(_results_of(made))):
            yield from (way.to(result, 1) for result in results)
        elif isinstance(source.node, ast.Call) and last_name(source.node.func) in _GIVE_PLAIN_DATA:
            return
        elif made and isinstance(made.node, ast.Call):  # a library's object keeps its arguments
            if isinstance(lookup := made.node.func, ast.Subscript):
                self._searches[lookup] = self._picked_from(made.at(lookup.value), way)
            is_class = is_capitalized(last_name(made.node.func))
            yield from self._of_call(way.to(made), 1 if is_class else 2)
        elif not source.symbol and (source.unknown or not _is_plain(source.node)):
            yield from self._around(made or way.expression, way)

    def _from_outside(self, cls: SourceClass, field: str, way: Way) -> Iterator[Way]:
        """Only the field's name may show that its owner is the same."""
        start = way._replace(holds=tuple(hold for hold in way.holds if hold[:2] != (cls, field)))
        for owner, at, value in stores.from_outside(field, self._leads):
            known = _class_of(Tracer(), Tracer().sole(owner))
            if known is None or known in cls.lineage:
                yield start.through(Hold(cls, field, at), value, 1 if known else UNLIKELY)

    def _picked_from(self, table: Expression, way: Way) -> Iterator[Way]:
        for cls in stores.registered(table, self._leads):
            yield from (way.through(held.holds[0], held.expression, 1) for held in stored_in(cls))

    def _around(self, value: Expression, way: Way) -> Iterator[Way]:
        """What a value that cannot be told is taken from."""
        match value.node:
            case ast.Starred(whole):
                made = Tracer().sole(value.at(whole)).expression
                yielded = [way.to(item) for item in _results_of(made, ast.Yield)] if made else []
                yield from yielded or [way.to(value.at(whole))]
            case ast.Await(whole):
                yield way.to(value.at(whole))
            case ast.Subscript(whole):
                yield way.to(value.at(whole), 2)
            case ast.BinOp(left, _, right):
                yield from (way.to(value.at(side), 1) for side in (left, right))
            case ast.Name(name):
                yield from (way.to(whole, 1) for whole in _unpacked_into(name, value))
            case ast.Call():
                yield from (way.to(result, 1) for result in _results_of(value))
                yield from self._of_call(way.to(value), 2)


def _fields_read(value: Expression) -> Iterator[tuple[SourceClass, str]]:
    if isinstance(read := value.node, ast.Attribute):
        tracer = Tracer()
        classes = (_class_of(tracer, owner) for owner in tracer.trace(value.at(read.value)))
        yield from ((cls, value.place.scope.mangle(read.attr)) for cls in classes if cls)


def _stored_under(source: ValueSource, way: Way) -> Iterator[Way]:
    """All that the field may hold from which it is read, but none of its owner's other fields."""
    for value in dict.fromkeys([source.expression or way.expression, way.expression]):
        for cls, field in _fields_read(value):
            stored = (held for held in stored_in(cls) if held.holds[0].field == field)
            yield from (way.to(held.expression, 1) for held in stored)


def _results_of(
    site: Expression, kind: type[ast.Return | ast.Yield] = ast.Return
) -> Iterator[Expression]:
    """Of a function that the tracer does not follow, such as a long or a wrapped one."""
    tracer = Tracer()
    callee = tracer.sole(site.called) if isinstance(site.node, ast.Call) else ValueSource()
    is_function = isinstance(callee.symbol, Function)
    call = tracer.call(site, callee._replace(unknown="")) if is_function else None
    if call and call.function.is_generator == (kind is ast.Yield):
        for place in places_with(call.function.body, kind.__name__.lower(), nested=False):
            given = (node.value for node in walk(place.part) if isinstance(node, kind))
            yield from (Expression(value, place, (call,)) for value in given if value)


def _unpacked_into(name: str, use: Expression) -> Iterator[Expression]:
    """`rows` of `for key, row in rows`, and `pair` of `key, row = pair`."""
    scope = use.place.scope
    loop = inner_binders(scope.module, use.place.part).get(use.node)
    if isinstance(loop, ast.comprehension):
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
    yield from (way.through(hold, value, 1) for hold, value in stores.by_methods(cls))
    if made and isinstance(made.node, ast.Call):  # which a library's base may keep
        yield from (way.to(made.at(node), 2) for node in arguments_of(made.node))


def stored_in(cls: SourceClass) -> Iterator[Way]:
    """What the fields of any instance may hold."""
    history = History(cls, is_exact=False)
    history.construct(None)
    built = ((Hold(cls, change.field, change.at), change.value) for change in history.changes)
    return (Way(value, (hold,)) for hold, value in (*built, *stores.by_methods(cls)))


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
