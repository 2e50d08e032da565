"""`__getstate__` returns `self.__dict__` itself, not a copy.

## What it finds

A class's own `__getstate__` that returns `self.__dict__` or `vars(self)`.

## Why it fails

Whoever edits the state edits the object. Pickle alone does no harm, but a subclass that trims
`super().__getstate__()` damages the original, and a state that is kept as a snapshot changes along
with the object.

## Symptom

No error. The object changes along with its saved state.

## Example

```python
class Brush:
    def __getstate__(self):
        return self.__dict__
```

## Use instead

```python
class Brush:
    def __getstate__(self):
        return self.__dict__.copy()
```

## What it leaves alone

A method that LW401 or LW402 reports, one that only passes on what a base class returned, and an
exception's, which is never called.

## Fix

Copy the dict. Safe, unless the hook or a subclass writes to the object through the state, or other
code calls the hook itself. There is no fix where code in the file may edit a value inside the
state, which a copy would still share, or where objects share one dict on purpose.
"""

from collections.abc import Iterator

from lint_rules.rules.pickling._copies import is_asked_for_state, live_returns, return_copy
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, rule

_WHY = "a subclass that trims the state damages the object, and a snapshot changes along with it"
_PROOF = Proof(
    "keeps_its_dict_to_itself",
    act="state = original.__getstate__()",
    check="assert state is not vars(original)",
)


@rule("LW406", "getstate-returns-live-dict", when=["__getstate__"], yields_to=["LW401", "LW402"])
def check(cls: SourceClass) -> Iterator[Problem]:
    if is_asked_for_state(cls) and (returns := live_returns(cls)):
        yield Problem(
            "`__getstate__` returns the live `__dict__`, so whoever edits the state edits the "
            f"`{cls.name}`",
            next(iter(returns)),
            [Step(_WHY)],
            advice="return `self.__dict__.copy()`",
            fix=return_copy(cls),
            subject="__getstate__",
            cause=cls,
            proof=_PROOF,
            shows_on="rare",
        )
