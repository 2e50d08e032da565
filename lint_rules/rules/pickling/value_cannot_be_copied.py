"""A call that copies or pickles is given a value on which it fails.

## What it finds

A lambda, a lock, an open file or [the like](../values.md#values), that gets to `pickle.dumps`,
`copy.deepcopy`, `dataclasses.asdict`, `torch.save`, `sklearn.clone` or
[another call](../values.md#calls) that copies or pickles. So does an instance on which that
operation fails for a reason that another rule knows, such as LW101's.

The value may be [some steps away](../values.md#ways): in a variable, a container, a factory's
result, a field of a field, or an argument of a helper in another file. The finding stands where it
meets the call, or the helper that leads to it.

The file may be at fault too: `pickle.dump` or `pickle.load` is given a path, or a file that is
opened as text or the wrong way round.

## Why it fails

Pickle stores functions and classes by name, and refuses what belongs to one process. `deepcopy`
hands functions on, and refuses the rest as pickle does. Both go through all that an object holds.

## Symptom

```text
TypeError: cannot pickle '_thread.lock' object
AttributeError: Can't pickle local object 'retrying.<locals>.<lambda>'
_pickle.PicklingError: Can't pickle <class 'Row'>: attribute lookup Row on shop failed
RuntimeError: Only Tensors created explicitly by the user (graph leaves) support the deepcopy ...
```

## Example

```python
import copy
import threading


class Cache:
    def __init__(self):
        self.lock = threading.Lock()


def snapshot():
    return copy.deepcopy({"cache": Cache()})
```

## Use instead

```python
import copy
import threading


class Cache:
    def __init__(self):
        self.lock = threading.Lock()

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state):
        vars(self).update(state, lock=threading.Lock())


def snapshot():
    return copy.deepcopy({"cache": Cache()})
```

## What it leaves alone

What that pickler takes: a lambda under `deepcopy` or cloudpickle, and any field under `copy.copy`.
A field that is cleared first; a failure that a handler around the call catches, or a test expects;
and a program that [teaches pickle](../values.md#what-is-left-alone) with `copyreg`. If the class
has a finding for that cause in the same file, that one names the call. What goes to another process
is LW601's.

## Fix

None.
"""

from collections.abc import Iterator

from lint_rules.rules._at_calls import problems_in
from lint_rules.rules.pickling import _wrong_files
from lint_rules.rules.rule import LOADS_PICKLE, SINK, Problem, rule
from lint_rules.semantic.scope import Module


@rule("LW414", "value-cannot-be-copied", words=[SINK, LOADS_PICKLE])
def check_module(module: Module) -> Iterator[Problem]:
    yield from problems_in(module, to_process=False)
    yield from _wrong_files.problems_in(module)
