"""What an inherited hook uses of an object, and whether a subclass changes any of that.

A hook is simulated in the class that defines it. A subclass that changes nothing which the hook
uses would fail in the same way or not at all, so it is not simulated again.
"""

import ast
import builtins
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lint_rules.semantic import chains, fields, records
from lint_rules.semantic.classes import Class, Member, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.patches import REDUCERS, may_gain
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, is_dunder, last_name, walk

PICKLE_HOOKS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__")
REBUILDERS = (*REDUCERS, "__getnewargs__", "__getnewargs_ex__")  # which give a copy's arguments
STATE_HOOKS = ("__getstate__", *REDUCERS)  # which choose what is saved
_RESTORERS = ("__setstate__", *REDUCERS)
_COPIERS = ("__copy__", "__deepcopy__")
SAVERS = {*PICKLE_HOOKS, *_COPIERS}
HOOKS = {*SAVERS, "__getnewargs__", "__getattr__", "__getattribute__", "__setattr__"}


class _Uses(NamedTuple):
    """What a hook, and the methods that it calls, use of an instance of the base class."""

    methods: set[str]
    getters: set[str]  # which stand for fields
    fields: set[str]  # which `__init__` sets
    lacking: set[str]  # read, and left for a subclass to supply
    keys: set[str]  # quoted or optional, and neither a member nor a field
    picks_fields: bool  # it saves or restores some fields by name, and so no new one


@memoised
def inherits_hooks(cls: Class) -> bool:
    """Whether it has hooks, and all of them from its bases."""
    return not _has_hooks(cls) and any(map(_has_hooks, cls.lineage))


@memoised
def _has_hooks(cls: Class) -> bool:
    return any(map(cls.own, HOOKS))


def changes(cls: SourceClass, hook: str) -> bool:
    """Whether it changes what an inherited hook uses: its bases, a method, or a field."""
    return changes_code(cls, hook) or _any_newcomer(cls, hook, _changes_state)


def adds_fields(cls: SourceClass, hook: str) -> bool:
    """Whether it sets a field that an inherited pickle or copy hook may leave out."""
    return _any_newcomer(cls, hook, _adds_fields)


def changes_code(cls: SourceClass, hook: str) -> bool:
    """Whether the hook is its own, or may act unlike the base's on a finished instance."""
    return bool(cls.own(hook)) or _any_newcomer(cls, hook, _changes_code)


@memoised
def _any_newcomer(
    cls: SourceClass, hook: str, test: Callable[[SourceClass, Class, str, _Uses], bool]
) -> bool:
    """Whether the test holds for a class that the base with the hook does not have in its MRO."""
    base = next((base for base in cls.bases if base.find_source(hook)), None)
    if base is None or (uses := _uses(base, hook)) is None:
        return base is not None and len(cls.bases) > 1
    added = [cls] if len(cls.bases) == 1 else [c for c in cls.mro if c not in base.mro]
    return any(
        test(newcomer, base, hook, uses)
        if isinstance(newcomer, SourceClass)
        else newcomer.qualified_name not in ("abc.ABC", "typing.Protocol")
        for newcomer in added
    )


def _changes_code(cls: SourceClass, base: Class, hook: str, uses: _Uses) -> bool:
    if uses.lacking and len(base.lineage) == 1:
        return True  # the first subclass completes the base, or fails to
    return any(map(cls.own, (*uses.methods, *uses.fields, *uses.lacking)))


def _changes_state(cls: SourceClass, base: Class, hook: str, uses: _Uses) -> bool:
    getters = (cls.own(name) for name in uses.getters)
    if not all(map(_is_inert, getters)) and not any(map(base.find_source, REDUCERS)):
        return True  # a copy meets them before it has its fields
    if any(fields.own_stores(cls, name) for name in (*uses.lacking, *uses.keys)):
        return True
    if hook == "__setattr__" and not any(map(base.find_source, _RESTORERS)) and cls.slots:
        return True  # which Python gives to a copy by assignment
    if hook not in _COPIERS and _is_mixin(base) and _constructs_fields(cls):
        return True
    return bool(uses.fields) and _meets_hook_early(cls, hook)


def _adds_fields(cls: SourceClass, base: Class, hook: str, uses: _Uses) -> bool:
    return (uses.picks_fields or _is_mixin(base)) and _constructs_fields(cls)


def _constructs_fields(cls: SourceClass) -> bool:
    return bool((cls.own("__init__") or cls.is_record) and fields.constructed_by(cls))


def _is_inert(member: Member | None) -> bool:
    """Whether it is absent or a constant, so that to read it runs no code."""
    return member is None or isinstance(getattr(member.symbol, "value", None), ast.Constant)


@memoised
def _is_mixin(cls: Class) -> bool:
    """Whether it stands alone with no constructor, so that its hooks met no real instance."""
    only, *others = cls.lineage
    return not others and not only.is_record and not any(map(only.own, fields.CONSTRUCTORS))


def _meets_hook_early(cls: SourceClass, hook: str) -> bool:
    """Whether its constructor can lead to the hook before that of the base has run, or skips it."""
    if (init := cls.own_method("__init__")) is None:
        return cls.generates_init
    for statement in init.node.body:
        nodes = list(walk(statement))
        if any(isinstance(node, ast.Attribute) and node.attr == "__init__" for node in nodes):
            return not isinstance(statement, ast.Expr)  # on some branches only
        if hook not in SAVERS and any(_leads_to(hook, node, init, cls) for node in nodes):
            return True
    return True


def _leads_to(hook: str, node: ast.AST, init: Function, cls: SourceClass) -> bool:
    if hook == "__del__":
        return isinstance(node, ast.Raise | ast.Assert | ast.Call)
    if not isinstance(node, ast.Attribute) or [dotted_name(node.value)] != init.parameters[:1]:
        return False
    if isinstance(node.ctx, ast.Store):
        return hook != "__getattr__"
    return hook != "__getattr__" or not (cls.find(node.attr) or fields.own_stores(cls, node.attr))


@memoised
def _uses(base: Class, hook: str) -> _Uses | None:
    """None for a hook that is no plain function."""
    found = base.find_source(hook)
    if found is None or found.function is None:
        return None
    if isinstance(base, SourceClass) and len(base.bases) == 1 and not changes(base, hook):
        return _uses(base.bases[0], hook)
    hooks = list(_definitions(base, hook))
    called = {name for method in hooks for name in _attributes(method)}
    methods = {*hooks, *(method for name in called for method in _definitions(base, name))}
    read = {name for method in methods for name in _attributes(method)} - {hook, "__init__"}
    quoted = {name for method in hooks for name in _quoted(method)}
    others = {name for name in read | quoted if not base.find(name) and not is_dunder(name)}
    absent = {name for name in others if not (fields.is_field(base, name) or may_gain(base, name))}
    needed = read.difference(*map(_tested_for, methods))
    lacks_follower = chains.calls_super(found) and not base.find(hook, after=found.owner)
    functions = {name: getattr(base.find(name), "function", None) for name in read}
    return _Uses(
        methods={name for name, code in functions.items() if code and not code.is_getter},
        getters={name for name, code in functions.items() if code and code.is_getter},
        fields={name for name in others if _is_set_by_init(base, name)},
        lacking=(absent & needed) | ({hook} if lacks_follower else set()),
        keys=absent - needed,
        picks_fields=hook in SAVERS and not any(map(_takes_every_field, methods)),
    )


def is_made_alike(cls: SourceClass, hook: str) -> bool:
    """Whether an unfinished instance meets an inherited hook just as one of its base class does."""
    has_own_way = len(cls.bases) > 1 or any(map(cls.own, ("__init__", *PICKLE_HOOKS)))
    return not has_own_way and not changes_code(cls, hook)


def is_rebuilt_alike(cls: SourceClass, owner: SourceClass, counts: set[int]) -> bool:
    """Whether it is saved as the base with the reducer is, and takes as many arguments as that."""
    reducers = list(filter(owner.find_source, REBUILDERS))
    for subclass in cls.lineage[: cls.lineage.index(owner)]:
        if len(subclass.bases) > 1 or subclass.own("__new__"):
            return False
        if any(changes_code(subclass, hook) for hook in reducers):
            return False
    return all(records.takes(cls, count) for count in counts)


def _is_set_by_init(cls: Class, field: str) -> bool:
    stores = fields.stores(cls, field)
    return any(store.method.name == "__init__" for store in stores) or (
        bool(stores) and not any(store.is_in_constructor for store in stores)  # by its helper
    )


def _definitions(cls: Class, name: str) -> Iterator[Function]:
    """The method that runs, and those that it may reach through `super()`."""
    for owner in cls.lineage:
        if (member := owner.own(name)) and member.function:
            yield member.function
            if name not in (getattr(node, "attr", "") for node in member.function.nodes):
                return


@memoised
def _attributes(method: Function) -> set[str]:
    """Those that it uses on its receiver."""
    names = set(map(method.scope.mangle, method.own_attributes))
    for node in method.nodes:
        match node:
            case ast.Call(ast.Name("getattr" | "hasattr"), [owner, ast.Constant(str(name)), *_]):
                names.update([name] if [dotted_name(owner)] == method.parameters[:1] else ())
    return names


def _quoted(method: Function) -> Iterator[str]:
    values = (node.value for node in method.nodes if isinstance(node, ast.Constant))
    return (value for value in values if isinstance(value, str) and value.isidentifier())


def _tested_for(method: Function) -> set[str]:
    """The names that it can do without, as it asks first: `if "name" in self.fields`."""
    tests = (node for node in method.nodes if isinstance(node, ast.Compare))
    sought = (test.left for test in tests if isinstance(test.ops[0], ast.In))
    return {str(node.value) for node in sought if isinstance(node, ast.Constant)}


@memoised
def _takes_every_field(method: Function) -> bool:
    """Whether it goes by the whole dict, or leaves the fields to Python or to the constructor."""
    names = set(map(last_name, method.nodes))
    for node in method.nodes:
        match node:
            case ast.Attribute(ast.Name(), "startswith"):  # it sifts the keys
                return False
    calls = (node for node in method.nodes if isinstance(node, ast.Call))
    for call in (call for call in calls if not hasattr(builtins, dotted_name(call.func))):
        if method.parameters[:1] in ([dotted_name(argument)] for argument in call.args):
            return True  # it hands the whole object on
    calls_class = not names.isdisjoint(("__class__", "type")) and "__new__" not in names
    return calls_class or not names.isdisjoint(("__dict__", "vars", "setattr", "copy", *SAVERS))
