"""What a scope does to a list, a set or a dict once it is made."""

import ast
from typing import NamedTuple

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.reaching import Bind
from lint_rules.dataflow.sources import Elsewhere, Expression, ValueSource, unknown
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, walk

EDITED = unknown("something may be taken out of it")
_MAX_ADDITIONS = 12
_MUTABLE = ast.List | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp
_REMOVERS = {"pop", "popitem", "clear", "remove", "discard", "update", "__setitem__", "__delitem__"}
_REMOVERS |= {"difference_update", "intersection_update", "symmetric_difference_update"}


class _Edits(NamedTuple):
    shrunk: set[str]  # the variables from whose value something may be taken
    added: dict[tuple[str, Bind], list[Expression]]


def is_container(source: ValueSource) -> bool:
    called = dotted_name(source.node.func) if isinstance(source.node, ast.Call) else ""
    return isinstance(source.node, _MUTABLE) or called in ("dict", "list")


def unless_shrunk(source: ValueSource, name: str, scope: Scope) -> ValueSource:
    may_shrink = is_container(source) or (source.parameter and not source.receiver)
    return EDITED if may_shrink and name in _edits(name, scope).shrunk else source


def with_additions(source: ValueSource, name: str, bind: Bind, use: Place) -> ValueSource:
    """A list, with what is surely appended to it before the use."""
    if not source.expression or not isinstance(source.node, ast.List):
        return source
    around = set(use.clauses)

    def is_sure(place: Place) -> bool:
        own = (clause.keyword for clause in place.clauses if clause not in around)
        is_earlier = place.scope is use.scope and place.block.row < use.block.row
        return is_earlier and all(keyword in ("for", "with") for keyword in own)

    appended = _edits(name, use.scope).added.get((name, bind), [])[:_MAX_ADDITIONS]
    added = [Elsewhere(item) for item in appended if is_sure(item.place)]
    whole = ast.List([ast.Starred(Elsewhere(source.expression)), *added])
    return source._replace(expression=Expression(whole, use)) if added else source


def _edits(name: str, scope: Scope) -> _Edits:
    """A function is gone through once for all its variables. A module would be too long."""
    return _edits_in(scope.module, scope, *(() if scope.owner else (name,)))


@memoised
def _edits_in(module: Module, scope: Scope, *words: str) -> _Edits:
    edits = _Edits(set(), {})
    for place in places_with(scope, *words):
        match place.part:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item])):
                for bind in reaching.reaching(name, place):
                    edits.added.setdefault((name, bind), []).append(Expression(item, place))
        for node in walk(place.part):
            match node:
                case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                    edits.shrunk.add(name)
                case ast.Attribute(ast.Name(name), method) if method in _REMOVERS:
                    edits.shrunk.add(name)
    return edits


def entries(node: ast.expr | None) -> dict[object, ast.expr] | None:
    """Those of a dict or a sequence that is spelled out whole, with constants for keys."""
    match node:
        case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
            return {getattr(key, "value", ""): item for key, item in zip(keys, values, strict=True)}
        case ast.Call(ast.Name("dict"), [], keywords) if all(keyword.arg for keyword in keywords):
            return {keyword.arg: keyword.value for keyword in keywords}
        case ast.Tuple(items) | ast.List(items) if ast.Starred not in map(type, items):
            return dict(enumerate(items))
    return None
