"""Looking through a copy for what the original has and it lacks."""

from collections.abc import Iterator

from lint_rules.semantic import fields
from lint_rules.symbolic.interpreter.objects import instances
from lint_rules.symbolic.interpreter.objects.values import (
    Instance,
    is_none,
)
from lint_rules.symbolic.results import Lacks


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
        for name in dict.fromkeys(key for key in names if isinstance(key, str)):
            value = ours.entries.get(name)
            if value is None or (is_none(value) and value is not theirs.entries.get(name)):
                yield Lacks(name, is_none=value is not None)
