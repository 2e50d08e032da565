"""Which expressions make something that pickle refuses, told without following any value."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import signs
from lint_rules.dataflow.places import Place, places_with
from lint_rules.models import value_models
from lint_rules.semantic import names
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax import search
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, walk

_SHORT = 25  # statements and clauses
_BY_ANY_NAME = {*value_models.CLASS_FACTORIES, *value_models.CACHERS} - {"builtins.type"}


def places_making(function: Function) -> Iterator[Place]:
    """Among these are all in its own body that make such a thing. One may come twice."""
    for word, context in signs.in_function(function):
        yield from places_with(function.body, word, nested=False, context=context)


def is_made(node: ast.AST, scope: Scope) -> bool:
    """A lambda, or the call of a library's maker."""
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.Lambda)
    called = node.func
    if last_name(called) not in signs.maker_words(scope.module.source.entry):
        return False
    symbol = scope.resolve(called)
    if symbol is None and isinstance(called, ast.Attribute):  # Path(name).open()
        return isinstance(called.value, ast.Call | ast.BinOp) or (
            dotted_name(called.value) not in ("", "self") and called.attr == "open"
        )
    model = value_models.VALUE_MODELS.get(name := name_of(symbol))
    return bool(model and model.error) or name in _BY_ANY_NAME


def is_refused_whole(value: ast.AST | None, scope: Scope) -> bool:
    """A view, a generator or a module. As a part of an expression, one is nearly always used up."""
    match value:
        case ast.IfExp(_, body, orelse):
            return _is_named(body, scope) or _is_named(orelse, scope)
        case ast.BoolOp(ast.Or(), branches):
            return any(_is_named(branch, scope) for branch in branches)
        case ast.Call(ast.Attribute(attr=method), [], []):
            return method in signs.VIEWS
    return isinstance(value, ast.GeneratorExp) or _is_named(value, scope)


def _is_named(value: ast.AST | None, scope: Scope) -> bool:
    if not isinstance(value, ast.Name | ast.Attribute):
        return False
    symbol = (
        scope.resolve(value)
        if last_name(value) in signs.value_words(scope.module.source.entry)
        else None
    )
    return name_of(symbol) in value_models.NAMED_VALUES or names.is_module(scope.module, symbol)


@memoised
def refused_defaults(function: Function) -> dict[str, ast.expr]:
    """The parameters whose default is a module, or holds a lambda."""
    is_likely = any(context is not search.CALLED for _, context in signs.in_function(function))
    return {
        name: default
        for name, default in (defaults_of(function.signature).items() if is_likely else ())
        if _is_named(default, function.scope) or ast.Lambda in map(type, walk(default))
    }


def has_module_default(function: Function) -> bool:
    defaults = refused_defaults(function).values()
    return any(_is_named(default, function.scope) for default in defaults)


def has_lambda_default(function: Function) -> bool:
    return function.block.mentions("lambda") and ast.Lambda in map(type, walk(function.signature))


@memoised
def makes_unpicklable(function: Function) -> bool:
    """Whether its own body makes anything that pickle refuses, wherever that goes."""
    if not signs.may_make(function):
        return False
    if refused_defaults(function) or any(block.name for block, _ in function.body.blocks):
        return True
    return any(
        is_refused_whole(getattr(part, "value", None), scope)
        or any(is_made(node, scope) for node in walk(part))
        for scope, part, *_ in places_making(function)
    )


def is_short(function: Function) -> bool:
    """As a setter is."""
    return len(function.body.blocks) <= _SHORT
