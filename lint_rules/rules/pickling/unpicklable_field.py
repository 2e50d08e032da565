"""A class that is meant to be pickled holds a lambda, a lock or the like.

## What it finds

A saved state that holds a lambda, a local function or class, a lock, an open file, a generator, a
view of a dict, a module, a weak reference, a pool or a `threading.local`: also inside a list, a
dict or an object that it makes, or on one branch. The class has a pickle hook; or is a torch
`Dataset`, `Sampler` or `Module`, or a scikit-learn estimator, whose `fit` counts too; or an
instance gets to a call in its file that pickles it.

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
refuses; a field that the file sets anew on the instance that it pickles; Flax modules; and files
that import dill or cloudpickle. What is only sent to another process is LW601's.

## Fix

None.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lint_rules.dataflow import sinks, values
from lint_rules.dataflow.lifetimes import may_replace
from lint_rules.dataflow.places import names
from lint_rules.models import value_models
from lint_rules.models.sink_models import SENT_BASES, sent_whole
from lint_rules.rules.rule import PICKLED, Problem, Proof, SourceClass, Step, rule, spelling
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.syntax.memo import memoised

if TYPE_CHECKING:
    from lint_rules.symbolic.payload import PicklingFailure
    from lint_rules.symbolic.scenarios import Saved

USE_A_GLOBAL = "define it at the top of a module, and give it values with `functools.partial`"
_LENIENT_PICKLERS = ("dill", "cloudpickle")
_BUILDERS = ("__init__", "__post_init__", *{base.built_by for base in SENT_BASES.values()} - {""})


@rule("LW411", "unpicklable-field", when=[*PICKLE_HOOKS, PICKLED])
def check(cls: SourceClass) -> Iterator[Problem]:
    is_singled_out = any(map(cls.own, PICKLE_HOOKS)) or sinks.call_that_pickles(cls)
    makers = (base for base in cls.lineage if base is cls or not _expectation(base))
    if not (is_singled_out or any(map(_builds_unpicklable, makers))):
        return
    if not (why := _expectation(cls)) or cls.has_trait("wraps-methods") or cls.is_local:
        return
    # A torch module is mostly saved by `state_dict`.
    is_rare = cls.has_trait("keeps-children-apart") and not any(map(cls.find_source, PICKLE_HOOKS))
    for saved, failure in _held(cls)[:1]:
        model = failure.model
        advice = "leave it out in `__getstate__`, and recreate it in `__setstate__`"
        if model.error == value_models.LAMBDA.error and model is not value_models.WEAK_DICTIONARY:
            advice = USE_A_GLOBAL
        yield Problem(
            f"`{cls.name}` cannot be pickled, because it {holding(failure)}",
            saved.trace.place(cls),
            [why, *failure.steps, Step(model.error, hop=True)],
            advice,
            subject=saved.field,
            cause=saved.trace[-1].span if saved.trace else cls,
            proof=_proof(cls, model, saved.trace.entry),
            shows_on="rare" if is_rare else "copy",
        )


@memoised
def is_reported(cls: SourceClass) -> bool:
    """Whether this rule reports the class, or a base class in the project."""
    return any(any(check(base)) for base in cls.lineage if not base.module.is_library)


def holding(failure: PicklingFailure) -> str:
    """Such as "holds a lock in `self.cache.lock`"."""
    fields = [spelling(cls, field).removeprefix("self.") for cls, field in failure.path]
    where = f"in `self.{'.'.join(fields)}`" if all(fields) else "in its state"
    return f"holds {failure.model.noun} {where}"


@memoised
def _expectation(cls: SourceClass) -> Step | None:
    """What says that it is going to be pickled."""
    if call := sinks.call_that_pickles(cls):
        return Step(f"it is pickled by `{call.site.quoted}`", call.site.span)
    if base := next(filter(cls.derives_from, sent_whole()), None):
        return Step(SENT_BASES[base].why)
    hook = next(filter(None, map(cls.find_source, PICKLE_HOOKS)), None)
    return Step(f"its `{hook.name}` shows that it is meant to be pickled") if hook else None


@memoised
def _builds_unpicklable(cls: SourceClass) -> bool:
    """Whether its own constructor, or a method that this uses, makes what pickle refuses."""
    builders = list(filter(None, map(cls.own_method, _BUILDERS)))
    names = {block.name for block, _ in cls.body.blocks}.difference(_BUILDERS)
    used = {name for builder in builders for name in builder.block.words_among(names)}
    named = filter(None, map(cls.own_method, sorted(used)))
    return any(map(values.makes_unpicklable, builders)) or any(
        method.name in builder.own_attributes
        for method in filter(values.makes_unpicklable, named)
        for builder in builders
    )


def _held(cls: SourceClass) -> list[tuple[Saved, PicklingFailure]]:
    from lint_rules.symbolic.payload import Payload
    from lint_rules.symbolic.scenarios import CONSTRUCT, use

    # A class that is expected to be pickled answers for itself, wherever it is held.
    payload = Payload("pickle", lambda held: _expectation(held) is not None)
    held = payload.held_by(cls, CONSTRUCT)
    if not held and (fit := _late_builder(cls)):
        held = payload.held_by(cls, CONSTRUCT, use(fit, ""))
    if held and any(names(base.module, word) for base in cls.lineage for word in _LENIENT_PICKLERS):
        return []
    if (call := sinks.call_that_pickles(cls)) and not any(map(cls.find_source, PICKLE_HOOKS)):
        scope = call.site.place.scope  # whose file may clear the field first
        held = [pair for pair in held if not may_replace(scope.module, scope, pair[0].field)]
    inherited = value_models.PROCESS_LOCK  # by a child process
    return [(saved, failure) for saved, failure in held if failure.model is not inherited]


def _late_builder(cls: SourceClass) -> Function | None:
    bases = (base for name, base in SENT_BASES.items() if base.built_by and cls.derives_from(name))
    return next((member.function for base in bases if (member := cls.find(base.built_by))), None)


def _proof(cls: SourceClass, model: value_models.ValueModel, maker: str) -> Proof:
    fit = method if (method := _late_builder(cls)) and method.name == maker else None
    return Proof(
        "can_be_pickled",
        prepare=f"original = $new\noriginal.{maker}($fit)" if fit else "original = $new",
        act="pickle.dumps(original)",
        error="Exception",
        text=model.sign,
        values={"fit": fit, "member": fit and maker},
    )
