"""Where a class's instances get their fields, told from the text of its methods without running them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lint_rules.model.classes import MENTION, Class, SourceClass
from lint_rules.model.symbols import Function
from lint_rules.source.syntax import dotted_name, mangle, unmangle

CONSTRUCTORS = ("__new__", "__init__", "__post_init__", "__attrs_post_init__")
_COMPUTED_STORE = (
    r"setattr(?:__)?\((?!\s*(?:\w+,\s*)?[\"'])|(?:__dict__|vars\(\w+\))\s*(?:\.update|=[^=]|\[\w+\]\s*=[^=])"
)


_STORE_AFTER = re.compile(r" *(?:(?:[-+*/|&^%@<>]{0,2}=(?!=)|[:,][^=\n]*=(?!=)|\\)|(?:,.*)? in )")
_STORE_BEFORE = re.compile(r"\bas \w+$")


class Store(NamedTuple):
    """An assignment to a field. The value is None where it is no single expression."""

    method: Function
    value: ast.expr | None

    @property
    def is_in_constructor(self) -> bool:
        return self.method.name in CONSTRUCTORS


def stores(cls: Class, name: str) -> list[Store]:
    """Every assignment to the field in the methods of the class and its ancestors."""
    cls.asked.add(name)
    return [store for ancestor in cls.lineage for store in own_stores(ancestor, name)]


def own_stores(cls: SourceClass, name: str) -> list[Store]:
    key = "stores", name
    if key not in cls.notes:
        spelling = unmangle(name, cls.name)
        methods = [method for method in cls.methods if _may_store(method, spelling)] if cls.mentions(name) else []
        cls.notes[key] = [Store(method, value) for method in methods for value in stored_by(method).get(name, ())]
    found: list[Store] = cls.notes[key]
    return found


def _may_store(method: Function, name: str) -> bool:
    """A test on the text, so that the methods which only read the field need not be parsed."""
    if not method.block.mentions(name):
        return False
    text = method.block.text
    if method.scope.module.project.plain or any(word in text for word in ("setattr", "__dict__", "vars(", ") = ")):
        return True
    pieces = text.split(f".{name}")
    return any(_STORE_AFTER.match(after) or _STORE_BEFORE.search(before[-80:]) for before, after in pairwise(pieces))


def stored_by(method: Function) -> dict[str, list[ast.expr | None]]:
    """The fields that a method assigns itself, in order, with their values."""
    cls = method.scope.enclosing_class
    assert cls is not None
    key = "stored by", method
    if key not in cls.notes:
        found: dict[str, list[ast.expr | None]] = {}
        for name, value in _assignments(method, cls.name):
            found.setdefault(name, []).append(value)
        cls.notes[key] = found
    result: dict[str, list[ast.expr | None]] = cls.notes[key]
    return result


def _assignments(method: Function, class_name: str) -> Iterator[tuple[str, ast.expr | None]]:
    # A factory or `__new__` is handed the class, and calls the instance by a name of its own.
    is_factory = method.name == "__new__" or any(dotted_name(node) == "classmethod" for node in method.decorators)

    def is_self(node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and ([node.id] == method.parameters[:1]) != is_factory

    def is_dict(node: ast.expr) -> bool:
        match node:
            case ast.Attribute(value=owner, attr="__dict__") | ast.Call(func=ast.Name(id="vars"), args=[owner]):
                return is_self(owner)
        return False

    values: dict[ast.AST, ast.expr] = {}
    for node in method.nodes:
        match node:
            case ast.Assign(targets=targets, value=value):
                values.update(dict.fromkeys(targets, value))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                values[target] = value
            case ast.Attribute(value=owner, attr=name, ctx=ast.Store()) if is_self(owner):
                yield mangle(name, class_name), values.get(node)
            case ast.Subscript(value=owner, slice=ast.Constant(value=str(name)), ctx=ast.Store()) if is_dict(owner):
                yield name, values.get(node)
            case ast.Call(func=ast.Attribute(value=owner, attr="update"), keywords=keywords) if is_dict(owner):
                yield from ((keyword.arg, keyword.value) for keyword in keywords if keyword.arg)
            case ast.Call(
                func=ast.Name(id="setattr") | ast.Attribute(attr="__setattr__" | "setdefault") as function,
                args=[*receiver, ast.Constant(value=str(name)), value],
            ) if all(map(is_self, receiver)):
                if not isinstance(function, ast.Attribute) or function.attr != "setdefault" or is_dict(function.value):
                    yield name, value


def is_field(cls: Class, name: str) -> bool:
    """Whether the class's own code, or the facts, give instances this field."""
    if stores(cls, name) or any(name in ancestor.facts.fields for ancestor in cls.mro):
        return True
    return is_slot(cls, name) or any(ancestor.is_record and ancestor.declares(name) for ancestor in cls.lineage)


def cannot_have(cls: Class, name: str) -> bool:
    """Whether no other code could give instances the field: it is private to the class, or there is no room."""
    if name == "__dict__":
        return not cls.has_dict
    is_private = "__" in name and any(unmangle(name, ancestor.name) != name for ancestor in cls.lineage)
    return is_private and not is_field(cls, name) and not has_computed_fields(cls)


def is_slot(cls: Class, name: str) -> bool:
    cls.asked.add(name)
    return any(name in (ancestor.slots or ()) for ancestor in cls.lineage)


def constructed_fields(cls: Class) -> list[str]:
    """The fields that constructors assign directly, in order."""
    names = []
    for ancestor in reversed(cls.lineage):
        if ancestor.is_record:
            names += ancestor.declared_names
        for constructor in filter(None, map(ancestor.own, CONSTRUCTORS)):
            if constructor.function and constructor.function.scope.owner is ancestor:
                names += stored_by(constructor.function)
    return list(dict.fromkeys(names))


def computes_fields(cls: SourceClass) -> bool:
    """Whether its own body sets fields whose names the text does not show."""
    if "computes fields" not in cls.notes:
        text = cls.block.text
        is_possible = "setattr" in text or "__dict__" in text or "vars(" in text
        cls.notes["computes fields"] = is_possible and re.search(_COMPUTED_STORE, text) is not None
    return bool(cls.notes["computes fields"])


def has_computed_fields(cls: Class) -> bool:
    cls.asked.update(MENTION + word for word in ("setattr", "__dict__", "vars("))
    return bool(cls.unknown_bases) or any(map(computes_fields, cls.lineage))
