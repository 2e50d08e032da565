"""An exception rejects assignment to `__traceback__`, and is lost in any `@contextmanager`.

## What it finds

`@dataclass(frozen=True)` on an exception, or a `__setattr__` that raises for `__traceback__`,
whatever the target version.

## Why it fails

From Python 3.11 a `contextlib.contextmanager` assigns `__traceback__` to the error that passes
through it. The caller gets the assignment's error instead, and its handler never runs.

## Symptom

```text
dataclasses.FrozenInstanceError: cannot assign to field '__traceback__'
```

## Example

```python
from dataclasses import dataclass


@dataclass(frozen=True)
class Overdrawn(Exception):
    shortfall: int
```

## Use instead

```python
from dataclasses import dataclass


@dataclass(eq=False)
class Overdrawn(Exception):
    shortfall: int
```

## What it leaves alone

`attrs.frozen`, which allows that assignment, and a frozen dataclass of which only plain subclasses
are raised.

## Fix

None.
"""

from collections.abc import Iterator

from lint_rules.rules.rule import FROZEN, Problem, Proof, SourceClass, Step, rule
from lint_rules.symbolic.scenarios import CONSTRUCT, assign, thoroughly

_WHY = Step(
    "from Python 3.11, `contextlib.contextmanager` assigns `__traceback__` to an error that "
    "passes through"
)
_RAISING = """\
with contextlib.suppress(type(original)), passing_through():
    raise original"""


@rule("LW413", "frozen-exception", when=["__setattr__", FROZEN])
def check(cls: SourceClass) -> Iterator[Problem]:
    if not cls.derives_from("builtins.BaseException") or cls.unknown_bases:
        return
    result = thoroughly(cls, CONSTRUCT, assign("__traceback__"))
    failures = [path.failure for path in result.paths if path.phase == "use"]
    refusals = [failure for failure in failures if failure and failure.is_explicit]
    if result.is_cut or not refusals or len(refusals) < len(failures):
        return
    failure = refusals[0]
    has_frozen_subclass = any(subclass.is_frozen for subclass in cls.subclasses)
    is_only_a_base = cls.subclasses and not has_frozen_subclass and not cls.is_called
    if failure.trace or not is_only_a_base:  # a frozen dataclass does not bind plain subclasses
        yield Problem(
            f"`{cls.name}` rejects `__traceback__`, so inside any `@contextmanager` it turns "
            f"into {failure.error}",
            failure.trace.place(cls),
            [_WHY, *failure.steps],
            advice="allow dunder names in `__setattr__`"
            if failure.trace
            else "remove `frozen=True`",
            subject="__setattr__",
            cause=cls.find("__setattr__") if failure.trace else cls,
            proof=Proof("passes_through_a_context_manager", _RAISING, error=failure.error),
        )
