"""A copy that is of a base class, or is no object at all."""

import ast
from collections.abc import Iterator

from lint_rules.models.rebuilders import DROPS_SUBCLASS
from lint_rules.rules.pickling._routes import COPIERS, NO_TEST, PICKLERS, Route, header, instance_of
from lint_rules.rules.rule import Problem, SourceClass, Step, listing
from lint_rules.semantic import conventions, patches
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.scenarios import (
    BUILT,
    NoCopy,
    OtherClass,
    always,
    compare,
    simulate,
)
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, walk


def base_class(route: Route) -> Problem | None:
    """A hook answers for the subclasses in its own file. In another, the first of them does."""
    cls, hook = route.cls, route.hooks[0]
    if not hook.function or hook.function.module.is_library or not _names_own_class(hook.function):
        return None
    is_own = hook.owner is cls
    if not is_own and not _as_base(route):
        return None
    classes = cls.subclasses if is_own else classes_in(cls.module)
    others = (Route(other, route.copier) for other in classes)
    inheriting = (other for other in others if other.hooks[:1] == [hook])
    first = next(filter(None, map(_as_base, inheriting)), None)
    if first is None or not is_own:
        return first
    steps = [step._replace(span=first.span) for step in first.steps]
    return first._replace(span=cls.place_of(hook.name), steps=steps)


def _as_base(route: Route) -> Problem | None:
    cls, hook = route.cls, route.hooks[0]
    if hook.owner is cls or not hook.function or _may_be_plain(cls, hook.function):
        return None
    scenario = BUILT, compare(route.copier)
    made = simulate(cls, *scenario).events(OtherClass, lambda made: made.cls in cls.mro)
    if not made or not always(cls, lambda path: path.events_of(OtherClass), *scenario):
        return None
    base = made[0].cls.name
    return Problem(
        f"{route.copy} is of its base class `{base}`, which `{hook.name}` names",
        cls.span,
        [Step(f"`{cls.name}` inherits `{hook.name}`", header(hook.function))],
        f"use `type(self)` there in place of `{base}`, or give `{cls.name}` its own `{hook.name}`",
        subject=hook.name,
        cause=hook,
    )


def _may_be_plain(cls: SourceClass, hook: Function) -> bool:
    """Whether a copy is meant to be of the base class, or is as good as one of this class."""
    is_stand_in = hook.parameters[:1] not in ([dotted_name(node)] for node in hook.nodes)
    only_builds = cls.is_local and len(cls.bases) == 1 and set(cls.member_names) <= {"__init__"}
    # The base of many exceptions falls back on itself, as it cannot tell what their classes take.
    return is_stand_in or only_builds or cls.derives_from("builtins.BaseException")


@memoised
def _names_own_class(hook: Function) -> bool:
    """Whether it, or a function that it refers to, names its class or a base of that."""
    owner = hook.scope.owner
    if not isinstance(owner, SourceClass):
        return False
    names = {base.name for base in owner.lineage}
    functions = [hook, *_referred_to(hook)]
    statics = {node: method for function in functions for node, method in _static_uses(function)}
    makers = (node for function in (*functions, *statics.values()) for node in _makers(function))
    return any(last_name(node) in names and node not in statics for node in makers)


def _static_uses(function: Function) -> Iterator[tuple[ast.AST, Function]]:
    """As in `Base.rebuild`, where the method is not handed the class that is named."""
    for node in function.nodes:
        match node:
            case ast.Attribute(ast.Name(name) as owner) if name not in function.parameters:
                method = function.body.resolve(node) if conventions.is_capitalized(name) else None
                if (
                    isinstance(method, Function)
                    and "staticmethod" in method.decorator_names
                    and not method.is_handed_class
                ):
                    yield owner, method


def _makers(function: Function) -> Iterator[ast.AST]:
    """Where a class would stand if an instance is to be made of it."""
    for node in function.nodes:
        match node:
            case ast.Call(ast.Name("isinstance" | "issubclass" | "super" | "cast")):
                pass
            case ast.Call(callee, given):
                yield from (callee, *given)
                is_on_self = function.parameters[:1] == [*map(dotted_name, given[:1])]
                if isinstance(callee, ast.Attribute) and not is_on_self:  # `Base.load(text)`
                    yield callee.value
            case ast.Return(ast.expr() as value) | ast.Assign(_, ast.Name() | ast.Tuple() as value):
                yield from () if isinstance(value, ast.Call) else walk(value)


def _referred_to(hook: Function) -> Iterator[Function]:
    owner = hook.scope.owner
    methods = map(owner.attribute, hook.own_attributes) if owner else ()
    names = (hook.body.resolve(node) for node in hook.nodes if isinstance(node, ast.Name))
    return (symbol for symbol in (*methods, *names) if isinstance(symbol, Function))


def dropped_by_library(cls: SourceClass) -> Iterator[Problem]:
    for base in (base for base in cls.mro if base.qualified_name in DROPS_SUBCLASS):
        hooks = {by: (hook,) for hook, by in COPIERS.items()}
        ways = [
            by
            for by in DROPS_SUBCLASS[base.qualified_name]
            if not any(map(cls.find_source, (*hooks.get(by, ()), *patches.REDUCERS)))
        ]
        if ways and not patches.is_reduced_elsewhere(cls) and _has_instances(cls):
            done = "an unpickled" if "pickle" in ways else "a copied"
            name = base.qualified_name.rpartition(".")[2]
            wanted = ["__reduce_ex__"] if "pickle" in ways else [hooks[by][0] for by in ways]
            yield Problem(
                f"{done} `{cls.name}` is a plain `{name}`, without what the subclass adds",
                cls.span,
                [Step(f"`{name}` rebuilds an instance of any subclass as one of its own")],
                f"add {listing(f'a `{hook}`' for hook in wanted)} that makes {instance_of(cls)}",
                subject=name,
                cause=base.qualified_name,
                proof=NO_TEST,
                shows_on="copy",
                shows_under=[*ways, *(PICKLERS if "pickle" in ways else ())],
            )


def _has_instances(cls: SourceClass) -> bool:
    """Not if its `__new__` hands the class to nothing, and so makes an object of another."""
    new = getattr(cls.find_source("__new__"), "function", None)
    if new is None:
        return True
    calls = (node for node in new.nodes if isinstance(node, ast.Call))
    return any([dotted_name(given)] == new.parameters[:1] for call in calls for given in call.args)


def no_copy(route: Route) -> Problem | None:
    cls, hook = route.cls, route.hooks[0]
    if not hook.function or hook.owner is not cls or hook.function.is_stub:
        return None
    makers = [hook.function] if route.copier else _referred_to(hook.function)
    maker = next((function for function in makers if _lacks_return(function)), None)
    if not maker or not simulate(cls, BUILT, compare(route.copier)).events(NoCopy):
        return None
    return Problem(
        f"{route.copy} is `None`, as `{maker.name}` returns nothing",
        cls.place_of(hook.name),
        [Step(f"`{maker.name}` ends here", maker.module.span(maker.node.body[-1]))],
        "return the new object",
        subject=hook.name,
        cause=hook,
    )


def _lacks_return(function: Function) -> bool:
    """A last `if` or loop that returns may well cover every case."""
    last = ast.walk(function.node.body[-1])
    return not function.is_stub and not any(isinstance(n, ast.Return | ast.Raise) for n in last)
