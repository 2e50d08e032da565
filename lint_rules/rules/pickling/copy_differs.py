"""A copy is made without an error, and differs from its original.

## What it finds

An instance is built, then pickled, copied and deep-copied, and the result is compared with it:

| The copy | Because |
| --- | --- |
| is of a base class | an inherited hook names that class, as numpy's `Generator` does |
| is `None` | the hook, or the function that rebuilds it, has no `return` |
| has one field's value in another | the hook and the constructor disagree on the order |
| has a field back at its default | the hook, or `EzPickle`, leaves out an argument or a setting |
| acts on the original | it is handed a bound method, or a lambda that uses `self` |
| has a stale hash | the result of `hash()` on strings is pickled with it |
| fails an `is` test | a sentinel is pickled by value, and comes back as a second object |

## Why it fails

A hook that spells out a class or its arguments falls behind when either changes. Each process
hashes strings in its own way, and unpickling makes new objects. Nothing raises, so the copy just
behaves differently, often in another process.

## Symptom

```text
>>> pickle.loads(pickle.dumps(Retry(3, delay=60))).delay
1
```

## Example

```python
class Retry:
    def __init__(self, times, delay=1):
        self.times = times
        self.delay = delay

    def __reduce__(self):
        return type(self), (self.times,)
```

## Use instead

```python
class Retry:
    def __init__(self, times, delay=1):
        self.times = times
        self.delay = delay

    def __reduce__(self):
        return type(self), (self.times, self.delay)
```

## What it leaves alone

A field that the hook names or resets, or that a method fills on demand. A private argument, and one
that is named as a cache, a handle, an owner or a callback is. A hook that returns `self`, `None` or
another class on purpose, and an exception that falls back on its base class. A hash in which no
string is seen, and a sentinel in a private class that nothing pickles. Methods such as `copy()`,
which may leave things out on purpose. LW407, LW408 and LW409 report what raises.

## Fix

None.
"""

from collections.abc import Iterator

from lint_rules.rules.pickling._differences import differences
from lint_rules.rules.rule import COPIED, HASHED, IDENTITY, PICKLED, Problem, SourceClass, rule


@rule(
    "LW415",
    "copy-differs",
    when=[COPIED, HASHED, IDENTITY, PICKLED],
    yields_to=["LW407", "LW408", "LW409"],
)
def check(cls: SourceClass) -> Iterator[Problem]:
    yield from differences(cls)
