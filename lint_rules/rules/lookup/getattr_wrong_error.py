"""For a missing name, `__getattr__` raises something other than AttributeError.

## What it finds

A `__getattr__` that, for a name which the object does not have, raises KeyError or ValueError,
fails an import, or makes a call that cannot work. Also one that takes the first of no matches, or
needs a field that the constructor or a public method leaves `None` or an empty list.

## Why it fails

`hasattr`, `getattr` with a default, `copy`, `pickle` and `inspect` probe objects for names, and
catch only AttributeError. Any other error reaches the caller.

## Symptom

```text
KeyError: '__deepcopy__'
IndexError: list index out of range
TypeError: 'NoneType' object is not subscriptable
ValueError: unknown option '__setstate__'
```

## Example

```python
class Options(dict):
    def __getattr__(self, name):
        return self[name]
```

## Use instead

```python
class Options(dict):
    def __getattr__(self, name):
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None
```

## What it leaves alone

An error that also derives from AttributeError, a mapping whose known or annotated class supplies
missing keys or has a `__getitem__` of its own, and an error for a name that the hook knows. Also a
placeholder, such as a stub for a missing dependency or an object that is closed or not yet
configured: it raises one explicit error, other than TypeError, without looking for the name. And an
error for an object that holds itself, as behind `if self is self._wrapped`.

## Fix

Unsafe, since callers in other files may catch the old error: convert it to AttributeError. Where
its own file catches the old error, or uses the hook as `__getitem__` too, the fix raises a new
class that derives from both. A `self` that is passed to `super()`'s method a second time is
dropped.
"""

from collections.abc import Iterator

from lint_rules.rules.lookup._conversion import convert
from lint_rules.rules.lookup._escapes import escapes, when
from lint_rules.rules.rule import Problem, SourceClass, Step, rule

HOOK = "__getattr__"


@rule("LW102", "getattr-wrong-error", when=[HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    failures = escapes(cls, HOOK)
    for failure in failures[:1]:
        which = "a missing name"
        why = "`hasattr`, `getattr` with a default, copy and pickle catch only AttributeError"
        advice = f"raise AttributeError instead of {failure.error}"
        if failure.asked == "__setstate__":
            which = "a copied or unpickled object"
            why = "copy and pickle skip `__init__`, then look up `__setstate__` on the new object"
        elif failure.error == "TypeError" and not failure.is_explicit:
            advice = "correct the operation that fails"
        if when(failure) or (failure.error == "IndexError" and not failure.is_explicit):
            advice = "test whether it is empty first, and raise AttributeError if it is"
        yield Problem(
            f"`__getattr__` raises {failure.error} for {which}, where callers expect "
            "AttributeError",
            failure.trace.place(cls, HOOK),
            [Step(why), *when(failure), *failure.steps],
            advice,
            fix=convert(cls, HOOK, failures),
            subject=HOOK,
            cause=failure.trace.innermost(HOOK) or cls.find(HOOK),
            proof=failure,
        )
