"""`__getattribute__` reads `self.x`, which calls it again and raises RecursionError.

## What it finds

`self.x`, `self.__dict__`, `getattr(self, ...)` or `hasattr(self, ...)` inside `__getattribute__`,
on a path that the same name reaches again: also in a descriptor, or only on an object that does not
have its fields yet.

## Why it fails

Every read of an attribute calls `__getattribute__`, including the reads inside it, so the lookup
raises RecursionError.

## Symptom

```text
RecursionError: maximum recursion depth exceeded
```

## Example

```python
class Options:
    def __getattribute__(self, name):
        if name.lower() in self.__dict__:
            name = name.lower()
        return super().__getattribute__(name)
```

## Use instead

```python
class Options:
    def __getattribute__(self, name):
        if name.lower() in super().__getattribute__("__dict__"):
            name = name.lower()
        return super().__getattribute__(name)
```

## What it leaves alone

A read whose own name takes another branch, one that a flag stops, and one in a function that runs
after the lookup. Also a read of a longer name, behind a test that each such name has to pass anew.

## Fix

Unsafe, since the hook then misses its own reads: make them with `super().__getattribute__`. There
is no fix for a read in a helper, a descriptor or a comprehension.
"""

from collections.abc import Iterator

from lint_rules.rules.lookup._detours import read_past_hook
from lint_rules.rules.rule import Problem, SourceClass, Step, rule
from lint_rules.symbolic.scenarios import (
    BLANK,
    BUILT,
    CONSTRUCT,
    PICKLE,
    Action,
    Failure,
    probe,
    rebuilding_routes,
    simulate,
)

HOOK = "__getattribute__"
_ON_BLANK = Step("an object that is being built, copied or unpickled does not have its fields yet")
_WHY = Step("every read of an attribute of `self` goes through `__getattribute__`")


@rule("LW202", "getattribute-recursion", when=[HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    failures = _recursions(cls, BUILT, probe(HOOK))
    if not failures and _recursions(cls, BLANK, probe(HOOK, is_blank=True)):
        failures = _recursions(cls, CONSTRUCT)
        if not failures and rebuilding_routes(cls):
            failures = _recursions(cls, BUILT, *PICKLE)
    for failure in failures[:1]:
        read = (failure.trace.own_frame(cls) or failure.trace[-1]).snippet
        when = [] if failure.phase == "lookup" else [_ON_BLANK]
        yield Problem(
            f"`{read}` calls `__getattribute__` from inside itself: infinite recursion",
            failure.trace.place(cls),
            [_WHY, *when, *failure.steps],
            advice="read it with `super().__getattribute__(...)`",
            fix=read_past_hook(cls, failures),
            subject=HOOK,
            cause=failure.trace.innermost(HOOK),
            proof=failure,
        )


def _recursions(cls: SourceClass, *scenario: Action) -> list[Failure]:
    return [failure for failure in simulate(cls, *scenario).failures if failure.recursing == HOOK]
