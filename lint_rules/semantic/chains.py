"""Which definitions of a method run: following `super()` and calls by name along the order."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.semantic import patches, usage
from lint_rules.semantic.classes import Class, Member, SourceClass, UnknownClass
from lint_rules.semantic.conventions import may_name_class
from lint_rules.semantic.functions import Function as Function
from lint_rules.semantic.scope import Assigned
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.trees import dotted_name


class Chain(NamedTuple):
    """The classes whose definitions run. If it is not `certain`, others may run too."""

    reached: list[Class]
    certain: bool


class Handover(NamedTuple):
    """A method passes the call on to what follows `cls`, or with `by_name` to `cls` itself."""

    cls: Class | None  # None if that cannot be told
    by_name: bool = False


def follow(cls: Class, name: str, order: tuple[Class, ...] = ()) -> Chain:
    """Along the class's order, or along the one that a fix would give it."""
    order = order or cls.mro
    reached: list[Class] = []
    certain = True
    pending = [next_definition(order, name)]
    while pending:
        owner = pending.pop()
        if owner is None or owner in reached:
            continue
        reached.append(owner)
        member = owner.own(name)
        if member is None:
            certain &= not isinstance(owner, UnknownClass)
            continue
        for target, by_name in handovers(member, cls):
            if target is None or (not by_name and target not in order):
                certain = False
            else:
                rest = target.mro if by_name else order[order.index(target) + 1 :]
                pending.append(_handed_to(rest, name))
    return Chain(reached, certain)


def _handed_to(order: tuple[Class, ...], name: str) -> Class | None:
    """A protocol's stand-in `__init__` finds the real one only if the class itself is called."""
    found = next_definition(order, name)
    passed = order[: order.index(found)] if found and name == "__init__" else ()
    return next(filter(has_stand_in_init, passed), found)


def has_stand_in_init(cls: Class) -> bool:
    return patches.is_protocol(cls) and not any(base.own("__init__") for base in cls.lineage)


def calls_super(member: Member) -> bool:
    return Handover(member.owner) in handovers(member, member.owner)


def next_definition(order: tuple[Class, ...], name: str) -> Class | None:
    for cls in order:
        generated = name == "__init__" and isinstance(cls, SourceClass) and cls.generates_init
        if generated or isinstance(cls, UnknownClass) or cls.own(name):
            return cls
    return None


def handovers(member: Member, subject: Class) -> list[Handover]:
    owner, symbol = member.owner, member.symbol
    if not isinstance(owner, SourceClass):
        switch = subject.find(owner.model.init_switch) if member.name == "__init__" else None
        switched_on = switch is not None and switch.owner is not owner
        return (
            [Handover(owner)]
            if switched_on or owner.model.members[member.name] == "cooperates"
            else []
        )
    if isinstance(symbol, Function):
        home = symbol.scope.owner
        if home is not owner:  # `setup = Mixin.setup`, or a function from elsewhere
            return [Handover(home if isinstance(home, Class) else None, by_name=True)]
        may_call = owner.block.mentions(member.name, usage.USED) or any(
            map(symbol.block.mentions, ("super", "mro", "__bases__"))
        )
        return list(_calls(symbol, member.name, owner, set())) if may_call else []
    return (
        []
        if isinstance(symbol, Assigned) and isinstance(symbol.value, ast.Constant)
        else [Handover(None)]
    )


def _calls(
    method: Function, name: str, owner: SourceClass, seen: set[Function]
) -> Iterator[Handover]:
    """The calls of other definitions of `name`, also those through helpers of its class."""
    seen.add(method)
    receiver = method.parameters[0] if method.parameters else ""
    direct: set[ast.AST] = set()  # the `super()` calls whose use is plain to see
    for node in method.nodes:
        match node:
            case ast.Attribute(
                value=ast.Call(func=ast.Name(id="super"), args=arguments) as call, attr=attribute
            ):
                direct.add(call)
                if attribute == name:
                    yield Handover(class_named_in(method, arguments[0]) if arguments else owner)
            case ast.Call(func=ast.Name(id="super")) if node not in direct:
                yield Handover(None)
            case ast.Attribute(attr="__mro__" | "__bases__" | "mro"):
                yield Handover(None)
            case ast.Attribute(value=ast.Name(id=variable), attr=attribute) if variable == receiver:
                helper = owner.own(attribute)
                function = helper.function if helper else None
                if function and function not in seen and usage.uses(function, name):
                    yield from _calls(function, name, owner, seen)
            case ast.Call(func=ast.Attribute(value=target, attr=attribute), args=arguments) if (
                attribute == name
            ):
                named = class_named_in(method, target)
                if named or (
                    arguments
                    and dotted_name(arguments[0]) == receiver
                    and _may_be_class(target, receiver)
                ):
                    yield Handover(named, by_name=True)


def _may_be_class(node: ast.expr, receiver: str) -> bool:
    is_super = isinstance(node, ast.Call) and dotted_name(node.func) == "super"
    return not is_super and dotted_name(node).partition(".")[0] != receiver


def class_named_in(method: Function, node: ast.expr) -> Class | None:
    if dotted_name(node).partition(".")[0] in method.parameters:
        return None
    symbol = method.body.resolve(node)
    if may_name_class(name_of(symbol)):
        symbol = method.module.settle(symbol)
    return symbol if isinstance(symbol, Class) else None


def calls_next(node: ast.AST, name: str) -> bool:
    """Whether it is `super().name`, or a call of that."""
    match node.func if isinstance(node, ast.Call) else node:
        case ast.Attribute(ast.Call(ast.Name("super")), attribute):
            return attribute == name
    return False


def is_stub(member: Member) -> bool:
    if member.function:
        return member.function.is_stub
    return member.owner.model.members.get(member.name) == "stubs"


def does_something(member: Member) -> bool:
    is_idle = not member.owner.bases or is_stub(member)
    return not is_idle and not (member.function and only_passes_on(member.function))


def with_helpers(cls: Class, methods: list[Function]) -> list[Function]:
    """The methods, and those that they reach through `self`."""
    found = list(methods)
    for method in found:
        members = (cls.find(method.scope.mangle(name)) for name in method.own_attributes)
        helpers = dict.fromkeys(member.function for member in members if member)
        found += [helper for helper in helpers if helper and helper not in found]
    return found


def with_callees(method: Function, cls: Class) -> list[Function]:
    """The method, and the functions in source that it may call, by name or on its receiver."""
    found = [method]
    for caller in found:
        called = (node.func for node in caller.nodes if isinstance(node, ast.Call))
        callees = dict.fromkeys(_callee(caller, node, cls) for node in called)
        found += [callee for callee in callees if callee and callee not in found]
    return found


def _callee(method: Function, node: ast.expr, cls: Class | None) -> Function | None:
    owner, _, name = dotted_name(node).rpartition(".")
    if [owner] == method.positional[:1]:
        member = cls.find(method.scope.mangle(name)) if cls else None
        return member.function if member else None
    symbol = method.body.resolve(node)
    return symbol if isinstance(symbol, Function) and symbol.name != method.name else None


def always_raises(function: Function, depth: int = 3) -> bool:
    """Whether no call of it returns, as far as its last statements show."""

    def raises(body: list[ast.stmt]) -> bool:
        match body[-1:]:
            case [ast.Raise()] | [ast.Assert(test=ast.Constant(value=False | 0))]:
                return True
            case [ast.If(body=then, orelse=otherwise)]:
                return raises(then) and raises(otherwise)
            case [ast.Expr(ast.Call(func=called))] if depth:
                owner = function.scope.owner
                callee = _callee(function, called, owner if isinstance(owner, Class) else None)
                return callee is not None and always_raises(callee, depth - 1)
        return False

    returns = any(isinstance(node, ast.Return) for node in function.nodes)
    return not returns and raises(function.statements)


def only_passes_on(method: Function) -> bool:
    """Whether it does nothing but hand its own arguments to the same method of `super()`."""
    match method.statements:
        case [ast.Return(value=call) | ast.Expr(value=call)]:
            call = call.value if isinstance(call, ast.Await) else call
            match call:
                case ast.Call(
                    func=ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=method.name)
                ):
                    given = [*call.args, *(keyword.value for keyword in call.keywords)]
                    return all(
                        dotted_name(node.value if isinstance(node, ast.Starred) else node)
                        in method.parameters
                        for node in given
                    )
    return False
