"""The way back from an expression, through variables and keys, to a shallow copy.

It goes no further than `syntax/copies.py` follows a copy through the text.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place, inner_binders, places_with
from lint_rules.dataflow.shallow.makers import ANY, Copy, copies_made_by, fields_taken_by, key_of
from lint_rules.dataflow.sources import Call, Expression, Parameter
from lint_rules.dataflow.tracer import Tracer, field_binds
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.copies import DEFINED, GETTERS
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, walk

MAX_STEPS = 200  # expressions that are followed for one


class Key(NamedTuple):
    name: object
    is_field: bool = False
    may_lack: bool = False  # a default stands in for an item that is missing

    def may_be(self, other: "Key") -> bool:
        return ANY in (self.name, other.name) or self.name == other.name


class Route(NamedTuple):
    copy: Copy
    keys: tuple[Key, ...] = ()  # none for the copy itself
    is_looped: bool = False  # a loop goes over the items

    @property
    def names(self) -> tuple[object, ...]:
        return tuple(key.name for key in self.keys)

    def to(self, key: Key) -> "Route":
        return self._replace(keys=(*self.keys, key))


def routes_to(expression: Expression, *, is_bound: bool = False) -> list[Route]:
    known = expression.place.scope.memo.setdefault(routes_to, {})
    key = expression.node, is_bound, *(call.site.node for call in expression.calls)
    if key not in known:
        known[key] = list(_Router().routes(expression, is_bound=is_bound))
    routes: list[Route] = known[key]
    return routes


def returned_by(site: Expression) -> list[Route]:
    return _Router().returned(site) or []


def step_of(node: ast.expr, scope: Scope) -> tuple[ast.expr, Key] | None:
    """What an item or a field is read from, and under which key."""
    match node:
        case ast.Subscript(holder, key) if not isinstance(key, ast.Slice):
            return holder, Key(key_of(key))
        case ast.Call(ast.Attribute(holder, method), [key, *default]) if method in GETTERS:
            return holder, Key(key_of(key), may_lack=bool(default))
        case ast.Attribute(holder, name):
            return holder, Key(scope.mangle(name), is_field=True)
    return None


def alternatives(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.IfExp(_, one, other):
            return [*alternatives(one), *alternatives(other)]
        case ast.BoolOp(ast.Or(), values):
            return [found for value in values for found in alternatives(value)]
    return [node]


def looped_over(name: str, use: Place) -> Expression | None:
    """The list or the dict whose values a loop around the place gives to the variable."""
    branch = use.branch
    while branch:
        loop = branch.clause.head if branch.clause.keyword == "for" else None
        if isinstance(loop, ast.For) and name in map(last_name, walk(loop.target)):
            whole = _iterated(name, loop.target, loop.iter)
            header = Place(use.scope, loop.iter, branch.clause, branch.outer)
            return Expression(whole, header) if whole else None
        branch = branch.outer
    return None


def _iterated(name: str, target: ast.expr, iterable: ast.expr) -> ast.expr | None:
    match target, iterable:
        case ast.Tuple([_, inner]), ast.Call(ast.Name("enumerate"), [counted, *_]):
            return _iterated(name, inner, counted)
        case _, ast.Call(ast.Name("list"), [listed]):
            return _iterated(name, target, listed)
        case ast.Tuple([_, ast.Name(value)]), ast.Call(ast.Attribute(whole, "items"), []):
            return whole if value == name else None
        case ast.Name(), ast.Call(ast.Attribute(whole, "values"), []) | whole:
            return whole
    return None


class _Router:
    def __init__(self) -> None:
        self._steps = 0

    def routes(self, expression: Expression, *, is_bound: bool = False) -> Iterator[Route]:
        """A copy counts only once it `is_bound` to a variable or returned."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            return
        options = alternatives(expression.node)
        for option in () if any(map(_is_deep, options)) else map(expression.at, options):
            if copies := copies_made_by(option):
                returned = self.returned(option) if copies[0].kind in ("method", "copy") else None
                yield from (
                    () if not is_bound else map(Route, copies) if returned is None else returned
                )
            elif isinstance(option.node, ast.Name):
                yield from self._variable(option.node.id, option)
            elif step := step_of(option.node, option.place.scope):
                yield from self._part(option, *step)
            elif is_bound and isinstance(option.node, ast.Call):
                yield from self.returned(option) or ()

    def _part(self, part: Expression, holder: ast.expr, key: Key) -> Iterator[Route]:
        for route in self.routes(part.at(holder)):
            is_plain = not key.is_field or (route.copy.has_fields and key.name != "__dict__")
            if is_plain and not (isinstance(part.node, ast.Call) and route.copy.kind == "list"):
                yield route.to(key)
        if key.is_field and usage.is_receiver(holder, part.place.scope) and not part.calls:
            yield from self._field(part, str(key.name))

    def _variable(self, name: str, use: Expression) -> Iterator[Route]:
        place, scope = use.place, use.place.scope
        if use.node in inner_binders(scope.module, place.part):
            return
        binds = reaching.reaching(name, place)
        if any(bound.value and _is_deep(bound.value) for bound in binds):
            return  # which of them is made may well hang on what is done with it
        for bound in binds:
            if bound is reaching.ON_ENTRY:
                yield from self._on_entry(name, use)
            elif bound.how == "for" or bound is reaching.UNKNOWN:
                whole = looped_over(name, place) if len(binds) == 1 else None
                if whole and _is_in_reach(whole.place.block.row, place):
                    for route in self.routes(whole.within(*use.calls)):
                        yield route.to(Key(ANY))._replace(is_looped=True)
            elif bound.place and bound.value and _is_in_reach(bound.place.block.row, place, name):
                yield from self._taken(name, bound.place, use) or self._bound(bound, use.calls)

    def _bound(self, bound: reaching.Bind, calls: tuple[Call, ...] = ()) -> Iterator[Route]:
        place, value = bound.place, bound.value
        if place and value is not None and getattr(place.part, "value", None) in [value]:
            yield from self.routes(Expression(value, place, calls), is_bound=True)

    def _taken(self, name: str, since: Place, use: Expression) -> list[Route]:
        """As in `new.__dict__.update(self.__dict__)`."""
        for place in _takings(since.scope):
            taken = fields_taken_by(place.part, name)
            if taken and since.precedes(place) and reaching.leads_to(place, use.place):
                site, original = (Expression(node, place, use.calls) for node in taken)
                return [Route(Copy(site, original, "record"))]
        return []

    def _on_entry(self, name: str, use: Expression) -> Iterator[Route]:
        function, module = use.place.scope.owner, use.place.scope.module
        if isinstance(function, Function) and name in function.parameters:
            given = use.calls[0].argument(Parameter(function, name)) if use.calls else None
            site = use.calls[0].site.node if use.calls else None
            is_first = given and isinstance(site, ast.Call) and given.node in site.args[:1]
            is_receiver = given and name == function.parameters[0] and function.scope.is_class
            is_near = _is_in_reach(function.block.row, use.place)
            if given and given.is_written and (is_first or is_receiver) and is_near:
                yield from self.routes(given, is_bound=bool(is_first))
        elif function and not function.is_local and not use.calls:
            binds = reaching.all_binds(name, module.scope)
            is_plain = len(binds) == 1 and not usage.is_rebound(module, name)
            if is_plain and binds[0].place and not binds[0].place.branch:
                yield from (route for route in self._bound(binds[0]) if not route.keys)

    def _field(self, use: Expression, name: str) -> Iterator[Route]:
        """One that is set earlier in the method, or else only by a constructor."""
        binds = list(reaching.reaching(dotted_name(use.node), use.place))
        cls = use.place.scope.enclosing_class
        if binds == [reaching.ON_ENTRY] and isinstance(cls, SourceClass):
            methods = {store.method for store in fields.stores(cls, name)}
            is_plain = len(methods) == 1 and not usage.sets_on_others(cls.module, name)
            builders = (one for one in methods if is_plain and one.name in fields.CONSTRUCTORS)
            binds = [
                b for one in builders if one.module is cls.module for b in field_binds(one, name)
            ]
            binds = binds if len(binds) == 1 else []
        for bound in binds:
            yield from (route for route in self._bound(bound) if not route.keys)

    def returned(self, site: Expression) -> list[Route] | None:
        """The copies that one of the file's functions gives. None if it calls none of those."""
        called = last_name(getattr(site.node, "func", site.node))
        is_hook = any(copy.kind == "copy" for copy in copies_made_by(site))
        if not _may_return_copy(site.place.scope.module, "__copy__" if is_hook else called):
            return None
        if (call := own_call(site)) is None:
            return None
        is_near = call.function.module is site.place.scope.module and not site.calls
        found: list[Route] = []
        for place in places_with(call.function.body, "return", nested=False) if is_near else ():
            value = place.part.value if isinstance(place.part, ast.Return) else None
            if value and _is_in_reach(call.function.block.row, place):
                found += self.routes(Expression(value, place, (call,)), is_bound=True)
        return [
            route
            for route in found
            if not route.keys and route.copy.site.calls and route.copy.kind not in ("list", "slice")
        ]


def own_call(site: Expression) -> Call | None:
    """The function of the project that a call runs. For `copy.copy`, that is `__copy__`."""
    tracer = Tracer()
    if not isinstance(site.node, ast.Call):
        return None
    for copy in copies_made_by(site):
        if copy.kind == "copy":
            return method_call(site, copy.original.node, class_of(copy.original), "__copy__")
    callee = tracer.sole(site.called)
    is_plain = isinstance(callee.symbol, Function) and not callee.symbol.is_generator
    return tracer.call(site, callee) if is_plain else None


def method_call(
    site: Expression, owner: ast.expr, cls: SourceClass | None, name: str
) -> Call | None:
    method = member.function if cls and (member := cls.find(name)) else None
    if method is None or method.decorator_names or method.is_generator:
        return None
    return Call(method, site, Tracer().bind(site, method.signature, owner))


def class_of(value: Expression) -> SourceClass | None:
    """By what makes it, or by a parameter's annotation."""
    tracer = Tracer()
    source = tracer.sole(value)
    function, name, is_item = source.parameter or (None, "", True)
    cls = tracer.class_of(source) or (function and not is_item and function.annotation_of(name))
    return cls if isinstance(cls, SourceClass) else None


def _is_deep(node: ast.expr) -> bool:
    called = node.func if isinstance(node, ast.Call) else node
    return last_name(called) == "deepcopy"


def _is_in_reach(row: int, use: Place, name: str = "") -> bool:
    """Whether no definition stands between a row and a place. A global is followed anywhere."""
    if name and use.scope.owner is None and not use.scope.branch_at(row):
        return True
    return not any(row < other < use.block.row for other in _definitions(use.scope))


@memoised
def _definitions(scope: Scope) -> list[int]:
    return [block.row for block, _ in scope.blocks if block.name]


@memoised
def _may_return_copy(module: Module, name: str) -> bool:
    """Whether one of the file's functions with that name makes a copy, or is meant to."""
    for function in _functions(module.scope, name) if name else ():
        if name in ("copy", "__copy__") or _takings(function.body):
            return True
        for place in places_with(function.body, nested=False):
            value = getattr(place.part, "value", None)
            for option in alternatives(value) if isinstance(value, ast.expr) else ():
                if copies_made_by(Expression(option, place)):
                    return True
    return False


def _functions(scope: Scope, name: str) -> Iterator[Function]:
    for block, _ in scope.blocks_with(name, context=DEFINED):
        if block.name:
            if isinstance(code := scope.define(block), Function) and code.name == name:
                yield code
            else:
                yield from _functions(code.body, name)


@memoised
def _takings(scope: Scope) -> list[Place]:
    return list(places_with(scope, "__dict__", nested=False))
