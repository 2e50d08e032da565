"""Whether what a field holds is still there at a sink, where not all that happens is in sight."""

import ast

from lint_rules.dataflow.places import calls_with
from lint_rules.dataflow.sources import Expression
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.memo import memoised

_HARMLESS = (*fields.CONSTRUCTORS, "__setstate__", "__del__")


@memoised
def is_kept(cls: SourceClass, field: str, makers: frozenset[Function | None]) -> bool:
    """Whether no method replaces what the constructor, through those functions, puts in a field."""
    others = (store.method for store in fields.stores(cls, field) if store.method not in makers)
    deleters = (
        method
        for base in cls.lineage
        for method in (base.methods if base.mentions("del") and base.mentions(field) else ())
        if method not in makers and method.name != "__del__" and _deletes(method, field)
    )
    return all(method.name in _HARMLESS for method in others) and not any(deleters)


def _deletes(code: Function | Module, field: str) -> bool:
    used = (node for node in usage.nodes_with(code, field) if isinstance(node, ast.Attribute))
    deleted = (node for node in used if node.attr == field and isinstance(node.ctx, ast.Del))
    return any(
        isinstance(code, Function) or getattr(node.value, "id", "") != "self" for node in deleted
    )


@memoised
def may_replace(module: Module, scope: Scope, field: str, aside: ast.expr | None = None) -> bool:
    """Whether the file sets or deletes such an attribute from outside, or the scope quotes it.

    One store may be left aside.
    """
    if not field:
        return False
    is_quoted = scope.owner is not None and not scope.is_class and usage.quotes(scope.owner, field)
    owners = {owner for _, owner in usage.sets_on_others(module, field)}
    return is_quoted or bool(owners - {getattr(aside, "value", None)}) or _deletes(module, field)


def is_stored(cls: SourceClass, field: str) -> bool:
    return bool(fields.stores(cls, field))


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
