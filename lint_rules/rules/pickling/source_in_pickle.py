"""Text from `inspect.getsource` is written into a pickle.

## What it finds

Source text that flows from `inspect.getsource` or `inspect.getsourcelines` into the result of
`__getstate__`, `__reduce__`, `persistent_id` or `reducer_override`, also through functions in other
files.

## Why it fails

Whoever gets the checkpoint gets the code, with its comments and docstrings, and every saved object
carries it.

## Symptom

No error. The text of the code can be read in the saved file.

## Example

```python
import inspect


class Model:
    def __getstate__(self):
        return {**self.__dict__, "source": inspect.getsource(type(self))}
```

## Use instead

```python
import hashlib
import inspect


class Model:
    def __getstate__(self):
        source = inspect.getsource(type(self))
        return {**self.__dict__, "revision": hashlib.sha256(source.encode()).hexdigest()}
```

## What it leaves alone

A hash of the source, source that is dropped from the state, and source that only goes into an error
message.

## Fix

None.
"""

from collections.abc import Iterable, Iterator

from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, rule
from lint_rules.semantic import usage
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module
from lint_rules.symbolic.scenarios import (
    BUILT,
    GET_STATE,
    Held,
    SimulationResult,
    save_with,
    simulate,
    simulate_in,
)

_HOOKS = ("__getstate__", "__reduce__", "__reduce_ex__")
_PICKLER_HOOKS = ("persistent_id", "reducer_override")
_PROOF = Proof(
    "is_pickled_without_source",
    act="saved = pickle.dumps(original)",
    check=r"""assert not re.search(rb"(def|class) \w+[(:]", saved)""",
)


@rule("LW405", "source-in-pickle", when=_HOOKS, words=_PICKLER_HOOKS)
def check(cls: SourceClass, hooks: Iterable[str] = _HOOKS) -> Iterator[Problem]:
    for hook in hooks:
        if (member := cls.find(hook)) and member.function:
            saving = GET_STATE if hook == "__getstate__" else save_with(member.function)
            for held in _held(simulate(cls, BUILT, saving)):
                yield _problem(hook, held, cls.symbol)._replace(span=held.trace.place(cls))
                return


def check_module(module: Module) -> Iterator[Problem]:
    for cls in classes_in(module):
        yield from check(cls, filter(cls.own, _PICKLER_HOOKS))
    for hook in _PICKLER_HOOKS:
        for scope, (_, _, value, _) in usage.assignments_in(module, hook):
            if value and isinstance(function := scope.resolve(value), Function):
                for held in _held(simulate_in(function.scope, save_with(function))):
                    problem = _problem(hook, held, function.symbol)
                    is_here = function.module is module
                    yield problem if is_here else problem._replace(span=module.span(value))


def _held(result: SimulationResult) -> list[Held]:
    return [held for path in result.paths for held in path.events_of(Held)][:1]


def _problem(hook: str, held: Held, symbol: str) -> Problem:
    return Problem(
        f"`{hook}` puts source code, comments and docstrings included, into every pickle",
        held.trace[0].span,
        [
            Step(f"pickle stores whatever `{hook}` returns"),
            *held.trace.steps(f"the result of `{hook}`"),
        ],
        advice="store a hash of the source, or a version number",
        subject=hook,
        cause=held.trace[-1].span,
        symbol=symbol,
        proof=_PROOF if hook in _HOOKS else None,
        shows_on="copy",
        shows_under=["pickle", "multiprocessing", "spawn", "cloudpickle", "dill"],
    )
