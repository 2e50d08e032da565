"""`__getattribute__` lets TypeError, or any error other than AttributeError, escape.

## What it finds

In classes, metaclasses and pydantic models, and in a hook that a class decorator installs:

- a `raise TypeError` that a lookup can reach, any other error raised for an unknown name, and a
  call that cannot work, such as `super().__getattribute__(self, name)`;
- a list that is indexed by the name, and `in` or `[...]` on a field that the constructor or a
  public method leaves `None`;
- an override that delegates with no handler for TypeError, in a class that derives both from one of
  wrapt's C proxies and from a plain class with an instance dict. With wrapt 1.15 to 2.1,
  `obj.__dict__` raises TypeError there.

## Why it fails

`hasattr`, `getattr` with a default, `isinstance` and `inspect` expect only AttributeError, so the
error reaches code that only wanted to know whether a name exists.

## Symptom

```text
TypeError: 'NoneType' object is not subscriptable
KeyError: '__class__'
```

## Example

```python
class Route(dict):
    def __getattribute__(self, name):
        try:
            return super().__getattribute__(name)
        except AttributeError:
            return self[name]
```

## Use instead

```python
class Route(dict):
    def __getattribute__(self, name):
        try:
            return super().__getattribute__(name)
        except AttributeError:
            if name in self:
                return self[name]
            raise
```

For the proxy, a handler stops the escape, but the cause is the pair of bases. Add a `__dict__`
property that forwards to the wrapped object, or give the plain base class and its own bases
`__slots__ = ()`.

## What it leaves alone

Plain delegation, an error that derives from AttributeError, and a placeholder that rejects every
public name on purpose with an error other than TypeError. LW902 reports the first and the last.

## Fix

Unsafe, since callers in other files may catch the old error: convert it to AttributeError, as for
LW102. There is no fix for the proxy, or for most operations that cannot work.
"""

from collections.abc import Iterator

from lint_rules.rules.lookup._conversion import convert
from lint_rules.rules.lookup._escapes import ONLY_ATTRIBUTE_ERROR, escapes, when
from lint_rules.rules.rule import Problem, SourceClass, Step, rule
from lint_rules.semantic import fields
from lint_rules.symbolic.scenarios import KNOWN_NAME, UNKNOWN_NAME

HOOK = "__getattribute__"


@rule("LW201", "getattribute-leaks-error", when=[HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    failures = escapes(cls, HOOK)
    for failure in failures[:1]:
        error, name = failure.error, failure.asked
        which = "some names" if name == KNOWN_NAME else f"`{name}`"
        which = "a missing name" if UNKNOWN_NAME in name else which
        which = which if name else "a name that is read before the fields are set"
        steps = [ONLY_ATTRIBUTE_ERROR, *when(failure), *failure.steps]
        advice = f"raise AttributeError instead of {error}"
        if name == "__dict__" and (base := fields.clashing_base(cls)):
            verb = "is assumed to add" if base in cls.unknown_bases else "adds"
            clash = f"`{base.name}` {verb} a `__dict__` descriptor that does not work on a C proxy"
            steps.append(Step(clash))
            advice = "forward `__dict__` to `self.__wrapped__` with a property"
            advice += f", or give `{base.name}` `__slots__`"
        elif when(failure):
            advice = "test whether it is empty first"
        elif error == "TypeError" and not failure.is_explicit:
            advice = "correct the operation, and raise AttributeError for a name that is missing"
        yield Problem(
            f"`{HOOK}` lets {error} escape for {which}, where callers expect AttributeError",
            failure.trace.place(cls, HOOK),
            steps,
            advice,
            fix=convert(cls, HOOK, failures),
            subject=HOOK,
            cause=failure.trace.innermost(HOOK) or cls.find(HOOK),
            proof=failure,
        )
