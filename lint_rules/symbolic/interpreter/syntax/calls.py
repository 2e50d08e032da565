"""Calls: stepping into functions, and noticing when a hook re-enters itself for ever."""

import ast
import operator
from functools import partial
from itertools import takewhile

from lint_rules.models import value_models
from lint_rules.semantic import conventions, usage
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function, FunctionNode, yields
from lint_rules.symbolic.interpreter.library import natives, registry
from lint_rules.symbolic.interpreter.objects import attributes, instances, rebuilding, signatures
from lint_rules.symbolic.interpreter.objects.run import GaveUp, Run
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    PLAIN,
    Arguments,
    Bound,
    Builtin,
    Descriptor,
    Frame,
    Func,
    Instance,
    Map,
    Native,
    Ref,
    Unknown,
    Value,
    as_name,
    kind_of,
    same,
    text_of,
)
from lint_rules.symbolic.interpreter.syntax import statements
from lint_rules.symbolic.traces import CallTrace

_HOOKS = ("__getattr__", "__getattribute__", "__setattr__", "__delattr__")
_COPY_HOOKS = {"__getstate__", "__copy__", "__deepcopy__"}
_ITEM_HOOKS = ("__setitem__", "append", "extend")
_NO_PLAIN_DATA = (*instances.SOURCE_GETTERS, "defaultdict", "Counter")  # even from a bystander
_ROUNDS = 3  # of a hook on one name, before changes along the way stop counting as progress


def call(run: Run, callee: Value, arguments: Arguments, hook: str = "") -> Value:
    run.step()
    if type(callee) is Ref:  # the most frequent, for which `match` is slow
        return _call_named(run, callee, arguments)
    if type(callee) is Bound:
        if callee.keywords:
            arguments = arguments._replace(keywords=(*callee.keywords, *arguments.keywords))
        return call(run, callee.callee, arguments.after(*callee.leading), hook)
    if isinstance(callee, Func):
        hook = hook or (callee.name if callee.name in _HOOKS else "")
        return _call_function(run, callee, arguments, hook)
    match callee:
        case Native():
            return natives.call(run, callee, arguments)
        case Builtin():
            return callee.implementation(run, arguments)
        case Descriptor(kind="static"):
            return call(run, callee.function, arguments)
        case Instance(cls=cls) if not cls.unknown_bases:
            if member := cls.find("__call__"):
                return call(run, attributes.bind(run, member, callee), arguments)
            if not cls.any_base(_is_decorated):
                run.fail("TypeError", f"`{cls.name}` objects are not callable")
    if kind := kind_of(callee):
        run.fail("TypeError", f"`{kind}` objects are not callable")
    return instances.opaque_call(run, arguments)


def _is_decorated(cls: SourceClass) -> bool:
    return bool(cls.block.decorator_names)


def _call_named(run: Run, callee: Ref, arguments: Arguments) -> Value:
    name = callee.symbol.qualified_name
    run.has_examined |= any(value.label is not None for value in arguments.positional)
    if (result := registry.call(run, name, arguments)) is not None:
        return result
    if name in run.failing and not run.choose():
        error = run.error("OSError", "such as FileNotFoundError")
        error.is_explicit = True
        raise error
    if name in value_models.VALUE_MODELS and (model := _made_by(name, arguments)):
        made = instances.opaque_call(run, arguments)
        made.model, made.made, made.is_opaque = model, run.trace, True
        made.assumed = {"is None": False}
        return made
    is_class = isinstance(callee.symbol, Class) or conventions.may_name_class(name)
    if (
        is_class
        and run.rebuilds
        and (own := rebuilding.construct(run, run.class_of(callee), arguments))
    ):
        return own
    if is_class and (cls := run.class_of(callee)) and (instance := instances.instantiate(cls)):
        run.opaque_calls += 1  # of its constructor
        instance.arguments, instance.made = arguments, run.trace
        if run.subject and run.subject in arguments.values:
            run.subject.is_lent = True
        return run.local(instance, value_models.LOCAL_INSTANCE) if callee.model else instance
    result = instances.opaque_call(run, arguments, is_pure=name.startswith(("builtins.", "math.")))
    result.is_opaque = is_class and not name.startswith("builtins.")
    return result


def _made_by(maker: str, arguments: Arguments) -> value_models.ValueModel | None:
    given = *enumerate(arguments.positional), *arguments.keywords
    model = value_models.made_by(maker, {key: text_of(value) for key, value in given})
    return None if model and model.may_be_none else model


def _call_function(run: Run, function: Func, arguments: Arguments, hook: str) -> Value:
    rounds = 1
    if hook == attributes.ACCESSOR or function.name in _COPY_HOOKS:
        _check_ring(run, function, arguments)
        hook, rounds = "", 2  # what the first round changes may be the same in the second
    if not hook and not _is_worth_following(run, function, arguments, rounds):
        return instances.opaque_call(run, arguments)
    if hook and len(arguments.positional) > 1 and not arguments.positional[1].role:
        receiver, name, *rest = arguments.positional
        arguments = arguments._replace(positional=(receiver, as_name(name), *rest))
    if run.rebuilds:
        rebuilding.note_call(run, function.name, function.node.args, arguments)
    frame = Frame(function.scope, function, arguments.values)
    frame.progress, frame.effects = run.progress, run.effects
    if hook:
        frame.hook = hook
        _check_recursion(run, frame)
    run.push(frame)
    try:
        signatures.bind(run, function.name, function.node.args, arguments, frame.variables)
        if isinstance(function.node, ast.Lambda):
            return run.evaluate(function.node.body)
        if _is_suspended(function):
            return _suspend(run, function.node)
        flow = statements.execute(run, function.node.body)
        return flow if isinstance(flow, Value) else NONE
    finally:
        run.pop()


def _suspend(run: Run, node: FunctionNode) -> Value:
    """The generator or the coroutine of the call in progress."""
    made = Unknown(max((value.role for value in run.frame.arguments), default=PLAIN))
    if isinstance(node, ast.AsyncFunctionDef):
        run.opaque_calls += 1
        return made
    made.suspended = run.frame
    made.suspended.body = partial(statements.execute, body=node.body)
    return made if node.decorator_list else run.local(made, value_models.GENERATOR)


def _is_worth_following(run: Run, function: Func, arguments: Arguments, rounds: int) -> bool:
    """A call that is handed nothing of the scenario is a bystander, and those are not nested."""
    if any(frame.is_decorating for frame in run.stack):
        return True
    if run.frame.function is None and run.frame.scope.owner is None and len(run.stack) > 1:
        return any(isinstance(value, Func) for value in arguments.values)  # only a decorator
    is_within_bystander = False
    for frame in reversed(run.stack[1:]):
        if frame.hook:
            break
        rounds -= frame.function is not None and frame.function.code is function.code
        if not rounds:
            return False
        is_within_bystander |= bool(frame.function) and not _involves_scenario(run, frame.arguments)
    symbol = function.symbol
    if not is_within_bystander or _involves_scenario(run, arguments.values):
        if symbol is None or (symbol.name == "__init__" and symbol.is_abstract):
            return True  # an abstract constructor is there to be called through `super()`
        return not symbol.is_left_to_subclasses or _takes_back(symbol)
    return symbol is not None and usage.calls(symbol, *_NO_PLAIN_DATA)


def _takes_back(method: Function) -> bool:
    """Over a built-in's own method, `raise NotImplementedError` is a refusal."""
    cls = method.scope.owner
    if not isinstance(cls, SourceClass) or method.is_abstract or method.name not in _ITEM_HOOKS:
        return False
    return cls.find(method.name, after=cls) is not None and not cls.is_template


def _involves_scenario(run: Run, values: tuple[Value, ...]) -> bool:
    """Whether a call is handed the name, the object or a part of its live state."""
    for value in values:
        if value.role or (type(value) is Instance and value.cls is run.cls and run.follows_subject):
            return True
        if (type(value) is Unknown and value.home) or (
            type(value) is Map and (value.home or value.copy_of)
        ):
            return True
    return False


def _is_suspended(function: Func) -> bool:
    """Whether calling it only makes a generator or a coroutine."""
    if isinstance(function.node, ast.AsyncFunctionDef):
        return True
    return function.symbol.is_generator if function.symbol else yields(function.node)


def _check_recursion(run: Run, frame: Frame) -> None:
    """Raise RecursionError if the hook is back at a name, and nothing has changed to stop it."""
    name = text_of(frame.arguments[1]) if len(frame.arguments) > 1 else None
    if not name or frame.function is None:
        return
    frame.asked, node, receiver = name, frame.function.node, frame.arguments[0]
    calls = [outer for outer in run.stack if outer.function]
    alike = (
        outer for outer in calls if outer.asked and outer.function and outer.function.node is node
    )
    earlier = [outer for outer in alike if outer.arguments[0] is receiver]
    repeats = [outer for outer in earlier if (outer.hook, outer.asked) == (frame.hook, name)]
    if repeats:
        changed, forked, called = map(operator.ne, frame.progress, repeats[-1].progress)
        if (changed or forked) and len(repeats) < _ROUNDS:
            return
        if changed or (forked and called):
            raise GaveUp(f"`{frame.hook}` comes back to `{name}`, and may stop some time")
    elif sum(outer.asked in name for outer in earlier) <= _ROUNDS:
        return  # else the name grows with each round, as in `getattr(self, "_" + name)`
    elif frame.progress[1] != earlier[-1].progress[1]:
        raise GaveUp(f"`{frame.hook}` tests ever longer names, and may stop some time")
    error = run.error("RecursionError")
    error.hook, error.attribute = frame.hook, name
    if len(repeats) != 1:  # one round tells the story
        error.trace = CallTrace(error.trace[: calls.index(repeats[1] if repeats else earlier[-1])])
    raise error


def _check_ring(run: Run, function: Func, arguments: Arguments) -> None:
    """Raise RecursionError if the function is entered again, and will go the same way again."""
    calls = [outer for outer in run.stack if outer.function]
    recent = takewhile(lambda outer: not outer.hook, reversed(calls))  # hooks have their own check
    alike = (outer for outer in recent if outer.function and outer.function.node is function.node)
    earlier = [outer for outer in alike if outer.arguments[:1] == arguments.values[:1]]
    if not earlier:
        return
    last, is_second_round = earlier[0], len(earlier) > 1
    changed, forked, called = map(operator.ne, last.progress, run.progress)
    is_straight = not changed and not forked and not (called and is_second_round)
    is_idle = all(map(same, last.arguments, arguments.values)) and last.effects == run.effects
    # Two getters that fill each other in are kept apart by data that never lacks both.
    between = (outer.function for outer in calls[calls.index(last) + 1 :])
    is_alone = not any(callee and callee.symbol and callee.symbol.is_getter for callee in between)
    if (is_straight and not is_second_round) or (is_alone and (is_straight or is_idle)):
        error = run.error("RecursionError")
        error.hook = error.attribute = function.name
        error.trace = CallTrace(error.trace[: calls.index(last) if is_second_round else None])
        raise error
