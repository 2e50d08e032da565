"""What a class's own copy and pickle hooks get wrong in the copy that they make."""

import ast
from collections.abc import Iterator
from typing import TypeVar

from lint_rules.finding import Span
from lint_rules.models.rebuilders import DROPS_SUBCLASS
from lint_rules.rules.pickling._routes import COPIERS, NO_TEST, PICKLERS, Route, routes
from lint_rules.rules.rule import Problem, SourceClass, Step, listing, spelling
from lint_rules.semantic import conventions, fields, patches, usage
from lint_rules.semantic.classes import Member, class_named
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import REBUILDERS
from lint_rules.symbolic.scenarios import (
    BUILT,
    MARKED,
    Action,
    Matches,
    NoCopy,
    OtherClass,
    Reset,
    Swapped,
    Tied,
    always,
    compare,
    simulate,
    thoroughly,
)
from lint_rules.symbolic.traces import CallTrace
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name

Difference = TypeVar("Difference", Reset, Swapped)
_BRANCHES = ast.If, ast.IfExp, ast.BoolOp, ast.comprehension, ast.Match, ast.Try, ast.While


def problems(cls: SourceClass) -> Iterator[Problem]:
    yield from _dropped_by_library(cls)
    for route in routes(cls):
        found = _of_base_class(route) or _of_subclasses(route)
        if not found and _may_differ_from_base(route):
            found = _no_copy(route) or _swapped(route) or _reset(route) or _tied(route)
        if found:
            yield found._replace(proof=NO_TEST, shows_on="copy", shows_under=route.transports)


def _may_differ_from_base(route: Route) -> bool:
    cls, owners = route.cls, {hook.owner for hook in route.hooks}
    if cls in owners:
        return True
    is_built_anew = len(cls.bases) > 1 or cls.generates_init or cls.own("__init__")
    return bool(is_built_anew) and any(map(_picks_arguments, route.hooks))


def _picks_arguments(hook: Member) -> bool:
    """Whether it may call a constructor, or take over what one has bound."""
    if hook.name in (*patches.REDUCERS, *COPIERS) or not hook.function:
        return True
    return not {"__init__", "__class__", "type"}.isdisjoint(map(last_name, hook.function.nodes))


# Another class, or none


def _of_base_class(route: Route) -> Problem | None:
    cls, hook = route.cls, route.hooks[0]
    if hook.owner is cls or not hook.function or not _names_own_class(hook.function):
        return None
    if _may_be_plain(cls, hook.function):
        return None
    scenario = BUILT, compare(route.copier)
    made = simulate(cls, *scenario).events(OtherClass, lambda made: made.cls in cls.mro)
    if not made or not always(cls, lambda path: path.events_of(OtherClass), *scenario):
        return None
    base = made[0].cls.name
    return Problem(
        f"{route.copy} is of its base class `{base}`, which `{hook.name}` names",
        cls.span,
        [Step(f"`{cls.name}` inherits `{hook.name}`", _header(hook.function))],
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


def _of_subclasses(route: Route) -> Problem | None:
    """The hook answers for all the subclasses in its own file."""
    cls, hook = route.cls, route.hooks[0]
    if hook.owner is not cls or not hook.function or not _names_own_class(hook.function):
        return None
    inheriting = (Route(subclass, route.copier) for subclass in cls.subclasses)
    found = filter(None, (_of_base_class(one) for one in inheriting if one.hooks[:1] == [hook]))
    if (first := next(found, None)) is None:
        return None
    steps = [step._replace(span=first.span) for step in first.steps]
    return first._replace(span=cls.place_of(hook.name), steps=steps)


@memoised
def _names_own_class(hook: Function) -> bool:
    """Whether it, or a function that it refers to, names its class or a base of that."""
    owner = hook.scope.owner
    if not isinstance(owner, SourceClass):
        return False
    names = {base.name for base in owner.lineage}
    functions = [hook, *_referred_to(hook)]
    return any(last_name(node) in names for function in functions for node in function.nodes)


def _referred_to(hook: Function) -> Iterator[Function]:
    owner = hook.scope.owner
    methods = map(owner.attribute, hook.own_attributes) if owner else ()
    names = (hook.body.resolve(node) for node in hook.nodes if isinstance(node, ast.Name))
    return (symbol for symbol in (*methods, *names) if isinstance(symbol, Function))


def _dropped_by_library(cls: SourceClass) -> Iterator[Problem]:
    for base in cls.mro:
        hooks = {by: (hook,) for hook, by in COPIERS.items()}
        ways = [
            by
            for by in DROPS_SUBCLASS.get(base.qualified_name, ())
            if not any(map(cls.find_source, (*hooks.get(by, ()), *patches.REDUCERS)))
        ]
        if ways and not patches.is_reduced_elsewhere(cls):
            done = "an unpickled" if "pickle" in ways else "a copied"
            name = base.qualified_name.rpartition(".")[2]
            wanted = ["__reduce_ex__"] if "pickle" in ways else [hooks[by][0] for by in ways]
            yield Problem(
                f"{done} `{cls.name}` is a plain `{name}`, without what the subclass adds",
                cls.span,
                [Step(f"`{name}` rebuilds an instance of any subclass as one of its own")],
                f"add {listing(f'a `{hook}`' for hook in wanted)} that makes a `{cls.name}`",
                subject=name,
                cause=base.qualified_name,
                proof=NO_TEST,
                shows_on="copy",
                shows_under=[*ways, *(PICKLERS if "pickle" in ways else ())],
            )


def _no_copy(route: Route) -> Problem | None:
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


# Other values


def _sure(route: Route, kind: type[Difference]) -> list[Difference]:
    """The differences that every path shows, if it sets the field at all."""
    scenario: tuple[Action, ...] = MARKED, *compare(route.copier)
    result = simulate(route.cls, *scenario)
    nodes = (node for function in route.functions for node in function.nodes)
    if result.is_cut and result.events(kind) and any(isinstance(n, _BRANCHES) for n in nodes):
        result = thoroughly(route.cls, *scenario)
        if result.is_cut:
            return []
    matching = {match.subject for path in result.paths for match in path.events_of(Matches)}
    found = result.events(kind, lambda difference: difference.subject not in matching)
    return list({difference.subject: difference for difference in found}.values())


def _swapped(route: Route) -> Problem | None:
    if not (swaps := _sure(route, Swapped)):
        return None
    cls, hook = route.cls, route.hooks[0]
    moves = [(spelling(cls, swap.other), spelling(cls, swap.field)) for swap in swaps]
    return Problem(
        f"{route.copy} has the value of `{moves[0][0]}` in `{moves[0][1]}`",
        _place(route, swaps[0].trace),
        [Step(f"`{source}` comes back as `{target}`") for source, target in moves],
        "save the values in the order in which they are taken back, or pass them by name",
        subject=swaps[0].field,
        cause=(hook, swaps[0].field),
    )


def _reset(route: Route) -> Problem | None:
    resets = [reset for reset in _sure(route, Reset) if not _is_meant(route, reset)]
    if not resets:
        return None
    cls, hook, first = route.cls, route.hooks[0], resets[0]
    lost = listing(sorted(f"`{reset.parameter}`" for reset in resets))
    recorder = _recording_call(route)
    advice = f"pass {lost} on in `{hook.name}`"
    if recorder:
        advice = f"pass {lost} on to `{hook.owner.name}.__init__`"
    elif hook.name not in (*REBUILDERS, *COPIERS):
        advice = f"save and restore {lost}"
    sets = (
        Step(f"`{spelling(cls, reset.field)}` is set from `{reset.parameter}`", _store(cls, reset))
        for reset in resets[:3]
        if reset.field
    )
    return Problem(
        f"{route.copy} is back at the default for {lost}",
        recorder or _place(route, first.trace),
        [*sets, Step(f"`{hook.owner.name}.{hook.name}` leaves it out", _header(hook.function))],
        advice,
        subject=first.parameter,
        cause=(hook, first.subject),
    )


def _is_meant(route: Route, reset: Reset) -> bool:
    """Whether the hooks show that their author has thought of the field, or nothing needs it."""
    cls = route.cls
    names = {spelling(cls, reset.field).removeprefix("self."), reset.field, reset.parameter} - {""}
    if reset.parameter.startswith("_") or any(map(conventions.names_transient, names)):
        return True
    if not route.copier and conventions.names_callback(reset.parameter):
        return True  # which often cannot be pickled
    if not reset.field:
        return not _recording_call(route) or not _is_used(cls, reset.parameter)
    if reset.field.startswith("_") and not any(fields.readers(cls, reset.field)):
        return True
    functions = route.functions
    if reset.is_stored:
        if not any(_falls_back(store) for store in fields.stores(cls, reset.field)):
            return True
        functions = [function for function in functions if function.name != "__setstate__"]
    elif not reset.trace and any(map(_sifts_fields, functions)):
        return True
    return any(usage.uses(function, name) for function in functions for name in names)


def _is_used(cls: SourceClass, parameter: str) -> bool:
    init = cls.own_method("__init__")
    return bool(init and parameter in init.parameters and parameter in map(dotted_name, init.nodes))


def _falls_back(store: fields.Store) -> bool:
    """As in `self.size = state.get("size", 10)`."""
    is_lookup = isinstance(store.value, ast.Call) and last_name(store.value.func) in ("get", "pop")
    return is_lookup and store.method.name == "__setstate__"


def _sifts_fields(function: Function) -> bool:
    """Whether it starts from all the fields, so that one which is missing was taken out."""
    is_saver = function.name == "__getstate__"
    return is_saver and not {"__dict__", "vars", "super"}.isdisjoint(map(last_name, function.nodes))


def _tied(route: Route) -> Problem | None:
    cls = route.cls
    is_own = route.hooks[0].owner is cls  # an inherited `__copy__` does as `copy.copy` would
    for start in (MARKED, BUILT) if route.copier and (is_own or route.copier != "__copy__") else ():
        result = simulate(cls, start, compare(route.copier))
        for tie in result.events(Tied)[:1]:
            field = spelling(cls, tie.field)
            held = "a lambda" if tie.method == "lambda" else f"the original's `{tie.method}`"
            return Problem(
                f"{route.copy} holds {held} in `{field}`, which acts on the original",
                _place(route, tie.trace),
                [Step(f"`{route.copier}` gives the copy a function that is tied to `self`")],
                "set the field anew on the copy, to a method of the copy",
                subject=tie.field,
                cause=(route.hooks[0], tie.field),
            )
    return None


# Places


def _place(route: Route, trace: CallTrace) -> Span:
    cls = route.cls
    own = [hook.name for hook in route.hooks if hook.owner is cls]
    frame = trace.own_frame(cls)
    return frame.span if frame else cls.place_of(own[0] if own else "__init__")


def _recording_call(route: Route) -> Span | None:
    """Where its constructor hands arguments to the base whose hooks rebuild it from them."""
    init, owner = route.cls.own_method("__init__"), route.hooks[0].owner
    for node in init.nodes if init and not owner.own("__reduce__") else ():
        match node:
            case ast.Call(ast.Attribute(base, "__init__")) if init and dotted_name(base):
                if class_named(base, init.body) is owner and _records(route):
                    return init.module.span(node)
    return None


def _records(route: Route) -> bool:
    init = route.hooks[0].owner.own_method("__init__")
    return not route.hooks[0].function or bool(init and init.signature.vararg)


def _store(cls: SourceClass, reset: Reset) -> Span | None:
    stores = (store for store in fields.stores(cls, reset.field) if store.is_in_constructor)
    return next((store.method.module.span(store.value) for store in stores if store.value), None)


def _header(function: Function | None) -> Span | None:
    return function.module.header(function.node) if function else None
