"""A child process cannot import the main module, or what it needs from it.

## What it finds

- Code at the top of a module that starts a process, itself or through the project's functions,
  with no `if __name__ == "__main__":` around it.
- A task, or the class of what is sent, that is defined under that guard, in a notebook, or in the
  `__main__.py` that `python -m` runs.

## Why it fails

Under spawn and forkserver a child imports the main module again, under another name. It then runs
all that is not guarded, and none of what is. It does not import a notebook or a package's
`__main__.py` at all, and pickle sends a function or a class only by its name. Spawn is the default
on macOS and Windows, and forkserver on Linux from Python 3.14.

A `Pool` replaces each worker that dies, so the program may print the error without end.

## Symptom

```text
RuntimeError: An attempt has been made to start a new process before the
        current process has finished its bootstrapping phase.
AttributeError: Can't get attribute 'square' on <module '__main__' (built-in)>
AttributeError: module '__main__' has no attribute 'square'
BrokenProcessPool: A process in the process pool was terminated abruptly
```

## Example

```python
from multiprocessing import Pool


def square(number):
    return number * number


with Pool() as pool:
    print(pool.map(square, range(5)))
```

## Use instead

```python
from multiprocessing import Pool


def square(number):
    return number * number


if __name__ == "__main__":
    with Pool() as pool:
        print(pool.map(square, range(5)))
```

## What it leaves alone

A `Process`, an executor or a `DataLoader` that is only made, and not started; a start behind any
test that may tell the child from its parent; a helper that may not get to its start; a test file,
which the child imports only for a task in it; a `__main__.py` that only an entry point calls; and
[fork that is chosen](../values.md#what-is-left-alone).

## Fix

Unsafe, for a script: puts the statements from the start on under a main guard. Whoever imports the
script then no longer runs them. It is not offered in a package, or where a definition follows.
"""

from collections.abc import Iterator

from lint_rules.rules.processes._main_module import problems_in
from lint_rules.rules.rule import START, Problem, rule
from lint_rules.semantic.scope import Module


@rule("LW603", "main-module-not-importable", words=[START])
def check_module(module: Module) -> Iterator[Problem]:
    return (problem for _, problem in problems_in(module))
