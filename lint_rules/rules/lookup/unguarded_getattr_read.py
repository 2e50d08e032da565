"""`__getattr__` reads `self.x` with no guard for `x`.

## What it finds

A `__getattr__` that would recurse on an instance without its fields, though today nothing looks up
an attribute on such an instance.

## Why it fails

It does not, yet. A dunder guard, a `__setstate__` or a `__reduce__` protects it from copy and
pickle, but one early lookup in `__init__`, one deleted field or one subclass turns it into LW101.

## Symptom

```text
RecursionError: maximum recursion depth exceeded
```

It is raised only once the field is unset.

## Example

```python
class Wrapper:
    def __init__(self, wrapped):
        self.wrapped = wrapped

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.wrapped, name)
```

## Use instead

```python
class Wrapper:
    def __init__(self, wrapped):
        self.wrapped = wrapped

    def __getattr__(self, name):
        if name == "wrapped":
            raise AttributeError(name)
        return getattr(self.wrapped, name)
```

## What it leaves alone

A field that is guarded or has a default on the class, a class that LW101 reports, and a field that
a base class's `__getattr__` may supply, as torch's supplies a submodule: there a guard would break
it.

## Fix

None.
"""

from collections.abc import Iterator

from lint_rules.dataflow import field_types
from lint_rules.rules.rule import Problem, SourceClass, Step, name_parameter, rule, spelling
from lint_rules.semantic import usage
from lint_rules.semantic.hooks import changes_code
from lint_rules.symbolic.scenarios import BLANK, probe, simulate

HOOK = "__getattr__"


@rule("LW901", "unguarded-getattr-read", when=[HOOK], yields_to=["LW101"])
def check(cls: SourceClass) -> Iterator[Problem]:
    if not changes_code(cls, HOOK):
        return  # it is told of the base class
    for failure in simulate(cls, BLANK, probe(HOOK, is_blank=True)).failures:
        if failure.recursing == HOOK and not _may_be_served_by_base(cls, failure.missing):
            field, name = failure.missing, name_parameter(cls, HOOK) or "name"
            read = spelling(cls, field)
            yield Problem(
                f"`__getattr__` reads `{read}` with no guard, and recurses if it is unset",
                failure.trace.place(cls),
                [Step(f"on an instance that does not have `{field}` yet"), *failure.steps],
                advice=f'begin with `if {name} == "{field}": raise AttributeError({name})`',
                subject=field,
                cause=failure.trace.innermost(HOOK),
                proof=failure,
            )
            return


def _may_be_served_by_base(cls: SourceClass, field: str) -> bool:
    """A guard would then cut the object off from its own field, as from a torch module's child."""
    hook = cls.own_method(HOOK)
    asks_unknown_base = cls.unknown_bases and hook and usage.calls(hook, HOOK)
    may_keep = asks_unknown_base or cls.has_trait("keeps-children-apart")
    return bool(may_keep) and not field_types.field_type(cls, field).kind
