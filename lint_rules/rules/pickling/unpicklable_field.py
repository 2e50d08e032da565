"""A class that is meant to be pickled holds a lambda, a lock or the like.

## What it finds

A saved state that holds a lambda, a lock, an open file or [the like](../values.md#values): also
inside a container or another object, on one branch, or as a torch module's hook. A constructor, a
default argument, a [factory](../values.md#where-lw411-looks) or any later method may put it
there.

The class must survive: it or a base has a pickle hook; or it is a torch `Dataset`, `Sampler` or
`Module`, a `Process` or a scikit-learn estimator; or the `picklable` setting names it; or a call in
its file pickles an instance.

It is a warning where the code only suggests that the class is copied or pickled:

- A method, its own or a base's, pickles or deep-copies `self`.
- A class with a pickle hook, in its folder or its base's, has the same base, or takes it as an
  annotated argument and saves it.
- It is public, and is a dataclass, a container, compared by value or callable, or computes with
  arrays. Then only what it makes itself and could do without counts, such as a lambda or a module.

What a function puts into one instance and then hands out is a warning in that function: also into a
public value type, a `Compose`, a `Sequential` or a `LambdaLR`. So are `model.forward = wrapper`,
and a dataset or a module of a local class. At a call, the finding is LW414 or LW601.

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

Other classes, which LW904 checks; what only looks like a value, and is a resource: it also holds a
lock or the like, is asynchronous, or has `read`, `start` or `connect`; bound methods and partials
of global functions; a hook that drops the field or refuses; a field that another method clears, as
`close` would; a closure that LW415 reports; what only a worker stores, in `__getitem__` or `run`;
an instance whose uses are all in sight, and none pickles it; Flax modules; and a program that
[teaches pickle](../values.md#what-is-left-alone) with `copyreg`.

## Fix

None.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from lint_rules.dataflow import excuses, sent
from lint_rules.dataflow.places import sinks_in_reach
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.rules import _calls, survival
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.pickling import _expecting, _handing_out, _holding, _storing
from lint_rules.rules.pickling._holding import Holding
from lint_rules.rules.problems import problems
from lint_rules.rules.rule import EXPECTED, HANDS_OUT, PICKLED, Problem, SourceClass, Step, rule
from lint_rules.rules.triggers import triggers
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.scope import Module

_MUST_SURVIVE = (*PICKLE_HOOKS, PICKLED)


@rule("LW411", "unpicklable-field", when=[*_MUST_SURVIVE, EXPECTED], words=[HANDS_OUT])
def check(cls: SourceClass) -> Iterator[Problem]:
    if cls.has_trait("wraps-methods") or cls.is_local:
        return
    untold = (found for found in _holdings(cls) if not _is_tied_to_original(cls, found[1]))
    for why, holding in islice(untold, 1):
        if not excuses.is_taught([cls.module], [holder for holder, _ in holding.failure.path]):
            is_process = getattr(survival.sent_base(cls), "by", "") == "spawn"
            problem = _holding.problem(cls, why, holding)._replace(unless_forked=is_process)
            yield problem._replace(shows_on="rare") if _is_seldom_pickled(cls) else problem


def _holdings(cls: SourceClass) -> Iterator[tuple[Step, Holding]]:
    if not triggers(cls).isdisjoint(_MUST_SURVIVE):
        may_be_sent = any(sink.pickles for sink in sinks_in_reach(cls.module))
        calls = sent.calls_sending(cls) if may_be_sent else []
        yield from chain(_when_built(cls, calls), _when_used(cls, calls))
    if EXPECTED in triggers(cls):
        yield from _expecting.holdings(cls)


def _is_tied_to_original(cls: SourceClass, holding: Holding) -> bool:
    """Whether LW415 reports the field. That fails in silence, and its cure is the same."""
    return any(problem.subject == holding.field for problem in problems(RULES["LW415"], cls))


def _is_seldom_pickled(cls: SourceClass) -> bool:
    """A torch module is mostly saved by `state_dict`, and an environment sent by cloudpickle."""
    if any(map(cls.find_source, PICKLE_HOOKS)):
        return False
    base = survival.sent_base(cls)
    return cls.has_trait("keeps-children-apart") or bool(base and not base.pickles)


def _when_built(cls: SourceClass, calls: list[SinkCall]) -> Iterator[tuple[Step, Holding]]:
    why = survival.why_pickled(cls)
    call = next((call for call in calls if call.sink.pickles and not call.sink.to_process), None)
    held: Iterable[Holding]
    if why is None:  # so only that call counts, with the arguments that it has
        failing = _calls.fields_failing(cls) if call else set()
        held = _holding.once_built(cls, survival.why_pickled, "pickle") if failing else ()
        held = (holding for holding in held if holding.field in failing)
    else:
        is_singled_out = call or any(map(cls.own, PICKLE_HOOKS)) or survival.declaration_of(cls)
        is_likely = is_singled_out or _holding.may_build_anew(cls, survival.why_pickled)
        held = _holding.once_built(cls, survival.why_pickled) if is_likely else ()
    why = Step(f"it is pickled by `{call.site.quoted}`", call.site.span) if call else why
    yield from ((why, holding) for holding in held if why)


def _when_used(cls: SourceClass, calls: list[SinkCall]) -> Iterator[tuple[Step, Holding]]:
    """What its methods store. A process is sent as it starts, so only its constructor counts."""
    why, base = survival.why_pickled(cls), survival.sent_base(cls)
    loader = next((call.site for call in calls if call.sink.only_with), None)
    is_duck = why is None and loader and cls.find("__getitem__") and cls.find("__len__")
    if is_duck and loader:
        why = Step(f"it is pickled for the workers of `{loader.quoted}`", loader.span)
    is_declared = bool(survival.declaration_of(cls))
    for holding in (
        _storing.stored(cls, survival.why_pickled, is_thorough=is_declared) if why else ()
    ):
        is_initial = holding.method == "__init__"  # which, for a duck, LW601 tells at the loader
        if why and (not is_duck if is_initial else not (base and base.by == "spawn")):
            yield why, holding


def check_module(module: Module) -> Iterator[Problem]:
    """What a function puts into one instance, which it then hands out."""
    if not survival.is_sidelined(module):
        yield from _handing_out.handed_out_problems(
            module, _expecting.why_handed_on, survival.why_pickled
        )
        yield from _handing_out.whole_problems(module)
        yield from _handing_out.patched_problems(module)
