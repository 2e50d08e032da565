"""`__getstate__` modifies the original object instead of a copy of its state.

## What it finds

A field that is dropped or replaced while the object is pickled or copied: on `self`, or through
something that still is the object's own. `self.__dict__`, `vars(self)` and the children of a
shallow copy, at any depth, all are. So is `super().__getstate__()` for `object` and scikit-learn,
its first half for a class with slots, and its `"__dict__"` entry for pydantic; torch and Django
return a copy. A list or a set in the state that is cleared or loses an item counts too.

## Why it fails

Pickling or copying the object damages the *original*, which fails later and far from the cause.

## Symptom

```text
AttributeError: 'Counter' object has no attribute 'lock'
TypeError: 'NoneType' object is not callable
```

It comes from the original, some time after it was saved.

## Example

```python
import threading


class Counter:
    def __init__(self):
        self.lock = threading.Lock()

    def __getstate__(self):
        state = self.__dict__
        del state["lock"]
        return state

    def __setstate__(self, state):
        self.__dict__.update(state, lock=threading.Lock())
```

## Use instead

```python
import threading


class Counter:
    def __init__(self):
        self.lock = threading.Lock()

    def __getstate__(self):
        state = self.__dict__.copy()
        del state["lock"]
        return state

    def __setstate__(self, state):
        self.__dict__.update(state, lock=threading.Lock())
```

## What it leaves alone

A field that is recreated where it is used (`if self.x is None: self.x = ...`, a cache, a
`cached_property`); a lazy fill of `None` or of a marker; a one-shot source that is drained as the
first read would drain it; a value that is put back before the return, or that a context manager may
put back; a new key; a field that is brought up to date as other methods do it; and a name that no
other code uses. A test for `None` that merely falls back does not recreate the field, and a table
of locks or buffers is not a cache. An exception's `__getstate__` is never called.

## Fix

Where every edit goes through one alias of the dict: copy the dict, and a dict or list in it before
that is edited. Safe if the edits only remove fields or clear them to `None`, and nothing in the
project expects to find them removed or cleared. Any other write, such as a flag or a count, may be
meant for the object, and makes it unsafe. There is no fix where other code may still change a
value, as a helper that walks through the state or a `close()` does.
"""

import ast
import re
from collections.abc import Iterator

from lint_rules.rules.pickling._copies import copy_before_editing, is_asked_for_state
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, inherited_place, listing, rule
from lint_rules.semantic import conventions, fields
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.scenarios import (
    BUILT,
    GET_STATE,
    Dropped,
    Filled,
    Path,
    lose,
    simulate,
    thoroughly,
    use,
)

_LAST_STEP = re.compile(r'(\["[^"]*"\]|\[\.\.\.\]|\.\w+|\.{4})$')  # of a label


@rule("LW401", "getstate-mutates-self", when=["__getstate__"])
def check(cls: SourceClass) -> Iterator[Problem]:
    if not is_asked_for_state(cls) or not (losses := _harmful(cls)):
        return
    named = [loss for loss in losses if loss.field != "..."]
    first = (named or losses)[0]
    labels = listing(f"`{loss.label}`" for loss in named) or "fields"
    effect = {"": "removes", "None": "clears"}.get(first.left, "overwrites")
    why = (
        "copy and pickle call `__getstate__` on the original, which keeps every edit to "
        "its own fields"
    )
    advice = "edit a copy of the state: `state = self.__dict__.copy()`"
    if first.is_nested:
        holder = _LAST_STEP.sub("", first.label)
        why = f"a shallow copy still shares `{holder}` with the object"
        advice = f"put a copy of `{holder}` into the state, and edit that"
    yield Problem(
        f"copying or pickling `{cls.name}` {effect} {labels} on the original object",
        first.trace.place(cls),
        [
            Step(why, inherited_place(cls, "__getstate__")),
            *first.trace.steps("the original is damaged"),
        ],
        advice,
        fix=copy_before_editing(cls),
        subject="__getstate__",
        cause=first.trace[0].node,
        proof=_proof(first),
        shows_on="hook",
    )


def _harmful(cls: SourceClass) -> list[Dropped]:
    """The losses that can be seen, less those in a method that is reported for a base class."""
    first: dict[str, tuple[Dropped, list[Dropped]]] = {}
    for path in simulate(cls, BUILT, GET_STATE).paths:
        losses = [] if path.guesses else path.events_of(Dropped)
        first |= {loss.label: (loss, losses) for loss in losses if loss.label not in first}
    savers = (base for base in cls.lineage[1:] if first and base.own("__getstate__"))
    reported = {base.own_method("__getstate__") for base in savers if _harmful(base)} - {None}
    return [
        loss
        for loss, on_same_path in first.values()
        if reported.isdisjoint(frame.function for frame in loss.trace)
        if not _is_refilled(cls, loss, on_same_path)
    ]


def _is_refilled(cls: SourceClass, loss: Dropped, losses: list[Dropped]) -> bool:
    """Whether the field is made again where it is used, so that its loss cannot be seen."""
    member = cls.find(loss.field)
    value = getattr(member.symbol, "value", None) if member else None
    is_made = isinstance(value, ast.Call) and cls.field_options(value) is None
    if member and (member.function or is_made) and not loss.left and not loss.is_nested:
        return True  # a descriptor such as `cached_property` takes over
    lost, is_refilled = {dropped.field for dropped in losses}, False
    for method in fields.readers(cls, loss.field):
        if not _only_tidies(method, loss.field):
            result = thoroughly(cls, BUILT, lose(*losses), use(method, losses[0].field))
            paths = result.paths
            fills = (fill for path in paths for fill in path.events_of(Filled))
            refills = any(fill.field == loss.field and fill.reads & lost for fill in fills)
            refills |= result.is_cut and bool(fields.stored_by(method))  # on an unexplored path
            is_entry = not method.name.startswith("_") or method.name.endswith("__")
            falls_back = paths and not refills and _would_use(method, loss)
            if is_entry and (falls_back or any(map(_fails_by_accident, paths))):
                return False
            is_refilled |= refills
    return is_refilled


def _fails_by_accident(path: Path) -> bool:
    if path.failure is None or path.failure.is_explicit:
        return False
    return path.failure.is_a("AttributeError") or path.failure.is_a("TypeError")


def _only_tidies(method: Function, field: str) -> bool:
    values = [store.value for store in fields.stored_by(method) if store.name == field]
    only_clears = all(isinstance(value, ast.Constant) and not value.value for value in values)
    return (bool(values) and only_clears) or conventions.only_tidies(method.name)


def _would_use(method: Function, loss: Dropped) -> bool:
    """Whether the method would work with the field if it were there."""
    users = (
        node for node in method.nodes if isinstance(node, ast.Call | ast.Attribute | ast.Subscript)
    )
    used = (node.func if isinstance(node, ast.Call) else node.value for node in users)
    is_gone = not loss.is_nested and loss.left in ("", "None")
    return is_gone and any(getattr(node, "attr", "") == loss.field for node in used)


def _proof(loss: Dropped) -> Proof:
    key = ", $key" if loss.is_nested and isinstance(loss.key, str) else ""
    giving = f"give_a_value(original, $field{key})\n" if loss.field != "..." else ""
    return Proof(
        "is_left_as_it_was",
        prepare=f"{giving}before = contents(original)",
        act="original.__getstate__()",
        check='assert contents(original) == before, "saving has changed the original"',
        values={"field": loss.field, "key": loss.key},
    )
