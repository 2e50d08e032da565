"""The steps that run a hook of pickling alone, to see what it returns and what it edits."""

from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import attributes, instances, mappings
from lint_rules.symbolic.interpreter.objects.run import Opened, Returned, Write
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Map,
    Seq,
    Value,
    source_in,
)
from lint_rules.symbolic.results import Action, Exposed, Held, Wrote
from lint_rules.symbolic.scenarios import edits


def _get_state(execution: ExecutionState) -> None:
    instance = execution.instance
    instances.watch(instance)
    state = attributes.special(execution, instance, "__getstate__") or NONE
    execution.tell(*(Wrote(entry.trace) for entry in execution.entries(Write)))
    execution.tell(*edits.lasting(execution, instance))
    if state is instance.fields:
        last = next(reversed(execution.entries(Returned)), None)
        reads = tuple(entry.trace for entry in execution.entries(Opened))
        execution.tell(Exposed(reads, last and last.frame.snapshot(last.at)))
    _look_into(execution, state)


def save_with(function: Function) -> Action:
    """Call a hook of pickling: as a method, if there is an instance."""
    return Action("save", _save_with, (function,))


def _save_with(execution: ExecutionState, function: Function) -> None:
    if execution.subject:
        instances.watch(execution.subject)
    arguments = Arguments((execution.subject,) if execution.subject else (), more_positional=True)
    _look_into(execution, execution.call(execution.value_of(function), arguments))


def _look_into(execution: ExecutionState, saved: Value) -> None:
    if execution.cls.any_base(_fetches_source):
        for part in saved.items if isinstance(saved, Seq) else [saved]:
            if isinstance(part, Map):
                mappings.pairs(execution, part)  # which brings the fields into view
    if trace := source_in(saved):
        execution.tell(Held(trace))


def _fetches_source(cls: SourceClass) -> bool:
    constructors = (
        map(cls.own_method, fields.CONSTRUCTORS)
        if usage.may_hold(cls.module, *instances.SOURCE_GETTERS)
        else ()
    )
    return any(usage.calls(method, *instances.SOURCE_GETTERS) for method in constructors if method)


GET_STATE = Action("save", _get_state)
