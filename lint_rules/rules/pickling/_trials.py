"""Trial dumps in a pickle hook, whose handler takes only some of pickle's errors."""

import ast
from collections.abc import Iterator

from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.trees import last_name, walk

_OWN_ERRORS = {"PickleError", "PicklingError"}
_DUMPERS = ("pickle.dumps", "_pickle.dumps", "cloudpickle.dumps", "dill.dumps")
_HARMLESS = {*_OWN_ERRORS, "pickle", "AttributeError", "RuntimeError", "ValueError", ""}


def narrow_trials(cls: SourceClass, hook: Function) -> Iterator[tuple[Function, ast.expr]]:
    """The handlers' types, in the hook and in the functions that it calls itself."""
    if not hook.module.may_hold("dumps"):
        return
    calls = (node for node in hook.nodes if isinstance(node, ast.Call))
    called = [hook.body.resolve(call.func) for call in calls]
    called += (cls.own_method(name) for name in hook.own_attributes)
    for function in (one for one in (hook, *called) if isinstance(one, Function)):
        for attempt in (node for node in function.nodes if isinstance(node, ast.Try)):
            if function.module is hook.module and _is_narrow(attempt) and _dumps(attempt, function):
                yield from [(function, one.type) for one in attempt.handlers if one.type][:1]


def _is_narrow(attempt: ast.Try) -> bool:
    """Whether it falls back on pickle's own errors, and surely lets a TypeError through."""
    if not all(handler.type for handler in attempt.handlers):
        return False
    nodes = [node for handler in attempt.handlers for node in walk(handler)]
    caught = {last_name(node) for one in attempt.handlers if one.type for node in walk(one.type)}
    falls_back = not any(isinstance(node, ast.Raise) for node in nodes)
    return falls_back and caught <= _HARMLESS and not caught.isdisjoint(_OWN_ERRORS)


def _dumps(attempt: ast.Try, function: Function) -> bool:
    nodes = (node for statement in attempt.body for node in walk(statement))
    calls = (node for node in nodes if isinstance(node, ast.Call))
    return any(name_of(function.body.resolve(call.func)) in _DUMPERS for call in calls)
