"""Storing a container's items directly, while unpickling has not restored its fields yet."""

import ast

from lint_rules.finding import Fix
from lint_rules.rules._writing import begin, fix_of
from lint_rules.semantic import fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function

_GIVEN = {"__setitem__": "$name, $value", "extend": "$name"}


def store_items_directly(cls: SourceClass, hook: str, field: str) -> Fix | None:
    """The hook has seen each item once already, and what it made of them was saved."""
    method, following = cls.own_method(hook), cls.find(hook, after=cls)
    if not method or hook not in _GIVEN or not following:
        return None
    if not following.owner.qualified_name.startswith("builtins."):
        return None
    for subclass in cls, *cls.subclasses:
        is_next = subclass.find(hook, after=cls) == following
        if not is_next or subclass.find("__getattr__") or not _is_set_at_once(subclass, field):
            return None
    test = f'if not hasattr($self, "{field}"):  # it is being unpickled\n'
    edit = begin(method, f"{test}    super().{hook}({_GIVEN[hook]})\n    return")
    return fix_of("store the items directly while unpickling", [edit])


def _is_set_at_once(cls: SourceClass, field: str) -> bool:
    """Whether no object lacks the field by the time that its constructor adds an item."""
    constructors = [store.method for store in fields.stores(cls, field) if store.is_in_constructor]
    return bool(constructors) and all(_sets_first(method, field) for method in constructors)


def _sets_first(constructor: Function, field: str) -> bool:
    receiver = constructor.positional[0]
    for statement in constructor.node.body:
        nodes = list(ast.walk(statement))
        stored = [
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        ]
        uses = sum(getattr(node, "id", "") == receiver for node in nodes)
        if field in map(constructor.scope.mangle, stored):
            return not hasattr(statement, "body")
        if uses > len(stored) + sum(getattr(node, "attr", "") == "__init__" for node in nodes):
            return False
    return False
