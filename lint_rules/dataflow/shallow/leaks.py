"""The edits through a shallow copy that change an original which is still in use."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place, guards, guards_within, places_with, variables_in
from lint_rules.dataflow.shallow.edits import Edit, edits_in, is_still_shared
from lint_rules.dataflow.shallow.makers import ANY, key_of
from lint_rules.dataflow.shallow.originals import (
    Owner,
    container_type,
    holds_container,
    is_shallow,
    owners_of,
)
from lint_rules.dataflow.shallow.routes import Key, class_of, routes_to, step_of
from lint_rules.dataflow.sources import Expression
from lint_rules.semantic import conventions, hooks, usage
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.search import Modules
from lint_rules.syntax.copies import rows_to_check
from lint_rules.syntax.trees import dotted_name, last_name, walk

MAX_EDITS = 100  # of one scope, each of which is compared with all the others
_NOT_ONLY_FOR_CONTAINERS = ("add", "clear", "discard", "insert", "remove")
_LOOPS = ("for", "while")
_UNNAMED = Key(object())  # one that no code spells out


class Leak(NamedTuple):
    edit: Edit
    owner: Owner
    later: Expression | None = None  # where a variable is used again
    hangs_on_key: bool = False  # a computed key is changed, and only named ones are read

    @property
    def part(self) -> str:
        """What is changed, as it is reached from the original."""
        original = self.edit.route.copy.original.node
        whole = ast.unparse(original)
        is_path = isinstance(original, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
        steps = (
            f".{name}" if is_field else "[...]" if name is ANY else f"[{name!r}]"
            for name, is_field, _ in self.edit.route.keys
        )
        return (whole if is_path else f"({whole})") + "".join(steps)

    @property
    def unknown_field(self) -> str:
        """The field that `copy.copy` is taken to share, of an object whose class is not known."""
        copy, key = self.edit.route.copy, self.edit.route.keys[0]
        is_assumed = copy.kind == "copy" and key.is_field and not class_of(copy.original)
        return str(key.name) if is_assumed else ""


def may_be_copied_too(leak: Leak, modules: Modules) -> bool:
    """Whether some `__copy__` handles the field, or the private one behind it."""
    if not (field := leak.unknown_field):
        return False
    classes = (cls for module in modules.holding("__copy__") for cls in classes_in(module))
    copiers = filter(None, (cls.own_method("__copy__") for cls in classes))
    return any(usage.uses(copier, name) for copier in copiers for name in (field, f"_{field}"))


def leaks_in(module: Module) -> Iterator[Leak]:
    rows = sorted(rows_to_check(module.source)) if module.takes_shortcuts else None
    for scope in _scopes(module.scope, rows):
        inner = [edit for edit in edits_in(scope) if edit.is_sure and edit.route.keys]
        if len(inner) > MAX_EDITS:
            module.note_stop(f"a scope has more than {MAX_EDITS} edits inside shallow copies")
        yield from filter(None, (_leak(edit, scope) for edit in inner[:MAX_EDITS]))


def _scopes(scope: Scope, rows: list[int] | None) -> Iterator[Scope]:
    """Those that have one of the rows. With None, all."""
    starts = [*(block.row for block, _ in scope.blocks[1:]), 1 << 30]
    inner: list[Scope] = []
    is_wanted = rows is None
    for (block, branch), end in zip(scope.blocks, starts, strict=False):
        held = rows and [row for row in rows if block.row <= row < end or row == block.row]
        if held != [] and (branch is None or branch.runs is not False):
            is_wanted |= not block.name
            inner += _scopes(scope.define(block).body, held) if block.name else ()
    yield from [scope, *inner] if is_wanted else inner


def _leak(edit: Edit, scope: Scope) -> Leak | None:
    route, copy = edit.route, edit.route.copy
    if _is_another_affair(edit, scope):
        return None
    if not is_shallow(route, edit.replaces) or _hangs_on_a_test(edit):
        return None
    others = _edits_around(edit, scope)
    if not is_still_shared(edit, others) or _is_undone(edit, others):
        return None
    if _is_in_test(copy.site.place.scope) and not _names_constant(copy.original.node):
        return None
    owners = list(owners_of(copy.original))
    if _is_in_test(scope) or copy.site.place.scope.owner is None:
        owners = [owner for owner in owners if owner.kind == "constant"]
    for owner in sorted(owners, key=lambda owner: owner.kind == "local"):
        if _is_meant(edit, owner):
            continue
        is_variable = owner.kind == "local" or _is_made_by_script(owner, edit)
        if not is_variable:
            return None if _is_written_back(edit, owner) else Leak(edit, owner)
        key = _first_key(edit, owner.value)
        if later := _next_use(edit, owner.value, key):
            is_computed = key is not None and key.name is ANY and not route.is_looped
            is_unsure = is_computed and not _next_use(edit, owner.value, _UNNAMED)
            return Leak(edit, owner, later, is_unsure)
    return None


def _is_another_affair(edit: Edit, scope: Scope) -> bool:
    """LW401's, or that of the function which both makes the copy and edits it."""
    copy = edit.route.copy
    is_inside = edit.at.calls and copy.site.calls[-1:] == edit.at.calls[-1:]
    is_state = last_name(copy.original.node) == "__dict__" or (
        scope.owner is not None and scope.owner.name in hooks.STATE_HOOKS
    )
    return bool(is_inside) or is_state


def _hangs_on_a_test(edit: Edit) -> bool:
    """Whether a test may see to it that the edit never meets the copy, or the original's part."""
    made, site = edit.route.copy.site, edit.sites[0]
    around = {test.node for test in guards(made.place)}
    chosen = [test.node for test in guards_within(made.place, made.node)]
    chosen += around.difference(test.node for test in guards(site.place))
    later = [test.node for test in guards(site.place) if test.node not in around]
    flags = {name for test in chosen for name in variables_in(test)}
    flags -= {last_name(edit.route.copy.original.node)}
    if any(flags & variables_in(test) for test in later):
        return True
    key = edit.route.keys[0]
    return key.may_lack and key.name in _keys_sought_in(edit.route.copy.original)


def _keys_sought_in(original: Expression) -> Iterator[object]:
    for place in places_with(original.place.scope, "in"):
        for node in walk(place.part):
            match node:
                case ast.Compare(key, [ast.In() | ast.NotIn()], [whole]):
                    is_named = ast.dump(whole) == ast.dump(original.node)
                    if is_named and not routes_to(Expression(whole, place)):
                        yield key_of(key)


def _is_undone(edit: Edit, others: list[Edit]) -> bool:
    """In a `finally` clause."""
    same = (other for other in others if other.route.names == edit.route.names)
    return any(clause.keyword == "finally" for other in same for clause in other.at.place.clauses)


def _edits_around(edit: Edit, scope: Scope) -> list[Edit]:
    """For a copy in a field or a global, those of all the functions that can get at it."""
    made = edit.route.copy.site
    home = made.calls[-1].site.place.scope if made.calls else made.place.scope
    if home is scope:
        return edits_in(scope)
    around = home.owner.scope if home.owner else home
    return [other for inner in _scopes(around, None) for other in edits_in(inner)]


def _is_in_test(scope: Scope) -> bool:
    owner = scope.owner
    return owner is not None and (conventions.is_test(owner.name) or _is_in_test(owner.scope))


def _names_constant(node: ast.expr) -> bool:
    return any(
        name[1:] and name.isascii() and name.isupper() for name in map(last_name, walk(node))
    )


def _is_meant(edit: Edit, owner: Owner) -> bool:
    """A cache is there to be shared. So are the items of a snapshot that is only gone through."""
    route, copy = edit.route, edit.route.copy
    names = *(str(key.name) for key in route.keys), last_name(copy.original.node)
    if any(map(conventions.names_cache, names)):
        return True
    if route.keys[0].is_field and _is_for_a_collaborator(edit):
        return True
    if copy.replaced and _may_be_the_original(edit):
        return True
    is_list = copy.kind in ("list", "slice") or container_type(copy.original) == "list"
    is_kept = copy.site.place.scope is not edit.sites[0].place.scope and not copy.site.calls
    if is_kept and owner.kind != "constant":
        return not isinstance(route.keys[0].name, str)
    return (route.is_looped or is_list) and not _is_handed_on(edit)


def _is_for_a_collaborator(edit: Edit) -> bool:
    """As with `new.session.add(row)` and `new.parent.children.append(new)`."""
    call, (first, *others) = edit.at.node, edit.route.keys
    if not isinstance(call, ast.Call):
        return False
    given = (route for value in call.args for route in routes_to(edit.at.at(value)))
    if any(not route.keys for route in given) or any(key.is_field for key in others):
        return True
    is_common = last_name(call.func) in _NOT_ONLY_FOR_CONTAINERS and not others
    return is_common and not holds_container(edit.route.copy.original, str(first.name))


def _may_be_the_original(edit: Edit) -> bool:
    """Whether the parameter is edited also where no copy has taken its place."""
    name, site = dotted_name(edit.route.copy.original.node), edit.sites[0]
    is_edited = name in map(dotted_name, walk(site.node))
    is_rebound = bool(reaching.all_binds(name, site.place.scope))
    return is_edited and is_rebound and reaching.ON_ENTRY in reaching.reaching(name, site.place)


def _is_handed_on(edit: Edit) -> bool:
    """Whether the copy is then returned, stored or passed, and so was made for its own sake."""
    for place in _places_after(edit.sites[0].place):
        for node in walk(place.part):
            match node:
                case ast.Return(value) | ast.Yield(value) | ast.Assign(_, value) if value:
                    given = [value, *getattr(value, "elts", ())]
                case ast.AnnAssign(_, _, ast.expr() as value):
                    given = [value]
                case ast.Call(called, values, keywords) if dotted_name(called) != "len":
                    given = [*values, *(keyword.value for keyword in keywords)]
                case _:
                    continue
            routes = (route for one in given for route in routes_to(Expression(one, place)))
            if any(
                not one.keys and one.copy.identity == edit.route.copy.identity for one in routes
            ):
                return True
    return False


def _is_written_back(edit: Edit, owner: Owner) -> bool:
    """As in `self.options = options`, after which the old one is gone."""
    spelled = {ast.unparse(edit.route.copy.original.node), ast.unparse(owner.value.node)}
    if (key := edit.route.keys[0]).is_field:  # the original gets another in its place
        spelled.add(f"{ast.unparse(edit.route.copy.original.node)}.{key.name}")
    place = edit.route.copy.original.place
    stores = (
        node
        for at in (place, *_places_after(place))
        for node in walk(at.part)
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
    )
    declared = (at.part for at in places_with(place.scope, "global", nested=False))
    names = {name for part in declared if isinstance(part, ast.Global) for name in part.names}
    return not spelled.isdisjoint({*map(ast.unparse, stores), *names})


def _is_made_by_script(owner: Owner, edit: Edit) -> bool:
    """A variable of the very code that edits it, which only this file is seen to use."""
    value = owner.value
    if not isinstance(value.node, ast.Name) or edit.sites[0].place.scope.owner:
        return False
    binds = reaching.reaching(value.node.id, value.place)
    is_constant = value.node.id.isupper() and not value.place.branch
    return not is_constant and any(bound.value for bound in binds)


def _next_use(edit: Edit, variable: Expression, key: Key | None) -> Expression | None:
    """A later read that can see the change, or the copy itself in the next round of a loop."""
    name, place = dotted_name(variable.node), edit.sites[0].place
    if variable.place.scope is not place.scope:
        return None
    binds = reaching.reaching(name, variable.place).keys()
    for later in _places_after(place):
        if not binds.isdisjoint(reaching.reaching(name, later)):
            for node in _reads(later, name, key):
                return Expression(node, later)
    loops = {clause for clause in variable.place.clauses if clause.keyword in _LOOPS}
    is_outside = all(bound.place and loops - {*bound.place.clauses} for bound in binds)
    is_rebound = any(
        bound.place and not loops.isdisjoint(bound.place.clauses)
        for bound in reaching.all_binds(name, place.scope)
    )
    is_always = edit.overwrites and guards(place) == guards(variable.place)
    is_harmless = is_always and not _is_collected(edit)
    return variable if is_outside and not is_rebound and not is_harmless else None


def _first_key(edit: Edit, variable: Expression) -> Key | None:
    """Of the way from a variable to the part that is changed."""
    original = edit.route.copy.original
    if variable.node is original.node:
        return edit.route.keys[0]
    nodes = (node for node in walk(original.node) if isinstance(node, ast.expr))
    steps = filter(None, (step_of(node, original.place.scope) for node in nodes))
    return next((key for holder, key in steps if holder is variable.node), None)


def _reads(place: Place, name: str, key: Key | None) -> Iterator[ast.expr]:
    nodes = list(walk(place.part))
    methods = {node.func for node in nodes if isinstance(node, ast.Call)}
    blind: set[ast.AST] = set()
    for node in nodes:
        match node:
            case ast.Call(ast.Name("len"), [whole]) | ast.Compare(_, [ast.In()], [whole]):
                blind.add(whole)
            case ast.Attribute(whole, "keys") | ast.Subscript(whole, _, ast.Store() | ast.Del()):
                blind.add(whole)
            case ast.Subscript() | ast.Call() if key and (step := step_of(node, place.scope)):
                blind.update(() if step[1].may_be(key) else step[:1])
            case ast.Attribute(whole, field) if key and key.is_field and node not in methods:
                blind.update(() if place.scope.mangle(field) == key.name else [whole])
    for node in nodes:
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load):
            yield from () if node in blind else [node]


def _is_collected(edit: Edit) -> bool:
    """Whether each round's copy is kept, so that they all end up with the last round's value."""
    for place in places_with(edit.sites[0].place.scope, nested=False):
        match place.part:
            case ast.Expr(ast.Call(ast.Attribute(_, "append"), [kept]) | ast.Yield(kept)) if kept:
                pass
            case ast.Assign([ast.Subscript()], kept):
                pass
            case _:
                continue
        for value in kept, *getattr(kept, "elts", ()):
            routes = routes_to(Expression(value, place))
            if any(route.copy.identity == edit.route.copy.identity for route in routes):
                return True
    return False


def _places_after(place: Place) -> Iterator[Place]:
    every = places_with(place.scope, nested=False)
    return (later for later in every if reaching.leads_to(place, later))
