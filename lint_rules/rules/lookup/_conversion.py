"""Making an attribute hook raise AttributeError, while the old error's handlers go on working."""

import ast

from lint_rules.finding import ORIGINAL, Edit, Fix
from lint_rules.rules._writing import fix_of, statement_around, unused_name, write
from lint_rules.rules.lookup._handlers import is_caught, is_caught_sooner
from lint_rules.semantic import usage
from lint_rules.semantic.classes import Class, SourceClass, builtin, class_named
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Definition
from lint_rules.symbolic.scenarios import Failure
from lint_rules.syntax.trees import dotted_name, last_name, walk

_TRY = f"try:\n    {ORIGINAL}\n"
_CONVERT = _TRY + "except $old:\n    raise AttributeError($name) from None"
_WIDEN = _TRY + "except $old as $error:\n    raise $both(*$error.args) from None"
_BOTH = f'''{ORIGINAL}


class $both($old, AttributeError):
    """An AttributeError for `hasattr`, which handlers of the first base still catch."""'''


def convert(cls: SourceClass, hook: str, failures: list[Failure]) -> Fix | None:
    method = cls.own_method(hook)
    if method is None or len(method.positional) < 2:
        return None
    edits = [edit for failure in failures for edit in _edits(cls, method, failure)]
    return fix_of("convert the error to AttributeError", edits)


def _edits(cls: SourceClass, method: Function, failure: Failure) -> list[Edit | None]:
    kind, scope = failure.kind, method.body
    if kind is None or not failure.trace or failure.trace[0].function is not method:
        return [None]
    at = failure.trace[0].at
    if failure.is_a("TypeError") and not failure.is_explicit:
        return [_without_second_self(method, at)]
    raised = getattr(at.exc, "func", at.exc) if isinstance(at, ast.Raise) else None
    if raised and class_named(raised, scope) is not kind:
        raised = None
    old = dotted_name(raised) if raised else kind.name
    statement = _wrappable(method, at)
    if _is_tried(method, at):
        raised = None
    if statement is None or scope.module.settle(scope.resolve_name(old)) is not kind:
        return [None]
    if not is_caught(cls.module, kind) and not _has_other_uses(method):
        if raised and not any(isinstance(node, ast.keyword) for node in walk(statement)):
            return [write(scope, "replace", raised, "AttributeError")]
        return [write(scope, "wrap", statement, _CONVERT, old=old, name=method.positional[1])]
    both = unused_name(cls.module.scope, f"_{cls.name.strip('_')}{kind.name}")
    definition = _define(cls, kind, old, both)
    if raised:
        return [definition, write(scope, "replace", raised, "$both", both=both)]
    if kind.find_source("__init__") or (isinstance(kind, SourceClass) and kind.subclasses):
        return [None]  # it cannot be made again from its `args`
    error = unused_name(scope, "error")
    return [definition, write(scope, "wrap", statement, _WIDEN, old=old, both=both, error=error)]


def _without_second_self(method: Function, at: ast.AST | None) -> Edit | None:
    match at:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("super"))), [ast.Name(first), name], []):
            if first == method.positional[0]:
                call = ast.unparse(ast.Call(at.func, [name], []))
                return write(method.body, "replace", at, "$call", call=call)
    return None


def _wrappable(method: Function, at: ast.AST | None) -> ast.stmt | None:
    """The outermost statement, if the innermost may be an `elif` or is within a handler's reach."""
    statement = statement_around(method, at)
    if statement and (hasattr(statement, "body") or _is_tried(method, at)):
        return next(outer for outer in method.node.body if statement in walk(outer))
    return statement


def _is_tried(method: Function, at: ast.AST | None) -> bool:
    """Whether the hook itself would catch an AttributeError that is raised there."""
    for node in method.nodes:
        if isinstance(node, ast.Try) and any(at in list(walk(tried)) for tried in node.body):
            caught = (handler.type for handler in node.handlers if handler.type)
            if any("AttributeError" in map(dotted_name, walk(errors)) for errors in caught):
                return True
    return False


def _has_other_uses(hook: Function) -> bool:
    """Whether it serves as `__getitem__`, say, whose callers are owed the old error."""
    for scope, part in usage.parts_with(hook.module.scope, hook.name):
        is_in_hook = scope.owner is not None and scope.owner.name == hook.name
        names = map(last_name, walk(part))
        if not is_in_hook and hook.name in names:
            return True
    return hook.name == "__getattr__" and _looks_up_items_by_name(hook)


def _looks_up_items_by_name(hook: Function) -> bool:
    """Whether an item of the class, or of a subclass, is fetched as an attribute."""
    cls = hook.scope.owner
    classes = [cls, *cls.subclasses] if isinstance(cls, SourceClass) else []
    getters = (member.function for subclass in classes if (member := subclass.find("__getitem__")))
    return any(getter and usage.calls(getter, "getattr") for getter in getters)


def _define(cls: SourceClass, kind: Class, old: str, both: str) -> Edit | None:
    """A class that is both errors, after the later of the hook's class and the old error."""
    module, last = cls.module, _outermost(cls)
    if isinstance(kind, SourceClass) and kind.module is module:
        last = max(last, _outermost(kind), key=lambda definition: definition.block.row)
    is_bound = module.settle(module.scope.resolve_name(old, last.block.row + 1)) is kind
    below = (base for base in kind.mro if base not in builtin("Exception").mro)
    has_own_layout = any("attributes" in base.model.members.values() for base in below)
    if not is_bound or has_own_layout or kind.unknown_bases or is_caught_sooner(module, kind):
        return None
    if kind in builtin("Exception").mro:  # which cannot stand before AttributeError
        return None
    return write(module.scope, "wrap", last.block.head, _BOTH, old=old, both=both)


def _outermost(code: Definition) -> Definition:
    return _outermost(code.scope.owner) if code.scope.owner else code
