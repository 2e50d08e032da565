"""Whether what has been put into a field is there at a sink, where not all is in sight."""

import ast
from collections.abc import Iterable

from lint_rules.dataflow.history import Change, History
from lint_rules.dataflow.places import Test, calls_with, variables_in
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import last_name, unmangle, walk

_HARMLESS = (*fields.CONSTRUCTORS, "__setstate__", "__del__")


def stays(
    history: History,
    source: ValueSource,
    field: str,
    stores: list[Expression],
    links: list[Expression],
    around: list[Scope],
) -> bool:
    """`links` are the calls down to the sink, and `around` the scopes that have had it."""
    if source.receiver:
        owners = ((store.place.scope.owner, store.node) for store in stores)
        if is_sent_first(
            links, [(owner, at) for owner, at in owners if isinstance(owner, Function)]
        ):
            return False
    if history.is_complete:
        return True
    if not _is_kept(history.cls, field, frozenset(history.methods)):
        return False
    uses = *(held.use for held in source.trail if held), source.expression
    scopes = [*around, *(use.place.scope for use in uses if use)]
    spelled = min((unmangle(field, base.name) for base in history.cls.mro), key=len)
    own = frozenset(getattr(store.node, "value", store.node) for store in stores)
    return not any(_may_replace(scope.module, scope, spelled, own) for scope in scopes)


@memoised
def _is_kept(cls: SourceClass, field: str, makers: frozenset[Function]) -> bool:
    """Whether no method replaces or deletes what those functions put in a field."""
    near = (base for base in cls.lineage if base.mentions("del") and base.mentions(field))
    deleters = (method for base in near for method in base.methods if _deleted(method, field))
    others = *(store.method for store in fields.stores(cls, field)), *deleters
    return all(method in makers or method.name in _HARMLESS for method in others)


@memoised
def _may_replace(module: Module, scope: Scope, field: str, own: frozenset[ast.expr]) -> bool:
    """Whether the file sets or deletes such an attribute from outside, or a function quotes it.

    The stores on the `own` objects are left aside.
    """
    if not field:
        return False
    if isinstance(scope.owner, Function) and usage.quotes(scope.owner, field):
        return True
    is_set = any(owner not in own for _, owner in usage.sets_on_others(module, field))
    return is_set or any(last_name(owner) != "self" for owner in _deleted(module, field))


@memoised
def _deleted(code: Function | Module, field: str) -> list[ast.expr]:
    """The objects from which it deletes the attribute."""
    used = (node for node in usage.nodes_with(code, field) if isinstance(node, ast.Attribute))
    return [node.value for node in used if node.attr == field and isinstance(node.ctx, ast.Del)]


def is_sent_first(
    links: list[Expression], made: Iterable[tuple[Function, ast.expr | ast.stmt]]
) -> bool:
    """Whether a function may get to one of the calls, or to its method, before such a node."""
    for function, later in made:
        for link in links:
            method = link.place.scope.owner
            first = link.node if method is function else None
            if method and not first and method.name != "__init__":
                first = _first_call(function, method.name)
            if first and (first.lineno, first.col_offset) < (later.lineno, later.col_offset):
                return True
    return False


@memoised
def _first_call(function: Function, name: str) -> ast.expr | None:
    return next((call for call, _ in calls_with(function.body, [name])), None)


def is_first_use(test: Test, field: str) -> bool:
    """As in `if self.handle is None` and `if not hasattr(self, "handle")`."""
    texts = {node.value for node in walk(test.node) if isinstance(node, ast.Constant)}
    read = variables_in(test.node)
    return read == {field} or (field in texts and len(read) == 1)


def pool_in_use(source: ValueSource, call: Expression) -> list[Change]:
    """In `self.pool.map(self.work, items)` the field surely holds the pool."""
    match call.node, source:
        case ast.Call(ast.Attribute(ast.Attribute(owner, name) as pool)), ValueSource(
            receiver=SourceClass() as cls
        ):
            scope = call.place.scope
            is_own = usage.is_receiver(owner, scope) and scope.enclosing_class in cls.lineage
            if is_own and fields.stores(cls, field := scope.mangle(name)):
                return [Change(field, call.at(pool), call.at(pool))]
    return []
