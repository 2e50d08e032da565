"""Looking through what is saved for things that pickle refuses, and through a copy for gaps."""

from collections.abc import Iterable, Iterator

from lint_rules.models import value_models
from lint_rules.models.value_models import ValueModel
from lint_rules.semantic import conventions, fields, usage
from lint_rules.semantic.scope import Module
from lint_rules.symbolic.interpreter.library import registry
from lint_rules.symbolic.interpreter.objects import instances
from lint_rules.symbolic.interpreter.objects.run import Run
from lint_rules.symbolic.interpreter.objects.values import (
    Bound,
    Instance,
    Map,
    Ref,
    Seq,
    Value,
    is_none,
)
from lint_rules.symbolic.results import Lacks
from lint_rules.symbolic.traces import CallTrace


def unpicklable(run: Run, saved: Value) -> Iterator[tuple[str, ValueModel, CallTrace]]:
    """For each, the field that holds it, what it is, and where it was made."""
    original = run.subject
    assert original is not None
    held = {**original.slots.entries, **original.fields.entries}
    names = {id(value): name for name, value in held.items() if isinstance(name, str)}
    pending: list[tuple[str, Value | None]] = [("", saved)]
    if isinstance(saved, Seq):  # the items come from iterators, which are not pickled themselves
        items = (part for each in saved.items[3:5] for part in _parts(each))
        pending = [("", each) for each in (*saved.items[:3], *items)]
    seen: set[Value | None] = {None, original}
    for field, value in pending:  # which grows
        if value is not None and value not in seen:
            seen.add(value)
            field = field or names.get(id(value), "")
            if (model := _value_model(run, value)) and model.error:
                yield field, model, value.made or original.set_at.get(field, CallTrace())
            else:
                pending += ((field, part) for part in _parts(value))


def _value_model(run: Run, value: Value) -> ValueModel | None:
    if isinstance(value, Ref) and _may_name_module(value.symbol.qualified_name):
        module = run.frame.scope.module.settle(value.symbol)
        if isinstance(module, Module) and not usage.replaces_itself(module):
            return value_models.MODULE
    return value.model


def _may_name_module(name: str) -> bool:
    return not conventions.is_capitalized(name) and not registry.is_played(name)


def _parts(value: Value) -> Iterable[Value | None]:
    match value:
        case Map():
            return *value.entries.values(), value.factory
        case Seq():
            return value.items
        case Bound(leading=[Instance(), *_]):
            return ()  # a method, which is pickled by its name
        case Bound():
            return value.callee, *value.leading, *(given for _, given in value.keywords)
    return ()


def lacking(original: Instance, copy: Instance) -> Iterator[Lacks]:
    stores = [(copy.fields, original.fields), (copy.slots, original.slots)]
    if not copy.is_tracked or (
        instances.is_told(copy) and copy.fields.origin is not original.fields.origin
    ):
        return
    for ours, theirs in stores if fields.slots(copy.cls) else stores[:1]:
        names = [*ours.entries]
        if ours.origin is None or ours.origin is not theirs.origin:  # it was filled key by key
            is_slots = ours is copy.slots
            built = fields.constructed_fields(copy.cls, helpers=True)
            names += [name for name in built if fields.is_slot(copy.cls, name) == is_slots]
        for name in dict.fromkeys(each for each in names if isinstance(each, str)):
            value = ours.entries.get(name)
            if value is None or (is_none(value) and value is not theirs.entries.get(name)):
                yield Lacks(name, is_none=value is not None)
