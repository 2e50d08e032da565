"""Properties whose getter or setter may lead back to itself."""

import ast
from collections.abc import Iterator

from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name

MAX_RING = 4  # functions

Use = tuple[str, bool]  # an attribute of `self`, and whether it is assigned


def rings(cls: SourceClass) -> Iterator[tuple[SourceClass, Use]]:
    """The accessors of its own that a chain of uses comes back to, in it or in a subclass."""
    for use, accessor in _accessors(cls).items():
        names = _names_behind(cls, accessor.block)  # which rules most out with nothing parsed
        subclasses = (
            subclass for subclass in cls.subclasses if _may_hold(names, *_functions(subclass))
        )
        for host in cls, *subclasses:
            behind = names if host is cls else _names_behind(host, accessor.block)
            is_same = _may_hold(behind, use[0]) and _function(host, use) is accessor
            if is_same and use in _reach(host, use) and (host is cls or _alters(host, cls, use)):
                yield host, use


def _alters(subclass: SourceClass, cls: SourceClass, start: Use) -> bool:
    return any(name in _functions(subclass) for name, _ in _reach(cls, start) if name != start[0])


def _may_hold(names: set[str] | None, *wanted: str) -> bool:
    return names is None or not names.isdisjoint(wanted)


def _names_behind(cls: SourceClass, start: Block) -> set[str] | None:
    """Names among which are all that a chain of uses leads to, if text can tell."""
    reached: set[str] = set()
    blocks = [start]
    for _ in range(MAX_RING):
        latest: set[str] = set()
        for block in blocks:
            if block.attributes is None:
                return None
            latest |= block.attributes - reached
        reached |= latest
        blocks = [block for name in latest for block in _nearest(cls, name)]
    return reached


def _nearest(cls: SourceClass, name: str) -> list[Block]:
    for owner in cls.lineage:
        if found := _functions(owner).get(name):
            return found
    return []


@memoised
def _functions(cls: SourceClass) -> dict[str, list[Block]]:
    """For the names that it defines, the functions that a use may run."""
    found: dict[str, list[Block]] = {}
    for block in _running(cls):
        if block.keyword == "def":
            found.setdefault(block.name, []).append(block)
        for (name, _), function in () if block.keyword else _assigned_in(cls, block):
            found.setdefault(name, []).append(function.block)
    return found


def _running(cls: SourceClass) -> Iterator[Block]:
    return (block for block, branch in cls.body.blocks if not branch or branch.runs is not False)


@memoised
def _accessors(cls: SourceClass) -> dict[Use, Function]:
    found: dict[Use, Function] = {}
    for block in _running(cls):
        if block.keyword == "def" and block.decorator_names:
            method = cls.body.define(block)
            is_setter = f"{method.name}.setter" in method.decorator_names
            if isinstance(method, Function) and (is_setter or method.is_getter):
                found[method.name, is_setter] = method
        elif not block.keyword:
            found.update(_assigned_in(cls, block))
    return found


def _assigned_in(cls: SourceClass, block: Block) -> Iterator[tuple[Use, Function]]:
    """The accessors in `name = property(getter, setter)`."""
    for node in block.statements if block.mentions("property", usage.CALLED) else ():
        for target in getattr(node, "targets", None) or [getattr(node, "target", node)]:
            member = cls.own(name) if (name := dotted_name(target)) else None
            call = member.symbol.value if member and isinstance(member.symbol, Assigned) else None
            if isinstance(call, ast.Call) and dotted_name(call.func) == "property":
                keywords = ((keyword.arg, keyword.value) for keyword in call.keywords)
                for part, given in *zip(("fget", "fset"), call.args, strict=False), *keywords:
                    function = cls.body.resolve(given)
                    if part in ("fget", "fset") and isinstance(function, Function):
                        yield (name, part == "fset"), function


def _reach(cls: SourceClass, start: Use) -> set[Use]:
    reached: set[Use] = set()
    latest = {start}
    for _ in range(MAX_RING):
        functions = filter(None, (_function(cls, use) for use in latest))
        latest = {use for function in functions for use in _used(function)} - reached
        reached |= latest
    return reached


@memoised
def _function(cls: SourceClass, use: Use) -> Function | None:
    """What the use runs."""
    name, is_store = use
    for owner in cls.lineage:
        if name in owner.member_names and owner.own(name):
            return _accessors(owner).get(use) or (None if is_store else owner.own_method(name))
    return None


def _used(function: Function) -> set[Use]:
    found = {(store.name, True) for store in fields.stored_by(function)}
    for node in function.nodes:
        match node:
            case ast.Attribute(value=owner, attr=name, ctx=ast.Load()):
                if [dotted_name(owner)] == function.parameters[:1]:
                    found.add((name, False))
            case ast.AugAssign(target=ast.Attribute(attr=name)):
                found.add((name, False))
            case ast.Call(ast.Name("getattr" | "hasattr"), [_, ast.Constant(str(name)), *_]):
                found.add((name, False))
    return found
