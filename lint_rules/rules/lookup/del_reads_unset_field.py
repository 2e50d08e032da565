"""`__del__` reads a field that a failed `__init__` has not set.

## What it finds

A `raise` in `__init__` or in a function that it calls, or a call that opens a file, before the
first assignment of a field that `__del__` reads: mostly through `close()`, and often in a base
class.

## Why it fails

`__del__` also runs when `__init__` has raised. Python prints its error on top of the real one, and
the rest of the clean-up is skipped.

## Symptom

```text
Exception ignored in: <function Log.__del__ at 0x7f3a5c1d2e80>
AttributeError: 'Log' object has no attribute 'file'
```

## Example

```python
class Log:
    def __init__(self, path):
        self.file = open(path)

    def __del__(self):
        if self.file:
            self.file.close()
```

## Use instead

```python
class Log:
    file = None

    def __init__(self, path):
        self.file = open(path)

    def __del__(self):
        if self.file:
            self.file.close()
```

## What it leaves alone

A field with a default on the class, or behind `hasattr` or a handler, and a `raise` behind a flag
that a class decorator or a metaclass sets. Other calls are assumed not to raise.

## Fix

Unsafe, since `hasattr` and `__getattr__` then no longer see the field as missing: give it a default
of `None` on the class. It is offered where `__del__` already tests the field.
"""

from collections.abc import Iterator

from lint_rules.rules.rule import Edit, Fix, Problem, SourceClass, Step, rule, spelling
from lint_rules.semantic import fields, usage
from lint_rules.symbolic.scenarios import (
    CONSTRUCT_IN_TROUBLE,
    FINALIZE,
    Failure,
    Refused,
    default,
    simulate,
)


@rule("LW108", "del-reads-unset-field", when=["__del__"])
def check(cls: SourceClass) -> Iterator[Problem]:
    result = simulate(cls, CONSTRUCT_IN_TROUBLE, FINALIZE)
    for path in result.paths:
        if (failure := path.failure) and failure in result.failures and _is_unset(cls, failure):
            refusal, field = path.events_of(Refused)[0].failure, spelling(cls, failure.missing)
            raiser = refusal.trace[-1].function
            if raiser and raiser.scope.is_class and raiser.scope.owner not in cls.lineage:
                continue  # the state of another object decides that
            yield Problem(
                f"`__del__` reads `{field}`, which is not set when `__init__` raises "
                f"{refusal.error}",
                (failure.trace if failure.trace.own_frame(cls) else refusal.trace).place(cls),
                [*refusal.steps, Step("`__del__` runs on the partly built object"), *failure.steps],
                advice=f"give `{field[5:]}` a default of None on the class, and test for it",
                fix=_add_default(cls, failure.missing),
                subject=failure.missing,
                cause=(failure.trace[-1].span, refusal.trace[-1].span),
                proof=failure,
                shows_on="cosmetic",
            )
            return


def _is_unset(cls: SourceClass, failure: Failure) -> bool:
    is_plain_read = failure.is_a("AttributeError") and not failure.trace.hooks
    return failure.phase == "finalize" and is_plain_read and fields.is_field(cls, failure.missing)


def _add_default(cls: SourceClass, field: str) -> Fix | None:
    """Only where `__del__` already tests the field, and nothing asks whether it exists."""
    for related in *cls.lineage, *cls.subclasses:
        if related.slots is not None or related.is_record or related.own("__getattr__"):
            return None
        if usage.quotes(related, field) or related.declares(field):
            return None
    paths = simulate(cls, default(field), CONSTRUCT_IN_TROUBLE, FINALIZE).paths
    if any(path.failure for path in paths if path.phase == "finalize"):
        return None
    edit = Edit("prepend", cls.span, f"{spelling(cls, field)[5:]} = None")
    return Fix("give the field a default", False, (edit,))
