"""`__deepcopy__` copies its parts without `memo`.

## What it finds

A `__deepcopy__` that calls `copy.deepcopy` on a part of the object and gives it no `memo`, or a new
one. The call may stand in the hook, or in a method or a function that the hook leads to, as with
`return self.copy(deep=True)`.

## Why it fails

`memo` records what this deep copy has copied so far. A call without it starts afresh, so an object
that two parts share becomes two objects, and a part that refers back to its owner is copied again
and again.

## Symptom

```text
RecursionError: maximum recursion depth exceeded
```

Or no error, and a copy in which what was one object is two.

## Example

```python
import copy


class Node:
    def __init__(self, parent):
        self.parent = parent
        self.children = []

    def __deepcopy__(self, memo):
        new = Node(None)
        new.parent = copy.deepcopy(self.parent)
        new.children = copy.deepcopy(self.children)
        return new
```

## Use instead

```python
import copy


class Node:
    def __init__(self, parent):
        self.parent = parent
        self.children = []

    def __deepcopy__(self, memo):
        new = Node(None)
        memo[id(self)] = new
        new.parent = copy.deepcopy(self.parent, memo)
        new.children = copy.deepcopy(self.children, memo)
        return new
```

## What it leaves alone

A field that is known to be flat, by its annotation or by what is stored in it: numbers, text, NumPy
arrays, and containers of those. A class constant. A part that is copied twice, to get two objects.
A call that runs only when there is no `memo`, or that an argument such as `deep=False` rules out.
The copies that a constructor makes of its arguments.

## Fix

Pass `memo` to each call, and record the new object in it where that exists before its parts do.
Safe, unless other code calls the hook itself, or the hook goes on to change a copied part, which
other objects may then share. There is no fix where the call stands in another function, or where a
part refers back to an object that is only made once its parts are copied.
"""

import ast
from collections import Counter
from collections.abc import Iterator

from lint_rules.dataflow.memos import HOOK, DeepCopy, deep_copies
from lint_rules.rules.pickling._memo import pass_memo
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, listing, rule, spelling

_WHY = Step("each such call starts afresh, and knows nothing of what has been copied so far")
_PROOF = Proof(
    "",
    error="RecursionError",
    skips="only parts that are shared or refer back would show it, and no test makes those up",
)


@rule("LW416", "deepcopy-ignores-memo", when=[HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    inherited = {copy.call.node for base in cls.lineage[1:] for copy in _afresh(base)}
    copies = [copy for copy in _afresh(cls) if cls.own(HOOK) or copy.call.node not in inherited]
    if not copies:
        return
    parts = listing(name for copy in copies for name in _names(cls, copy))
    is_direct = not any(copy.call.calls for copy in copies)
    route = "" if is_direct else " through the functions in between"
    yield Problem(
        f"`{cls.name}.{HOOK}` copies {parts} without `memo`, so shared objects are split and "
        "cycles recurse",
        cls.place_of(HOOK),
        [*dict.fromkeys(step for copy in copies for step in _steps(copy)), _WHY],
        advice=f"pass `memo`{route} to `copy.deepcopy`, and set `memo[id(self)]` to the new "
        "object before its parts are copied",
        fix=pass_memo(cls, copies) if is_direct else None,
        subject=HOOK,
        cause=frozenset(copy.call.span for copy in copies),
        proof=_PROOF,
        shows_on="copy",
        shows_under=["deepcopy"],
    )


def _afresh(cls: SourceClass) -> list[DeepCopy]:
    """A field that is copied twice is meant to become two objects, which `memo` would join."""
    copies = deep_copies(cls)
    fields = (copy for copy in copies if isinstance(copy.value, ast.Attribute))
    twice = Counter((copy.call.place.branch, ast.dump(copy.value)) for copy in fields)
    return [
        copy
        for copy in copies
        if copy.is_afresh and twice[copy.call.place.branch, ast.dump(copy.value)] < 2
    ]


def _names(cls: SourceClass, copy: DeepCopy) -> Iterator[str]:
    for owner, field in [part for part in copy.parts if part.field] or copy.parts:
        if owner is cls:
            yield f"`{spelling(cls, field)}`" if field else "its contents"
        else:
            yield f"`{owner.name}.{field}`" if field else f"the contents of a `{owner.name}`"


def _steps(copy: DeepCopy) -> Iterator[Step]:
    for call in reversed(copy.call.calls):
        yield Step(f"`{call.site.quoted}` runs `{call.function.symbol}`", call.site.span)
    lack = "no `memo`" if copy.memo is None else "None or a new dict for `memo`"
    yield Step(f"`{copy.call.quoted}` is given {lack}", copy.call.span)
