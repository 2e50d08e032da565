"""The step that sets a name as an attribute, then as an item, and reads it back."""

from typing import NamedTuple

from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import assignment, attributes, operators
from lint_rules.symbolic.interpreter.objects.values import Unknown
from lint_rules.symbolic.results import UNKNOWN_NAME, Action
from lint_rules.symbolic.traces import CallTrace


class Mirrored(NamedTuple):
    """An attribute was stored as an item too. `trace` is empty unless a call stored the first."""

    is_stale: bool  # it kept its value when the item got another
    trace: CallTrace


def _overwrite(execution: ExecutionState) -> None:
    instance, name = execution.instance, execution.ask(UNKNOWN_NAME)
    old, new = Unknown(), Unknown()
    assignment.assign(execution, instance, name, old)
    is_attribute = instance.fields.entries.get(UNKNOWN_NAME) is old
    if not is_attribute or operators.get_item(execution, instance, name) is not old:
        return
    trace = instance.set_at.get(UNKNOWN_NAME, CallTrace())
    operators.set_item(execution, instance, name, new)
    if operators.get_item(execution, instance, name) is new:
        is_stale = instance.is_tracked and attributes.get(execution, instance, name) is old
        execution.tell(Mirrored(is_stale, trace))


OVERWRITE_ITEM = Action("use", _overwrite)
"""`instance.name = old`, then `instance["name"] = new`."""
