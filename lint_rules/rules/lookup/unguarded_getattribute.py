"""`__getattribute__` has no handler for TypeError, or raises for every name on purpose.

## What it finds

An override of `__getattribute__` that delegates without catching TypeError, and a placeholder whose
`__getattribute__` raises an error other than AttributeError for every public name.

## Why it fails

The first works today, and leaks TypeError as soon as a base class or a descriptor raises one
(LW201). The second breaks whatever scans objects with `hasattr`, such as `pickle`, `inspect` and
test collectors.

## Symptom

```text
TypeError: 'NoneType' object is not subscriptable
```

It appears only once something in the lookup raises it.

## Example

```python
class Traced:
    def __getattribute__(self, name):
        print("reading", name)
        return super().__getattribute__(name)
```

## Use instead

```python
class Traced:
    def __getattribute__(self, name):
        print("reading", name)
        try:
            return super().__getattribute__(name)
        except TypeError as error:
            raise AttributeError(name) from error
```

## What it leaves alone

A class that LW201 reports.

## Fix

None.
"""

import ast
from collections.abc import Iterator

from lint_rules.rules.lookup._escapes import ONLY_ATTRIBUTE_ERROR, placeholders
from lint_rules.rules.rule import Problem, SourceClass, rule
from lint_rules.symbolic.scenarios import BUILT, probe, simulate

HOOK = "__getattribute__"
_SUPPRESS = ("suppress", "contextlib.suppress")


@rule("LW902", "unguarded-getattribute", when=[HOOK], yields_to=["LW201"])
def check(cls: SourceClass) -> Iterator[Problem]:
    if (method := cls.own_method(HOOK)) is None:
        return
    refusals = placeholders(simulate(cls, BUILT, probe(HOOK)))
    steps, place = [ONLY_ATTRIBUTE_ERROR], cls.place_of(HOOK)
    message = "has no handler for TypeError, so one raised during a lookup would escape"
    advice = "catch TypeError, and raise AttributeError from it"
    if wrong := [
        failure for failure in refusals if failure.kind and not failure.is_a("AttributeError")
    ]:
        error = wrong[0].error
        steps, place = [*steps, *wrong[0].steps], wrong[0].trace.place(cls)
        message = f"raises {error} for every name, where callers expect AttributeError"
        advice = f"raise an error that derives from both {error} and AttributeError"
        advice += ", or raise in `__call__`"
    elif _handles_type_error(cls, method.nodes):
        return
    shown = next(iter(wrong), None)
    yield Problem(f"`{HOOK}` {message}", place, steps, advice, subject=HOOK, cause=cls, proof=shown)


def _handles_type_error(cls: SourceClass, nodes: list[ast.AST]) -> bool:
    caught: list[ast.expr] = []
    for node in nodes:
        if isinstance(node, ast.ExceptHandler):
            caught.append(node.type or ast.Name("Exception"))
        elif isinstance(node, ast.Call) and cls.module.unalias(ast.unparse(node.func)) in _SUPPRESS:
            caught += node.args
    names = {getattr(part, "id", "") for node in caught for part in ast.walk(node)}
    return not names.isdisjoint(("TypeError", "Exception", "BaseException"))
