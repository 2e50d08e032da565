"""What a scope does to a list, a set or a dict once it is made."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place, excludes, guards, places_with
from lint_rules.dataflow.reaching import Bind
from lint_rules.dataflow.sources import Elsewhere, Expression, ValueSource, unknown
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, walk

EDITED = unknown("something may be taken out of it")
REMOVERS = {"pop", "popitem", "popleft", "clear", "remove", "discard", "update", "__delitem__"}
REMOVERS |= {"__setitem__", "difference_update", "intersection_update"}
_MAX_ADDITIONS = 12
_MANY_BLOCKS = 200
_MUTABLE = ast.List | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp
_MAKERS = ("dict", "OrderedDict", "list", "set", "deque")


class _Addition(NamedTuple):
    key: ast.expr | None  # None for an item of a list
    value: Expression


class _Edits(NamedTuple):
    shrunk: set[str]  # the variables from whose value something may be taken
    keyed: set[str]  # those in whose value something is stored under a key
    added: dict[tuple[str, Bind], list[_Addition]]


def is_container(source: ValueSource) -> bool:
    called = last_name(source.node.func) if isinstance(source.node, ast.Call) else ""
    return isinstance(source.node, _MUTABLE) or called in _MAKERS


def is_dict(source: ValueSource) -> bool:
    called = dotted_name(source.node.func) if isinstance(source.node, ast.Call) else ""
    is_made = called.removeprefix("collections.") in ("dict", "vars", "OrderedDict", "defaultdict")
    return is_made or isinstance(source.node, ast.Dict | ast.DictComp)


def emptied(source: ValueSource) -> ValueSource:
    """The container, with contents that cannot be told."""
    if not source.expression or not is_dict(source):
        return EDITED
    opaque = ast.copy_location(ast.Dict([None], [Elsewhere(EDITED)]), source.expression.node)
    return source._replace(expression=source.expression.at(opaque))


def unless_shrunk(source: ValueSource, name: str, scope: Scope) -> ValueSource:
    """At any time, and so with whatever is stored over its items."""
    if is_container(source) or (source.parameter and not source.receiver):
        edits = _edits(name, scope)
        return emptied(source) if name in edits.shrunk or name in edits.keyed else source
    return source


def as_edited(source: ValueSource, name: str, bind: Bind, use: Place) -> ValueSource:
    """A list or a dict as it is at a use, with what has been put into it."""
    is_list, known = isinstance(source.node, ast.List), entries(source.node, whole=False)
    if not source.expression or not (is_list or (is_dict(source) and known is not None)):
        return unless_shrunk(source, name, use.scope)
    edits = _edits(name, use.scope)
    if name in edits.shrunk or (is_list and name in edits.keyed):
        return emptied(source)
    additions = list(_before(use, edits.added.get((name, bind), [])))
    if len(additions) > _MAX_ADDITIONS and not is_list:
        return emptied(source)
    if not additions:
        return source
    whole: ast.expr
    if is_list:
        items = (item for _, item in additions[:_MAX_ADDITIONS])
        whole = ast.List([ast.Starred(Elsewhere(source.expression)), *items])
    else:
        held = {key: Elsewhere(source.expression.at(item)) for key, item in (known or {}).items()}
        whole = _with_stored(held, additions, is_open=entries(source.node) is None)
    return source._replace(expression=Expression(ast.copy_location(whole, use.part), use))


def added_to(name: str, use: Place) -> list[Expression]:
    """Whatever the scope puts into a variable's list or dict."""
    binds = reaching.reaching(name, use)
    if not any(isinstance(bind.value, ast.List | ast.Dict | ast.Call) for bind in binds):
        return []
    added = _edits(name, use.scope).added
    return [value for bind in binds for _, value in added.get((name, bind), ())[:_MAX_ADDITIONS]]


def _before(use: Place, additions: list[_Addition]) -> Iterator[tuple[ast.expr | None, ast.expr]]:
    """Each with the tests on which it hangs."""
    around = guards(use)
    for key, value in additions:
        place, own = value.place, guards(value.place)
        if place.precedes(use) and not excludes(own, around):
            item: ast.expr = Elsewhere(value)
            for test in (test for test in own if test not in around):
                branches = item, ast.Constant(None)
                item = ast.IfExp(
                    test.node, *(branches[::-1] if test.outcome is False else branches)
                )
            yield key, item


def _with_stored(
    held: dict[object, Elsewhere], stores: list[tuple[ast.expr | None, ast.expr]], is_open: bool
) -> ast.Dict:
    items: dict[object, ast.expr] = {**held}
    for key, item in stores:
        if isinstance(key, ast.Constant):
            items[key.value] = item
        elif key:  # which may be any of the others
            items, is_open = {key: item}, True
    keys = [key if isinstance(key, ast.expr) else ast.Constant(key) for key in items]  # type: ignore[arg-type]
    return ast.Dict([*[None] * is_open, *keys], [*[Elsewhere(EDITED)] * is_open, *items.values()])


def _edits(name: str, scope: Scope) -> _Edits:
    """A long function is gone through once for all its variables, and not once for each."""
    is_long = scope.owner and len(scope.blocks) > _MANY_BLOCKS
    return _edits_in(scope.module, scope, *(() if is_long else (name,)))


@memoised
def _edits_in(module: Module, scope: Scope, *words: str) -> _Edits:
    edits = _Edits(set(), set(), {})
    for place in places_with(scope, *words):
        stored: ast.expr | None = None
        match place.part if place.scope is scope else None:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item])):
                _note(edits, name, _Addition(None, Expression(item, place)))
            case ast.Assign([ast.Subscript(ast.Name(name), key) as stored], item):
                _note(edits, name, _Addition(key, Expression(item, place)))
                edits.keyed.add(name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "update") as called) as call) if (
                spelled := _updated_by(call)
            ):
                stored = called
                edits.keyed.add(name)
                for text, item in spelled.items():
                    _note(edits, name, _Addition(ast.Constant(text), Expression(item, place)))
        for node in walk(place.part):
            match node:
                case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()) if (
                    node is not stored
                ):
                    edits.shrunk.add(name)
                case ast.Subscript(ast.Subscript(ast.Name(name)), _, ast.Store() | ast.Del()):
                    edits.shrunk.add(name)
                case ast.Attribute(ast.Name(name) | ast.Subscript(ast.Name(name)), method):
                    edits.shrunk.update([name] if method in REMOVERS and node is not stored else ())
    return edits


def _updated_by(call: ast.Call) -> dict[str, ast.expr]:
    """What `update(key=value)` or `update({"key": value})` stores, if all of it is spelled out."""
    is_dict = len(call.args) == 1 and not call.keywords and isinstance(call.args[0], ast.Dict)
    given = call.args[0] if is_dict else ast.Call(ast.Name("dict"), call.args, call.keywords)
    found = entries(given) or {}
    is_text = all(isinstance(key, str) for key in found)
    return {str(key): item for key, item in found.items()} if is_text else {}


def _note(edits: _Edits, name: str, addition: _Addition) -> None:
    for bind in reaching.reaching(name, addition.value.place):
        edits.added.setdefault((name, bind), []).append(addition)


def entries(node: ast.expr | None, whole: bool = True) -> dict[object, ast.expr] | None:
    """Those of a dict or a sequence that is spelled out, with constants for keys.

    Unless the `whole` is asked for, a dict may have others as well.
    """
    pairs: list[tuple[object, ast.expr]]
    match node:
        case ast.Dict(keys, values):
            pairs = [
                (key.value, item)
                for key, item in zip(keys, values, strict=True)
                if isinstance(key, ast.Constant)
            ]
            return dict(pairs) if len(pairs) == len(keys) or not whole else None
        case ast.Call(ast.Name("dict"), [], keywords):
            pairs = [(keyword.arg, keyword.value) for keyword in keywords if keyword.arg]
            return dict(pairs) if len(pairs) == len(keywords) or not whole else None
        case ast.Tuple(items) | ast.List(items) if ast.Starred not in map(type, items):
            return dict(enumerate(items))
    return None
