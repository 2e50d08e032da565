"""Where a class's instances get their fields, told from its methods without running them."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lint_rules.semantic import table, usage
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import unmangle, walk

CONSTRUCTORS = ("__new__", "__init__", "__post_init__", "__attrs_post_init__")
_LIFE_CYCLE = {*CONSTRUCTORS, "__setattr__", "__getstate__", "__setstate__"}
_LIFE_CYCLE |= {"__reduce__", "__reduce_ex__"}


class Store(NamedTuple):
    """An assignment to a field. The value is None where it is no single expression."""

    method: Function
    name: str
    value: ast.expr | None
    is_direct: bool

    @property
    def is_in_constructor(self) -> bool:
        return self.method.name in CONSTRUCTORS


@memoised
def stores(cls: Class, name: str) -> list[Store]:
    """Every assignment to the field in the methods of the class and its base classes."""
    return [store for base in cls.lineage for store in own_stores(base, name)]


@memoised
def own_stores(cls: SourceClass, name: str) -> list[Store]:
    found = usage.assignments_of(cls, unmangle(name, cls.name)) if name else ()
    in_methods = ((_method_of(cls, scope), assignment) for scope, assignment in found)
    stores = (store for method, one in in_methods if method for store in _on_self(method, [one]))
    return [store for store in stores if store.name == name]


def _method_of(cls: SourceClass, scope: Scope) -> Function | None:
    """The method that a scope is, or lies within, unless that never comes to exist."""
    code = scope.owner
    while code and code is not cls and code.scope is not cls.body:
        code = code.scope.owner
    return code if isinstance(code, Function) and code.exists else None


@memoised
def stored_by(method: Function) -> list[Store]:
    """The fields that a method assigns itself, in order."""
    return [store for store in _on_self(method, table.assignments(method.nodes)) if store.name]


def _on_self(method: Function, assignments: Iterable[table.Assignment]) -> Iterator[Store]:
    for owner, name, value, is_direct in assignments:
        if owner is not None:
            # A factory or `__new__` is handed the class, and has its own name for the instance.
            is_first = [getattr(owner, "id", "")] == method.parameters[:1]
            if not isinstance(owner, ast.Name) or is_first == method.is_handed_class:
                continue
        yield Store(method, method.scope.mangle(name) if is_direct else name, value, is_direct)


@memoised
def is_field(cls: Class, name: str) -> bool:
    """Whether the class's own code, or a model, gives instances this field."""
    if stores(cls, name) or any(name in base.model.fields for base in cls.mro):
        return True
    return is_declared(cls, name)


def is_declared(cls: Class, name: str) -> bool:
    """As a slot, or as the field of a record."""
    return is_slot(cls, name) or cls.any_base(_is_record_field, name)


def _is_record_field(cls: SourceClass, name: str) -> bool:
    if not cls.mentions(name):
        return False
    is_model = any(
        base.model.state == "envelope" for base in cls.mro
    )  # it has fields like a record's
    return (cls.is_record or is_model) and name in cls.declarations


def cannot_have(cls: Class, name: str) -> bool:
    """Whether no other code could give instances the field: it is private, or there is no room."""
    if name == "__dict__":
        return not cls.has_dict
    is_private = "__" in name and cls.any_base(_is_private, name)
    return is_private and not is_field(cls, name) and not has_computed_fields(cls)


def _is_private(cls: SourceClass, name: str) -> bool:
    return unmangle(name, cls.name) != name


def is_slot(cls: Class, name: str) -> bool:
    return name in cls.all_slots


def slots(cls: Class) -> list[str]:
    return [name for name in cls.all_slots if name not in ("__dict__", "__weakref__")]


def constructed_fields(cls: Class, helpers: bool = False) -> list[str]:
    """The fields that constructors assign, in order: directly, or in methods that they call."""
    names = (name for base in cls.lineage[::-1] for name in constructed_by(base, helpers))
    return list(dict.fromkeys(names))


@memoised
def constructed_by(cls: SourceClass, helpers: bool = False) -> list[str]:
    methods = list(filter(None, map(cls.own_method, CONSTRUCTORS)))
    called = (name for method in methods if helpers for name in method.own_attributes)
    methods += list(filter(None, map(cls.own_method, called)))
    stored = (store.name for method in methods for store in stored_by(method))
    return [*(cls.declarations if cls.is_record else ()), *stored]


@memoised
def computes_fields(cls: SourceClass, aside: str = "") -> bool:
    """Whether its own body sets fields whose names the code does not show, one method aside."""
    words = filter(cls.mentions, ("setattr", "__dict__", "vars"))
    parts = (part for word in words for part in usage.parts_with(cls.body, word))
    kept = (part for scope, part in parts if not scope.owner or scope.owner.name != aside)
    nodes = (node for part in kept for node in walk(part))
    return any(assignment.name in ("", "__dict__") for assignment in table.assignments(nodes))


def sets_computed_fields(method: Function) -> bool:
    return any(
        assignment.name in ("", "__dict__") for assignment in table.assignments(method.nodes)
    )


def has_computed_fields(cls: Class) -> bool:
    return bool(cls.unknown_bases) or cls.any_base(computes_fields)


def may_be_set_unseen(cls: SourceClass, name: str) -> bool:
    """Whether code that does not spell `self.name` may give a new instance the field."""
    is_computed = cls.any_base(computes_fields, "__setstate__")
    return is_computed or bool(cls.unknown_bases or usage.sets_on_others(cls.module, name))


def is_never_set(cls: Class, name: str) -> bool:
    may_be_set = is_field(cls, name) or has_computed_fields(cls)
    return not may_be_set and not cls.any_base(_is_set_nearby, name)


def _is_set_nearby(cls: SourceClass, name: str) -> bool:
    return bool(usage.assignments_in(cls.module, name))


def clashing_base(cls: Class) -> Class | None:
    """The plain base whose `__dict__` descriptor does not work on the class's C proxy, if any."""
    if not cls.has_trait("c-proxy"):
        return None
    return next((b for b in cls.mro[1:] if b.brings_dict and not b.has_trait("c-proxy")), None)


def readers(cls: SourceClass, field: str) -> Iterator[Function]:
    """The methods that an instance really has and that use the field, its life cycle aside."""
    for owner in cls.lineage:
        for method in _own_readers(owner, field) if owner.mentions(field) else ():
            member = cls.find(method.scope.mangle(method.name))
            if member and member.owner is owner:
                yield method


@memoised
def _own_readers(cls: SourceClass, field: str) -> list[Function]:
    name = unmangle(field, cls.name)
    blocks = (block for block, _ in cls.body.blocks_with(name) if block.keyword == "def")
    defined = (cls.body.define(block) for block in blocks if block.name not in _LIFE_CYCLE)
    methods = (code for code in defined if isinstance(code, Function) and code.exists)
    return [method for method in methods if usage.uses(method, name)]
