"""Which fields a `__getstate__` looks at, where it picks them by name."""

from typing import NamedTuple

from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import attributes, instances
from lint_rules.symbolic.interpreter.objects.run import Opened, Read
from lint_rules.symbolic.interpreter.objects.values import Map, Seq
from lint_rules.symbolic.results import Action


class Picked(NamedTuple):
    """The state is made of these fields or has these keys, and has nothing else of the object."""

    names: frozenset[str]


def _pick(execution: ExecutionState) -> None:
    instance = execution.instance
    instances.watch(instance)
    state = attributes.special(execution, instance, "__getstate__")
    stores = instance.fields, instance.slots
    keys = [read.key for read in execution.entries(Read) if read.target in stores]
    keys += state.entries if isinstance(state, Map) else ()
    is_closed = state.origin is None if isinstance(state, Map) else isinstance(state, Seq)
    is_told = instance.is_tracked and not execution.entries(Opened)
    names = frozenset(key for key in keys if isinstance(key, str))
    if is_closed and is_told and not getattr(state, "is_open", False) and names.issuperset(keys):
        execution.tell(Picked(names))


PICK = Action("save", _pick)
