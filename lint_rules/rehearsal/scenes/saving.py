"""Saving: `__getstate__` runs on a built instance, and what it does to the live state is noted."""

from collections.abc import Hashable
from typing import NamedTuple

from lint_rules.model import fields
from lint_rules.model.classes import Class, SourceClass
from lint_rules.model.symbols import Function
from lint_rules.rehearsal import attributes, calls, instances, mappings, names
from lint_rules.rehearsal.run import Outcome, Run, Trail, Write, explore
from lint_rules.rehearsal.scenes import once
from lint_rules.rehearsal.values import (
    NONE,
    Arguments,
    Const,
    Instance,
    Map,
    Seq,
    Unknown,
    Value,
    is_none,
    same,
    source_in,
)
from lint_rules.source.syntax import dotted_name


class LastingEdit(NamedTuple):
    field: str  # of the saved object, at or within which the edit lies; "..." if it cannot be told
    key: Hashable
    label: str  # such as `self.options["handler"]`
    is_nested: bool
    new: Value | None  # None if it was removed
    trail: Trail


class Saved(NamedTuple):
    instance: Instance
    state: Value


@once
def save(cls: SourceClass) -> list[Outcome[Saved]]:
    def play(run: Run) -> Saved:
        instance = instances.built(run, cls, live=True)
        return Saved(instance, attributes.special(run, instance, "__getstate__") or NONE)

    return explore(cls, play)


def lasting_edits(run: Run, saved: Saved) -> list[LastingEdit]:
    """The fields that one path has dropped or replaced by the time that it returns."""
    first: dict[tuple[Map, Hashable], Write] = {}
    for write in run.writes:
        if write.target.home and (
            write.target.home.field or write.target in (saved.instance.fields, saved.instance.slots)
        ):
            first.setdefault((write.target, write.key), write)
    changes = [(write, write.target.entries.get(write.key)) for write in first.values() if not _is_in_getter(write)]
    if any(_fills_lazily(run, write, new) for write, new in changes):
        return []  # the path on which it is filled already shows whatever else is edited
    edits = []
    for write, new in changes:
        if _loses_something(run.cls, write, new) and (home := write.target.home):
            origin = write.target.origin
            place = home.child(write.key, attribute=origin is not None and origin.attributes)
            edits.append(LastingEdit(place.field, write.key, place.label, bool(home.field), new, write.trail))
    return edits


def _is_in_getter(write: Write) -> bool:
    """A property does on this read what it would do on any other."""
    functions = (hop.frame.function for hop in write.trail)
    decorators = (node for each in functions if each and each.symbol for node in each.symbol.decorators)
    return any(dotted_name(node).endswith("property") for node in decorators)


def _is_empty(value: Value | None) -> bool:
    if isinstance(value, Unknown):
        return is_none(value) or value.assumed.get("is true") is False
    if isinstance(value, Map):
        return value.origin is None and not value.entries
    return (
        not value.items if isinstance(value, Seq) else value is None or (isinstance(value, Const) and not value.value)
    )


def _fills_lazily(run: Run, write: Write, new: Value | None) -> bool:
    if _is_empty(new) or write.old is None or same(write.old, new) or not run.choices:
        return False
    if _is_empty(write.old):
        return True
    if write.was_seen or not isinstance(write.key, str) or len(run.writes) < 2:
        return False
    initial = [store.value for store in fields.stores(run.cls, write.key) if store.is_in_constructor]
    return bool(initial) and all(getattr(value, "value", True) is None for value in initial)


def _loses_something(cls: Class, write: Write, new: Value | None) -> bool:
    if write.old is None or same(write.old, new) or (new is not None and _is_empty(write.old)):
        return False
    if new is not None and new.copy_of is write.old:
        contents = new.items if isinstance(new, Unknown) else new
        return isinstance(contents, Map) and any(value is None or is_none(value) for value in contents.entries.values())
    is_drop = new is None or is_none(new)
    if (write.target.home and write.target.home.field) or not isinstance(write.key, str):
        return is_drop or write.was_seen
    savers = {hop.frame.function.symbol for hop in write.trail if hop.frame.function}
    stores = fields.stores(cls, write.key)
    if any(store.method not in savers for store in stores) or (not stores and fields.is_field(cls, write.key)):
        return True
    return (is_drop or write.was_seen) and _may_come_from_elsewhere(cls, write.key, savers)


def _may_come_from_elsewhere(cls: Class, name: str, savers: set[Function | None]) -> bool:
    """Whether a field that the class only ever touches while saving may be set by other code."""
    if not isinstance(cls, SourceClass) or cls.is_template or fields.has_computed_fields(cls):
        return True
    if not fields.constructed_fields(cls) or len(cls.lineage) < len(cls.mro) - 1:
        return True
    while_saving = sum(saver.block.text.count(name) for saver in savers if saver)
    while_loading = sum(method.block.text.count(name) for method in cls.methods if method.name == "__setstate__")
    return (
        cls.module.source.text.count(name) > while_saving + while_loading
        and name in cls.module.stored_attributes
        and not any(store.method in savers for store in fields.stores(cls, name))
    )


def source_written(cls: Class, function: Function, is_method: bool = True) -> Trail | None:
    """Where a hook of pickling fetches source text that then ends up in its result."""

    def play(run: Run) -> Trail | None:
        leading = (instances.built(run, cls, live=True),) if is_method else ()
        result = calls.call(run, names.value_of(run, function), Arguments(leading, more_positional=True))
        return _source_held(run, result)

    if function.name == "__getstate__" and isinstance(cls, SourceClass) and not cls.has_word("getsource"):
        return next((found for _, saved, _ in save(cls) if saved and (found := source_in(saved.state))), None)
    return next((found for _, found, _ in explore(cls, play, function.scope) if found), None)


def _source_held(run: Run, result: Value) -> Trail | None:
    if run.cls.has_word("getsource"):
        for part in result.items if isinstance(result, Seq) else [result]:
            if isinstance(part, Map):
                mappings.pairs(run, part)  # which brings the fields into view
    return source_in(result)
