"""What a statement or a function reads, sets and calls, in the order in which it does."""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from lint_rules.dataflow import uses
from lint_rules.dataflow.places import Place, Test, guards
from lint_rules.dataflow.processes import state
from lint_rules.dataflow.processes.state import ANY_FIELD, ANY_ITEM, State, state_of
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic import fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name

_ADDERS = {"append", "appendleft", "add", "extend", "insert", "update", "setdefault"}
_REMOVERS = {"clear", "pop", "popitem", "popleft", "remove", "discard"}
_OF_INSTANCE = ("__enter__", "__call__", "__setstate__", "__reduce__", "run")
_OF_CLASS = (*fields.CONSTRUCTORS, *_OF_INSTANCE)


class Effect(NamedTuple):
    """A "reset" takes back what was set. A "call" is of code outside the project, or unknown."""

    kind: Literal["read", "write", "reset", "run", "call"]
    at: Expression
    is_sure: bool = True  # False for a callback, and for a fallback that an argument may spare
    state: State | None = None
    value: ast.expr | None = None  # that is written
    function: Function | None = None  # that is run
    arguments: tuple[tuple[str, State], ...] = ()

    @property
    def called(self) -> str:
        """The last name of what a call calls, as its own module has it."""
        return self.at.place.scope.unalias(last_name(self.at.called.node)).rpartition(".")[2]


def statements(scope: Scope) -> Iterator[Place]:
    """Those that can run, with the definitions."""
    for block, branch in scope.blocks:
        if branch is None or branch.runs is not False:
            parts = [block.head] if block.name else block.parts
            yield from (Place(scope, part, block, branch) for part in parts)


@memoised
def of_function(function: Function) -> list[Effect]:
    found = [effect for place in statements(function.body) for effect in of_statement(place)]
    if function.is_generator:  # what a context manager sets on its way out, it takes back
        end = min((_start(node) for node in function.nodes if type(node) is ast.Yield), default=())
        found = [_undoing(one) if end and end < _start(one.at.node) else one for one in found]
    header = Place(function.scope, function.block.head, function.block, None)
    for decorator in function.decorators:
        called = Expression(getattr(decorator, "func", decorator), header)
        found += may_run(function.scope.resolve(called.node), called)
    return found


def _start(node: ast.expr) -> tuple[int, ...]:
    return node.lineno, node.col_offset


def of_statement(place: Place) -> list[Effect]:
    return of_node(place, place.part)


def of_node(place: Place, node: ast.AST) -> list[Effect]:
    return _of_node(place.scope, place, node)


@memoised
def _of_node(scope: Scope, place: Place, node: ast.AST) -> list[Effect]:
    found = list(_Scan(place).visit(node))
    if any(clause.keyword == "finally" for clause in place.clauses):
        found = list(map(_undoing, found))
    return list(_unsure(found)) if found and any(map(_is_fallback, guards(place))) else found


def _undoing(effect: Effect) -> Effect:
    return effect._replace(kind="reset") if effect.kind == "write" else effect


def _unsure(effects: Iterable[Effect]) -> Iterator[Effect]:
    return (effect._replace(is_sure=False) for effect in effects)


def _is_fallback(test: Test) -> bool:
    """Whether it holds when an argument is left out, as `config is None` does."""
    node, outcome = test.node, test.outcome
    match node:
        case ast.UnaryOp(ast.Not(), operand) | ast.Compare(operand, [ast.Is()], [ast.Constant()]):
            node, outcome = operand, not outcome
        case ast.Compare(operand, [ast.IsNot()], [ast.Constant()]):
            node = operand
    parameters = getattr(test.place.scope.owner, "parameters", ())
    return not outcome and dotted_name(node).partition(".")[0] in parameters


def may_run(symbol: Symbol, at: Expression, is_made: bool = False) -> Iterator[Effect]:
    """A function that is only named, or the methods of a class that run with no call in sight."""
    named = map(symbol.attribute, _OF_INSTANCE if is_made else _OF_CLASS) if symbol else ()
    for function in named if isinstance(symbol, SourceClass) else [symbol]:
        if isinstance(function, Function) and not function.module.is_library:
            yield Effect("run", at, is_sure=False, function=function)


class _Scan:
    def __init__(self, place: Place) -> None:
        self._place, self._scope = place, place.scope

    def _at(self, node: ast.expr) -> Expression:
        return Expression(node, self._place)

    def visit(self, node: ast.AST, is_whole: bool = True) -> Iterator[Effect]:
        """Unless it `is_whole`, a value is only passed on, and its items are not looked at."""
        match node:
            case ast.Constant() | ast.AnnAssign(value=None):
                pass
            case ast.Assign(targets, value):
                yield from self.visit(value, is_whole=False)
                yield from (found for target in targets for found in self._store(target, value))
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                yield from self.visit(ast.Assign([target], value))
            case ast.AugAssign(target, _, value):
                yield from (*self.visit(value), *self._store(target, None))
            case ast.expr(ctx=ast.Store() | ast.Del()):  # type: ignore[misc]
                yield from self._store(node, None)
            case ast.Name() | ast.Attribute() | ast.Subscript():
                yield from self._load(node, is_whole)
            case ast.Call():
                yield from self._call(node, is_whole)
            case ast.Compare(key, [ast.In() | ast.NotIn()], [whole]):
                item = ast.copy_location(ast.Subscript(whole, key, ast.Load()), whole)
                yield from self.visit(item, is_whole=False)
            case ast.Return(ast.expr() as value) | ast.Compare(value, [ast.Is() | ast.IsNot()]):
                yield from self.visit(value, is_whole=False)
            case ast.BoolOp(ast.Or(), [test, *others]):
                yield from self.visit(test)
                yield from self._if(test, False, others)
            case ast.IfExp(test, body, orelse):
                yield from self.visit(test)
                yield from (*self._if(test, True, [body]), *self._if(test, False, [orelse]))
            case ast.Lambda(_, body):
                yield from _unsure(self.visit(body))
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield from self._definition(node)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                for alias in aliases:
                    yield from self._binding(alias.asname or alias.name.partition(".")[0], node)
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from self.visit(child)

    def _if(self, test: ast.expr, outcome: bool, nodes: list[ast.expr]) -> Iterator[Effect]:
        found = (effect for node in nodes for effect in self.visit(node))
        return _unsure(found) if _is_fallback(Test(test, outcome, self._place)) else found

    def _definition(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    ) -> Iterator[Effect]:
        for decorator in node.decorator_list:
            yield from self.visit(ast.copy_location(ast.Call(decorator, [], []), decorator))
        yield from self._binding(node.name, node)
        if self._scope.owner:
            at = self._at(ast.copy_location(ast.Name(node.name), node))
            yield from may_run(self._scope.define(self._place.block), at)

    def _binding(self, name: str, statement: ast.stmt) -> Iterator[Effect]:
        return self._store(ast.copy_location(ast.Name(name, ast.Store()), statement), None)

    def _store(self, target: ast.expr, value: ast.expr | None) -> Iterator[Effect]:
        at, found = self._at(target), None
        match target:
            case ast.Name(name) if state.is_global(name, at):
                found = State(self._scope.module).field(name)
            case ast.Attribute(owner, name):
                yield from self.visit(owner, is_whole=False)
                if whole := state_of(self._at(owner)):
                    name = self._scope.mangle(name)
                    found = state.member(whole, name) if whole.path else whole.field(name)
            case ast.Subscript(owner, key):
                yield from (*self.visit(owner, is_whole=False), *self.visit(key))
                found = self._entry(owner, key)
            case ast.Tuple(targets) | ast.List(targets):
                yield from (effect for item in targets for effect in self._store(item, None))
        if found:
            is_none = isinstance(value, ast.Constant) and value.value is None
            is_reset = is_none or isinstance(getattr(target, "ctx", None), ast.Del)
            yield Effect("reset" if is_reset else "write", at, state=found, value=value)

    def _entry(self, owner: ast.expr, key: ast.expr) -> State | None:
        """An item, or a field that is set through `globals()`, `vars()` or `__dict__`."""
        whole = state_of(self._at(owner))
        is_namespace = last_name(getattr(owner, "func", owner)) in ("globals", "vars", "__dict__")
        return whole and (self._field(whole, key) if is_namespace else whole.item(key))

    @staticmethod
    def _field(whole: State, name: ast.expr) -> State:
        is_told = isinstance(name, ast.Constant)
        return whole.field(str(getattr(name, "value", ""))) if is_told else whole.part(ANY_FIELD)

    def _load(self, node: ast.expr, is_whole: bool) -> Iterator[Effect]:
        at = self._at(node)
        if isinstance(node, ast.Name):
            if state.is_global(node.id, at):  # also an import, which may be under a main guard
                yield Effect("read", at, state=State(self._scope.module).field(node.id))
        elif isinstance(node, ast.Attribute):
            yield from self.visit(node.value, is_whole=False)
            yield from self._attribute(node)
        elif isinstance(node, ast.Subscript):
            yield from (*self.visit(node.value, is_whole=False), *self.visit(node.slice))
        if (found := state_of(at)) and found.path:
            yield Effect("read", at, state=found.part(ANY_ITEM) if is_whole else found)
            yield from may_run(state.symbol_of(found), at)

    def _attribute(self, node: ast.Attribute) -> Iterator[Effect]:
        """What the class of its object adds: a property, or an attribute of its own."""
        at, owner = self._at(node), self._at(node.value)
        whole, cls = state_of(owner), state.own_class(owner)
        is_global = whole and whole.path and isinstance(whole.home, Module)
        if not cls and (is_global or isinstance(node.value, ast.Call)):
            tracer = Tracer()
            cls = tracer.class_of(tracer.sole(owner))
        if cls is None:
            return
        name = self._scope.mangle(node.attr)
        if fields.is_field(cls, name):
            return
        member = cls.find_source(name) or cls.find_source("__getattr__")
        if member and (method := member.function) and not method.module.is_library:
            given = ((method.parameters[0], whole),) if whole and method.parameters else ()
            is_run = method.is_getter or method.name == "__getattr__"
            yield Effect("run", at, is_run, function=method, arguments=given)
        elif found := state.of_class(cls, name):
            yield Effect("read", at, state=found)

    def _call(self, node: ast.Call, is_whole: bool) -> Iterator[Effect]:
        at, call = self._at(node), state.call_of(self._at(node))
        for argument in uses.arguments_of(node):
            yield from self.visit(argument, is_whole=call is None)
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        receiver = getattr(node.func, "value", node.func) if method else node.func
        yield from self.visit(receiver, is_whole=call is None and method != "get")
        if (found := state_of(at)) and found.path:
            yield Effect("read", at, state=found.part(ANY_ITEM) if is_whole else found)
        if call:
            given = tuple(state.arguments_of(call).items())
            yield Effect("run", at, function=call.function, arguments=given)
            if call.function.name == "__init__":
                yield from may_run(call.function.scope.owner, at)
            return
        yield Effect("call", at)
        if method and (found := state_of(self._at(node.func))):  # of a module, or a field
            yield Effect("read", self._at(node.func), state=found)
        yield from self._edit(node, method, receiver)

    def _edit(self, node: ast.Call, method: str, receiver: ast.expr) -> Iterator[Effect]:
        at, unknown = self._at(node), ast.Name("")
        match node:
            case ast.Call(ast.Name("setattr"), [owner, name, value]):
                if whole := state_of(self._at(owner)):
                    yield Effect("write", at, state=self._field(whole, name), value=value)
            case ast.Call(args=given) if method in _ADDERS or method in _REMOVERS:
                key = given[0] if given and method in ("setdefault", "pop") else unknown
                if found := self._entry(receiver, key):
                    yield Effect("write" if method in _ADDERS else "reset", at, state=found)
