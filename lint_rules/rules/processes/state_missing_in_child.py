"""A task uses state that only the parent process has set up.

## What it finds

A task, a `Process` target or a `DataLoader`'s dataset that, itself or through what it calls:

- reads a global, a class attribute, a registry or a singleton that the parent set under the main
  guard, or in a function that ran before the start;
- uses what a test has replaced with `mock.patch` or `monkeypatch.setattr`;
- logs through handlers or a level that only the parent set up;
- uses a lock, a queue or a `Value` of `multiprocessing` that is made at the top of a module;
- is given a bare file descriptor.

The finding stands at the call that leads to the start. Its steps show the write and the read.

It also finds a set-up that is done again only if `get_start_method() == "spawn"`, in a file that
names no other start method. The finding then stands at that test.

## Why it fails

A forked child has a copy of its parent's memory. Under spawn and forkserver it is a new
interpreter, which imports the modules again and so has only what an import sets up. Spawn is the
default on macOS and Windows, and forkserver on Linux from Python 3.14. Often nothing is raised: the
child works with a default, counts on its own counter, or logs to nowhere.

## Symptom

```text
NameError: name 'RATE' is not defined
AttributeError: 'NoneType' object has no attribute 'execute'
OSError: [Errno 9] Bad file descriptor
```

## Example

```python
from multiprocessing import Pool

rate = 1


def set_rate(value):
    global rate
    rate = value


def taxed(price):
    return price * rate


def with_tax(prices):
    set_rate(1.2)
    with Pool() as pool:
        return pool.map(taxed, prices)
```

## Use instead

```python
from multiprocessing import Pool

rate = 1


def set_rate(value):
    global rate
    rate = value


def taxed(price):
    return price * rate


def with_tax(prices):
    with Pool(initializer=set_rate, initargs=(1.2,)) as pool:
        return pool.map(taxed, prices)
```

## What it leaves alone

State that an initializer, the task, another task of the pool or an import may set up; a name
whose NameError the task catches; a value that comes through the environment; a write that
is taken back, or that sets the value it had; caches; a fallback for an argument that is left out;
a read behind a test, where the branch that sets the global also chooses the task's arguments; a
test's `patch` around a call that may not get to the start; items of a database's client or a
manager; a pool or an initializer of unknown origin; and
[fork that is chosen](../values.md#what-is-left-alone). It does not know the state inside other
libraries, but for `logging`. If only debug messages are lost, it is a warning.

## Fix

None.
"""

from collections.abc import Iterator

from lint_rules.rules.processes._missing_state import all_problems_in
from lint_rules.rules.rule import START, Problem, rule
from lint_rules.semantic.scope import Module


@rule("LW602", "state-missing-in-child", words=[START, "get_start_method"])
def check_module(module: Module) -> Iterator[Problem]:
    return all_problems_in(module)
