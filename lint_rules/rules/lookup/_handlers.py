"""Which errors a file catches around code that may look up an attribute."""

import ast

from lint_rules.semantic.classes import Class, builtin
from lint_rules.semantic.scope import Assigned, Module, Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.text import Unreadable
from lint_rules.syntax.trees import dotted_name, parse_source, walk

Clause = set[Class | None]  # None is an error that cannot be resolved, and so may be any
_CATCHERS = ("suppress", "raises", "assertRaises", "assertRaisesRegex")
_MAX_ALIASES = 3


def is_caught(module: Module, kind: Class) -> bool:
    """Whether a handler takes this error that would not take an AttributeError."""
    distinctive = {None, *kind.mro} - {*builtin("AttributeError").mro}
    return any(clause & distinctive for clauses in _handlers(module) for clause in clauses)


def is_caught_sooner(module: Module, kind: Class) -> bool:
    """Whether a handler of AttributeError stands before the one that takes this error now."""
    distinctive = {*kind.mro} - {*builtin("AttributeError").mro}
    for clauses in _handlers(module):
        first = next((at for at, clause in enumerate(clauses) if clause & distinctive), 0)
        if any(builtin("AttributeError") in clause for clause in clauses[:first]):
            return True
    return False


@memoised
def _handlers(module: Module) -> list[list[Clause]]:
    try:
        nodes = walk(parse_source(module.source))
    except Unreadable:
        return [[{None}]]
    found = filter(None, (_named_errors(module, node) for node in nodes))
    return [[_classes(errors, module.scope) for errors in clauses] for clauses in found]


def _named_errors(module: Module, node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Try(body, handlers) | ast.TryStar(body, handlers):
            tried = (inner for statement in body for inner in walk(statement))
            if any(isinstance(inner, ast.Attribute | ast.Call) for inner in tried):
                return [handler.type for handler in handlers if handler.type]
        case ast.Call(func=function, args=[first, *_] as given):
            name = module.unalias(dotted_name(function)).rpartition(".")[2]
            if name in _CATCHERS:
                return [ast.Tuple(given) if name == "suppress" else first]
    return []


def _classes(node: ast.expr, scope: Scope, depth: int = 0) -> Clause:
    if isinstance(node, ast.Tuple):
        return {kind for element in node.elts for kind in _classes(element, scope, depth)}
    symbol = scope.module.settle(scope.resolve(node))
    if isinstance(symbol, Assigned) and depth < _MAX_ALIASES:
        return _classes(symbol.value, symbol.scope, depth + 1)
    return {symbol if isinstance(symbol, Class) else None}
