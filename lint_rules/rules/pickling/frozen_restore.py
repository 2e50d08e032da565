"""An immutable class raises its own error when copy or pickle restores its state.

## What it finds

A `dict` subclass whose `__setitem__`, or a `list` subclass whose `extend` or `append`, always
raises, also under another name. And a class with slots whose `__setattr__` always raises, as that
of a frozen dataclass does.

## Why it fails

Copy and pickle create an empty object, and restore the items and slots through those same methods.
They fail with the class's own error.

## Symptom

```text
TypeError: rates are read-only
AttributeError: a point cannot be changed
dataclasses.FrozenInstanceError: cannot assign to field 'x'
```

## Example

```python
class Rates(dict):
    def __setitem__(self, region, rate):
        raise TypeError("rates are read-only")
```

## Use instead

```python
class Rates(dict):
    def __setitem__(self, region, rate):
        raise TypeError("rates are read-only")

    def __reduce__(self):
        return type(self), (dict(self),)
```

## What it leaves alone

A class with a `__reduce__` or other reducer (`__copy__` and `__deepcopy__` do not help pickle);
slots with a `__setstate__`; a raising `__setattr__` without slots;
`dataclass(frozen=True, slots=True)`; a guard that rejects only some items; and a container that is
always empty. The unpickling of a class that cannot be pickled in the first place.

## Fix

Unsafe, since copies then bypass the guard: add a `__reduce__`, or for slots a `__setstate__`.
"""

from collections.abc import Iterator

from lint_rules.rules.rule import FROZEN, ITEM_HOOK, Edit, Fix, Problem, SourceClass, Step, rule
from lint_rules.semantic import fields
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.symbolic.scenarios import (
    BUILT,
    CONSTRUCT,
    COPY,
    PICKLE,
    Failure,
    Path,
    Refilled,
    always,
    call,
    rebuilding_routes,
    simulate,
)

_REDUCE = """\
def __reduce__(self) -> "str | tuple[object, ...]":
    return super().__reduce__()  # which hands the items to the built-in base"""
_SET_STATE = """\
def __setstate__(self, state: "tuple[dict[str, object] | None, ...]") -> None:
    for part in state:
        for name, value in (part or {}).items():
            object.__setattr__(self, name, value)"""


@rule("LW410", "frozen-restore", when=[ITEM_HOOK, "__setattr__", FROZEN])
def check(cls: SourceClass) -> Iterator[Problem]:
    if cls.unknown_bases or not (failure := _refused_items(cls) or _refused_slots(cls)):
        return
    is_items = failure.phase == "refill"
    hook = _item_hook(cls, failure) if is_items else "__setattr__"
    what = "items" if is_items else "slots"
    has_copy_hooks = cls.find_source("__copy__") and cls.find_source("__deepcopy__")
    done = "unpickled" if hook == "extend" or has_copy_hooks else "copied or unpickled"
    done = "copied" if COPY in failure.recipe else done
    yield Problem(
        f"`{cls.name}` cannot be {done}, as its {what} are restored by `{hook}`, which raises",
        failure.trace.place(cls, hook),
        [
            Step(f"the new object starts empty, and its {what} are set the usual way"),
            *failure.steps,
        ],
        advice="add a `__reduce__` that passes the items to the constructor"
        if is_items
        else "add a `__setstate__` that fills the slots with `object.__setattr__`",
        fix=_add_hook(cls, is_items),
        subject=hook,
        cause=cls.find(hook) if failure.trace else cls,
        proof=failure,
    )


def _refused_items(cls: SourceClass) -> Failure | None:
    for hook, count, scenario in (
        ("__setitem__", 2, PICKLE),
        ("__setitem__", 2, (COPY,)),  # which restores the fields first, and so any flag
        ("extend", 1, PICKLE),
        ("append", 1, (COPY,)),
    ):
        if not (cls.derives_from("builtins.dict", "builtins.list") and cls.find_source(hook)):
            continue
        paths = simulate(cls, BUILT, call(hook, count)).paths
        refused = [path.is_refused or _does_not_bind(path.failure) for path in paths]
        if any(refused):
            failures = simulate(cls, CONSTRUCT, scenario).failures
            is_always = all(refused)  # though another error may come before its own
            refilling = (failure for failure in failures if failure.phase == "refill")
            first = next(
                (failure for failure in refilling if failure.is_explicit or is_always), None
            )
            if first and scenario == PICKLE and "pickle" not in rebuilding_routes(cls):
                continue
            if first and always(
                cls, lambda path: not path.events_of(Refilled), CONSTRUCT, scenario
            ):
                return None if first.trace.hooks else first
    return None


def _does_not_bind(failure: Failure | None) -> bool:
    return failure is not None and failure.is_bad_call and len(failure.trace) <= 1


def _refused_slots(cls: SourceClass) -> Failure | None:
    def is_refused(path: Path) -> bool:
        return path.failure is not None and path.phase == "restore" and path.failure.is_explicit

    restores_slots = not cls.find("__setstate__") and fields.slots(cls)
    if not restores_slots or not always(cls, is_refused, BUILT, PICKLE):
        return None
    failures = (path.failure for path in simulate(cls, BUILT, PICKLE).paths if path.failure)
    return next((failure for failure in failures if failure.trace.hooks <= {"__setattr__"}), None)


def _item_hook(cls: SourceClass, failure: Failure) -> str:
    if cls.derives_from("builtins.dict"):
        return "__setitem__"
    return "append" if COPY in failure.recipe else "extend"


def _add_hook(cls: SourceClass, is_items: bool) -> Fix | None:
    """Not where a subclass or a base has a pickle hook of its own."""
    related = *cls.lineage, *cls.subclasses
    if any(other.own(hook) for other in related for hook in PICKLE_HOOKS):
        return None
    if not is_items:
        return Fix("add a `__setstate__`", False, (Edit("append", cls.span, _SET_STATE),))
    built_in = {base.name for base in cls.mro if not isinstance(base, SourceClass)}
    has_other_base = not built_in <= {"dict", "list", "object"}
    if has_other_base or any(other.slots or other.own("__new__") for other in related):
        return None
    return Fix("add a `__reduce__`", False, (Edit("append", cls.span, _REDUCE),))
