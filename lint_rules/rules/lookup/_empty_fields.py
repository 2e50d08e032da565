"""Where a hook fails on a field that is still, or again, None or an empty list."""

import ast
from collections.abc import Iterator

from lint_rules.semantic import fields, records, table, usage
from lint_rules.semantic.classes import SourceClass, builtin
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import is_made_alike
from lint_rules.symbolic.scenarios import (
    BLANK,
    BUILT,
    CONSTRUCT,
    UNKNOWN_NAME,
    Action,
    Consulted,
    Failure,
    ask,
    empty,
    probe,
    simulate,
)
from lint_rules.syntax.trees import last_name


def failures(cls: SourceClass, hook: str) -> list[Failure]:
    for start in dict.fromkeys(_starts(cls, hook)):
        result = simulate(cls, *start, ask(UNKNOWN_NAME))
        if found := [failure for failure in result.failures if _is_slip(cls, failure, hook)]:
            return found
    return []


def _is_slip(cls: SourceClass, failure: Failure, hook: str) -> bool:
    is_in_hook = failure.phase != "use" and hook in failure.trace.hooks
    is_for_nothing = failure.is_a("IndexError") or (
        failure.is_a("TypeError") and "None" in failure.reason
    )
    if not is_in_hook or not is_for_nothing or failure.is_explicit:
        return False
    functions = (frame.function for frame in failure.trace if frame.function)
    return not any(_is_placeholder(cls, name) for code in functions for name in code.own_attributes)


def _is_placeholder(cls: SourceClass, name: str) -> bool:
    """Whether it is empty on the class, for a subclass to replace."""
    return _is_empty(getattr(cls.attribute(name), "value", None)) and not fields.is_field(cls, name)


def _starts(cls: SourceClass, hook: str) -> Iterator[tuple[Action, ...]]:
    """The ways to an instance on which a field that the hook looks at may be empty."""
    paths = simulate(cls, BUILT, probe(hook)).paths
    consulted = dict.fromkeys(event.name for path in paths for event in path.events_of(Consulted))
    if paths and records.initializer(cls) is builtin("list") and _is_made(cls, hook, ""):
        yield (BLANK,)
    for field in (field for field in consulted if fields.is_field(cls, field)):
        if _is_made(cls, hook, field) and not _is_filled_from_outside(cls, field):
            yield CONSTRUCT.by_default or CONSTRUCT, empty(field)
        for method in _emptiers(cls, field):
            if _is_for_callers(cls, method):
                yield BUILT, empty(field, method)


def _is_made(cls: SourceClass, hook: str, field: str) -> bool:
    """Whether some instance is left as its constructor leaves it."""
    alike = (sub for sub in cls.subclasses if is_made_alike(sub, hook) and not sub.own(field))
    return any(made.is_called or not made.is_template for made in (cls, *alike))


def _is_filled_from_outside(cls: SourceClass, field: str) -> bool:
    """By a factory, say, which may be the only way to make one."""
    by_factory = any(store.method.is_handed_class for store in fields.stores(cls, field))
    setters = (scope for scope, _ in usage.sets_on_others(cls.module, field))
    return by_factory or any(any(table.references(scope, "call", cls.name)) for scope in setters)


def _emptiers(cls: SourceClass, field: str) -> Iterator[Function]:
    yield from (store.method for store in fields.stores(cls, field) if _is_empty(store.value))
    for method in fields.readers(cls, field) if cls.any_base(usage.uses, "clear") else ():
        methods = (node for node in method.nodes if isinstance(node, ast.Attribute))
        if any(node.attr == "clear" and last_name(node.value) == field for node in methods):
            yield method


def _is_empty(node: ast.expr | None) -> bool:
    match node:
        case ast.Constant(None) | ast.List([]) | ast.Call(ast.Name("list"), []):
            return True
    return False


def _is_for_callers(cls: SourceClass, method: Function) -> bool:
    """A private method may leave the object half way through a change."""
    is_public = not method.name.startswith("_") or method.name == "__exit__"
    return is_public and not method.decorators and cls.attribute(method.name) is method
