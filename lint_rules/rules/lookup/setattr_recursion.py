"""`__setattr__` calls itself, or needs a field that it is about to set.

## What it finds

A `__setattr__` that assigns through `self` with no test to stop it, and one that reads a field
during the very assignment in `__init__` that creates the field, or while a copy's slots are
restored. The assignment may be in a descriptor.

## Why it fails

Every `self.x = ...` goes through `__setattr__`, including those in `__setattr__` and `__init__`.
The first kind raises RecursionError, and the second makes the class impossible to construct.

## Symptom

```text
RecursionError: maximum recursion depth exceeded
AttributeError: 'Preferences' object has no attribute '_store'
```

## Example

```python
class Preferences:
    def __init__(self):
        self._store = {}

    def __setattr__(self, name, value):
        self._store[name] = value
```

## Use instead

```python
class Preferences:
    def __init__(self):
        object.__setattr__(self, "_store", {})

    def __setattr__(self, name, value):
        self._store[name] = value
```

## What it leaves alone

An inner assignment that a test of the name or a flag stops, and one made after `__class__` has been
swapped. Also the copy of a proxy whose `__getattribute__` forwards `__reduce_ex__`, since the
object behind it is copied in its place.

## Fix

Unsafe, since the hook then misses an assignment: make the inner assignment with
`super().__setattr__`, or begin with a test that stores the field which the hook needs. There is no
fix for an assignment in a helper or a descriptor, or for a copy.
"""

from collections.abc import Iterator

from lint_rules.rules.lookup._detours import store_field_directly, store_past_hook
from lint_rules.rules.rule import Problem, SourceClass, Step, is_field, rule
from lint_rules.symbolic.scenarios import (
    BLANK,
    BUILT,
    CONSTRUCT,
    COPY,
    DEEPCOPY,
    PICKLE,
    UNKNOWN_NAME,
    Failure,
    always,
    probe,
    rebuilding_routes,
    simulate,
)

HOOK = "__setattr__"
_WHY = Step("every assignment to an attribute of `self` goes through `__setattr__`")


@rule("LW104", "setattr-recursion", when=[HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    owner = next(base for base in cls.mro if base.own(HOOK))
    if not isinstance(owner, SourceClass):
        return
    assignments = simulate(cls, BUILT, probe(HOOK)).failures if owner is cls else []
    failures = [failure for failure in assignments if failure.recursing == HOOK]
    if not failures and _may_fail_on_blank(cls, owner):
        failures = _on_construction(cls) or _on_copy(cls)
    for failure in failures[:1]:
        is_recursion = failure.recursing == HOOK
        subject = HOOK if is_recursion else failure.missing
        if is_recursion:
            message = "assigns through `self`: infinite recursion"
            advice = "store the value with `super().__setattr__(...)`"
        elif failure.phase in ("save", "restore"):
            message = (
                f"reads `self.{subject}`, which a copied or unpickled object does not have yet"
            )
            advice = "restore the fields with `object.__setattr__`, in a `__setstate__`"
        else:
            message = f"reads `self.{subject}` before `__init__` has set it"
            message += f", so `{cls.name}(...)` fails"
            advice = f'set it first, with `object.__setattr__(self, "{subject}", ...)`'
            advice += ", or give it a default on the class"
        fix = store_past_hook(cls, failures) if is_recursion else store_field_directly(cls, failure)
        yield Problem(
            f"`__setattr__` {message}",
            failure.trace.place(cls),
            [_WHY, *failure.steps],
            advice,
            fix=fix,
            subject=subject,
            cause=failure.trace.innermost(HOOK),
            proof=failure,
        )


def _on_construction(cls: SourceClass) -> list[Failure]:
    """Not where that depends on the type of an argument, which may never be of that type."""
    failures = [
        failure for failure in simulate(cls, CONSTRUCT).failures if _is_in_hook(cls, failure)
    ]
    if failures and always(cls, lambda path: path.failure, CONSTRUCT):
        return failures
    return [
        failure for failure in failures if not any(frame.has_forked for frame in failure.trace[1:])
    ]


def _on_copy(cls: SourceClass) -> list[Failure]:
    pickling = simulate(cls, BUILT, PICKLE).failures
    failures = [failure for failure in pickling if failure.phase == "restore"]
    if failures and not rebuilding_routes(cls):
        failures = []
    for hook, step in ("__copy__", COPY), ("__deepcopy__", DEEPCOPY):
        if cls.find_source(hook):
            failures += simulate(cls, BUILT, step).failures
    return [
        failure
        for failure in failures
        if failure.recursing != "__getattr__" and _is_in_hook(cls, failure)
    ]


def _may_fail_on_blank(cls: SourceClass, owner: SourceClass) -> bool:
    """Whether the hook fails on an instance without fields, for a name that the class may set."""
    failures = (path.failure for path in simulate(owner, BLANK, probe(HOOK, is_blank=True)).paths)
    names = {
        failure.asked
        for failure in failures
        if failure and (failure.missing or not failure.is_explicit)
    }
    is_for_any = owner is cls or any(UNKNOWN_NAME in name for name in names)
    return any(is_for_any or is_field(cls, name) for name in names)


def _is_in_hook(cls: SourceClass, failure: Failure) -> bool:
    hooks = failure.trace.hooks
    if HOOK not in hooks or (failure.is_explicit and "__getattr__" not in hooks):
        return False
    return failure.recursing == HOOK or is_field(cls, failure.missing)
