"""The state in which a method such as `close()` leaves an instance."""

import ast
from collections.abc import Iterator

from lint_rules.semantic import fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.symbolic.scenarios import CONSTRUCT, DUMP, Failure, simulate, use
from lint_rules.syntax.trees import is_dunder


def clearers(cls: SourceClass, field: str) -> list[Function]:
    """The methods that set the field to None, and to nothing else."""
    is_cleared: dict[Function, bool] = {}
    for store in fields.stores(cls, field):
        is_cleared[store.method] = is_cleared.get(store.method, True) and _is_none(store.value)
    methods = (method for method, only_clears in is_cleared.items() if only_clears)
    return [method for method in methods if not is_dunder(method.name) and not method.decorators]


def _is_none(value: ast.expr | None) -> bool:
    return isinstance(value, ast.Constant) and value.value is None


def _is_offered(cls: SourceClass, method: Function) -> bool:
    """Whether users may call it, and it leaves nothing to a subclass, which may set the field."""
    used = (cls.find(name) for name in method.own_attributes)
    if any(one and one.function and one.function.is_left_to_subclasses for one in used):
        return False
    return not method.name.startswith("_")


def made_then_cleared(cls: SourceClass) -> dict[str, list[Function]]:
    """The fields that start as a result or a required argument, and who clears each."""

    def is_made(field: str) -> bool:
        first = [store for store in fields.stores(cls, field) if store.is_in_constructor]
        return bool(first) and all(map(_is_something, first))

    made = filter(is_made, fields.constructed_fields(cls))
    return {field: methods for field in made if (methods := clearers(cls, field))}


def _is_something(store: fields.Store) -> bool:
    if isinstance(store.value, ast.Name):
        return store.value.id not in defaults_of(store.method.signature)
    return isinstance(store.value, ast.Call)


def failures_on_none(cls: SourceClass, field: str, method: Function) -> Iterator[Failure]:
    """Those of saving after that method, which no test in the hook could have averted."""
    if not _is_offered(cls, method):
        return
    after = simulate(cls, CONSTRUCT, use(method, field), DUMP)
    straight = [path.failure for path in after.paths if not path.path_condition]
    for failure in after.failures:
        if failure in straight and _trips_over(field, failure) and _works_when_new(cls, field):
            yield failure


def _works_when_new(cls: SourceClass, field: str) -> bool:
    failures = [path.failure for path in simulate(cls, CONSTRUCT, DUMP).paths]
    return None in failures and not any(_trips_over(field, one) for one in failures if one)


def _trips_over(field: str, failure: Failure) -> bool:
    return failure.phase == "save" and not failure.trace.hooks and is_on_none(failure, field)


def is_on_none(failure: Failure, field: str) -> bool:
    """Whether the operation that fails is one on that field, which is None."""
    at = failure.trace[-1].at if failure.trace else None
    used = [at, *ast.iter_child_nodes(at)] if at else []
    names = (failure.trace[-1].scope.mangle(getattr(node, "attr", "")) for node in used)
    return "None" in failure.reason and field in names
