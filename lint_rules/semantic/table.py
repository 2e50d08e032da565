"""A module's symbol table: every use of a name, as one of a few kinds of reference.

It is filled on demand. Text tells which statements may hold a name, each of those is visited once,
and every later question about it is a look-up.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from lint_rules.semantic.scope import Scope
from lint_rules.syntax import search
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import Context
from lint_rules.syntax.trees import last_name, walk

Kind = Literal["attribute", "call", "growth", "keyword", "string"]
Change = Literal["attribute", "growth", "removal"]
_CONTEXTS: dict[Kind, Context | None] = {
    "attribute": search.USED,
    "call": search.CALLED,
    "growth": search.GROWN,
    "keyword": None,
    "string": search.QUOTED,
}
_ADDERS = ("add", "append", "extend", "insert", "setdefault", "update")
_MAY_STORE = {ast.Assign, ast.AnnAssign, ast.Attribute, ast.Subscript, ast.Call}


class Assignment(NamedTuple):
    """A store to an attribute, however it is spelled."""

    owner: ast.expr | None  # None in `super().__setattr__(...)`
    name: str  # empty where it is computed
    value: ast.expr | None  # None where it is no single expression
    is_direct: bool = False  # spelled `owner.name = ...`


def parts_with(
    scope: Scope, word: str, context: Context | None = None
) -> Iterator[tuple[Scope, ast.AST]]:
    """The simple statements and the clauses' headers, at any depth, that may hold the word."""
    for block, _ in scope.blocks_with(word, context=context):
        if block.name:
            yield from parts_with(scope.define(block).body, word, context)
        else:
            for part in block.parts:
                yield scope, part


def references(within: Scope, kind: Kind, name: str) -> Iterator[tuple[Scope, ast.AST]]:
    """The nodes that use the name in that way, at any depth, each with its own scope."""
    for scope, part in parts_with(within, name, _CONTEXTS[kind]):
        yield from ((scope, node) for node in _references_in(scope, part).get((kind, name), ()))


def stores(
    within: Scope, word: str, context: Context = search.STORED
) -> Iterator[tuple[Scope, Assignment]]:
    """Stores among which are all those to an attribute that is spelled with the word."""
    for scope, part in parts_with(within, word, context):
        yield from ((scope, store) for store in _stores_in(scope, part))


@memoised
def _references_in(scope: Scope, part: ast.AST) -> dict[tuple[Kind, str], list[ast.AST]]:
    table: dict[tuple[Kind, str], list[ast.AST]] = {}
    for node in walk(part):
        for key in _kinds_of(node):
            table.setdefault(key, []).append(node)
    return table


def _kinds_of(node: ast.AST) -> Iterator[tuple[Kind, str]]:
    match node:
        case ast.Attribute(attr=name):  # owner.name
            yield "attribute", name
        case ast.Constant(str(name)):  # "name"
            yield "string", name
        case ast.keyword(str(name)):  # call(name=value)
            yield "keyword", name
        case ast.Call(function):  # name(), owner.name()
            yield "call", last_name(function)
            if isinstance(function, ast.Attribute) and function.attr in _ADDERS:
                yield "growth", last_name(function.value)  # name.append(item)
        case ast.Subscript(holder, _, ast.Store()) | ast.AugAssign(holder):  # name[key] = value
            yield "growth", last_name(holder)


@memoised
def _stores_in(scope: Scope, part: ast.AST) -> list[Assignment]:
    return list(assignments(walk(part)))


def assignments(nodes: Iterable[ast.AST]) -> Iterator[Assignment]:
    values: dict[ast.AST, ast.expr] = {}
    for node in nodes:
        if type(node) not in _MAY_STORE:  # which is quicker than to try each case
            continue
        match node:
            case ast.Assign(targets, value):
                values.update(dict.fromkeys(targets, value))
            case ast.AnnAssign(target, _, ast.expr() as value):
                values[target] = value
            case ast.Attribute(owner, name, ast.Store()):  # owner.name = value
                yield Assignment(owner, name, values.get(node), is_direct=True)
            case ast.Subscript(holder, key, ast.Store()) if keeper := _owner_of_dict(holder):
                yield Assignment(keeper, _text(key), values.get(node))  # vars(owner)["name"] = ...
            case ast.Call():
                yield from _assigned_by(node)


def _assigned_by(call: ast.Call) -> Iterator[Assignment]:
    match call.func, call.args:
        case ast.Name("setattr") | ast.Attribute(attr="__setattr__"), [*owners, name, value]:
            yield Assignment(next(iter(owners), None), _text(name), value)
        case ast.Attribute(holder, "setdefault"), [name, value] if owner := _owner_of_dict(holder):
            yield Assignment(owner, _text(name), value)
        case ast.Attribute(holder, "update"), given if owner := _owner_of_dict(holder):
            yield from (Assignment(owner, word.arg or "", word.value) for word in call.keywords)
            yield from (Assignment(owner, "", None) for _ in given)


def _owner_of_dict(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner]):
            return owner
    return None


def _text(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


@memoised
def computed_changes(scope: Scope, part: ast.AST) -> list[tuple[Change, str]]:
    """The variables whose attributes or items it changes, under names that are not spelled out."""
    stores = (store for store in _stores_in(scope, part) if not store.name)
    changed: list[tuple[Change, ast.expr | None]] = [("attribute", store.owner) for store in stores]
    for node in walk(part):
        match node:
            case ast.Call(_, [ast.Constant(), *_]) | ast.Subscript(_, ast.Constant()):
                pass
            case ast.Call(ast.Attribute(holder, "pop")) | ast.Subscript(holder, _, ast.Del()):
                changed.append(("removal", holder))
            case ast.Assign([ast.Subscript(holder, ast.Name())], value) if _replaces(value, holder):
                changed.append(("removal", holder))
            case ast.Call(ast.Attribute(holder, method)) if method in _ADDERS:
                changed.append(("growth", holder))
            case ast.Subscript(holder, _, ast.Store()) | ast.AugAssign(holder):
                changed.append(("growth", holder))
    return [(change, node.id) for change, node in changed if isinstance(node, ast.Name)]


def _replaces(value: ast.expr, holder: ast.expr) -> bool:
    """As in `state[key] = None` and `state[key] = encode(state[key])`."""
    return isinstance(value, ast.Constant) or last_name(holder) in map(last_name, walk(value))
