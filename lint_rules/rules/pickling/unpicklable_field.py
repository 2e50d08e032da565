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

from collections.abc import Iterator

from lint_rules.dataflow import excuses, sent
from lint_rules.dataflow.places import sinks_in_reach
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.models.value_models import Transport
from lint_rules.rules import _calls, survival
from lint_rules.rules.pickling import _holding
from lint_rules.rules.pickling._holding import Holding
from lint_rules.rules.rule import HANDS_OUT, PICKLED, Problem, SourceClass, Step, rule
from lint_rules.semantic import conventions
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.scope import Module


@rule("LW411", "unpicklable-field", when=[*PICKLE_HOOKS, PICKLED], words=[HANDS_OUT])
def check(cls: SourceClass) -> Iterator[Problem]:
    if cls.has_trait("wraps-methods") or cls.is_local:
        return
    calls = (
        sent.calls_sending(cls) if any(sink.pickles for sink in sinks_in_reach(cls.module)) else []
    )
    is_singled_out = any(map(cls.own, PICKLE_HOOKS)) or bool(survival.declaration_of(cls))
    for why, holding in _holdings(cls, calls, is_singled_out):
        is_lenient = any(call.sink.by in ("cloudpickle", "dill") for call in calls)
        if is_lenient or excuses.is_taught([cls.module], [cls for cls, _ in holding.failure.path]):
            return
        # A torch module is mostly saved by `state_dict`.
        is_rare = cls.has_trait("keeps-children-apart")
        problem = _holding.problem(cls, why, holding)
        yield problem._replace(shows_on="rare" if is_rare else "holding")
        return


def _holdings(
    cls: SourceClass, calls: list[SinkCall], is_singled_out: bool
) -> Iterator[tuple[Step, Holding]]:
    why, base = survival.why_pickled(cls), survival.sent_base(cls)
    # The locks of `multiprocessing` are there to be inherited.
    by: Transport = "spawn" if why else "pickle"
    pickling = (call for call in calls if call.sink.pickles and not call.sink.to_process)
    if call := next(pickling, None):
        failing = _calls.fields_failing(cls)
        held = _holding.once_built(cls, by, survival.why_pickled) if why or failing else ()
        step = Step(f"it is pickled by `{call.site.quoted}`", call.site.span)
        yield from ((step, holding) for holding in held if why or holding.field in failing)
    elif why:
        builders = (base for base in cls.lineage if base is cls or not survival.why_pickled(base))
        if is_singled_out or any(map(_holding.builds_unpicklable, builders)):
            yield from (
                (why, holding) for holding in _holding.once_built(cls, by, survival.why_pickled)
            )
    loaders = (
        call for call in calls if call.sink.title == "DataLoader" and cls.find("__getitem__")
    )
    is_duck = not why and (loader := next(loaders, None))
    if is_duck and loader:
        why = Step(f"it is pickled for the workers of `{loader.site.quoted}`", loader.site.span)
    if why:
        held = _holding.stored(
            cls, "spawn", survival.why_pickled, is_thorough=bool(survival.declaration_of(cls))
        )
        for holding in held:
            is_initial = holding.method == "__init__"
            if not (is_duck and is_initial) and not (
                base and base.by == "spawn" and not is_initial
            ):
                yield why, holding


def check_module(module: Module) -> Iterator[Problem]:
    """What a function puts into one instance, which it then hands out."""
    if not conventions.is_sidelined(survival.within_project(module)):
        names = survival.likely_survivors(module.origins, module.source)
        yield from _holding.handed_out_problems(module, names, survival.why_pickled)
        yield from _holding.patched_problems(module)
