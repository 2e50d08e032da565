"""An exception cannot be unpickled, because its `args` do not match its `__init__`.

## What it finds

An exception class where what reaches `args`, through every base class's `__init__`, cannot be bound
to the class's own signature, or makes its `__init__` raise. lintwrap simulates calling it with the
fewest arguments that it takes, with the most, and with the keywords that its own file uses.

## Why it fails

Unpickling and copying call `cls(*self.args)`, which raises TypeError. An exception is pickled
whenever it leaves a worker of `multiprocessing`, `concurrent.futures` or Celery, so the real error
is lost, and a pool may hang.

## Symptom

```text
TypeError: QuotaExceeded.__init__() missing 1 required positional argument: 'allowed'
concurrent.futures.process.BrokenProcessPool: A process in the process pool was terminated abruptly
```

## Example

```python
class QuotaExceeded(Exception):
    def __init__(self, used, allowed):
        super().__init__(f"used {used} of {allowed}")
```

## Use instead

```python
class QuotaExceeded(Exception):
    def __init__(self, used, allowed):
        super().__init__(used, allowed)

    def __str__(self):
        return "used {} of {}".format(*self.args)
```

## What it leaves alone

A class with a matching `__reduce__` or a `copyreg` entry; one that assigns matching `args`; one
that never calls `super().__init__` and takes positional arguments, which `__new__` keeps (not so
for `OSError`); and `args` that bind but mean something else.

## Fix

Unsafe, since copies of subclasses then skip `__init__` too: add a `__reduce__` that restores
`args`, the fields, slots and fields in C such as `errno`, also those of the subclasses in its file.
There is no fix where one of them is frozen, is an exception group, or has a `__new__`,
`__setattr__` or `__setstate__`.
"""

from collections.abc import Iterator

from lint_rules.rules.pickling._reduce import add_reduce
from lint_rules.rules.rule import EXCEPTION, Problem, SourceClass, Step, initializer, rule
from lint_rules.symbolic.scenarios import PICKLE, RAISE, Path, Reduced, simulate


@rule("LW403", "exception-unpicklable", when=[EXCEPTION])
def check(cls: SourceClass) -> Iterator[Problem]:
    if cls.unknown_bases:
        return
    result = simulate(cls, RAISE, PICKLE)
    failing = (path for path in result.paths if path.failure in result.failures)
    path = next(filter(_is_mismatch, failing), None)
    if path is None or (failure := path.failure) is None:
        return
    reducer = cls.find_source("__reduce__") or cls.find_source("__reduce_ex__")
    for length, trace in path.events_of(Reduced):
        values = f"{length} values" if length > 1 else f"{length or 'no'} value"
        held, what = f"`args` holds {values}", "its `args` do not"
        steps = trace.steps(held) if trace else [Step(held)]
        place = trace.place(cls, "__init__")
        advice = (
            "pass its own arguments to `super().__init__` and build the message in `__str__`, "
            "or add a `__reduce__`"
        )
        if reducer:
            what = f"what `{reducer.owner.name}.{reducer.name}` saves does not"
            steps = [Step(f"it saves {values}")]
            advice = "give it a `__reduce__` that saves its own arguments"
            place = cls.place_of(reducer.name if reducer.owner is cls else "__init__")
        steps.append(
            Step(f"unpickling calls `{cls.name}(*args)`, and fails with {failure.summary}")
        )
        yield Problem(
            f"`{cls.name}` cannot be unpickled or copied, because {what} match its `__init__`",
            place,
            steps if failure.is_bad_call else [*steps, *failure.steps],
            advice,
            fix=add_reduce(cls),
            subject="__init__",
            cause=initializer(cls),
            proof=failure,
        )


def _is_mismatch(path: Path) -> bool:
    """Whether the saved arguments do not bind, or make the constructor fail whatever they are."""
    if path.failure is None or path.phase != "remake" or path.failure.trace.hooks:
        return False
    is_in_constructor = all(frame.name in ("__init__", "__new__") for frame in path.failure.trace)
    return is_in_constructor if path.failure.is_bad_call else not path.path_condition
