"""Letting a container's items back in as they are, while its fields are yet to come."""

import ast

from lint_rules.finding import Fix
from lint_rules.rules._writing import begin, fix_of
from lint_rules.semantic import fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function

_GIVEN = {"__setitem__": "$name, $value", "extend": "$name"}


def let_items_in(cls: SourceClass, hook: str, field: str) -> Fix | None:
    """The hook has seen each item once already, and what it made of them was saved."""
    method, following = cls.own_method(hook), cls.find(hook, after=cls)
    if not method or hook not in _GIVEN or not following:
        return None
    for subclass in cls, *cls.subclasses:
        is_next = subclass.find(hook, after=cls) == following
        if not is_next or subclass.find("__getattr__") or not _is_set_at_once(subclass, field):
            return None
    test = f'if not hasattr($self, "{field}"):  # it is being unpickled\n'
    edit = begin(method, f"{test}    super().{hook}({_GIVEN[hook]})\n    return")
    is_built_in = following.owner.qualified_name.startswith("builtins.")
    return fix_of("store the items directly while unpickling", [edit] * is_built_in)


def _is_set_at_once(cls: SourceClass, field: str) -> bool:
    """Whether no object lacks the field by the time that its constructor adds an item."""
    constructors = [each.method for each in fields.stores(cls, field) if each.is_in_constructor]
    return bool(constructors) and all(_sets_first(each, field) for each in constructors)


def _sets_first(constructor: Function, field: str) -> bool:
    this = constructor.positional[0]
    for statement in constructor.node.body:
        nodes = list(ast.walk(statement))
        stored = [
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        ]
        uses = sum(getattr(node, "id", "") == this for node in nodes)
        if field in map(constructor.scope.mangle, stored):
            return not hasattr(statement, "body")
        if uses > len(stored) + sum(getattr(node, "attr", "") == "__init__" for node in nodes):
            return False
    return False
