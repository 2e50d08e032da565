"""An exception's message is formatted twice when it is copied or unpickled.

## What it finds

An exception that builds its message from an argument and passes it to its base class, where
`cls(*self.args)` works but `str()` of the result always differs.

## Why it fails

Unpickling and copying call the class with `args`, which hold the finished message. An error that
comes back from a worker then reads `unknown locale "unknown locale 'x'"`.

## Symptom

No error of its own. A message reads `unknown locale "unknown locale 'x'"`.

## Example

```python
class UnknownLocale(Exception):
    def __init__(self, name):
        super().__init__(f"unknown locale {name!r}")
```

## Use instead

```python
class UnknownLocale(Exception):
    def __init__(self, name):
        super().__init__(name)

    def __str__(self):
        return f"unknown locale {self.args[0]!r}"
```

## What it leaves alone

A message that is passed on unchanged or changed in a way that formatting it again does not alter, a
`__str__` that is built from fields, a `__reduce__` or other reducer, and a class that LW403
reports.

## Fix

Unsafe: the `__reduce__` of LW403, which restores `args` and the fields without calling `__init__`.
"""

from collections.abc import Iterator

from lint_rules.rules.pickling._reduce import add_reduce
from lint_rules.rules.rule import EXCEPTION, Problem, Proof, SourceClass, Step, initializer, rule
from lint_rules.symbolic.scenarios import (
    DUMP,
    LOAD_AND_READ,
    RAISE,
    Called,
    Garbled,
    Reduced,
    simulate,
)


@rule("LW412", "exception-message-garbled", when=[EXCEPTION], yields_to=["LW403"])
def check(cls: SourceClass) -> Iterator[Problem]:
    if cls.unknown_bases or cls.find_source("__reduce__") or cls.find_source("__reduce_ex__"):
        return
    for path in simulate(cls, RAISE, DUMP, LOAD_AND_READ).paths:
        if path.events_of(Garbled) and not path.path_condition and not path.guesses:
            (_, trace), *_ = path.events_of(Reduced)
            yield Problem(
                f"the message of a copied or unpickled `{cls.name}` is formatted twice",
                trace.place(cls, "__init__"),
                [
                    *trace.steps("`args` holds the finished message"),
                    Step(f"unpickling calls `{cls.name}(*args)`, passing it as the argument"),
                ],
                advice="pass its own arguments to `super().__init__` and build the message in "
                "`__str__`, or add a `__reduce__`",
                subject="__init__",
                cause=initializer(cls),
                fix=add_reduce(cls),
                proof=Proof(
                    "keeps_its_message",
                    prepare="original = $new",
                    act="copied = unpickled(original)",
                    check="assert str(copied) == str(original)",
                    values={"called": path.events_of(Called)[0]},
                ),
                shows_on="cosmetic",
            )
            return
