"""Rebuilding an object from the arguments that a constructor has recorded."""

import ast

from lint_rules.semantic import patches, records
from lint_rules.semantic.classes import Class
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import rebuilding, signatures
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Bound,
    Frame,
    Func,
    Ref,
    Value,
)
from lint_rules.symbolic.interpreter.syntax import expressions
from lint_rules.symbolic.results import Action
from lint_rules.symbolic.scenarios.copying import recipe
from lint_rules.syntax.trees import dotted_name


def _fit(execution: ExecutionState) -> None:
    cls = execution.cls
    maker, arguments = _final_call(execution, *_first_call(execution))
    if execution.class_of(maker) is cls and _is_given_its_arguments(cls):
        for hook in "__new__", "__init__":
            if signature := records.constructor_signature(cls, hook):
                signatures.bind(execution, hook, signature, arguments.after(NONE), {})


def _first_call(execution: ExecutionState) -> tuple[Value, Arguments]:
    restorer = execution.cls.find("__setstate__")
    maker, arguments, _ = recipe(execution)
    if restorer and rebuilding.REPLAYS in restorer.owner.model.traits:
        held = execution.instance.fields.entries
        recorded = (held.get(name) or NONE for name in restorer.owner.model.saves)
        return Ref(execution.cls), signatures.spread(Arguments((NONE, *recorded))).rest()
    return maker, arguments


def _final_call(
    execution: ExecutionState, maker: Value, arguments: Arguments
) -> tuple[Value, Arguments]:
    """Through a `partial`, and a function that does nothing but return a call."""
    match maker:
        case Bound(callee=callee, leading=leading, keywords=keywords):
            arguments = arguments._replace(keywords=(*keywords, *arguments.keywords))
            return _final_call(execution, callee, arguments.after(*leading))
        case Func(symbol=Function(statements=[ast.Return(ast.Call() as call)])):
            frame = Frame(maker.scope, maker, arguments.values)
            execution.push(frame)
            try:
                signatures.bind(execution, maker.name, maker.node.args, arguments, frame.variables)
                return execution.evaluate(call.func), expressions.arguments_of(execution, call)
            finally:
                execution.pop()
    return maker, arguments


def _is_given_its_arguments(cls: Class) -> bool:
    """Whether no metaclass steps in, other than to pass them on as they are."""
    metaclasses = filter(None, map(patches.metaclass, cls.lineage))
    hooks = (base.own("__call__") for metaclass in metaclasses for base in metaclass.lineage)
    return all(hook.function and _passes_on(hook.function) for hook in hooks if hook)


def _passes_on(hook: Function) -> bool:
    rest, named = hook.signature.vararg, hook.signature.kwarg
    if not (rest and named):
        return False
    for node in hook.nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                if name in (rest.arg, named.arg):
                    return False
            case ast.Attribute(ast.Name(named.arg), "update" | "setdefault"):
                return False
            case ast.Call(ast.Attribute(attr="__call__" | "__init__"), given, keywords):
                spread = [dotted_name(getattr(part, "value", part)) for part in (*given, *keywords)]
                if [name for name in spread if name != hook.parameters[0]] != [rest.arg, named.arg]:
                    return False
    return any(getattr(node, "attr", "") == "__call__" for node in hook.nodes)


FIT_RECORDED = Action("remake", _fit)
"""Bind them to the constructor's parameters, without running it."""
