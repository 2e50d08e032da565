"""What the fields of an instance hold by the time that it gets to a sink."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import calls_with
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import is_set_outside
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import unmangle


def set_before(cls: SourceClass, site: Expression) -> Iterator[tuple[str, list[Expression]]]:
    """The fields of `self` that are known at a call: its pool, and what its method has set.

    Each comes with what it may hold, which is nothing if that cannot be told.
    """
    scope = site.place.scope
    match site.node:
        case ast.Call(ast.Attribute(ast.Attribute(owner, name) as pool)):
            if usage.is_receiver(owner, scope) and fields.stores(cls, scope.mangle(name)):
                yield scope.mangle(name), [site.at(pool)]
    if isinstance(method := scope.owner, Function) and method.scope.owner is cls:
        for field in _stored_by(cls, method):
            spelled = f"{method.parameters[0]}.{unmangle(field, cls.name)}"
            binds = reaching.reaching(spelled, site.place)
            if binds and reaching.ON_ENTRY not in binds:
                known = [Expression(value, place) for place, value, *_ in binds if place and value]
                yield field, known if len(known) == len(binds) else []


@memoised
def _stored_by(cls: SourceClass, method: Function) -> list[str]:
    return list(dict.fromkeys(store.name for store in fields.stored_by(method)))


@memoised
def is_kept(cls: SourceClass, field: str, makers: frozenset[Function | None]) -> bool:
    """Whether no method replaces what the constructor, through those functions, puts in a field."""
    others = (store.method for store in fields.stores(cls, field) if store.method not in makers)
    return all(method.name in (*fields.CONSTRUCTORS, "__setstate__") for method in others)


@memoised
def may_replace(module: Module, scope: Scope, field: str) -> bool:
    """Whether the file sets or deletes such an attribute from outside, or the scope quotes it."""
    if not field:
        return False
    is_quoted = scope.owner is not None and usage.quotes(scope.owner, field)
    return is_quoted or is_set_outside(module, field) or _is_deleted(module, field)


@memoised
def _is_deleted(module: Module, field: str) -> bool:
    used = (node for node in usage.nodes_with(module, field) if isinstance(node, ast.Attribute))
    return any(node.attr == field and isinstance(node.ctx, ast.Del) for node in used)


def comes_first(site: Expression, function: Function, later: ast.expr | ast.stmt) -> bool:
    """Whether a function may get to a call, or to the method that makes it, before that node."""
    method = site.place.scope.owner
    first = site.node if method is function else None
    if method and not first and method.name != "__init__":
        first = _first_call(function.module, function, method.name)
    return bool(first and (first.lineno, first.col_offset) < (later.lineno, later.col_offset))


@memoised
def _first_call(module: Module, function: Function, name: str) -> ast.expr | None:
    return next((call for call, _ in calls_with(function.body, [name])), None)
