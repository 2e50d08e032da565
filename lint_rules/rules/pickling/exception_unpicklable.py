"""An exception cannot be unpickled, because its `args` do not match its `__init__`.

## What it finds

An exception class where what reaches `args`, through every base class's `__init__`, cannot be bound
to the class's own signature, or makes its `__init__` raise. lintwrap simulates calling it with the
fewest arguments that it takes, with the most, and with the keywords that its own file uses, also
through a table of classes.

An argument that is spread into `args` is tried with two items, and one that indexes a table of
messages with a key of that table. A message that is picked out of an argument, as `reply["text"]`
is, counts as a string, and fails when it comes back in place of `reply`.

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
for `OSError`); `args` that bind but mean something else; and a base class that cannot be built
itself, unless a subclass in its file inherits the problem.

## Fix

Unsafe, since copies of subclasses then skip `__init__` too: add a `__reduce__` that restores
`args`, the fields, slots and fields in C such as `errno`, also those of the subclasses in its file.
There is no fix where one of them is frozen, is an exception group, or has a `__new__`,
`__setattr__` or `__setstate__`.
"""

import ast
from collections.abc import Iterator

from lint_rules.rules.pickling._reduce import add_reduce
from lint_rules.rules.rule import EXCEPTION, Problem, Proof, SourceClass, Step, initializer, rule
from lint_rules.symbolic.scenarios import PICKLE, RAISE, Failure, Path, Reduced, Tried, simulate

_BRANCHING = ast.BoolOp | ast.IfExp | ast.Lambda


@rule("LW403", "exception-unpicklable", when=[EXCEPTION])
def check(cls: SourceClass) -> Iterator[Problem]:
    if cls.unknown_bases:
        return
    result = simulate(cls, RAISE, PICKLE)
    failing = (path for path in result.paths if path.failure in result.failures)
    path = next((path for path in failing if path.events_of(Reduced) and _is_mismatch(path)), None)
    if path is None or (failure := path.failure) is None:
        return
    if _needs_subclass(cls) and not any(map(_fails_alike, cls.subclasses)):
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
            proof=_proof(path, failure),
            shows_on="copy",
        )


def _proof(path: Path, failure: Failure) -> Proof | Failure:
    for argument, decides_count in path.events_of(Tried):
        if decides_count or not failure.is_bad_call:
            skips = f"it must be raised with {argument}: make one yourself, and unpickle it"
            return Proof("can_be_copied", error=failure.error, skips=skips)
    return failure


def _needs_subclass(cls: SourceClass) -> bool:
    """Whether its `__init__` always uses a method that only raises NotImplementedError."""
    member = cls.find_source("__init__")
    if not (member and (init := member.function)):
        return False
    simple = (node for node in init.statements if isinstance(node, ast.Expr | ast.Assign))
    nodes = (list(ast.walk(statement)) for statement in simple)
    straight = (part for part in nodes if not any(isinstance(node, _BRANCHING) for node in part))
    used = (node for part in straight for node in part if isinstance(node, ast.Attribute))
    own = (
        cls.find(node.attr)
        for node in used
        if [getattr(node.value, "id", "")] == init.parameters[:1]
    )
    methods = (member.function for member in own if member and member.function)
    return any(method.is_left_to_subclasses and _raises(method.statements) for method in methods)


def _raises(statements: list[ast.stmt]) -> bool:
    return bool(statements) and isinstance(statements[0], ast.Raise)


def _fails_alike(subclass: SourceClass) -> bool:
    """Whether it has the problem through the `__init__` that it inherits."""
    return initializer(subclass) is not subclass and any(check(subclass))


def _is_mismatch(path: Path) -> bool:
    """Whether the saved arguments do not bind, or make the constructor fail whatever they are."""
    if path.failure is None or path.phase != "remake" or path.failure.trace.hooks:
        return False
    is_in_constructor = all(frame.name in ("__init__", "__new__") for frame in path.failure.trace)
    return is_in_constructor if path.failure.is_bad_call else not path.path_condition
