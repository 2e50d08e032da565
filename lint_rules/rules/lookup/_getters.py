"""Properties that `__getattr__` needs, and whose own code may raise AttributeError.

The simulator takes a call that it cannot follow to succeed. This searches the code behind a
property for the one kind of call that is known to fail so: the lookup of a name that is computed.
"""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.arguments import bind
from lint_rules.dataflow.places import Place, places_with
from lint_rules.models.value_models import read_rows
from lint_rules.rules.rule import Problem, Proof, Step
from lint_rules.semantic import fields, table, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Module, Scope
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.symbolic.scenarios import BREAK_GETTERS, BUILT, UNKNOWN_NAME, ask, simulate
from lint_rules.syntax.trees import walk

HOOK = "__getattr__"
_IMPORTERS = ("importlib.import_module", "builtins.__import__", "sys.modules")
MAX_FUNCTIONS = 30  # that are searched for one property
_RESOLVERS = read_rows("resolvers.json")["parameters"]
"""They raise AttributeError if `name` leads to nothing, unless they are given a `default`."""


def behind_property(cls: SourceClass) -> Problem | None:
    """An AttributeError inside a property sends Python to `__getattr__`, which reads it again."""
    if not any(method.is_getter for base in cls.lineage for method in base.methods):
        return None
    for failure in simulate(cls, BREAK_GETTERS, BUILT, ask(UNKNOWN_NAME)).failures:
        getter = cls.attribute(failure.repeated) if failure.recursing == HOOK else None
        if (
            isinstance(getter, Function)
            and getter.is_getter
            and (way := _way_to_error(cls, getter))
        ):
            is_own = getter.scope.owner is cls
            return Problem(
                f"`__getattr__` reads the property `{getter.name}`, and recurses if that raises "
                "AttributeError",
                (is_own and way[0].span) or failure.trace.place(cls),
                [
                    Step("the property looks up a name that may be missing"),
                    *way,
                    Step("Python drops that error, and asks `__getattr__` for the property"),
                    *failure.steps,
                ],
                advice="catch the AttributeError on the way, and raise another error from it",
                subject=failure.repeated,
                cause=(failure.trace.innermost(HOOK), getter),
                proof=Proof("", error="RecursionError", skips="it takes a name that is missing"),
            )
    return None


def _way_to_error(cls: SourceClass, getter: Function) -> list[Step]:
    """The calls from the getter to such a lookup, with no handler around them. Empty if none."""
    ways: dict[Function, list[Step]] = {getter: []}
    pending = [getter]
    for function in pending:  # which grows
        for place in filter(_always_escapes, places_with(function.body, nested=False)):
            for node in walk(place.part):
                if not isinstance(node, ast.Call | ast.Attribute):
                    continue
                module = function.module
                way = [*ways[function], Step(module.quote(node), module.span(node), hop=True)]
                if _looks_name_up(node, function):
                    return way
                for callee in _callees(cls, node, function):
                    if callee not in ways and len(ways) < MAX_FUNCTIONS:
                        ways[callee] = way
                        pending.append(callee)
    return []


def _always_escapes(place: Place) -> bool:
    """A test around it may be what makes it safe."""
    return not any(place.clauses)


def _looks_name_up(node: ast.expr, function: Function) -> bool:
    if not isinstance(node, ast.Call):
        return False
    row = _RESOLVERS.get(name_of(function.body.resolve(node.func)))
    if row is None or usage.calls(function, "hasattr"):
        return False
    given, is_open = bind(_signature(row), node.args, node.keywords)
    is_computed = "name" in given and not isinstance(given["name"], ast.Constant)
    # A name that is looked up on any other object is seldom more than the author's own choice.
    is_foreign = "object" not in given or _is_module(given["object"], function)
    return is_computed and is_foreign and not is_open and "default" not in given


def _is_module(node: ast.expr, function: Function) -> bool:
    if isinstance(node, ast.Call | ast.Subscript):
        source = node.func if isinstance(node, ast.Call) else node.value
        return name_of(function.body.resolve(source)) in _IMPORTERS
    symbol = function.body.resolve(node)
    if isinstance(symbol, Assigned):
        return not isinstance(symbol.value, ast.Name) and _is_module(symbol.value, function)
    return isinstance(function.module.settle(symbol), Module)


def _signature(parameters: list[str]) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in parameters], None, [], [], None, [])


def _callees(cls: SourceClass, node: ast.expr, caller: Function) -> Iterator[Function]:
    """What a call runs, or the read of a property."""
    symbols: list[Symbol] = []
    owner = cls if caller.scope.owner in cls.lineage else caller.scope.owner
    match node:
        case ast.Call(ast.Attribute(receiver, name)) if usage.is_receiver(receiver, caller.body):
            if isinstance(owner, SourceClass):
                symbols = [owner.attribute(name), *_callbacks(owner, name)]
        case ast.Call(called):
            symbols = [caller.body.resolve(called)]
        case ast.Attribute(receiver, name, ast.Load()) if usage.is_receiver(receiver, caller.body):
            member = owner.attribute(name) if owner else None
            symbols = [member] if isinstance(member, Function) and member.is_getter else []
    for symbol in symbols:
        if isinstance(symbol, Function) and _is_followed(symbol):
            yield symbol


def _is_followed(function: Function) -> bool:
    """A decorator may catch the error."""
    is_plain = function.is_getter or not function.decorators
    return is_plain and not function.is_generator and not function.module.is_library


def _callbacks(cls: SourceClass, field: str) -> Iterator[Symbol]:
    """What its own file gives the constructor for a field."""
    for store in fields.stores(cls, field):
        if store.method.name == "__init__" and isinstance(store.value, ast.Name):
            for scope, call in table.references(cls.module.scope, "call", cls.name):
                assert isinstance(call, ast.Call)
                given = bind(store.method.signature, [call, *call.args], call.keywords).given
                if argument := given.get(store.value.id):
                    yield _function_named(argument, scope)


def _function_named(node: ast.expr, scope: Scope) -> Symbol:
    cls = scope.enclosing_class
    if cls and isinstance(node, ast.Attribute) and usage.is_receiver(node.value, scope):
        return cls.attribute(node.attr)
    return scope.resolve(node)
