"""`__getattr__` invents a value for a copy or pickle hook.

## What it finds

A `__getattr__` that answers `__deepcopy__` or `__setstate__` with `None`, `self` or a made-up object, where that
breaks a copy or a pickle.

## Why it fails

`copy` and `pickle` ask an object for these hooks and call whatever they get. The call raises
`TypeError: 'NoneType' object is not callable`, or its result is taken for the copy, or the state is thrown away.

## Example

```python
class Row:
    def __init__(self, key):
        self.key = key

    def __getattr__(self, name):
        return None
```

## Use instead

```python
class Row:
    def __init__(self, key):
        self.key = key

    def __getattr__(self, name):
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(name)
        return None
```

## What it leaves alone

`None` for `__deepcopy__`, which `deepcopy` ignores; `__setstate__` on an object without state, which is never asked
for; an object without state that is its own copy; and a hook that is answered by name, on purpose.

## Fix

Unsafe, since some code may rely on a made-up dunder: the guard above.
"""

from collections.abc import Iterator
from typing import Any

from lint_rules.finding import Edit, Fix, Step
from lint_rules.model.classes import SourceClass
from lint_rules.rehearsal.run import Hop, Outcome, Run, certain
from lint_rules.rehearsal.scenes import building, copying, lookup
from lint_rules.rehearsal.values import Const, Instance, Ref, Unknown, Value, is_none
from lint_rules.rules import explain
from lint_rules.rules.problem import Problem


def check(cls: SourceClass) -> Iterator[Problem]:
    lookups = lookup.on_built(cls, "__getattr__")
    deliberate = {name for outcome in lookups for name in outcome.run.tested_names}
    is_answered = any(run.asked_name == "__deepcopy__" and _is_made_up(value) for run, value, _ in lookups)
    if is_answered and "__deepcopy__" not in deliberate:
        for run, value, _ in certain([each for each in copying.deep_copy(cls) if _spoils_deep_copy(cls, each)]):
            assert value is not None
            yield _problem(
                cls,
                run,
                "__deepcopy__",
                value.hook,
                "`copy.deepcopy` asks for `__deepcopy__`, and takes what calling it gives for the copy",
            )
            return
    spoiled = [each for each in copying.copy(cls) if each.result and _is_made_up(each.result.invented)]
    if spoiled and "__setstate__" not in deliberate and building.has_state(cls):
        for run, made, _ in certain(spoiled):
            assert made is not None and made.invented is not None
            yield _problem(
                cls,
                run,
                "__setstate__",
                made.invented,
                "copy and pickle ask for `__setstate__`, and call it in place of restoring the fields",
            )
            return


def _is_made_up(value: Value | None) -> bool:
    return value is not None and not isinstance(value, Ref) and (not isinstance(value, Unknown) or value.kind == "str")


def _spoils_deep_copy(cls: SourceClass, outcome: Outcome[Any]) -> bool:
    made: copying.DeepCopy | None = outcome.result
    if made is None or is_none(made.hook) or not _is_made_up(made.hook):
        return False
    is_alike = isinstance(made.copy, Instance) and made.copy.cls is cls
    return not is_alike or building.has_state(cls)


def _problem(cls: SourceClass, run: Run, hook: str, value: Value, why: str) -> Problem:
    answers = (hop for hop, result in reversed(run.returns) if result is value and hop.frame.hook == "__getattr__")
    hop: Hop | None = next(answers, None)
    what = (
        f"`{value.value!r}`"
        if isinstance(value, Const) and not value.role
        else "`self`"
        if value is run.subject
        else "a made-up value"
    )
    name = explain.name_parameter(cls, "__getattr__")
    test = f'{name or "name"}.startswith("__") and {name or "name"}.endswith("__")'
    method, fix = explain.own_method(cls, "__getattr__"), None
    if method and name:
        edit = Edit("prepend", cls.module.span(method.node), f"if {test}:\n    raise AttributeError({name})")
        fix = Fix("turn away dunder names", False, (edit,))
    return Problem(
        f"`__getattr__` answers `{hook}` with {what}, so a copy fails or comes out wrong",
        explain.place(cls, (hop,)) if hop else explain.definition(cls, "__getattr__"),
        [Step(why), *(explain.path((hop,), "which is then called") if hop else ())],
        f"begin with `if {test}: raise AttributeError({name or 'name'})`",
        fix,
        "__getattr__",
        cls.find("__getattr__"),
    )
