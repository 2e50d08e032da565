"""What is sent to another process cannot be pickled.

## What it finds

A lambda, a lock or [the like](../values.md#values), or an instance or a bound method whose state
holds one, that is handed to:

| Call | Pickles |
| --- | --- |
| `Pool.map` and the like, `ProcessPoolExecutor`, a queue, a pipe or a manager | always |
| `Process`, and a pool's `initializer` | under spawn and forkserver |
| a torch `DataLoader` that may have workers | under spawn and forkserver |
| joblib, dask, Ray and [others](../values.md#calls) | each with its own pickler |

What a task returns or raises comes back by pickle, and counts too.

The value may be [some steps away](../values.md#ways): in a variable, a container, a factory's
result, a field of a field, or an argument of a helper in another file. The finding stands where it
meets the call, or the helper that leads to it, also inside tests.

## Why it fails

Pickle stores functions and classes by name, and refuses what belongs to one process. A bound method
takes its whole object along. Spawn is the default on macOS and Windows, and forkserver on Linux
from Python 3.14, so code that has only run under fork breaks there.

## Symptom

```text
AttributeError: Can't pickle local object 'with_tax.<locals>.<lambda>'
_pickle.PicklingError: Can't pickle <function <lambda> at 0x7f3a5c1d2e80>
TypeError: cannot pickle '_thread.lock' object
NotImplementedError: pool objects cannot be passed between processes or pickled
RuntimeError: Lock objects should only be shared between processes through inheritance
```

## Example

```python
from multiprocessing import Pool


def with_tax(prices, rate):
    with Pool() as pool:
        return pool.map(lambda price: price * rate, prices)
```

## Use instead

```python
from functools import partial
from multiprocessing import Pool


def taxed(rate, price):
    return price * rate


def with_tax(prices, rate):
    with Pool() as pool:
        return pool.map(partial(taxed, rate), prices)
```

## What it leaves alone

Threads; a lambda where cloudpickle or dill takes it; a pool of unknown origin; callbacks, which
stay in the parent; a helper that may not get to its call; and a failure that a handler catches or
a test expects. For a `Process` or a `DataLoader`: the locks and queues of `multiprocessing`, and
[fork that is chosen](../values.md#what-is-left-alone).

If the class has a finding for that cause in the same file, such as LW411, that one names the call.

## Fix

None.
"""

from collections.abc import Iterator

from lint_rules.rules._at_calls import problems_in
from lint_rules.rules.rule import SINK, Problem, rule
from lint_rules.semantic.scope import Module


@rule("LW601", "unpicklable-task", words=[SINK])
def check_module(module: Module) -> Iterator[Problem]:
    return problems_in(module, to_process=True)
