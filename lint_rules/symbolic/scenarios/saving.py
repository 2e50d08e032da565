"""The steps that run a hook of pickling alone, to see what it returns and what it edits."""

from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.execution import Stage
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
from lint_rules.symbolic.results import Act, Exposed, Held, Wrote
from lint_rules.symbolic.scenarios import edits


def _get_state(stage: Stage) -> None:
    instance = stage.instance
    instances.watch(instance)
    state = attributes.special(stage, instance, "__getstate__") or NONE
    stage.tell(*(Wrote(each.trail) for each in stage.entries(Write)))
    stage.tell(*edits.lasting(stage, instance))
    if state is instance.fields:
        last = next(reversed(stage.entries(Returned)), None)
        reads = tuple(each.trail for each in stage.entries(Opened))
        stage.tell(Exposed(reads, last and last.frame.hop(last.at)))
    _look_into(stage, state)


def save_with(function: Function) -> Act:
    """Call a hook of pickling: as a method, if there is an instance."""
    return Act("save", _save_with, (function,))


def _save_with(stage: Stage, function: Function) -> None:
    if stage.subject:
        instances.watch(stage.subject)
    arguments = Arguments((stage.subject,) if stage.subject else (), more_positional=True)
    _look_into(stage, stage.call(stage.value_of(function), arguments))


def _look_into(stage: Stage, saved: Value) -> None:
    if stage.cls.any_ancestor(_fetches_source):
        for part in saved.items if isinstance(saved, Seq) else [saved]:
            if isinstance(part, Map):
                mappings.pairs(stage, part)  # which brings the fields into view
    if trail := source_in(saved):
        stage.tell(Held(trail))


def _fetches_source(cls: SourceClass) -> bool:
    constructors = (
        map(cls.own_method, fields.CONSTRUCTORS)
        if usage.may_hold(cls.module, *instances.SOURCE_GETTERS)
        else ()
    )
    return any(usage.calls(each, *instances.SOURCE_GETTERS) for each in constructors if each)


GET_STATE = Act("save", _get_state)
