"""Which global, or which part of one, an expression stands for."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import NamedTuple

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import inner_binders, places_with
from lint_rules.dataflow.sources import Call, Expression, Parameter, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Definition, Module, Scope
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name

ANY_ITEM, ANY_FIELD, RESULT = "[...]", "....", "()"
_MAX_PARTS = 6
_MAX_DEPTH = 4  # variables and calls, one behind another
_MAX_GETTER = 12  # statements and clauses in a function that hands out a global
_CACHES = {"functools.cache", "functools.lru_cache"}


class State(NamedTuple):
    """Such as `settings.paths["data"]`. Within a function it may start from a parameter."""

    home: Module | Function
    path: tuple[str, ...] = ()  # each as it is spelled: `.name`, `['key']`
    settled: int = 0  # so many parts were looked up earlier, and to rebind them changes nothing

    def field(self, name: str) -> State:
        return self.part(f".{name}")

    def item(self, key: ast.expr) -> State:
        return self.part(f"[{key.value!r}]" if isinstance(key, ast.Constant) else ANY_ITEM)

    def part(self, part: str) -> State:
        return self._replace(path=(*self.path, part)[:_MAX_PARTS])

    @property
    def held(self) -> State:
        return self._replace(settled=len(self.path))

    @property
    def name(self) -> str:
        """Up to its first item."""
        return "".join(self.path).partition("[")[0].strip(".")

    def overlaps(self, other: State) -> bool:
        return self.home is other.home and all(map(_may_be_same, self.path, other.path))

    def changes(self, read: State) -> bool:
        """Whether to set it changes what that read gives."""
        return read.settled < len(self.path) <= len(read.path) and self.overlaps(read)

    def given(self, arguments: Arguments) -> State | None:
        """For one call of the function from whose parameter it starts."""
        if isinstance(self.home, Module):
            return self
        whole = arguments.get(self.path[0])
        if whole is None or len(self.path) == 1:
            return whole
        return whole.held._replace(path=(*whole.path, *self.path[1:])[:_MAX_PARTS])


Arguments = Mapping[str, State]


def _may_be_same(one: str, other: str) -> bool:
    return one == other or (
        one[0] == other[0] and not {ANY_ITEM, ANY_FIELD}.isdisjoint((one, other))
    )


def state_of(at: Expression, depth: int = _MAX_DEPTH) -> State | None:
    match at.node:
        case ast.Name(name):
            return _variable(name, at, depth)
        case ast.Call(ast.Name("type"), [owner]) | ast.Attribute(owner, "__class__"):
            return of_symbol(own_class(at.at(owner)))
        case ast.Call(ast.Name("globals")):
            return State(at.place.scope.module)
        case ast.Call(ast.Name("vars"), [owner]) | ast.Attribute(owner, "__dict__"):
            return state_of(at.at(owner), depth)
        case ast.Attribute(owner, name) | ast.Call(
            ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]
        ):
            whole = state_of(at.at(owner), depth)
            return whole and member(whole, at.place.scope.mangle(name))
        case ast.Subscript(owner, key) | ast.Call(ast.Attribute(owner, "get"), [key, *_]):
            whole = state_of(at.at(owner), depth)
            return whole.item(key) if whole and whole.path else None
        case ast.Call() if depth:
            return _result(at, depth - 1)
    return None


def member(whole: State, name: str) -> State | None:
    if isinstance(whole.home, Module) and not whole.path:
        return _global(whole.home, name)
    cls = symbol_of(whole)
    return of_class(cls, name) if isinstance(cls, SourceClass) else whole.field(name)


def of_class(cls: SourceClass, name: str) -> State | None:
    """An attribute belongs to the base that defines it."""
    found = cls.find_source(name)
    definer = of_symbol(found.owner if found else cls)
    return definer and definer.field(name)


def symbol_of(state: State) -> Symbol:
    """What its module gives it, if it is a global or an attribute of a class."""
    if not isinstance(state.home, Module) or not state.path:
        return None
    symbol = getattr(state.home.scope.own(state.path[0][1:]), "symbol", None)
    for part in state.path[1:]:
        symbol = symbol.attribute(part[1:]) if isinstance(symbol, SourceClass) else None
    return symbol


def own_class(at: Expression) -> SourceClass | None:
    """The class of `self`."""
    cls = at.place.scope.enclosing_class
    is_self = isinstance(cls, SourceClass) and usage.is_receiver(at.node, at.place.scope)
    return cls if is_self and isinstance(cls, SourceClass) else None


def is_global(name: str, at: Expression) -> bool:
    scope = at.place.scope
    if scope.owner is None:
        return at.node not in inner_binders(scope.module, at.place.part)
    return name not in _locals(scope)


@memoised
def _locals(scope: Scope) -> frozenset[str]:
    """With those of the functions around it and within it."""
    function = scope.owner
    if not isinstance(function, Function):
        return _locals(function.scope) if function else frozenset()
    bound, declared = {*function.parameters, *_locals(function.scope)}, set()
    for node in function.nodes:
        if isinstance(node, ast.Name):
            bound.update([node.id] if isinstance(node.ctx, ast.Store) else ())
        elif isinstance(node, ast.Global):
            declared.update(node.names)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif not isinstance(node, ast.expr | ast.keyword):
            bound.add(getattr(node, "name", None) or getattr(node, "arg", ""))
    return frozenset(bound - declared)


def _variable(name: str, at: Expression, depth: int) -> State | None:
    scope = at.place.scope
    if is_global(name, at):
        return _global(scope.module, name)
    function = scope.owner
    if not isinstance(function, Function) or not depth:
        return None
    match list(reaching.reaching(name, at.place)):
        case [reaching.ON_ENTRY] if name in function.parameters:
            if function.is_handed_class and name == function.parameters[0]:
                return of_symbol(function.scope.owner)
            return State(function, (name,), 1)
        case [reaching.Bind(place, value, _, "=")] if place and value:
            found = state_of(Expression(value, place), depth - 1)
            return found and found.held
        case [bind]:
            return of_symbol(bind.symbol)
    return None


@memoised
def _global(module: Module, name: str) -> State | None:
    binding = module.scope.own(name)
    symbol = binding.symbol if binding else module.attribute(name)
    is_own = isinstance(symbol, Assigned | Definition) and symbol.scope is module.scope
    is_elsewhere = isinstance(symbol, Module) or (binding and symbol and not is_own)
    if is_elsewhere and not usage.is_rebound(module, name):
        return of_symbol(symbol)
    return State(module).field(name)


def of_symbol(symbol: Symbol) -> State | None:
    found = None
    if isinstance(symbol, Module):
        found = State(symbol)
    elif isinstance(symbol, Definition) and not symbol.is_local:
        found = State(symbol.module, tuple(f".{name}" for name in symbol.symbol.split(".")))
    elif isinstance(symbol, Assigned) and symbol.scope.owner is None:
        found = State(symbol.scope.module).field(symbol.name)
    return found.held if found and not getattr(found.home, "is_library", False) else None


def _result(at: Expression, depth: int) -> State | None:
    """What a getter hands out, or the one instance of a class that keeps it."""
    call = call_of(at)
    if call is None:
        return None
    function = call.function
    if function.name == "__init__":
        return None
    decorators = (function.scope.resolve_name(name) for name in function.block.decorator_names)
    if not function.parameters and not _CACHES.isdisjoint(map(name_of, decorators)):
        cached = of_symbol(function)
        return cached and cached.part(RESULT).held
    found = _returned(function, depth)
    found = found and found.given(arguments_of(call, depth))
    return found and found.held


@memoised
def _returned(function: Function, depth: int) -> State | None:
    if len(function.body.blocks) > _MAX_GETTER:
        return None
    places = places_with(function.body, "return", nested=False)
    returns = ((place, place.part.value) for place in places if type(place.part) is ast.Return)
    found = {
        state_of(Expression(value, place), depth) if value else None for place, value in returns
    }
    return found.pop() if len(found) == 1 else None


def arguments_of(call: Call, depth: int = _MAX_DEPTH) -> dict[str, State]:
    """The state that each parameter is given, if any."""
    given = (
        (name, call.argument(Parameter(call.function, name))) for name in call.function.parameters
    )
    found = ((name, at and state_of(at, depth)) for name, at in given)
    return {name: state for name, state in found if state and state.path}


def call_of(at: Expression) -> Call | None:
    """Of one of the project's functions. A decorator is taken to call what it is given."""
    return _call_of(at.place.scope, at)


@memoised
def _call_of(scope: Scope, at: Expression) -> Call | None:
    tracer, called = Tracer(), at.called
    first = dotted_name(called.node).partition(".")[0]
    symbol = scope.resolve(called.node) if first and is_global(first, called) else None
    if symbol is None or isinstance(symbol, Assigned):
        callee, *others = tracer.trace(called)
        is_agreed = all(other.symbol is callee.symbol for other in others)
        callee = callee._replace(unknown="") if is_agreed else ValueSource()
    else:
        callee = ValueSource(symbol=symbol)
    call = tracer.call(at, callee)
    return call if call and not call.function.module.is_library else None
