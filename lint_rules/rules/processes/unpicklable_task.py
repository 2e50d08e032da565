"""What is sent to another process cannot be pickled.

## What it finds

A lambda, a nested function, a local class, a lock or the like, or an instance or a bound method
whose state holds one, that is handed to:

| Call | Pickles |
| --- | --- |
| `Pool.map` and the like, `ProcessPoolExecutor.submit` and `map` | always |
| `Process(target=, args=)`, and a pool's `initializer` | under spawn and forkserver |
| a torch `DataLoader` that may have workers | under spawn and forkserver |

It follows the task and the pool through variables, fields, containers, `functools.partial`,
`get_context`, decorators, constructors and what the project's functions return, also inside tests.
If a helper in the same file passes its argument on, the finding stands where the helper is called.
The file has to name `Pool`, `ProcessPoolExecutor`, `Process` or `DataLoader`.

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

Threads; loky, joblib, pathos, dask and Ray; a pool of unknown origin; callbacks, which stay in the
parent; a helper that may not get to its call; and a call that is expected to raise. For a `Process`
or a `DataLoader`: the locks and queues of `multiprocessing`, and fork that is chosen by a context,
or by `set_start_method` in the file, its packages, a `conftest.py` or a module that it imports.

Where LW411 reports a class, that finding stands for every call that sends an instance. LW601 speaks
of other classes, and of what a caller hands to the constructor.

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
