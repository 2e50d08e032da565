"""`__setattr__` stores a value both as an attribute and as an item, and the two drift apart.

## What it finds

A class with a `__getattr__`, whose `__setattr__` puts a value into the instance dict and among the
items, and whose `__setitem__` changes only the item.

## Why it fails

Python calls `__getattr__` only for a name that the instance dict lacks. Once a name has been set as
an attribute, reading it gives that value, whatever the item has become since.

## Symptom

No error. After `results.rate = 1` and `results["rate"] = 2`, `results.rate` is still 1.

## Example

```python
class Results(dict):
    def __setattr__(self, name, value):
        super().__setattr__(name, value)
        self[name] = value

    def __getattr__(self, name):
        if name in self:
            return self[name]
        raise AttributeError(name)
```

## Use instead

```python
class Results(dict):
    def __setattr__(self, name, value):
        self[name] = value

    def __getattr__(self, name):
        if name in self:
            return self[name]
        raise AttributeError(name)
```

## What it leaves alone

A `__setitem__` that sets or removes the attribute on any branch, or hands the object to code that
cannot be followed; a class that assigns `__dict__`; and one without a `__getattr__`, whose items
need not be meant as attributes.

## Fix

None.
"""

from collections.abc import Iterator

from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, is_field, rule
from lint_rules.symbolic.scenarios import BUILT, OVERWRITE_ITEM, Mirrored, simulate, thoroughly

HOOK = "__setattr__"
_NO_TEST = Proof("", skips="it would have to store made-up values in the object")


@rule("LW109", "attribute-outlives-item", when=[HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    if not (cls.find_source("__getattr__") and cls.find("__setitem__") and cls.find_source(HOOK)):
        return
    stale = simulate(cls, BUILT, OVERWRITE_ITEM).events(Mirrored)
    if not stale or is_field(cls, "__dict__"):
        return
    result = thoroughly(cls, BUILT, OVERWRITE_ITEM)
    outcomes = (event for path in result.paths for event in path.events_of(Mirrored))
    if not result.is_cut and all(event.is_stale for event in outcomes):
        yield Problem(
            "`__setattr__` also stores the value as an attribute, which stays the same when the "
            "item is changed",
            stale[0].trace.place(cls, HOOK),
            [
                Step("`obj.name = 1` sets both the attribute and the item"),
                *stale[0].trace.steps(),
                Step('`obj["name"] = 2` sets the item alone, and `obj.name` is still 1'),
            ],
            advice="store it as an item alone, for `__getattr__` to find",
            subject=HOOK,
            cause=cls.find(HOOK),
            proof=_NO_TEST,
        )
