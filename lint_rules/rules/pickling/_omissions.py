"""Fields that hooks which go by name have left out, in a class too large to simulate whole.

Only saving is simulated. Syntax shows that nothing restores the field, and that something reads it.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.finding import Span
from lint_rules.semantic import conventions, fields, patches, table, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.scenarios import (
    BUILT,
    CONSTRUCT,
    PICK,
    PICKLE,
    Lacks,
    Picked,
    simulate,
    use,
)
from lint_rules.syntax.trees import dotted_name, last_name, walk

_ONLY_LOOK = {"getattr", "setattr", "hasattr", "isinstance", "type", "super", "id", "len"}
_TAKE_OVER = (*patches.REDUCERS, "__getattr__", "__getattribute__", "__new__")


class Omission(NamedTuple):
    field: str
    reader: str
    read: Span


def omissions(cls: SourceClass) -> Iterator[Omission]:
    saver = cls.find_source("__getstate__")
    if not (saver and saver.function) or any(map(cls.find_source, _TAKE_OVER)):
        return
    stored = _always_stored(cls)
    picked = _picked(cls) if stored else None
    left_out = [store for store in stored if picked and store.name.strip("_") not in picked]
    if not left_out or 2 * len(left_out) > len(stored):
        return  # so small a state is meant for an object that has been constructed
    restorers = _restorers(cls, saver.function)
    if restorers is None or patches.is_reduced_elsewhere(cls):
        return
    for store in left_out:
        if _is_unnamed(cls, store.name, restorers) and not _may_come_back(cls, store.name):
            yield from _reads_by_methods(cls, store.name, restorers)
            yield from _reads_by_others(cls, store)


def _restorers(cls: SourceClass, saver: Function) -> list[Function] | None:
    """`__setstate__` and all that it calls. None if other code has a part in it."""
    member, found = cls.find("__setstate__"), _definitions(cls, "__setstate__")
    if len(found) > 1 and all(method.scope is saver.scope for method in found):
        branches = dict(saver.scope.blocks)  # of an `if`, each with hooks of its own
        found = [method for method in found if branches[method.block] is branches[saver.block]]
    if member and not found:
        return None
    for method in found:  # which grows
        if any(_hands_over(cls, method, node) for node in method.nodes):
            return None
        called = (one for name in method.own_attributes for one in _definitions(cls, name))
        found += (one for one in dict.fromkeys(called) if one not in found)
    return [*found, *_definitions(cls, "__setattr__")]


def _definitions(cls: SourceClass, name: str) -> list[Function]:
    """With a property's setter."""
    owners = (base for base in cls.lineage if base.own(name))
    return [method for base in owners for method in base.methods if method.name == name]


def _hands_over(cls: SourceClass, method: Function, node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr="__init__") | ast.Attribute(attr="__dict__", ctx=ast.Store()):
            return True
        case ast.Attribute(attr="__setstate__"):
            return len(_definitions(cls, "__setstate__")) < 2
        case ast.Call(called, given, keywords) if last_name(called) not in _ONLY_LOOK:
            handed = map(dotted_name, (*given, *(keyword.value for keyword in keywords)))
            return not last_name(called).endswith("__") and method.parameters[0] in handed
    return False


def _always_stored(cls: SourceClass) -> list[fields.Store]:
    """By its own `__init__`, outside any branch."""
    init = cls.own_method("__init__")
    if init is None or any(isinstance(node, ast.Return) for node in init.nodes):
        return []
    values = [getattr(statement, "value", None) for statement in init.statements]
    return [store for store in fields.stored_by(init) if store.value and store.value in values]


def _is_unnamed(cls: SourceClass, field: str, restorers: list[Function]) -> bool:
    """Whether nothing restores it, stands in for it, or asks whether it is there."""
    if any(store.method in restorers for store in fields.stores(cls, field)):
        return False
    if (cls.find(field) and not fields.is_slot(cls, field)) or patches.may_gain(cls, field):
        return False
    scopes = {base.module.scope for base in cls.lineage}
    quoters = (found for one in scopes for found, _ in table.references(one, "string", field))
    for scope in quoters:
        if not isinstance(scope.owner, Function):  # a list of names
            if not (scope.is_class and fields.is_slot(cls, field)):
                return False
        elif scope.owner in restorers or any(_asks_for(field, one) for one in scope.owner.nodes):
            return False
    return True


def _asks_for(field: str, node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("getattr" | "hasattr"), [_, ast.Constant(name), *_]):
            return name == field
        case ast.Compare(ast.Constant(name), [ast.In() | ast.NotIn()], [holder]):
            return name == field and not {"__dict__", "vars"}.isdisjoint(
                map(last_name, walk(holder))
            )
    return False


def _picked(cls: SourceClass) -> set[str] | None:
    """The names that some way of saving knows. None unless each way goes by name."""
    paths = [path for path in simulate(cls, BUILT, PICK).paths if not path.failure]
    if not all(path.events_of(Picked) for path in paths):
        return None
    events = (event for path in paths for event in path.events_of(Picked))
    return {name.strip("_") for (names,) in events for name in names}


def _may_come_back(cls: SourceClass, field: str) -> bool:
    paths = simulate(cls, BUILT, PICKLE).paths
    sure = (path for path in paths if not path.failure and not path.guesses)
    return any(Lacks(field, is_none=False) not in path.events_of(Lacks) for path in sure)


def _reads_by_methods(
    cls: SourceClass, field: str, restorers: list[Function]
) -> Iterator[Omission]:
    """Where the simulation cannot tell, and no test of a restored field may stand in the way."""
    flags = {
        store.name
        for method in restorers
        for store in fields.stored_by(method)
        if method.name != "__setattr__" and isinstance(store.value, ast.Constant)
    }
    for method in fields.readers(cls, field):
        is_offered = not method.name.startswith("_") and not conventions.only_tidies(method.name)
        is_careful = any(
            isinstance(node, ast.Try) and field in map(last_name, walk(node))
            for node in method.nodes
        )
        if not is_offered or is_careful or not flags.isdisjoint(method.own_attributes):
            continue
        setters = {store.method.name for store in fields.stores(cls, field)}
        if not setters.isdisjoint((method.name, *method.own_attributes)):
            continue
        uses = (node for node in method.nodes if isinstance(node, ast.Attribute))
        own = (node for node in uses if usage.is_receiver(node.value, method.body))
        read = next((node for node in own if node.attr == field), None)
        if read and not _is_settled(cls, method, field):
            yield Omission(field, method.name, method.module.span(read))


def _is_settled(cls: SourceClass, method: Function, field: str) -> bool:
    """Whether the simulation has followed the method on a copy, and found no fault."""
    result = simulate(cls, CONSTRUCT, PICKLE, use(method, field))
    used = [path for path in result.paths if path.phase == "use"]
    return bool(used) and not any(path.failure and path.failure.missing == field for path in used)


def _reads_by_others(cls: SourceClass, store: fields.Store) -> Iterator[Omission]:
    """Of a public field that keeps an argument, through a variable that is named for the class."""
    if store.name.startswith("_") or dotted_name(store.value or ast.Pass()) != store.name:
        return
    for scope, node in table.references(cls.module.scope, "attribute", store.name):
        match node, scope.owner:
            case ast.Attribute(ast.Name(owner), _, ast.Load()), Function() as reader:
                is_typed = reader.annotation_of(owner) is cls
                if is_typed or cls.name.lower().endswith(owner.replace("_", "")):
                    yield Omission(store.name, reader.name, cls.module.span(node))
