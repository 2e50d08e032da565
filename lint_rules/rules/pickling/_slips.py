"""Signs that a copy was meant to have a field, where no method raises for its lack."""

import ast
from collections.abc import Container

from lint_rules.semantic import conventions, fields, table
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, does_nothing
from lint_rules.syntax.trees import last_name, unmangle, walk

_LIKENESS = 0.85  # one letter of seven may be wrong


def misspelt_store(cls: SourceClass, field: str) -> fields.Store | None:
    """One in `__setstate__`, to a name that is nearly the field's and that nothing else uses."""
    hook = cls.own_method("__setstate__")
    stores = fields.stored_by(hook) if hook else []
    strays = (store for store in stores if _is_like(store.name, field))
    return next((store for store in strays if _is_stray(cls, store)), None)


def _is_like(name: str, field: str) -> bool:
    from difflib import SequenceMatcher  # which few runs need

    one, other = (text.replace("_", "").lower() for text in (name, field))
    is_swap = sorted(one) == sorted(other)
    return name != field and (is_swap or SequenceMatcher(None, one, other).ratio() >= _LIKENESS)


def _is_stray(cls: SourceClass, store: fields.Store) -> bool:
    users = (
        scope.owner
        for base in cls.lineage
        for kind in ("attribute", "string")
        for scope, _ in table.references(base.module.scope, kind, unmangle(store.name, cls.name))
    )
    is_known = cls.find(store.name) or any(store.name in base.model.fields for base in cls.mro)
    return not is_known and all(user is store.method for user in users)


def catch_all_around(method: Function, names: Container[str]) -> ast.ExceptHandler | None:
    """The handler that takes every error, around code that does more than fetch one of those."""
    attempts = (node for node in method.nodes if isinstance(node, ast.Try))
    for attempt in () if conventions.only_tidies(method.name) else attempts:
        caught = [
            last_name(part) for one in attempt.handlers if one.type for part in walk(one.type)
        ]
        handler = next(filter(_takes_all, attempt.handlers), None)
        if handler and "AttributeError" not in caught and _works_with(attempt.body, method, names):
            return None if any(isinstance(node, ast.Raise) for node in walk(handler)) else handler
    return None


def _takes_all(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or last_name(handler.type) in ("Exception", "BaseException")


def _works_with(body: list[ast.stmt], method: Function, names: Container[str]) -> bool:
    """If it only fetches the field or closes it, then the handler is there for its absence."""
    work = (statement for statement in body if not _is_probe(statement))
    used = (node for statement in work for node in walk(statement))
    return any(method.scope.mangle(getattr(node, "attr", "")) in names for node in used)


def _is_probe(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", None)
    if isinstance(value, ast.Call):
        return conventions.only_tidies(last_name(value.func))
    return isinstance(statement, ast.Delete) or isinstance(value, ast.Attribute)


def only_goes_on(handler: ast.ExceptHandler) -> bool:
    return all(map(does_nothing, handler.body))
