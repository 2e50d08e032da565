"""A class that is meant to be pickled holds a lambda, a lock or the like.

## What it finds

A saved state that holds a lambda, a local function or class, a lock, an open file, a generator, a
view of a dict, a module, a weak reference, a pool or a `threading.local`: also inside a list or a
dict, or on one branch. The class has a pickle hook; or is a torch `Dataset`, `Sampler` or `Module`,
or a scikit-learn estimator, whose `fit` counts too; or its file pickles it.

## Why it fails

Pickle stores functions and classes by name, and refuses what belongs to one process. It shows
once the object is saved, or sent to a worker.

## Symptom

```text
TypeError: cannot pickle '_thread.lock' object
AttributeError: Can't pickle local object 'Captions.__init__.<locals>.<lambda>'
_pickle.PicklingError: Can't pickle local object <function Captions.__init__.<locals>.<lambda>>
```

## Example

```python
from torch.utils.data import Dataset


class Captions(Dataset):
    def __init__(self, lines):
        self.lines = lines
        self.clean = lambda line: line.strip()
```

## Use instead

```python
from torch.utils.data import Dataset


class Captions(Dataset):
    def __init__(self, lines):
        self.lines = lines
        self.clean = str.strip
```

## What it leaves alone

Other classes; bound methods and partials of global functions; a hook that drops the field or
refuses; Flax modules; and files that import dill or cloudpickle. What is only sent to another
process is LW601's.

## Fix

None.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lint_rules.dataflow import pickling
from lint_rules.models import value_models
from lint_rules.rules.rule import PICKLED, Problem, Proof, SourceClass, Step, rule, spelling
from lint_rules.semantic.memo import memoised

if TYPE_CHECKING:
    from lint_rules.symbolic.scenarios import Unpicklable


@rule("LW411", "unpicklable-field", when=[*pickling.HOOKS, PICKLED])
def check(cls: SourceClass) -> Iterator[Problem]:
    call_in_sight = pickling.call_that_pickles(cls)
    has_own_hook = any(map(cls.own, pickling.HOOKS))
    makers = (each for each in cls.lineage if each is cls or not _is_expected(each))
    if not (call_in_sight or has_own_hook or any(map(pickling.suspects, makers))):
        return
    if not (why := _expectation(cls)) or cls.has_trait("wraps-methods") or cls.is_local:
        return
    is_module = cls.has_trait("keeps-children-apart")  # which is mostly saved by `state_dict`
    for field, model, trace in _held(cls)[:1]:
        advice = "leave it out in `__getstate__`, and make it anew in `__setstate__`"
        if model.error == value_models.LAMBDA.error and model is not value_models.WEAK_DICTIONARY:
            advice = "define it at the top of a module, and give it values with `functools.partial`"
        held = f"in `{spelling(cls, field)}`" if field else "in its state"
        yield Problem(
            f"`{cls.name}` cannot be pickled, because it holds {model.noun} {held}",
            trace.place(cls),
            [why, *trace.steps(model.error)],
            advice,
            subject=field,
            cause=trace[-1].span if trace else cls,
            proof=_proof(cls, model, trace.entry),
            shows_on="rare"
            if is_module and not any(map(cls.find_source, pickling.HOOKS))
            else "copy",
        )


@memoised
def _is_expected(cls: SourceClass) -> bool:
    return _expectation(cls) is not None


def _expectation(cls: SourceClass) -> Step | None:
    """What says that it is going to be pickled."""
    if call := pickling.call_that_pickles(cls):
        return Step(f"it is pickled by `{cls.module.quote(call)}`", cls.module.span(call))
    if base := next(filter(cls.derives_from, value_models.SENT_WHOLE), None):
        return Step(value_models.SENT_WHOLE[base])
    hook = next(filter(None, map(cls.find_source, pickling.HOOKS)), None)
    return Step(f"its `{hook.name}` shows that it is meant to be pickled") if hook else None


def _held(cls: SourceClass) -> list[Unpicklable]:
    from lint_rules.symbolic.scenarios import CONSTRUCT, DUMP, WRITE, Unpicklable, simulate, use

    fit = cls.find("fit") if cls.derives_from("sklearn.base.BaseEstimator") else None
    held = simulate(cls, CONSTRUCT, DUMP, WRITE).events(Unpicklable)
    if fit and fit.function and not held:
        held = simulate(cls, CONSTRUCT, use(fit.function, ""), DUMP, WRITE).events(Unpicklable)
    held = [
        each for each in held if each.model is not value_models.PROCESS_LOCK
    ]  # a child inherits it
    is_lenient = held and any(pickling.is_lenient(each.module) for each in cls.lineage)
    return [each for each in held if not is_lenient]


def _proof(cls: SourceClass, model: value_models.ValueModel, maker: str) -> Proof:
    fit = member.function if maker == "fit" and (member := cls.find("fit")) else None
    return Proof(
        "can_be_pickled",
        prepare="original = $new" + "\noriginal.fit($fit)" * bool(fit),
        act="pickle.dumps(original)",
        error="Exception",
        text=model.sign,
        values={"fit": fit, "member": fit and "fit"},
    )
