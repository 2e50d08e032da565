"""What an inherited hook uses of an object, and whether a subclass changes any of that.

A hook is simulated in the class that defines it. A subclass that changes nothing which the hook
uses would fail in the same way or not at all, so it is not simulated again.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.semantic import chains, fields
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.memo import memoised
from lint_rules.syntax.trees import dotted_name, walk

_SAVERS = {"__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"}
_SAVERS |= {"__copy__", "__deepcopy__"}
HOOKS = {*_SAVERS, "__getnewargs__", "__getattr__", "__getattribute__", "__setattr__"}
MAX_DEPTH = 3  # methods, from the hook on, in which it is looked for what the hook uses
_SAVERS = {
    "__getstate__",
    "__setstate__",
    "__reduce__",
    "__reduce_ex__",
    "__copy__",
    "__deepcopy__",
}
_EVERY_FIELD = "__dict__"


class _Uses(NamedTuple):
    """What a hook uses of an instance, by what the base class makes of each name."""

    methods: set[str]
    fields: set[str]  # which a constructor sets
    lacking: set[str]  # read, and left for a subclass to supply
    others: set[str]  # quoted, and neither a member nor a field
    lists_fields: bool  # it saves or restores the fields that it names, and so no other


@memoised
def inherits_hooks(cls: Class) -> bool:
    """Whether it has hooks, and all of them from its bases."""
    return not _has_hooks(cls) and any(map(_has_hooks, cls.lineage))


@memoised
def _has_hooks(cls: Class) -> bool:
    return any(map(cls.own, HOOKS))


def changes(cls: SourceClass, hook: str) -> bool:
    """Whether it changes what an inherited hook uses: its bases, a method, or a field."""
    base = cls.bases[0] if len(cls.bases) == 1 else _bringer(cls, hook)
    added = [cls] if len(cls.bases) == 1 else [c for c in cls.mro if c not in base.mro]
    uses = _uses(base, hook)
    return uses is None or any(_changes(newcomer, base, uses) for newcomer in added)


def _bringer(cls: SourceClass, hook: str) -> Class:
    return next((base for base in cls.bases if base.find_source(hook)), cls.bases[0])


def _changes(cls: Class, base: Class, uses: _Uses) -> bool:
    if not isinstance(cls, SourceClass):
        return cls.qualified_name not in ("abc.ABC", "typing.Protocol")
    if uses.lacking and len(base.lineage) == 1:
        return True  # the first subclass completes the base, or fails to
    if any(map(cls.own, (*uses.methods, *uses.fields, *uses.lacking))):
        return True
    if any(fields.own_stores(cls, name) for name in (*uses.lacking, *uses.others)):
        return True
    if uses.lists_fields and (cls.slots or fields.constructed_by(cls, False)):
        return True
    return bool(uses.fields) and _runs_before_base(cls)


@memoised
def _runs_before_base(cls: SourceClass) -> bool:
    """Whether its constructor does anything to the instance before that of the base has run."""
    if (init := cls.own_method("__init__")) is None:
        return cls.generates_init
    for statement in init.statements:
        if isinstance(statement, ast.Expr) and chains.calls_next(statement.value, "__init__"):
            return False
        for node in walk(statement):
            if isinstance(node, ast.Raise) or [getattr(node, "id", "")] == init.parameters[:1]:
                return True
    return True


@memoised
def _uses(base: Class, hook: str) -> _Uses | None:
    """None if that cannot be told, as for a hook that is no plain function."""
    member = base.find_source(hook)
    if member is None or member.function is None:
        return None if member else _Uses(set(), set(), set(), set(), lists_fields=False)
    read: set[str] = set()
    quoted: set[str] = set()
    latest = {hook}
    for _ in range(MAX_DEPTH):
        found = [_names_in(method) for name in latest for method in _definitions(base, name)]
        latest = {name for attributes, _ in found for name in attributes} - read
        read |= latest
        quoted.update(*(strings for _, strings in found))
    members = {name: base.find(name) for name in read | quoted if base.find(name)}
    stores = {name: fields.stores(base, name) for name in (read | quoted) - members.keys()}
    absent = {name for name in stores if not fields.is_field(base, name) and name[-2:] != "__"}
    if chains.calls_super(member) and not base.find(hook, after=member.owner):
        absent.add(hook)
        read.add(hook)
    return _Uses(
        methods={name for name in members if getattr(members[name], "function", None)}
        - {hook, "__init__"},
        fields={name for name in stores if any(s.is_in_constructor for s in stores[name])},
        lacking=absent & read,
        others=absent - read,
        lists_fields=hook in _SAVERS and _EVERY_FIELD not in read,
    )


def _definitions(cls: Class, name: str) -> Iterator[Function]:
    """The method that runs, and those that it may reach through `super()`."""
    for owner in cls.lineage:
        if (member := owner.own(name)) and member.function:
            yield member.function
            if not member.function.block.mentions(name):
                return


def _names_in(method: Function) -> tuple[set[str], set[str]]:
    """The attributes that it uses on its receiver, and the names that it quotes."""
    read = set(map(method.scope.mangle, method.own_attributes))
    quoted = set()
    for node in method.nodes:
        match node:
            case ast.Constant(str(text)) if text.isidentifier():
                quoted.add(text)
            case ast.Call(ast.Attribute(ast.Call(ast.Name("super")), name)) if name in _SAVERS:
                read.add(_EVERY_FIELD)
            case ast.Call(function) if dotted_name(function) in ("vars", "setattr"):
                read.add(_EVERY_FIELD)
    return read, quoted
