"""What a scope, and the functions that it hands a shallow copy to, do to that copy."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow import conditions, containers, reaching
from lint_rules.dataflow.places import guards, places_with
from lint_rules.dataflow.shallow.makers import ANY, copies_made_by, key_of
from lint_rules.dataflow.shallow.originals import comes_from_outside, holds_list, is_spelled_as
from lint_rules.dataflow.shallow.routes import (
    Key,
    Route,
    class_of,
    method_call,
    own_call,
    returned_by,
    routes_to,
    step_of,
)
from lint_rules.dataflow.sources import Call, Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic import conventions
from lint_rules.semantic.scope import Scope
from lint_rules.syntax.copies import EDITORS, GETTERS, VIEWS, names_a_merge
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, walk

MAX_DEPTH = 3  # calls, one within another
_DISPLAYS = ast.List | ast.ListComp | ast.Dict | ast.DictComp | ast.Set | ast.SetComp
_HAVE_A_RESULT = ("pop", "popitem", "popleft", "setdefault")


class Edit(NamedTuple):
    """A change in place to the copy, or to what the route's keys lead to."""

    at: Expression
    holder: ast.expr
    route: Route
    replaces: tuple[Key, ...] = ()  # the items of the holder that may be other objects afterwards
    is_sure: bool = True  # False where code that is out of sight gets the holder
    overwrites: bool = False  # what was there before makes no difference
    copies_again: bool = False  # it puts a shallow copy of an item in the place of that item

    @property
    def sites(self) -> list[Expression]:
        """The calls that lead to it, from the outside in, and itself."""
        return [*(call.site for call in reversed(self.at.calls)), self.at]


@memoised
def edits_in(scope: Scope) -> list[Edit]:
    """In the order of the text."""
    return list(_edits(scope, ()))


def is_still_shared(edit: Edit, others: list[Edit]) -> bool:
    """Whether the part that it changes is still the one that the copy was made with."""
    copy, keys = edit.route.copy, edit.route.keys
    merged = (key for value in copy.merged for key in _keys_in(copy.site.at(value)))
    if any(key.may_be(keys[0]) for key in (*map(Key, copy.replaced), *merged)):
        return False
    for other in others:
        paths = ((*other.route.keys, last) for last in other.replaces)
        if other.copies_again and len(other.route.keys) + 1 < len(keys):
            continue  # which still shares what lies deeper
        if any(len(path) <= len(keys) and all(map(Key.may_be, path, keys)) for path in paths):
            is_earlier = other.route.copy.identity == copy.identity and _may_precede(other, edit)
            if is_earlier and not _only_fills_a_gap(other, edit):
                return False
    return True


def _may_precede(one: Edit, other: Edit) -> bool:
    for first, second in zip(one.sites, other.sites, strict=False):
        if first.place.part is not second.place.part:
            is_apart = first.place.scope is not second.place.scope
            return is_apart or reaching.leads_to(first.place, second.place)
    return False


def _only_fills_a_gap(store: Edit, edit: Edit) -> bool:
    """As under `if "tags" not in copy`, which leaves the original's tags in place."""
    around = *guards(edit.at.place), *guards(edit.route.copy.site.place)
    for test in guards(store.at.place):
        match test.node, test.outcome:
            case (ast.Compare(_, [ast.NotIn()], [holder]), True) | (
                ast.Compare(_, [ast.In()], [holder]),
                False,
            ):
                pass
            case (ast.UnaryOp(ast.Not(), item), True) | (
                ast.Compare(item, [ast.Is()], [ast.Constant(None)]),
                True,
            ) if step := step_of(item, test.place.scope):
                holder = step[0]
            case _:
                continue
        if test not in around and ast.dump(holder) == ast.dump(store.holder):
            return True
    return False


def _edits(scope: Scope, calls: tuple[Call, ...]) -> Iterator[Edit]:
    for place in places_with(scope, nested=False):
        nodes = list(walk(place.part))
        later = {n for outer in nodes if isinstance(outer, ast.Lambda) for n in walk(outer.body)}
        for node in nodes:
            if isinstance(node, ast.Call) and node not in later:
                yield from _by_call(node, Expression(node, place, calls))
        for node in nodes:
            if isinstance(node, ast.Subscript | ast.Attribute) and type(node.ctx) is not ast.Load:
                yield from _by_store(node, Expression(node, place, calls))
        match place.part:
            case ast.AugAssign(target, ast.Add() | ast.BitOr(), value):
                read = Expression(target, place, calls)
                is_item = not isinstance(target, ast.Name) or isinstance(value, _DISPLAYS)
                routes = (one for one in routes_to(read) if is_item and _grows_in_place(one, value))
                yield from (Edit(read, target, route) for route in routes)


def _grows_in_place(route: Route, added: ast.expr) -> bool:
    """Whether `+=` changes the part, and does not make a new number or string."""
    is_named = len(route.keys) == 1 and isinstance(route.keys[0].name, str)
    is_plain = isinstance(added, ast.Name | ast.Attribute | ast.Call)
    return isinstance(added, _DISPLAYS) or (is_named and is_plain and holds_list(route))


def _by_store(target: ast.Subscript | ast.Attribute, at: Expression) -> Iterator[Edit]:
    statement = at.place.part
    _, key = step_of(target, at.place.scope) or (None, Key(ANY))
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    for route in routes_to(at.at(target.value)):
        if key.is_field and not route.keys and not _is_plain_field(route, str(key.name)):
            yield Edit(at, target.value, route, (Key(ANY),))
        elif isinstance(statement, ast.AugAssign) and _grows_in_place(
            route.to(key), statement.value
        ):
            continue  # which changes the item itself
        else:
            kept = routes_to(at.at(value)) if value else ()
            is_put_back = any(one.names == (*route.names, key.name) for one in kept)
            is_sure = not is_put_back and (not key.is_field or route.copy.has_fields)
            replaces = () if is_put_back else (key,)
            again = value is not None and _copies_item(at.at(value), route.to(key))
            yield Edit(at, target.value, route, replaces, is_sure, bool(value), again)
    if last_name(target.value) == "__dict__":
        yield from _unseen(at, getattr(target.value, "value", target.value))


def _copies_item(value: Expression, item: Route) -> bool:
    copies = [copy for copy in copies_made_by(value) if not (copy.replaced or copy.merged)]
    is_plain = all(copy.kind == "dict" for copy in copies) or is_spelled_as(item, ast.Dict)
    routes = (route for copy in copies for route in routes_to(copy.original))
    return is_plain and ANY not in item.names and any(one.names == item.names for one in routes)


def _is_plain_field(route: Route, name: str) -> bool:
    cls = class_of(route.copy.original)
    return not (cls and (member := cls.find(name)) and member.function)


def _by_call(call: ast.Call, site: Expression) -> Iterator[Edit]:
    statement = site.place.part
    is_statement = isinstance(statement, ast.Expr) and statement.value is call
    if isinstance(call.func, ast.Attribute):
        yield from _by_method(call, call.func, site, is_statement)
    may_follow = is_statement or site.calls or any(map(names_a_merge, _spellings(site)))
    is_given = may_follow and any(routes_to(site.at(one), is_bound=True) for one in call.args[:1])
    is_assigned = isinstance(statement, ast.Assign | ast.AnnAssign) and not site.calls
    makes_copy = is_assigned and returned_by(site)
    inner = own_call(site) if is_given or makes_copy else None
    if inner and (makes_copy or _is_followed(inner, is_statement)):
        yield from _within(inner)
    elif is_statement and not conventions.only_reports(dotted_name(call.func)):
        yield from (edit for argument in call.args for edit in _unseen(site, argument))


def _by_method(
    call: ast.Call, method: ast.Attribute, site: Expression, is_statement: bool
) -> Iterator[Edit]:
    holder, name = method.value, method.attr
    if last_name(holder) == "__dict__" and name in EDITORS:
        yield from _unseen(site, getattr(holder, "value", holder))
    may_be_copy = is_statement or name in EDITORS or isinstance(holder, ast.Name)
    for route in routes_to(site.at(holder)) if may_be_copy else ():
        cls = class_of(route.copy.original) if route.copy.has_fields and not route.keys else None
        inner = method_call(site, holder, cls, name)
        if inner and _is_followed(inner, is_statement=True):
            yield from _within(inner)
        elif name in EDITORS and not inner and (is_statement or name in _HAVE_A_RESULT):
            yield Edit(site, holder, route, tuple(_replaced_by(call, name, site)))
        elif is_statement and name not in (*GETTERS, *VIEWS):
            yield Edit(site, holder, route, (Key(ANY),), is_sure=False)


def _replaced_by(call: ast.Call, method: str, site: Expression) -> Iterator[Key]:
    if method == "update":
        for value in *call.args, *(given.value for given in call.keywords if not given.arg):
            yield from _keys_in(site.at(value))
        yield from (Key(given.arg) for given in call.keywords if given.arg)
    elif method == "pop" and call.args:
        yield Key(key_of(call.args[0]))
    elif method != "setdefault":
        yield Key(ANY)  # the items of a list move, or new ones join them


def _keys_in(overrides: Expression) -> list[Key]:
    """None for a caller's, which need not have any particular key."""
    if (spelled := containers.entries(overrides.node)) is not None:
        return list(map(Key, spelled))
    return [] if comes_from_outside(overrides) else [Key(ANY)]


def _unseen(site: Expression, holder: ast.expr) -> Iterator[Edit]:
    for route in routes_to(site.at(holder)):
        yield Edit(site, holder, route, (Key(ANY),), is_sure=False)


def _is_followed(call: Call, is_statement: bool) -> bool:
    """A function that merges, or one of the file's own that is called for its effect."""
    function, outer = call.function, call.site.calls
    if len(outer) >= MAX_DEPTH or function.module.is_library:
        return False
    if names_a_merge(function.name) and function.name in _spellings(call.site):
        return True
    is_own = function.module is call.site.place.scope.module
    is_direct = last_name(call.site.called.node) == function.name
    return is_direct and (function is outer[0].function if outer else is_own and is_statement)


def _spellings(site: Expression) -> tuple[str, str]:
    called = last_name(site.called.node)
    return called, site.place.scope.unalias(called)


def _within(call: Call) -> Iterator[Edit]:
    for edit in _edits(call.function.body, (call, *call.site.calls)):
        if conditions.undecided(lambda value: Tracer().trace(value), edit.at) is not None:
            yield edit
