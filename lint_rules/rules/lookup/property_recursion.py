"""A property's getter or setter calls itself, and raises RecursionError.

## What it finds

A getter that reads its own property, or a setter that assigns it, with nothing changed that could
stop it: directly, or through up to three methods and other properties, also those of a subclass in
its file.

## Why it fails

Each use of the property calls the accessor, even from inside the accessor, so the recursion never
ends.

## Symptom

```text
RecursionError: maximum recursion depth exceeded
```

## Example

```python
class Kettle:
    @property
    def degrees(self):
        return self._degrees

    @degrees.setter
    def degrees(self, value):
        self.degrees = min(value, 100)
```

## Use instead

```python
class Kettle:
    @property
    def degrees(self):
        return self._degrees

    @degrees.setter
    def degrees(self, value):
        self._degrees = min(value, 100)
```

## What it leaves alone

A getter that assigns, a setter that reads, `super().x`, the same property of another object, a
second call that a changed field or value ends, a class that assigns `__class__`, and a cycle that
every subclass in use breaks.

## Fix

None.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from lint_rules.rules.rule import PROPERTY, Problem, SourceClass, Step, is_field, rule
from lint_rules.semantic import accessors

if TYPE_CHECKING:
    from lint_rules.symbolic.scenarios import Failure


@rule("LW107", "property-recursion", when=[PROPERTY])
def check(cls: SourceClass) -> Iterator[Problem]:
    reported: set[ast.AST] = set()
    for host, use in accessors.rings(cls):
        for failure in _recursions(host, use):
            cycle = {frame.node for frame in failure.trace}
            if reported.isdisjoint(cycle) and not _is_left_to_subclasses(host, use, failure):
                reported |= cycle
                yield _problem(cls, host, use, failure)


def _recursions(cls: SourceClass, use: accessors.Use) -> list[Failure]:
    from lint_rules.symbolic.scenarios import (  # few classes come this far
        BUILT,
        assign,
        read,
        simulate,
    )

    if is_field(cls, "__class__"):
        return []  # the second use may meet another class
    name, is_store = use
    failures = simulate(cls, BUILT, assign(name) if is_store else read(name)).failures
    cycles = (failure for failure in failures if failure.recursing == failure.trace.entry != "")
    return [failure for failure in cycles if not failure.trace.inspects(name)]


def _is_left_to_subclasses(cls: SourceClass, use: accessors.Use, failure: Failure) -> bool:
    """Defaults that refer to each other are meant to have one of them replaced."""
    if not cls.subclasses:
        return len(failure.trace) > 1 and cls.is_template
    return not cls.is_called and not any(_recursions(subclass, use) for subclass in cls.subclasses)


def _problem(cls: SourceClass, host: SourceClass, use: accessors.Use, failure: Failure) -> Problem:
    name, is_setter = use
    where = "" if host is cls else f" in `{host.name}`"
    verb, noun = ("assigning", "setter") if is_setter else ("reading", "getter")
    return Problem(
        f"the {noun} of `{name}` calls itself{where}, so {verb} it raises RecursionError",
        failure.trace.place(cls),
        [
            Step(f"{verb} `self.{name}` calls the {noun}, even from inside the {noun}"),
            *failure.steps,
        ],
        advice=f"keep the value in a field with another name, such as `self._{name}`",
        subject=name,
        cause=failure.trace[0].node,
        proof=failure,
        persists_in=partial(_recursions, use=use) if len(failure.trace) > 1 else None,
    )
