"""Qualified names as Python spells them, such as `Vocab.__init__.<locals>.<lambda>`."""

import ast

from lint_rules.dataflow.places import places_with
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.trees import walk

LAMBDA = "<lambda>"
_MAIN = ("__main__", "__mp_main__")


def spells(qualified: str, scope: Scope, name: str) -> bool:
    """Whether it is that of a name in the scope, with or without the module's."""
    own = f".{_prefix(scope)}{name}"
    module = f".{qualified}".removesuffix(own)
    is_ours = f".{scope.module.qualified_name}".endswith(module) or module[1:] in _MAIN
    # A folder without `__init__.py` may be a package all the same.
    is_ours = is_ours or module.endswith(f".{scope.module.qualified_name}")
    return f".{qualified}".endswith(own) and is_ours and "<" not in module


def _prefix(scope: Scope) -> str:
    if (owner := scope.owner) is None:
        return ""
    return f"{_prefix(owner.scope)}{owner.name}.{'' if owner.is_class else '<locals>.'}"


def scope_in(module: Module, qualified: str) -> Scope | None:
    """The body of the class or the function, or for a lambda the scope around it."""
    *outer, last = (part for part in qualified.split(".") if part != "<locals>")
    names = outer if last == LAMBDA else [*outer, last]
    for start in range(len(names) + 1):
        scope = _descend(module.scope, names[start:])
        around = scope if last == LAMBDA else scope and scope.owner and scope.owner.scope
        if isinstance(around, Scope) and spells(qualified, around, last):
            return scope if last != LAMBDA or lambdas_in(around) else None
    return None


def _descend(scope: Scope, names: list[str]) -> Scope | None:
    if not names:
        return scope
    bodies = (scope.define(block).body for block, _ in scope.blocks if block.name == names[0])
    return next(filter(None, (_descend(body, names[1:]) for body in bodies)), None)


def lambdas_in(scope: Scope) -> list[ast.Lambda]:
    """Those that are named after the scope. A `key=` is used at once, and is seldom kept."""
    parts = [place.part for place in places_with(scope, "lambda", nested=False)]
    for block, _ in scope.blocks:
        head = block.head if block.keyword == "def" and block.mentions("lambda") else None
        if isinstance(head, ast.FunctionDef | ast.AsyncFunctionDef):
            parts += head.args, *head.decorator_list
    nodes = [node for part in parts for node in walk(part)]
    keys = {node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "key"}
    found = [node for node in nodes if isinstance(node, ast.Lambda)]
    return [node for node in found if node not in keys] or found
