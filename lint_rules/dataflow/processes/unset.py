"""The globals that a child reads, and that only its parent has set."""

import ast
import builtins
from collections.abc import Iterator

from lint_rules.dataflow import containers, excuses, reaching
from lint_rules.dataflow.places import guards, places_with, spellings
from lint_rules.dataflow.processes import main_guard
from lint_rules.dataflow.processes.child import Child
from lint_rules.dataflow.processes.effects import Effect
from lint_rules.dataflow.processes.reach import Reached, reach
from lint_rules.dataflow.processes.state import (
    ANY_FIELD,
    ANY_ITEM,
    State,
    call_of,
    of_symbol,
    symbol_of,
)
from lint_rules.dataflow.tracer import Tracer, is_set_outside
from lint_rules.models.value_models import IN_MEMORY
from lint_rules.semantic import conventions, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Module
from lint_rules.syntax.trees import last_name, walk


def unset_in(child: Child) -> Iterator[tuple[Reached, Reached]]:
    """Each write, with the nearest read that misses it."""
    reads: dict[object, list[Reached]] = {}
    for read in (read for read in child.sure.of("read") if _is_data(read.state, child)):
        reads.setdefault((read.state.home, read.state.path[0]), []).append(read)
        if isinstance(symbol_of(_root(read.state)), Assigned):
            reads.setdefault((read.state.home, ANY_FIELD), []).append(read)
    for write in _lasting(child.before.of("write", "reset")) if reads else ():
        near = reads.get((write.state.home, write.state.path[0]), ())
        missing = next((read for read in near if write.state.changes(read.state)), None)
        if missing is None or not _matters(write) or _expects_no_name(missing):
            continue
        if not (_may_be_spared(write, missing, child) or _is_made_up_for(write, child)):
            yield write, missing


def _may_be_spared(write: Reached, read: Reached, child: Child) -> bool:
    """Whether one test chooses the write and the task's arguments, and the read has a test too."""
    choosing = {
        test.node
        for link in (child.call.links if guards(read.effect.at.place) else ())
        for node in walk(link.node)
        if isinstance(node, ast.Name)
        for tests in reaching.reaching(node.id, link.place).values()
        for test in tests
    }
    return any(test.node in choosing for test in guards(write.effect.at.place))


def _expects_no_name(read: Reached) -> bool:
    """A wider handler may only be hiding the failure."""
    place = read.effect.at.place
    return excuses.is_handled(place, "NameError") and not excuses.is_handled(place, "KeyError")


def _is_data(state: State, child: Child) -> bool:
    """False for a built-in, an import or a definition, unless code on the way replaces it.

    Most tasks read nothing else, and then what their parent runs need not be looked at.
    """
    home, name = state.home, state.path[0][1:]
    if not isinstance(home, Module) or state.path[1:] not in ((), (ANY_ITEM,)):
        return True
    binders = home.scope.binders(name)
    is_code = len(binders) == 1 and binders[0][0].keyword in ("def", "class", "import")
    if not (is_code if binders else hasattr(builtins, name)):
        return True
    if usage.is_rebound(home, name) or main_guard.is_only_in_parent(home, name):
        return True
    if name in child.patched:
        return True
    return any(is_set_outside(link.place.scope.module, name) for link in child.call.links)


def _root(state: State) -> State:
    return state._replace(path=state.path[:1])


def _lasting(edits: list[Reached]) -> list[Reached]:
    """The writes that nothing takes back, in their order."""
    resets = [edit for edit in edits if edit.effect.kind == "reset"]
    writes = (edit for edit in edits if edit.effect.kind == "write")
    return [
        write
        for write in sorted(writes, key=lambda write: write.order)
        if not any(reset.order > write.order and _covers(reset, write) for reset in resets)
    ]


def _covers(edit: Reached, write: Reached) -> bool:
    return len(edit.state.path) <= len(write.state.path) and edit.state.overlaps(write.state)


def _matters(write: Reached) -> bool:
    """Whether it changes the process's own memory, and for more than speed."""
    state, effect = write.state, write.effect
    if conventions.names_cache(state.name):
        return False
    if isinstance(effect.at.place.part, ast.Import | ast.ImportFrom):
        return is_unset(state)
    if effect.value and (first := _first_value(state)):
        return ast.dump(first) != ast.dump(effect.value) and not _is_exported(write, first)
    return not state.path[-1].startswith("[") or _is_in_memory(write)


def _is_exported(write: Reached, first: ast.expr) -> bool:
    """Whether an import reads it from the environment, which the writer sets as well."""
    home, scope = write.state.home, write.effect.at.place.scope
    words = spellings(home, "environ", "getenv") if isinstance(home, Module) else set()
    if words.isdisjoint(map(last_name, walk(first))):
        return False
    places = places_with(scope, "environ", *spellings(scope.module, "environ"), nested=False)
    return any(
        isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        for place in places
        for node in walk(place.part)
    )


def _first_value(state: State) -> ast.expr | None:
    """The one that an import gives a global, or an attribute of a class."""
    if isinstance(state.home, Module) and len(state.path) == 1:
        binds = reaching.all_binds(state.path[0][1:], state.home.scope)
        values = [at.value for at in binds if not (at.place and main_guard.is_guarded(at.place))]
        return values[0] if len(values) == 1 else None
    return first.value if isinstance(first := symbol_of(state), Assigned) else None


def is_unset(state: State) -> bool:
    """Whether an import leaves it undefined, or None."""
    value = _first_value(state)
    return is_undefined(state) or (isinstance(value, ast.Constant) and value.value is None)


def is_undefined(state: State) -> bool:
    home, name = state.home, state.path[0][1:]
    if not isinstance(home, Module) or len(state.path) > 1 or state.path[0] == ANY_FIELD:
        return False
    return not home.scope.own(name) or main_guard.is_only_in_parent(home, name)


def _is_in_memory(write: Reached) -> bool:
    """An item of a database's client, or of a manager's dict, is there for every process."""
    tracer, at = Tracer(), write.effect.at
    holder = at.at(getattr(getattr(at.node, "func", at.node), "value", at.node))
    calls = (call_of(run.at) for run in write.runs[::-1] if isinstance(run.at.node, ast.Call))
    holder = holder.within(*filter(None, calls))  # which may have handed it over
    while isinstance(holder.node, ast.Subscript):
        holder = holder.at(holder.node.value)
    return any(
        containers.is_container(source)
        or source.unknown == containers.EDITED.unknown
        or tracer.class_of(source)
        or tracer.maker_of(source) in IN_MEMORY
        for source in tracer.trace(holder)
    )


def _is_made_up_for(write: Reached, child: Child) -> bool:
    """By the child's own code, or by an import."""
    if child.possible.is_cut:
        return True
    setters = {run.function.name for run in write.runs if run.function} - {"__init__"}
    if any(call.called in setters for call in child.possible.of("call")):
        return True
    if any(_sets_up(own, write) for own in child.possible.writes_to(write.state)):
        return True
    if _may_be_loaded(write.state, child):
        return True
    imported = child.on_import.writes_to(write.state)
    return any(own.effect.at.node is write.effect.at.node for own in imported)


def _may_be_loaded(state: State, child: Child) -> bool:
    """By a method that its holder inherits, or that the child calls on an object out of sight."""
    holder = state._replace(path=state.path[:-1])
    cls = symbol_of(holder)
    if isinstance(cls, Assigned) and isinstance(cls.value, ast.Call):
        cls = cls.scope.resolve(cls.value.func)
    if not isinstance(cls, SourceClass):
        return False
    runs = (
        Effect("run", call.effect.at, function=method, arguments=((receiver, holder),))
        for call in child.possible.of("call")
        if isinstance(method := cls.attribute(call.called), Function) and method.name != "__init__"
        for receiver in method.parameters[:1]
    )
    reaches = child.possible, reach(runs, only_sure=False)
    holders = holder, *filter(None, map(of_symbol, cls.lineage))  # `cls` stands for its definer
    fields = [one.part(state.path[-1]) for one in holders]
    writes = (own for found in reaches for field in fields for own in found.writes_to(field))
    return any(len(own.state.path) == len(state.path) for own in writes)


def _sets_up(own: Reached, write: Reached) -> bool:
    if len(own.state.path) > len(write.state.path):
        return not is_unset(write.state)
    match own.effect.value:
        case ast.Call(args=[], keywords=[]) if len(own.state.path) < len(write.state.path):
            return False  # a singleton, as it was before the parent changed it
    return True
