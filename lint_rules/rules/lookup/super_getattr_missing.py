"""`__getattr__` calls `super().__getattr__`, and no base class has one.

## What it finds

`super().__getattr__(name)` in a class whose bases are all known, and none of which defines
`__getattr__`.

## Why it fails

`object` has no `__getattr__`. Callers get `'super' object has no attribute '__getattr__'`, and
never learn which name was missing.

## Symptom

```text
AttributeError: 'super' object has no attribute '__getattr__'
```

## Example

```python
class Status:
    def __getattr__(self, name):
        if name.startswith("is_"):
            return False
        return super().__getattr__(name)
```

## Use instead

```python
class Status:
    def __getattr__(self, name):
        if name.startswith("is_"):
            return False
        return super().__getattribute__(name)
```

## What it leaves alone

A mixin, which may be followed in the MRO by a class that has the method; a class with a base that
cannot be resolved; and a call whose error is caught.

## Fix

Unsafe, since the error's text changes: raise AttributeError for the name unless `super()` has a
`__getattr__`. The call stays, as a class that is mixed in later may have one.
"""

from collections.abc import Iterator

from lint_rules.rules.lookup._detours import allow_for_no_base_hook
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, rule
from lint_rules.symbolic.scenarios import BUILT, probe, simulate

HOOK = "__getattr__"
_ERROR = "AttributeError: 'super' object has no attribute '__getattr__'"
_PROOF = Proof(
    "names_what_is_missing",
    act="error = error_of(getattr, original, $name)",
    check="""assert "'super' object" not in str(error)""",
    error="AttributeError",
    text="'super' object",
)


@rule("LW105", "super-getattr-missing", when=[HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    failures = simulate(cls, BUILT, probe(HOOK)).failures
    on_super = (failure for failure in failures if failure.is_on_super and failure.missing == HOOK)
    failure = next(on_super, None)
    if not failure or not (trace := failure.trace) or cls.unknown_bases or _is_mixin(cls):
        return
    is_own = trace[-1] is trace.own_frame(cls)
    order = " -> ".join(base.name for base in cls.mro[1:])
    yield Problem(
        f"no base of `{cls.name}` has `__getattr__`, so the error hides the name that was missing",
        trace.place(cls),
        [Step(f"`super()` looks in {order}"), *trace.steps(_ERROR)],
        advice="raise AttributeError yourself, or call `super().__getattribute__`",
        fix=allow_for_no_base_hook(trace[-1]) if is_own else None,
        subject=HOOK,
        cause=trace.innermost(HOOK),
        proof=_PROOF._replace(values={"name": failure.asked}),
        shows_on="cosmetic",
        persists_in=lambda subclass: not _has_follower(subclass, cls),
    )


def _is_mixin(cls: SourceClass) -> bool:
    return cls.is_mixin_by_name or any(_has_follower(sub, cls) for sub in cls.subclasses)


def _has_follower(subclass: SourceClass, cls: SourceClass) -> bool:
    return bool(subclass.unknown_bases or subclass.find(HOOK, after=cls))
