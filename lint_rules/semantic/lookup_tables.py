"""Calls of a class that its file first looks up in a dict or a list of classes."""

import ast
from collections.abc import Iterator

from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.syntax.trees import last_name, walk


def calls_through_tables(cls: SourceClass) -> Iterator[ast.Call]:
    """As in `ERRORS[status](...)`, or `kind = ERRORS.get(status, Default)` and `kind(...)`."""
    for name in dict.fromkeys((cls.name, *_tables(cls))):
        for scope, part in usage.parts_with(cls.module.scope, name):
            picks = [node for node in walk(part) if _picks(name, node)]
            variables = _variables(part) if getattr(part, "value", None) in picks else set()
            for node in getattr(scope.owner, "nodes", walk(part)) if picks else ():
                if isinstance(node, ast.Call) and (
                    node.func in picks or getattr(node.func, "id", None) in variables
                ):
                    yield node


def _variables(statement: ast.AST) -> set[str]:
    if isinstance(statement, ast.AnnAssign):
        return {last_name(statement.target)}
    return set(map(last_name, getattr(statement, "targets", ())))


def _tables(cls: SourceClass) -> Iterator[str]:
    for _, part in usage.parts_with(cls.module.scope, cls.name):
        match part:
            case ast.Assign([ast.Subscript(holder)], ast.Name(cls.name)) if last_name(holder):
                yield last_name(holder)
            case ast.Assign([holder], value) | ast.AnnAssign(holder, _, value):
                held = value.values if isinstance(value, ast.Dict) else getattr(value, "elts", ())
                if cls.name in map(last_name, held) and last_name(holder):
                    yield last_name(holder)


def _picks(name: str, node: ast.AST) -> bool:
    """Whether it is a look-up with that name in its table, or for its default."""
    match node:
        case ast.Subscript(holder):
            return name in map(last_name, walk(holder))
        case ast.Call(ast.Attribute(holder, "get"), [_, *default]):
            return name in map(last_name, (*walk(holder), *default))
    return False
