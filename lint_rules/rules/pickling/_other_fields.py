"""A copy whose fields are swapped, back at their defaults, or tied to the original."""

import ast
from collections.abc import Iterator
from typing import TypeVar

from lint_rules.finding import Span
from lint_rules.rules.candidates import may_copy_closure
from lint_rules.rules.pickling._routes import COPIERS, NO_TEST, Route, header
from lint_rules.rules.rule import Problem, SourceClass, Step, listing, spelling
from lint_rules.semantic import conventions, fields, patches, usage
from lint_rules.semantic.classes import Class, class_named
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import REBUILDERS, SAVERS
from lint_rules.symbolic.scenarios import (
    BUILT,
    CLOSURES,
    CONSTRUCT,
    MARKED,
    Forked,
    Matches,
    Remade,
    Reset,
    Swapped,
    Tied,
    compare,
    once,
    simulate,
)
from lint_rules.symbolic.traces import CallTrace
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, walk

Difference = TypeVar("Difference", Reset, Swapped)


def misplaced(route: Route) -> Problem | None:
    if not _may_mix_fields(route) or _matches_at_once(route):
        return None
    return _swapped(route) or _reset(route)


def _matches_at_once(route: Route) -> bool:
    """A difference has to show on every path, so the constructor's first can rule it out."""
    paths = simulate(route.cls, once(MARKED), compare(route.copier)).paths
    resets = (reset for path in paths for reset in path.events_of(Reset))
    is_swapped = any(path.events_of(Swapped) for path in paths)
    return not is_swapped and all(_is_meant(route, reset) for reset in resets)


def _may_mix_fields(route: Route) -> bool:
    """Most classes cannot, which shows without running a constructor."""
    cls, owners = route.cls, {hook.owner for hook in route.hooks}
    if any(_takes_all(hook.function) for hook in route.hooks if hook.function):
        return False
    if cls in owners:
        return _is_at_work(cls, route.copier) and (
            _is_suspect(route) or _calls_class(cls, route.copier)
        )
    if cls.own("__init__") and _records(route):
        return any(_calls_class(owner, route.copier) for owner in owners)
    # A hook that works its arguments out, as from `fields(self)`, keeps up with any subclass.
    is_built_anew = len(cls.bases) > 1 or cls.generates_init or cls.own("__init__")
    return bool(is_built_anew) and any(_lists_arguments(owner, route.copier) for owner in owners)


@memoised
def _takes_all(hook: Function) -> bool:
    """Whether a hook that makes the copy goes through all the fields, and so misses none."""
    owner = hook.scope.owner
    if hook.name not in (*COPIERS, *patches.REDUCERS) or not isinstance(owner, SourceClass):
        return False
    functions = filter(None, (hook, *map(owner.own_method, hook.own_attributes)))
    names = (last_name(node) for function in functions for node in function.nodes)
    return not {"__dict__", "vars"}.isdisjoint(names)


def _is_at_work(cls: SourceClass, copier: str) -> bool:
    """Whether a copy hook makes the new object itself, or a method beside it does."""
    if (hook := cls.own_method(copier) if copier else None) is None:
        return True
    makers = {"__new__", *(base.name for base in cls.lineage)}
    return any(
        last_name(node.func) in makers or usage.is_own_class(node.func, function.body)
        for function in filter(None, (hook, *map(cls.own_method, hook.own_attributes)))
        for node in function.nodes
        if isinstance(node, ast.Call)
    )


def _is_suspect(route: Route) -> bool:
    """Whether its own hooks may, without calling the class."""
    cls = route.cls
    if any(made.is_doubtful for made in _remade(cls, route.copier)):
        return True
    if route.copier:
        return False
    restorer = cls.own_method("__setstate__")
    has_arguments = cls.derives_from("builtins.BaseException") or cls.own("__new__")
    is_told_how = has_arguments and any(map(cls.own, REBUILDERS))
    return bool(is_told_how or (restorer and any(map(_falls_back, fields.stored_by(restorer)))))


@memoised
def _calls_class(owner: Class, copier: str) -> bool:
    """Whether its hooks run the constructor of whichever class has inherited them."""
    if not isinstance(owner, SourceClass):
        return True
    if not copier and (restorer := owner.own_method("__setstate__")):
        for callee in (node.func for node in restorer.nodes if isinstance(node, ast.Call)):
            if last_name(callee) == "__init__" or usage.is_own_class(callee, restorer.body):
                return True
    is_maker = copier or any(map(owner.own, patches.REDUCERS))
    return bool(is_maker) and any(made.by_call for made in _remade(owner, copier))


@memoised
def _lists_arguments(owner: Class, copier: str) -> bool:
    if not isinstance(owner, SourceClass) or not _is_at_work(owner, copier):
        return False
    if not _calls_class(owner, copier):
        return False
    if not copier and not any(map(owner.own, patches.REDUCERS)):
        return True  # its `__setstate__` spells them out
    stops = simulate(owner, BUILT, compare(copier)).stops
    return not stops and not any(made.is_open for made in _remade(owner, copier))


def _remade(cls: SourceClass, copier: str) -> list[Remade]:
    paths = simulate(cls, BUILT, compare(copier)).paths
    return [made for path in paths for made in path.events_of(Remade)]


def _sure(route: Route, kind: type[Difference]) -> list[Difference]:
    """The differences that every path shows, if it sets the field at all."""
    result = simulate(route.cls, MARKED, compare(route.copier))
    is_partial = result.stops and any(path.events_of(Forked) for path in result.paths)
    matching = {match.subject for path in result.paths for match in path.events_of(Matches)}
    found = result.events(kind, lambda difference: difference.subject not in matching)
    if is_partial:  # no path restores a field that `__setstate__` has no name for
        found = [absent for absent in found if not absent.trace and _restores_by_name(route)]
    return list({difference.subject: difference for difference in found}.values())


def _restores_by_name(route: Route) -> bool:
    return _only_saves(route) and not any(map(fields.sets_computed_fields, route.functions))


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
    advice = f"give {lost} to the new object in `{hook.name}`"
    if recorder:
        advice = f"pass {lost} on to `{hook.owner.name}.__init__`"
    elif hook.name not in (*REBUILDERS, *COPIERS):
        advice = f"save and restore {lost}"
    sets = (
        Step(f"`{spelling(cls, reset.field)}` depends on `{reset.parameter}`", _store(cls, reset))
        for reset in resets[:3]
        if reset.field
    )
    return Problem(
        f"{route.copy} is back at the default for {lost}",
        recorder or _place(route, first.trace),
        [*sets, Step(f"`{hook.owner.name}.{hook.name}` leaves it out", header(hook.function))],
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
        return not _matters(route, reset)
    if reset.field.startswith("_") and not any(fields.readers(cls, reset.field)):
        return True
    if any(map(_fills_on_demand, fields.stores(cls, reset.field))):
        return True
    functions = route.functions
    if reset.is_stored:
        if not any(_falls_back(store) for store in fields.stores(cls, reset.field)):
            return True
        functions = [function for function in functions if function.name != "__setstate__"]
    elif not reset.trace and any(map(_sifts_fields, functions)):
        return True
    elif _only_saves(route):
        functions = [function for function in functions if function.name == "__setstate__"]
    return any(usage.uses(function, name) for function in functions for name in names)


def _only_saves(route: Route) -> bool:
    """Whether `__getstate__` names fields to save them, so that `__setstate__` alone drops any."""
    is_pair = {hook.name for hook in route.hooks} == {"__getstate__", "__setstate__"}
    return is_pair and not any(map(_sifts_fields, route.functions))


def _matters(route: Route, reset: Reset) -> bool:
    """Whether an argument that no field is seen to hold is a setting that the copy goes without."""
    init = route.cls.own_method("__init__")
    if init is None or reset.parameter not in init.parameters:
        return False
    if _recording_call(route):
        return reset.parameter in map(dotted_name, init.nodes)
    calls = (node for node in init.nodes if isinstance(node, ast.Call))
    options = (  # the first argument of a base is often its contents
        dotted_name(given.value if isinstance(given, ast.keyword) else given)
        for call in calls
        if last_name(call.func) == "__init__"
        for given in (*call.args[1 + bool(dotted_name(call.func)) :], *call.keywords)
    )
    is_named = any(usage.uses(function, reset.parameter) for function in route.functions)
    return not reset.is_stored and not is_named and reset.parameter in options


def _fills_on_demand(store: fields.Store) -> bool:
    """As in `if self._size is None: self._size = ...`, so that the argument only spares work."""
    tests = (node.test for node in store.method.nodes if isinstance(node, ast.If))
    tested = (store.method.scope.mangle(last_name(node)) for test in tests for node in walk(test))
    is_computed = not store.is_in_constructor and not isinstance(
        store.value, ast.Constant | ast.Name
    )
    return is_computed and store.name in tested


def _falls_back(store: fields.Store) -> bool:
    """As in `self.size = state.get("size", 10)`."""
    is_lookup = isinstance(store.value, ast.Call) and last_name(store.value.func) in ("get", "pop")
    return is_lookup and store.method.name == "__setstate__"


def _sifts_fields(function: Function) -> bool:
    """Whether it starts from all the fields, so that one which is missing was taken out."""
    is_saver = function.name == "__getstate__"
    return is_saver and not {"__dict__", "vars", "super"}.isdisjoint(map(last_name, function.nodes))


def tied(route: Route) -> Problem | None:
    cls = route.cls
    if not route.copier or route.hooks[0].owner is not cls:
        return None
    hook = route.hooks[0].function
    starts = [MARKED] if _is_at_work(cls, route.copier) and _keeps_function(cls) else []
    starts += (
        [BUILT] if hook and any(_hands_on(cls, hook, part) for part in hook.statements) else []
    )
    for start in starts:
        result = simulate(cls, start, compare(route.copier))
        for tie in result.events(Tied)[:1]:
            return _tie_problem(route, tie, f"`{route.copier}` gives it to the copy as it is")
    return None


def closures(cls: SourceClass) -> Iterator[Problem]:
    """Those over an instance that its own file deep-copies, with no hook to make them anew."""
    if not may_copy_closure(cls) or any(map(cls.find_source, SAVERS)) or not _keeps_function(cls):
        return
    from lint_rules.dataflow import sent  # which few files need

    if not any(call.sink.by == "deepcopy" for call in sent.calls_sending(cls)):
        return
    for tie in simulate(cls, CONSTRUCT, CLOSURES).events(Tied):
        stores = fields.stores(cls, tie.field)
        if len(stores) == 1 and not usage.sets_on_others(cls.module, tie.field):
            yield _tie_problem(
                Route(cls, "__deepcopy__"), tie, "`deepcopy` does not copy functions"
            )._replace(proof=NO_TEST, shows_on="copy", shows_under=["deepcopy"])
            return


def _tie_problem(route: Route, tie: Tied, why: str) -> Problem:
    field = spelling(route.cls, tie.field)
    held = "a lambda" if tie.method == "lambda" else f"the original's `{tie.method}`"
    how = "set the field anew on the copy, to" if route.hooks else "make it"
    return Problem(
        f"{route.copy} holds {held} in `{field}`, which acts on the original",
        _place(route, tie.trace),
        [Step(why)],
        f"{how} a method of the {'copy' if route.hooks else 'class'}",
        subject=tie.field,
        cause=(route.cls.find(route.copier), tie.field),
    )


def _keeps_function(cls: SourceClass) -> bool:
    """Whether a constructor may store a method of the instance, or a closure."""
    inits = filter(None, (base.own_method("__init__") for base in cls.lineage))
    stores = (store for init in inits for store in fields.stored_by(init))
    return any(_hands_on(cls, store.method, store.value) for store in stores if store.value)


def _hands_on(cls: SourceClass, method: Function, code: ast.AST) -> bool:
    """Whether a part of the method uses a method or a closure without calling it."""
    local = {node.name for node in method.nodes if isinstance(node, ast.FunctionDef)}
    called = {node.func for node in walk(code) if isinstance(node, ast.Call)}
    kept = (node for node in walk(code) if node not in called)
    return any(_is_function(cls, method, node) or dotted_name(node) in local for node in kept)


def _is_function(cls: SourceClass, init: Function, node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute) and usage.is_receiver(node.value, init.body):
        member = cls.find(init.scope.mangle(node.attr))
        return bool(member and member.function and not member.function.decorator_names)
    return isinstance(node, ast.Lambda)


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
    """The assignment in a method that takes the argument, or else in a setter."""
    stores = fields.stores(cls, reset.field)
    given = [store for store in stores if reset.parameter in store.method.parameters]
    places = (
        store.method.module.span(store.value) for store in given or stores[::-1] if store.value
    )
    return next(places, None)
