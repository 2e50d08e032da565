"""A dict or list subclass needs a field that unpickling has not restored yet.

## What it finds

A `dict` subclass whose `__setitem__`, or a `list` subclass whose `extend`, reads an instance field.

## Why it fails

Pickle skips `__init__` and restores the items *before* the fields, so unpickling a container that
is not empty raises AttributeError. `copy` restores them in the other order, and works.

## Symptom

```text
AttributeError: 'Shelf' object has no attribute 'capacity'
```

## Example

```python
class Shelf(dict):
    def __init__(self, capacity):
        self.capacity = capacity

    def __setitem__(self, slot, item):
        if len(self) >= self.capacity:
            raise OverflowError
        super().__setitem__(slot, item)
```

## Use instead

```python
class Shelf(dict):
    capacity = float("inf")

    def __init__(self, capacity):
        self.capacity = capacity

    def __setitem__(self, slot, item):
        if len(self) >= self.capacity:
            raise OverflowError
        super().__setitem__(slot, item)
```

## What it leaves alone

A field with a default on the class or set in `__new__`; a class whose `__reduce__` goes through
`__init__`, as `OrderedDict`'s does; a read that depends on the type of an item; `append`, which
pickle does not call; and a class that cannot be pickled at all.

## Fix

Unsafe, since the hook then misses the items of a pickle: store them directly for as long as the
field is missing. There is no fix if the constructor may add an item before it sets the field.
"""

from collections.abc import Iterator

from lint_rules.rules.pickling._refill import store_items_directly
from lint_rules.rules.rule import ITEM_HOOK, Problem, SourceClass, Step, is_field, rule
from lint_rules.symbolic.scenarios import BUILT, PICKLE, rebuilding_routes, simulate

_WHY = Step("pickle skips `__init__`, and restores the items before the fields")


@rule("LW404", "items-before-state", when=[ITEM_HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    if cls.unknown_bases:
        return
    for failure in simulate(cls, BUILT, PICKLE).failures:
        field, trace = failure.missing, failure.trace
        is_read_too_early = failure.phase == "refill" and trace and is_field(cls, field)
        if is_read_too_early and "pickle" in rebuilding_routes(cls):
            yield Problem(
                f"`{trace.entry}` reads `self.{field}`, which unpickling restores only "
                "after the items",
                trace.place(cls),
                [_WHY, *failure.steps],
                advice=f"give `{field}` a default on the class, set it in `__new__`, or add a "
                "`__reduce__` that calls the class",
                fix=store_items_directly(cls, trace.entry, field),
                subject=field,
                cause=trace[0].node,
                proof=failure,
            )
            return
