"""From symbols to values: what modules and class bodies define."""

import ast
from collections.abc import Callable
from typing import Any

from lint_rules.semantic import conventions, patches, usage
from lint_rules.semantic.classes import Installed, Member, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned
from lint_rules.semantic.symbols import External, Symbol
from lint_rules.symbolic.interpreter.library import registry
from lint_rules.symbolic.interpreter.objects import attributes, instances, mappings
from lint_rules.symbolic.interpreter.objects.run import Raised, Run
from lint_rules.symbolic.interpreter.objects.values import (
    FALSE,
    Arguments,
    Builtin,
    Const,
    Descriptor,
    Frame,
    Func,
    Instance,
    Map,
    Native,
    Ref,
    Seq,
    SourceFunc,
    Unknown,
    Value,
    name_of,
    opaque,
)
from lint_rules.symbolic.interpreter.syntax import expressions
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name

_TRANSPARENT = {"abstractmethod", "cache", "lru_cache", "deprecated", "final", "no_type_check"}
_TRANSPARENT |= {"override", "overrides", "no_grad", "enable_grad", "inference_mode"}


def value_of(run: Run, symbol: Symbol) -> Value:
    if symbol is None:
        return opaque()
    if isinstance(symbol, Function):
        return _plain_function(symbol) or _once(run, symbol, symbol.block.row, _function)
    if isinstance(symbol, Assigned):
        return _once(run, symbol, symbol.row, _variable)
    if isinstance(symbol, Installed):
        return _once(run, symbol, symbol.cls.block.row, _installed)
    if isinstance(symbol, External):
        owner, _, name = symbol.qualified_name.rpartition(".")
        if name == "TYPE_CHECKING":
            return FALSE
        if "sys.version_info" in (owner, symbol.qualified_name):
            major, minor = map(Const, run.target)
            parts = {
                "major": major,
                "minor": minor,
                "version_info": Seq("tuple", [major, minor, Const(0)]),
            }
            return parts.get(name) or Unknown()
        if "." in owner and conventions.may_name_class(owner):  # as in `dict.__getitem__`
            cls = run.class_of(Ref(External(owner)))
            if cls is not None and cls.find(name):
                return attributes.get(run, Ref(cls), Const(name))
    return Ref(symbol)


@memoised
def _plain_function(function: Function) -> Value | None:
    """None if decorators have a say."""
    if registry.is_implemented(function.qualified_name):
        return Ref(External(function.qualified_name))
    return None if function.decorators else SourceFunc(function, function.scope)


def member_value(run: Run, member: Member) -> Value:
    owner, name, symbol = member
    if (owner, name) in run.statics:
        return run.statics[owner, name]
    if not isinstance(owner, SourceClass):
        if owner.model.members[name] != "attributes":
            return Native(name, owner)
    elif symbol is not None:
        value = value_of(run, symbol)
        if not isinstance(value, Const):
            return value
        cls = run.cls if owner in run.cls.mro and patches.is_shaped(run.cls, name) else owner
        if not patches.may_gain(cls, name):
            return value
        return run.statics.setdefault((owner, name), attributes.unseen(cls, name))
    return run.statics.setdefault((owner, name), Unknown())


def _once(
    run: Run,
    symbol: Function | Assigned | Installed,
    row: int,
    define: Callable[[Run, Any], Value],
) -> Value:
    """Evaluate a definition where it stands, the first time that a path needs it."""
    key = symbol.value if isinstance(symbol, Assigned) else symbol
    if key not in run.statics:
        run.statics[key] = Unknown()  # what it is to itself, and if it fails
        frame = Frame(symbol.scope)
        frame.before = row
        changes, opaque_calls = run.changes, run.opaque_calls
        run.push(frame)
        try:
            run.statics[key] = define(run, symbol)
        except Raised:
            pass
        finally:
            run.pop()
            run.changes, run.opaque_calls = changes, opaque_calls  # it happened before the scenario
    return run.statics[key]


def _function(run: Run, symbol: Function) -> Value:
    return decorate(run, Func(symbol, symbol.scope), symbol.decorators)


def _installed(run: Run, symbol: Installed) -> Value:
    """Hand the class to the decorators that set the hook, and see what they leave."""
    cls, name = symbol.cls, symbol.name
    former = cls.written(name) or cls.find(name, after=cls)
    stand_in = run.statics.get((cls, name))
    run.statics[cls, name] = member_value(run, former) if former else Builtin(_lack, binds=True)
    run.frame.is_decorating, decisions = True, len(run.path_condition)
    try:
        for node, decorator in reversed(
            list(zip(cls.head.decorator_list, cls.decorators, strict=True))
        ):
            if decorator in cls.installers(name):
                run.call(run.evaluate(node), Arguments((Ref(cls),)))
        run.guesses |= set(run.path_condition[decisions:])  # what it was given cannot be told
        return run.statics[cls, name]
    finally:
        del run.statics[cls, name]
        run.statics.update({(cls, name): stand_in} if stand_in else {})


def _lack(run: Run, _: Arguments) -> Value:
    raise run.no_attribute("")


def _variable(run: Run, symbol: Assigned) -> Value:
    module = symbol.scope.module
    if not symbol.scope.is_class and usage.is_rebound(module, symbol.name):
        return Unknown()
    if symbol.scope.is_class and (descriptor := _descriptor(run, symbol)):
        return descriptor
    value = run.evaluate(symbol.value)
    if isinstance(value, Map) and (not value.entries or usage.grows(module, symbol.name)):
        mappings.open_up(run, value)
    if isinstance(value, Seq) and value.kind != "tuple":
        value.is_open |= not value.items or usage.grows(module, symbol.name)
    return value


def _descriptor(run: Run, symbol: Assigned) -> Value | None:
    """One of the project's own is really constructed, since its methods need what it was given."""
    call, owner = symbol.value, symbol.scope.owner
    cls = symbol.scope.resolve(call.func, symbol.row) if isinstance(call, ast.Call) else None
    if not isinstance(call, ast.Call) or not isinstance(cls, SourceClass) or not owner:
        return None
    if (
        not cls.is_plain
        or not (cls.find("__get__") or cls.find("__set__"))
        or cls.find_source("__new__")
        or cls.find("__call__")
    ):
        return None
    instance = instances.blank(cls, Arguments())
    attributes.initialize(run, instance, expressions.arguments_of(run, call))
    attributes.special(
        run, instance, "__set_name__", Ref(owner), name_of(symbol.scope.mangle(symbol.name))
    )
    return Descriptor("data" if cls.find("__set__") else "custom", instance)


def decorate(run: Run, function: Value, decorators: list[ast.expr]) -> Value:
    for node in reversed(decorators):
        spelling = dotted_name(node.func if isinstance(node, ast.Call) else node)
        name = run.frame.scope.module.unalias(spelling).rpartition(".")[2]
        if conventions.makes_cached_getter(name):
            function = Descriptor("cached", function)
        elif name not in _TRANSPARENT:
            function = _apply(run, run.evaluate(node), function)
    return function


def _apply(run: Run, decorator: Value, function: Value) -> Value:
    cls = decorator.symbol if isinstance(decorator, Ref) else None
    if (
        isinstance(cls, SourceClass)
        and cls.is_plain
        and cls.find("__get__")
        and not cls.find("__set__")
    ):
        descriptor = instances.blank(cls, Arguments())
        attributes.initialize(run, descriptor, Arguments((function,)))  # as `__get__` needs
        return Unknown() if cls.find("__call__") else Descriptor("custom", descriptor)
    result = run.call(decorator, Arguments((function,)))
    return Unknown() if isinstance(result, Instance) else result  # whose `__init__` has not run
