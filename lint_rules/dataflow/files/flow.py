"""All that may flow into an expression, at any time and from any of a project's files.

The tracer stops at a parameter, and gives up on a container that a field holds. This goes on, to
the callers and to whatever a method adds. It does not ask when or whether each of those runs.
"""

import ast
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from lint_rules.dataflow import conditions, containers, reaching
from lint_rules.dataflow.places import calls_with, places_with, spellings, tests_before
from lint_rules.dataflow.sources import Call, Elsewhere, Expression, Parameter, ValueSource
from lint_rules.dataflow.tracer import Sources, Tracer, field_binds
from lint_rules.semantic import conventions, fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.search import Modules
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, unmangle, walk

MAX_STEPS = 2_000  # expressions, for one question
MAX_HOPS = 16  # calls and fields, one behind another
LIMIT = f"a saved value comes from over {MAX_STEPS:,} expressions, or through {MAX_HOPS} hops"
_ADDERS = {"add", "append", "appendleft", "extend", "insert", "setdefault"}
_KEEP_FIRST = {"copy.copy", "copy.deepcopy", "typing.cast", "builtins.max", "builtins.min"}
_GIVE_SELF = {"to", "cpu", "cuda", "eval", "train", "half", "double", "fit"}  # of models


class Way(NamedTuple):
    """How a value has come."""

    hops: tuple[Expression, ...] = ()  # from the use back
    instance: ast.expr | None = None  # the call that made the object in whose methods it is

    def over(self, hop: Expression) -> "Way":
        return self._replace(hops=(*self.hops, hop)) if hop.is_written else self


class Arrival(NamedTuple):
    source: ValueSource
    way: Way


class _Local(Tracer):
    """It follows variables, and leaves calls, fields and items to its user."""

    def _trace(self, expression: Expression) -> Sources:
        node, place, _ = expression
        spelled = dotted_name(node) if isinstance(node, ast.Attribute) else ""
        is_set_here = spelled and reaching.ON_ENTRY not in reaching.reaching(spelled, place)
        if isinstance(node, ast.Call | ast.Attribute | ast.Subscript) and not is_set_here:
            return [ValueSource(expression)]
        return super()._trace(expression)


class Flow:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._callers: dict[Function, list[Call]] = {}
        self._open: set[Hashable] = set()
        self._steps = 0

    def restart(self) -> None:
        """The next question has a budget of its own."""
        self._steps = 0

    def into(self, expression: Expression, way: Way = Way()) -> list[Arrival]:  # noqa: B008
        """A parameter is among them too, as not all of its callers need be in sight."""
        self._steps += 1
        if self._steps > MAX_STEPS or len(way.hops) > MAX_HOPS:
            self._modules.note_stop(LIMIT)
            return []
        if (key := (expression.node, expression.calls)) in self._open:
            return []
        self._open.add(key)
        try:
            traced = _Local(keeps_tests=True).trace(expression)
            sources = (one for one in traced if _may_arrive(one) and not _is_tampered_with(one))
            return [found for source in sources for found in self._behind(source, way)]
        finally:
            self._open.remove(key)

    def open_parameter(self, expression: Expression) -> Function | None:
        """The function whose callers say what it is."""
        roots = (source.parameter for source in _Local().trace(expression) if not source.receiver)
        return next((root.function for root in roots if root), None)

    def callers(self, function: Function) -> list[Call]:
        """What a test hands over says nothing of the program."""
        if function not in self._callers:
            self._callers[function] = list(self._find_callers(function))
        return self._callers[function]

    def _find_callers(self, function: Function) -> Iterator[Call]:
        owner = function.scope.owner
        word = owner.name if owner and function.name == "__init__" else function.name
        for module in self._modules.holding(calling=word):
            if self._modules.index and conventions.is_sidelined(module.qualified_name):
                continue
            for node, place in calls_with(module.scope, spellings(module, word)):
                site, tracer = Expression(node, place), Tracer()
                callee = tracer.sole(site.called)
                call = tracer.call(site, callee._replace(unknown="")) if callee.symbol else None
                if call and call.function is function:
                    yield call

    def _behind(self, source: ValueSource, way: Way) -> Iterator[Arrival]:
        if source.parameter and not source.receiver:
            yield Arrival(source, way)
            yield from self._given(source.parameter, way)
        elif source.expression and isinstance(source.node, ast.Call) and not source.symbol:
            yield from self._result(source, source.expression, source.node, way)
        elif source.expression and isinstance(source.node, ast.Attribute):
            yield from self._attribute(source.expression, source.node, way)
        elif source.expression and isinstance(source.node, ast.Subscript):
            yield from self._item(source, source.expression, source.node, way)
        elif not source.unknown:
            yield Arrival(source, way)

    def _item(
        self, source: ValueSource, read: Expression, node: ast.Subscript, way: Way
    ) -> Iterator[Arrival]:
        """What a field holds under a key may have been replaced, so that is not followed."""
        is_told = isinstance(node.slice, ast.Constant) and not isinstance(node.value, ast.Attribute)
        for whole, onward in self.into(read.at(node.value), way) if is_told else ():
            entries = containers.entries(whole.node, whole=False) or {}
            if whole.expression and (item := entries.get(getattr(node.slice, "value", None))):
                yield from self.into(whole.expression.at(item), onward)
        yield Arrival(source, way)

    def _given(self, parameter: Parameter, way: Way) -> Iterator[Arrival]:
        for call in self.callers(parameter.function):
            if not (given := call.argument(parameter)):
                continue
            made = _maker_of_receiver(call)
            if made is None or way.instance in (None, made):
                receiver = getattr(call.site.called.node, "value", None)
                is_own = receiver and usage.is_receiver(receiver, call.site.place.scope)
                onward = way if is_own else way._replace(instance=None)
                yield from self.into(given, onward.over(call.site))

    def _result(
        self, source: ValueSource, site: Expression, node: ast.Call, way: Way
    ) -> Iterator[Arrival]:
        tracer = Tracer()
        callee = tracer.sole(site.called)
        function, call = callee.symbol, tracer.call(site, callee)
        if isinstance(function, Function) and call and not function.module.is_library:
            for value in filter(may_run, (value.within(call) for value in _returned(function))):
                yield from self.into(value, way.over(site))
        elif tracer.name_of(callee) in _KEEP_FIRST:
            for given in node.args:
                yield from self.into(site.at(given), way)
        elif isinstance(node.func, ast.Attribute) and node.func.attr in _GIVE_SELF:
            receivers = self.into(site.at(node.func.value), way)
            yield from (found for found in receivers if isinstance(found.source.node, ast.Call))
        else:
            yield Arrival(source, way)

    def _attribute(self, read: Expression, node: ast.Attribute, way: Way) -> Iterator[Arrival]:
        tracer = Tracer()
        owner = tracer.sole(read.at(node.value))
        cls, name = tracer.class_of(owner), read.place.scope.mangle(node.attr)
        getter = member.function if cls and (member := cls.find(name)) else None
        if owner.node:
            way = way._replace(instance=owner.node)
        if getter and getter.is_getter:
            for value in _returned(getter):
                yield from self.into(value, way.over(read))
        elif isinstance(enum := owner.symbol, SourceClass) and _has_member(enum, name):
            yield Arrival(ValueSource(read, receiver=enum), way)
        elif cls and fields.stores(cls, name):
            yield from self.field(cls, name, way.over(read))
        else:
            yield from (Arrival(found, way) for found in tracer.trace(read) if not found.unknown)

    def field(self, cls: SourceClass, name: str, way: Way) -> Iterator[Arrival]:
        """What is added to it comes as a list of its own."""
        edits = [edit for base in cls.lineage for edit in _edits(base, name)]
        values = [
            Expression(bound.value, bound.place)
            for method in dict.fromkeys(store.method for store in fields.stores(cls, name))
            for bound in field_binds(method, name)
            if bound.value and bound.place and bound.how == "="
        ]
        added = list(filter(None, edits))
        if len(added) < len(edits) or any(_converts(value, name) for value in values + added):
            return
        for value in values:
            yield from self.into(value, way)
        for value in added:
            yield Arrival(ValueSource(value.at(ast.List([Elsewhere(value)]))), way)


def may_run(at: Expression) -> bool:
    """With the arguments that the calls around it give."""
    return conditions.undecided(Tracer().trace, at) is not None


def _may_arrive(source: ValueSource) -> bool:
    return not _is_sifted(source) and conditions.settled(Tracer().trace, source) is not None


def _is_tampered_with(source: ValueSource) -> bool:
    """Whether it is a container that was handed to a function which stores over its items."""
    for held in filter(None, source.trail if containers.is_container(source) else ()):
        for place in places_with(held.use.place.scope, held.name, nested=False):
            for node in walk(place.part) if place.precedes(held.use.place) else ():
                if isinstance(node, ast.Call) and held.name in map(dotted_name, node.args):
                    tracer, site = Tracer(), Expression(node, place)
                    call = tracer.call(site, tracer.sole(site.called))
                    if call and any(_edits_argument(call, held.name)):
                        return True
    return False


def _edits_argument(call: Call, variable: str) -> Iterator[bool]:
    for name, node in call.arguments.given.items():
        if isinstance(name, str) and dotted_name(node) == variable:
            given = ValueSource(parameter=Parameter(call.function, name))
            yield containers.unless_shrunk(given, name, call.function.body) is not given


def _has_member(cls: SourceClass, name: str) -> bool:
    member = cls.own(name) if cls.derives_from("enum.Enum") else None
    return member is not None and not member.function and not name.startswith("_")


def _returned(function: Function) -> Iterator[Expression]:
    is_plain = not function.is_generator and isinstance(function.node, ast.FunctionDef)
    for place in places_with(function.body, "return", nested=False) if is_plain else ():
        if isinstance(place.part, ast.Return) and place.part.value:
            yield Expression(place.part.value, place)


def _maker_of_receiver(call: Call) -> ast.expr | None:
    called = call.site.called.node
    if call.function.name == "__init__" != last_name(called):
        return call.site.node
    is_method = isinstance(called, ast.Attribute) and call.function.scope.is_class
    return Tracer().sole(call.site.at(getattr(called, "value", called))).node if is_method else None


def _is_sifted(source: ValueSource) -> bool:
    """Whether a test such as `isinstance` may have sent it another way."""
    return any(
        isinstance(node, ast.Call) and held.name in map(dotted_name, node.args[:1])
        for held in filter(None, source.trail)
        for test in tests_before(held.use.place, held.name)
        for node in walk(test)
    )


def _converts(value: Expression, field: str) -> bool:
    """As `self.best = float(self.best)` does."""
    node = value.node
    is_choice = isinstance(node, ast.Call) and dotted_name(node.func) in ("max", "min")
    is_made = isinstance(node, ast.Call | ast.ListComp | ast.DictComp) and not is_choice
    return is_made and any(getattr(part, "attr", "") == field for part in walk(node))


@memoised
def _edits(cls: SourceClass, name: str) -> list[Expression | None]:
    """What its methods put into a field's containers, and None for each that takes something."""
    word, found = unmangle(name, cls.name), list[Expression | None]()
    for place in places_with(cls.body, word):

        def is_within(node: ast.expr) -> bool:
            while isinstance(node, ast.Subscript):
                node = node.value
            is_named = isinstance(node, ast.Attribute) and node.attr == word
            return is_named and usage.is_receiver(getattr(node, "value", node), place.scope)  # noqa: B023

        for node in walk(place.part):
            match node:
                case ast.Assign([ast.Subscript(holder)], value) if is_within(holder):
                    found.append(Expression(value, place))
                case ast.Call(ast.Attribute(holder, method), [*_, value]) if (
                    method in _ADDERS and is_within(holder)
                ):
                    found.append(
                        Expression(ast.Starred(value) if method == "extend" else value, place)
                    )
                case ast.Attribute(holder, method) if method in containers.REMOVERS - {"update"}:
                    found += [None] if is_within(holder) else []
                case ast.Subscript(holder, _, ast.Del()) if is_within(holder):
                    found.append(None)
    return found
