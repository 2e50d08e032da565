"""Whether a context manager, which the interpreter does not follow, may put an edit back."""

import ast
from collections.abc import Iterator

from lint_rules.models.value_models import OPENERS
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import Class
from lint_rules.semantic.functions import Function
from lint_rules.semantic.symbols import name_of
from lint_rules.symbolic.traces import CallTrace, TraceFrame
from lint_rules.syntax.trees import dotted_name, last_name, walk

_STACKS = ("ExitStack", "AsyncExitStack")


def may_be_undone(cls: Class, field: str, trace: CallTrace) -> bool:
    """For an edit at or within that field."""
    managers = ((frame, manager) for frame in trace for manager in _managers(frame))
    return any(_may_restore(cls, field, frame, manager) for frame, manager in managers)


def _managers(frame: TraceFrame) -> Iterator[ast.expr]:
    """Those whose block is in progress."""
    for node in walk(frame.node):
        if isinstance(node, ast.With) and frame.at and frame.at in walk(node):
            yield from (item.context_expr for item in node.items)


def _may_restore(cls: Class, field: str, frame: TraceFrame, manager: ast.expr) -> bool:
    scope = frame.function.body if frame.function else frame.scope
    if usage.is_receiver(manager, scope):
        return _may_set(cls, field, "__exit__")
    match manager:
        case ast.Call(ast.Attribute(owner, name), []) if usage.is_receiver(owner, scope):
            return _may_set(cls, field, frame.scope.mangle(name))
        case ast.Call(called) if scope.module.unalias(dotted_name(called)).endswith(_STACKS):
            return True
        case ast.Call(called) if name_of(scope.resolve(called)) in OPENERS:
            return False
        case ast.Call(called, given, keywords):
            handed = [*given, *(keyword.value for keyword in keywords)]
            is_local = isinstance(called, ast.Name) and scope.own(called.id) is not None
            return is_local or any(_may_lead_to(field, value) for value in handed)
    return isinstance(manager, ast.Name) and scope.own(manager.id) is not None


def _may_lead_to(field: str, value: ast.expr) -> bool:
    """Whether an argument may be the object, its dict or the field."""
    if isinstance(value, ast.Attribute) and isinstance(value.value, ast.Name):
        return value.attr in (field, "__dict__")
    return not isinstance(value, ast.Constant)


def _may_set(cls: Class, field: str, name: str) -> bool:
    """Whether the method, or another that it calls, has to do with the field."""
    first = _method(cls, name)
    if first is None:
        return True
    called = (_method(cls, first.scope.mangle(used)) for used in first.own_attributes)
    return any(
        fields.sets_computed_fields(method)
        or usage.quotes(method, field)
        or field in (method.scope.mangle(last_name(node)) for node in method.nodes)
        for method in (first, *filter(None, called))
    )


def _method(cls: Class, name: str) -> Function | None:
    member = cls.find_source(name)
    return member.function if member else None
