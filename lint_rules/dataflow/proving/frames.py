"""One run of a scope's code, and what syntax says of its variables."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.processes import effects, main_guard
from lint_rules.dataflow.proving.heap import Slot
from lint_rules.semantic import table, usage
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import is_dunder, last_name, parse_source, walk

_EXPOSING = ("locals", "globals", "exec", "eval", "vars")
_LOOPS = ("for", "while")


class Frame:
    """Without a caller it stands for every run of its scope."""

    def __init__(self, scope: Scope, outer: Frame | None, caller: Frame | None = None) -> None:
        self.scope, self.outer, self.caller = scope, outer, caller
        self.depth: int = caller.depth + 1 if caller else 0
        self.variables: dict[Hashable, Slot] = {}
        self.results: Slot = {}  # what it returns or yields
        self.raised: Slot = {}
        self.is_followed = caller is not None  # whatever takes its results is

    def home_of(self, name: str) -> Frame:
        """The one whose variable it is."""
        if self.outer is None or is_bound(self.scope, name):
            return self
        outer = self.outer
        while outer.outer and outer.scope.is_class:
            outer = outer.outer
        return outer.home_of(name)


class At(NamedTuple):
    frame: Frame
    place: Place

    def label(self, node: ast.expr) -> str:
        """Such as "`rows[0]`" or "`load(...)`"."""
        if isinstance(node, ast.Call):
            return f"{self.label(node.func)[:-1]}(...)`"
        is_written = hasattr(node, "lineno")
        return f"`{self.place.scope.module.quote(node, 40) if is_written else '...'}`"


@memoised
def is_bound(scope: Scope, name: str) -> bool:
    is_parameter = scope.owner is not None and name in scope.owner.parameters
    return is_parameter or bool(reaching.all_binds(name, scope)) or name in _captured(scope)


@memoised
def mentions(scope: Scope, name: str) -> list[Place]:
    """At any depth. `super()` is a mention of a method's first parameter."""
    is_first = scope.owner is not None and [name] == scope.owner.parameters[:1]
    words = {name, "super"} if is_first else {name}
    places = places_with(scope, *sorted(words))
    return [place for place in places if any(node.id in words for node in _names(place.part))]


@memoised
def binders(scope: Scope, name: str) -> list[Place]:
    """The statements that assign to it."""
    return [
        place
        for place in places_with(scope, name, nested=False)
        if any(node.id == name and type(node.ctx) is ast.Store for node in _names(place.part))
    ]


@memoised
def places_of(scope: Scope, word: str, *kinds: type[ast.AST]) -> list[Place]:
    places = places_with(scope, word, nested=False)
    return [place for place in places if any(type(node) in kinds for node in walk(place.part))]


def _names(tree: ast.AST) -> Iterator[ast.Name]:
    return (node for node in walk(tree) if isinstance(node, ast.Name))


def is_exposed(scope: Scope, name: str) -> bool:
    """Whether code may use the variable in a way that `mentions` does not show."""
    return not {name, "*"}.isdisjoint(_in_headers(scope))


@memoised
def _nodes(scope: Scope) -> list[ast.AST]:
    if scope.owner is None:
        return list(walk(parse_source(scope.module.source)))
    return getattr(scope.owner, "nodes", [])


@memoised
def _captured(scope: Scope) -> set[str]:
    """The names that `except ... as` and patterns bind."""
    kinds = ast.ExceptHandler | ast.MatchAs | ast.MatchStar | ast.MatchMapping
    nodes = (node for node in _nodes(scope) if isinstance(node, kinds))
    return {getattr(node, "name", None) or getattr(node, "rest", None) or "" for node in nodes}


@memoised
def _in_headers(scope: Scope) -> set[str]:
    """The names in those that are no places, and a star if it may use any name."""
    found, trees = set(_captured(scope)), list[ast.AST | None]()
    for node in _nodes(scope):
        match node:
            case ast.Match(subject, cases):
                trees += subject, *(case.guard for case in cases)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                trees += *node.decorator_list, *node.args.defaults, *node.args.kw_defaults
            case ast.ExceptHandler(kind):
                trees.append(kind)
            case ast.ClassDef():
                trees += *node.decorator_list, *node.bases, *node.keywords
            case ast.Call(ast.Name(name), given) if name in _EXPOSING:
                found.update("" if given and name == "vars" else "*")
    return found | {last_name(node) for tree in trees if tree for node in walk(tree)}


def edits_caught_error(scope: Scope) -> bool:
    owners = (store.owner for store in table.assignments(_nodes(scope)) if store.owner)
    return not _captured(scope).isdisjoint(map(last_name, owners))


def comes_after(place: Place, other: Place) -> bool:
    """Whether it cannot run before the other, in one run of their scope."""
    loops = {clause for clause in (other.block, *other.clauses) if clause.keyword in _LOOPS}
    is_later = place.scope is other.scope and other.precedes(place)
    return is_later and loops.isdisjoint((place.block, *place.clauses))


def is_private(function: Function) -> bool:
    return function.is_local or (function.name.startswith("_") and not is_dunder(function.name))


@memoised
def callers(module: Module, function: Function) -> list[tuple[ast.Call, Place]]:
    """Those of a private function or a script's, if its file only ever calls it."""
    name, is_method = function.name, function.scope.is_class
    if not (is_private(function) or (not is_method and _is_script(module))):
        return []
    if {*function.decorator_names} - {"staticmethod", "classmethod"}:
        return []
    found = []
    for place in places_with(module.scope, name):
        nodes = list(walk(place.part))
        called = {node.func: node for node in nodes if isinstance(node, ast.Call)}
        for node in nodes:
            if isinstance(node, ast.Constant) and node.value == name:
                return []
            if last_name(node) == name:
                if node not in called or not _means(node, place.scope, function):
                    return []
                found.append((called[node], place))
    is_hidden = usage.is_rebound(module, name) or name in _in_headers(module.scope)
    return [] if is_hidden or (not is_method and is_exposed(function.scope, name)) else found


@memoised
def _is_script(module: Module) -> bool:
    """It has a main guard, and is in no package, through which other projects could use it."""
    is_alone = not module.is_package and "." not in module.qualified_name
    return is_alone and any(map(main_guard.is_guarded, effects.statements(module.scope)))


def _means(node: ast.AST, scope: Scope, function: Function) -> bool:
    """Whether it surely means that function, with a method's object in front of the dot."""
    if not isinstance(node, ast.Attribute):
        return not function.scope.is_class and scope.lookup(function.name) is function
    cls = scope.enclosing_class if usage.is_receiver(node.value, scope) else None
    others = getattr(cls, "subclasses", ())
    return bool(cls) and all(
        one.attribute(function.name) is function for one in (cls, *others) if one
    )
