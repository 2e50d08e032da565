"""The names that a `__getattr__` must raise AttributeError for, and can without harm."""

import ast

from lint_rules.finding import Fix, Premise
from lint_rules.rules._writing import as_tuple, begin, fix_of, safe_if
from lint_rules.rules.rule import listing
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.symbolic.scenarios import (
    BLANK,
    BUILT,
    Action,
    Failure,
    Invented,
    SingledOut,
    fetch,
    guard,
    probe,
    rebuilding_routes,
    simulate,
    thoroughly,
)
from lint_rules.syntax.trees import is_dunder, walk

HOOK = "__getattr__"
Scenario = tuple[Action, ...]
_MAX_ROUNDS = 4
_FORWARDERS = ("getattr", "attrgetter", "__getattribute__", HOOK)
_BASE_FIRST = "try:\n    return super().__getattr__($name)\nexcept AttributeError:\n    pass"


def condition(name: str, guarded: list[str], *, is_one_line: bool = False) -> str:
    quoted = ", ".join(f'"{attribute}"' for attribute in guarded)
    if len(guarded) == 1:
        return f"{name} == {quoted}"
    return f"{name} in ({quoted})" if is_one_line else f"{name} in {as_tuple(guarded)}"


def add_guard(cls: SourceClass, guarded: list[str]) -> Fix | None:
    if not guarded or not (method := cls.own_method(HOOK)):
        return None
    edit = begin(method, f"if {condition('$name', guarded)}:\n    raise AttributeError($name)")
    return fix_of(f"guard {listing(f'`{name}`' for name in guarded)}", [edit])


def add_guard_safely(cls: SourceClass, guarded: list[str]) -> Fix | None:
    """For names that the hook cannot serve, and copy hooks that it only forwards by accident."""
    fix = add_guard(cls, guarded)
    if any(subclass.own(HOOK) for subclass in cls.subclasses):
        return fix  # what such a subclass has this hook serve is not followed
    premises = [Premise("hook", name) for name in guarded if is_dunder(name)]
    if "__deepcopy__" in guarded:  # a deep copy then takes in the fields that it used to leave out
        premises.append(Premise("deepcopy", "deepcopy" if _holds_more(cls) else ""))
    return safe_if(fix, cls, premises)


def _holds_more(cls: SourceClass) -> bool:
    """Whether it may hold anything but plain data, besides the one object that it wraps."""
    names: set[str] = set()
    for subclass in _with_subclasses(cls):
        methods = (method for owner in subclass.lineage for method in owner.methods)
        stores = (store for method in methods for store in fields.stored_by(method))
        names.update(store.name for store in stores if not _is_literal(store.value))
        names.update(subclass.declarations if subclass.is_record else ())
    return len(names) > 1 or not cls.is_plain


def _is_literal(node: ast.expr | None) -> bool:
    return node is not None and not any(isinstance(part, ast.Name) for part in walk(node))


def ask_base_first(cls: SourceClass) -> Fix | None:
    method = cls.own_method(HOOK)
    return fix_of(
        "ask the base's `__getattr__` first", [begin(method, _BASE_FIRST)] if method else []
    )


def against_invention(cls: SourceClass) -> list[str]:
    """The hooks that copy and pickle ask an instance for. Other dunders may be wanted."""
    hooks = _open_hooks(cls, "__deepcopy__", "__getstate__", "__setstate__")
    return hooks if cls.find("__deepcopy__") or _can_deep_copy(cls) else []


def against_recursion(cls: SourceClass, scenario: Scenario) -> list[str]:
    """The names whose guard lets the scenario succeed with a complete copy, if there are any."""
    if _may_recurse_when_whole(cls):
        return []  # a guard would end the finding, and not the recursion
    classes = _with_subclasses(cls)
    may_be_served = any(_has_further_hook(subclass, cls) for subclass in classes)
    if may_be_served and not _failures(cls, scenario, "__setstate__"):
        return ["__setstate__", *_forwarded_hooks(cls)]
    if may_be_served and any(subclass.find(HOOK, after=_owner(cls)) for subclass in classes):
        return []
    if not (needed := _needed(cls, scenario)):
        return []
    others = (name for name in _fields_a_copy_may_lack(cls) if _recurses_without(cls, name))
    invented = (event.name for event in simulate(cls, guard(*needed), *scenario).events(Invented))
    return list(dict.fromkeys([*needed, *others, *_forwarded_hooks(cls), *invented]))


def _may_recurse_when_whole(cls: SourceClass) -> bool:
    failures = (path.failure for path in simulate(cls, BUILT, probe(HOOK)).paths)
    return any(
        failure and failure.recursing and failure.repeated == failure.asked for failure in failures
    )


def _needed(cls: SourceClass, scenario: Scenario) -> list[str]:
    guarded: dict[str, None] = {}
    for _ in range(_MAX_ROUNDS):
        if not (left := _failures(cls, scenario, *guarded)):
            return list(guarded)
        for failure in left:
            if not failure.recursing:
                return []
            asked = [frame.asked for frame in failure.trace if frame.hook == HOOK and frame.asked]
            names = [*asked[1:], failure.repeated]
            guarded |= dict.fromkeys(name for name in names if not _is_served(cls, name))
    return [] if _failures(cls, scenario, "__setstate__") else ["__setstate__"]


def _failures(cls: SourceClass, scenario: Scenario, *guarded: str) -> list[Failure]:
    return [
        path.failure
        for path in simulate(cls, guard(*guarded), *scenario).paths
        if path.phase != "refill" and not (path.is_refused and path.phase == "build")
        if path.failure and (path.failure.recursing or path.failure.phase not in ("save", "remake"))
    ]


def _with_subclasses(cls: SourceClass) -> list[SourceClass]:
    return [cls, *cls.subclasses]


def _owner(cls: SourceClass) -> Class:
    return next(owner for owner in cls.mro if owner.own(HOOK))


def _has_further_hook(subclass: SourceClass, cls: SourceClass) -> bool:
    """Whether a base may serve the field: one of a subclass, or one that is mixed in later."""
    method = cls.own_method(HOOK)
    asks_base = method and any(getattr(node, "id", "") == "super" for node in method.nodes)
    is_open = asks_base and method and usage.uses(method, HOOK)
    return bool(is_open or subclass.unknown_bases or subclass.find(HOOK, after=_owner(cls)))


def _is_served(cls: SourceClass, name: str) -> bool:
    """Whether the hook itself makes the field, or finds it elsewhere, when it is missing."""
    classes = _with_subclasses(cls)
    if cls.find(name) and not fields.is_slot(cls, name):
        return False  # a property, which the hook is only asked for once it has failed
    is_field = any(fields.is_field(subclass, name) for subclass in classes)
    if not is_field or _is_set_through_hook(cls, name):
        return True  # it may be among the data in which the hook looks
    inheriting = (subclass for subclass in classes if subclass.find(HOOK) == cls.find(HOOK))
    results = [thoroughly(subclass, BUILT, fetch(name)) for subclass in inheriting]
    return any(
        result.is_cut or not all(path.failure for path in result.paths) for result in results
    )


def _is_set_through_hook(cls: SourceClass, name: str) -> bool:
    """Whether it is assigned through a `__setattr__`, which may keep it anywhere."""
    return any(
        store.is_direct
        for subclass in _with_subclasses(cls)
        if subclass.find_source("__setattr__")
        for store in fields.stores(subclass, name)
    )


def _fields_a_copy_may_lack(cls: SourceClass) -> list[str]:
    method = cls.own_method(HOOK)
    if not method:
        return []
    names = [*map(method.scope.mangle, method.own_attributes), *fields.constructed_fields(cls)]
    return [name for name in dict.fromkeys(names) if fields.is_field(cls, name)]


def _recurses_without(cls: SourceClass, name: str) -> bool:
    failures = simulate(cls, BUILT, fetch(name)).failures
    return any(failure.repeated == name for failure in failures) and not _is_served(cls, name)


def _forwarded_hooks(cls: SourceClass) -> list[str]:
    """Those that the hook would fetch from what it wraps, so that a copy loses the wrapper."""
    hooks = ["__deepcopy__"] if _can_deep_copy(cls) else []
    if cls.target < (3, 11):
        hooks.append("__getstate__")
    return [name for name in _open_hooks(cls, *hooks) if _may_answer(cls, name)]


def _open_hooks(cls: SourceClass, *hooks: str) -> list[str]:
    """Those that the class neither defines nor answers by name, on purpose."""
    paths = simulate(cls, BUILT, probe(HOOK)).paths
    deliberate = {event.name for path in paths for event in path.events_of(SingledOut)}
    return [name for name in hooks if name not in deliberate and not cls.find_source(name)]


def _may_answer(cls: SourceClass, name: str) -> bool:
    if any(not path.failure for path in simulate(cls, BUILT, fetch(name)).paths):
        return True
    failures = simulate(cls, BLANK, fetch(name)).failures
    traces = (failure.trace for failure in failures if failure.recursing)
    functions = {frame.function for trace in traces for frame in trace if frame.function}
    return any(usage.calls(function, *_FORWARDERS) for function in functions)


def _can_deep_copy(cls: SourceClass) -> bool:
    """With a lock, say, `deepcopy` only works for as long as the hook answers for it."""
    return all(
        subclass.find("__deepcopy__") or "deepcopy" in rebuilding_routes(subclass)
        for subclass in _with_subclasses(cls)
    )


def changes_class(cls: SourceClass) -> bool:
    """Whether an instance in use may become one of another class."""
    return any(store.method.name != "__setstate__" for store in fields.stores(cls, "__class__"))


def is_never_copied(cls: SourceClass) -> bool:
    """Whether it always holds what `deepcopy` refuses, and its file makes no shallow copy."""
    if cls.find("__deepcopy__") or "deepcopy" in rebuilding_routes(cls):
        return False
    from lint_rules.dataflow import sent  # which few files need

    return all(call.sink.by != "copy" for call in sent.calls_sending(cls))
