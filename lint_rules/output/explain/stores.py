"""What may be put into a field or a table, on any branch and at any time."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.uses import arguments_of
from lint_rules.output.explain.leads import Leads
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass, classes_in
from lint_rules.semantic.hooks import STATE_HOOKS
from lint_rules.semantic.scope import Module
from lint_rules.syntax.trees import last_name, walk

_ADDERS = {"append", "appendleft", "add", "extend", "insert", "setdefault", "update", "put"}


class Hold(NamedTuple):
    """A field on the way to a value."""

    cls: SourceClass
    field: str  # empty for what a hook saves
    at: Expression


def by_methods(cls: SourceClass) -> Iterator[tuple[Hold, Expression]]:
    bases = (base for base in cls.lineage if not base.module.is_library)
    for method in (method for base in bases for method in base.methods if method.parameters):
        receiver = method.parameters[0]
        for place in places_with(method.body, receiver, "return", nested=False):
            for target, value in _put_by(place.part):
                if field := _field_in(target, receiver):
                    hold = Hold(cls, method.scope.mangle(field), Expression(target, place))
                    yield hold, Expression(value, place)
            saved = place.part.value if isinstance(place.part, ast.Return) else None
            is_cached = "cached_property" in " ".join(method.decorator_names)
            if saved and (is_cached or method.name in STATE_HOOKS):
                kept = Expression(saved, place)
                yield Hold(cls, method.name if is_cached else "", kept), kept


def from_outside(field: str, leads: Leads) -> Iterator[tuple[Expression, Expression, Expression]]:
    """The owner, the target and the value of each store into such a field, but through `self`."""
    for place in _places_near(field, leads):
        for target, value in _put_by(place.part):
            for read in (node for node in walk(target) if isinstance(node, ast.Attribute)):
                if read.attr == field and not usage.is_receiver(read.value, place.scope):
                    owner = Expression(read.value, place)
                    yield owner, owner.at(target), owner.at(value)


def registered(table: Expression, leads: Leads) -> Iterator[SourceClass]:
    """The classes with a decorator that stores into the table."""
    name, decorators = last_name(table.node), set()
    for place in _places_near(name, leads):
        targets = (node for target, _ in _put_by(place.part) for node in walk(target))
        owner = place.scope.owner if name in map(last_name, targets) else None
        while owner:
            decorators.add(owner.name)
            owner = owner.scope.owner
    pattern = rf"@[\w.]*\b(?:{'|'.join(decorators)})\b"
    for module in _modules_near(pattern, leads) if decorators else ():
        for cls in classes_in(module):
            if decorators & {name.rpartition(".")[2] for name in cls.block.decorator_names}:
                yield cls


def _modules_near(pattern: str, leads: Leads) -> Iterator[Module]:
    return filter(None, (leads.module(path) for path in leads.near if leads.holds(path, pattern)))


def _places_near(word: str, leads: Leads) -> Iterator[Place]:
    for module in _modules_near(rf"{word}\s*[\[.=:]", leads) if word else ():
        yield from places_with(module.scope, word)


def _put_by(part: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    for node in walk(part):
        match node:
            case ast.Assign(targets, value):
                yield from ((target, value) for target in targets)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.AugAssign(target, _, value):
                yield target, value
            case ast.Call(ast.Attribute(target, name)) if name in _ADDERS:
                yield from ((target, value) for value in arguments_of(node))


def _field_in(target: ast.expr, receiver: str) -> str:
    """`rows` of `self.rows`, and of `self.rows[key].items`."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        if isinstance(target.value, ast.Name) and target.value.id == receiver:
            return last_name(target)
        target = target.value
    return ""
