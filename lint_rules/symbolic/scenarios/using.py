"""The steps that use an instance, and the one that first takes something from it."""

import ast
from collections.abc import Iterator

from lint_rules.semantic.functions import Function
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import assignment, attributes, instances, mappings
from lint_rules.symbolic.interpreter.objects.run import Missed, Read, Write
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Const,
    Map,
    Seq,
    Unknown,
    Value,
    is_none,
    name_of,
)
from lint_rules.symbolic.results import Action, Dropped, Filled
from lint_rules.symbolic.traces import CallTrace


def lose(*losses: Dropped) -> Action:
    """Leave the instance as these edits would."""
    return Action(
        "use", _lose, tuple(loss._replace(label="", trace=CallTrace()) for loss in losses)
    )


def _lose(execution: ExecutionState, *losses: Dropped) -> None:
    instances.watch(execution.instance)
    for field, left, _, is_nested, key, _ in losses:
        store = attributes.storage(execution.instance, field)
        if (left == "{}" and not is_nested) or (is_nested and key is None):
            store.entries[field] = Map(home=store.home and store.home.child(field, True))
        elif not is_nested:
            is_known = left not in ("", "...")
            store.entries[field] = (
                execution.evaluate(ast.parse(left, mode="eval").body)
                if is_known
                else Unknown()
                if left
                else None
            )
        elif isinstance(holder := mappings.get(execution, store, Const(field)), Unknown):
            holder.items.entries[key] = holder.attributes.entries[key] = NONE if left else None


def use(method: Function, field: str) -> Action:
    """Call a method that reads the field. `__getattr__` is asked for it."""
    return Action("use", _use, (method, field))


def _use(execution: ExecutionState, method: Function, field: str) -> None:
    instance = execution.instance
    instances.watch(instance)
    if method.name == "__getattr__":
        result = attributes.get(execution, instance, name_of(field))
    else:
        result = attributes.get(execution, instance, Const(method.scope.mangle(method.name)))
        if not method.is_getter:
            result = execution.call(result, Arguments(more_positional=True, more_keywords=True))
    execution.tell(*_fills(execution, result), *execution.entries(Missed))


def hold(*fields: str) -> Action:
    """From here on, what the constructor has made for these fields is something."""
    return Action("build", _hold, fields)


def _hold(execution: ExecutionState, *fields: str) -> None:
    for field in fields:
        value = attributes.storage(execution.instance, field).entries.get(field)
        if isinstance(value, Unknown):
            value.assumed = {"is None": False, "is true": True} | value.assumed


def read(name: str) -> Action:
    """`instance.name`."""
    return Action("use", _read, (name,))


def _read(execution: ExecutionState, name: str) -> None:
    attributes.get(execution, execution.instance, name_of(name))


def assign(name: str) -> Action:
    """`instance.name = ...`."""
    return Action("use", _assign, (name,))


def _assign(execution: ExecutionState, name: str) -> None:
    assignment.assign(execution, execution.instance, name_of(name), Unknown())
    if attributes.storage(execution.instance, name).entries.get(name):
        execution.tell(Filled(name, frozenset()))


def call(name: str, count: int) -> Action:
    """Call a method of the class with so many arguments, and go on with the instance."""
    return Action("use", _call, (name, count))


def _call(execution: ExecutionState, name: str, count: int) -> None:
    attributes.special(execution, execution.instance, name, *(Unknown() for _ in range(count)))


def _fills(execution: ExecutionState, result: Value) -> Iterator[Filled]:
    reads = execution.entries(Read)
    looked_at = frozenset(str(target.home.field or key) for target, key in reads if target.home)
    for target, key, old, *_ in execution.entries(Write):
        new, home = target.entries.get(key), target.home
        if new is None or is_none(new) or home is None:
            continue
        if not home.field and (old is None or new.copy_of is not old):  # as it is after `+=`
            yield Filled(str(key), looked_at)
        elif (
            home.field and (target, key) in reads and not is_none(result) and not _is_live(new)
        ):  # a memo
            yield Filled(home.field, looked_at)


def _is_live(value: Value) -> bool:
    """Whether it matters which one it is, as with a lock or a list that is yet to be filled."""
    is_empty = (isinstance(value, Seq) and not value.items and not value.is_open) or (
        isinstance(value, Map) and not value.entries and not value.origin
    )
    return is_empty or (isinstance(value, Unknown) and value.model is not None)
