"""What is sent to another process cannot be pickled.

## What it finds

A lambda, a nested function, a local class, a lock or the like, or an instance or a bound method
whose state holds one, that is handed to:

| Call | Pickles |
| --- | --- |
| `Pool.map` and its kin, `ProcessPoolExecutor.submit` and `map` | always |
| `Process(target=, args=)`, and a pool's `initializer` | under spawn and forkserver |
| a torch `DataLoader` that may have workers | under spawn and forkserver |

It follows the task and the pool through variables, fields, `functools.partial`, `get_context` and
what the project's functions return, also inside tests. The file has to name `Pool`,
`ProcessPoolExecutor`, `Process` or `DataLoader`.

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
parent; and a call that is expected to raise. For a `Process` or a `DataLoader`: the locks and
queues of `multiprocessing`, and fork that is chosen by a context, or by `set_start_method` in the
file, its packages, a `conftest.py` or a module that it imports.

Where LW411 reports a class, that finding stands for every call that sends an instance. LW601 speaks
of other classes, and of what a caller hands to the constructor.

## Fix

None.
"""

import ast
from collections.abc import Iterable, Iterator

from lint_rules.dataflow import sinks
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.rules.rule import Problem, Proof, Step, rule
from lint_rules.semantic.scope import Module
from lint_rules.syntax.trees import walk

_DEFAULTS = "macOS and Windows use spawn, and Linux uses forkserver from Python 3.14"
_NO_TEST = "only the code around the call would show it, and no test runs that"
_EXPECTING = {"raises", "assertRaises", "assertRaisesRegex"}


@rule("LW601", "unpicklable-task", words=sinks.WORDS)
def check_module(module: Module) -> Iterator[Problem]:
    told = set()
    for sink_call in sinks.sink_calls(module):
        problem = _problem(sink_call)
        if problem is None or problem.cause in told or _is_expected(sink_call):
            continue
        if sink_call.method != sinks.DEFAULT or not sinks.may_force_fork(module):
            told.add(problem.cause)
            yield problem


def _problem(sink_call: SinkCall) -> Problem | None:
    from lint_rules.rules.processes._payload import Payload

    call, place, sink, sent, method, _ = sink_call
    module, owner = place.scope.module, place.scope.owner
    for node, at, only_items in sent:
        payload = Payload(sink_call)
        if (refusal := payload.refusal(node, at, only_items)) is None:
            if payload.limit:
                module.note_stop(f"line {call.lineno}: `{sink.title}`: {payload.limit}")
            continue
        model, steps, holder = refusal
        when, why = "", "a pool pickles each task and its arguments, under every start method"
        if method:
            when = " under spawn and forkserver" if method == sinks.DEFAULT else f" under {method}"
            why = _DEFAULTS if method == sinks.DEFAULT else f"its context is that of {method}"
            why = f"only a forked process gets it without pickle; {why}"
        what = f"an object, and {holder}" if holder else model.noun
        advice = "define it at the top of a module, and give it values with `functools.partial`"
        if model.is_refused_by("deepcopy"):
            advice = "make it in the worker, and send only plain data"
            advice += ", or leave it out in `__getstate__`" * bool(holder)
        shown = node if node in walk(call) else call
        error = model.error.partition(":")[0]
        return Problem(
            f"`{sink.title}` has to pickle {what}, so {sink.moment} raises {error}{when}",
            module.span(shown),
            [Step(why, module.span(call.func)), *steps, Step(model.error, hop=True)],
            advice,
            subject=sink.title,
            cause=(owner, steps[-1:]),
            symbol=owner.symbol if owner else "",
            proof=Proof("", error="Exception", text=model.sign, skips=_NO_TEST),
        )
    return None


def _is_expected(sink_call: SinkCall) -> bool:
    """Whether the code around it is there to see it fail."""
    place = sink_call.place
    headers = (part for each in place.clauses if each.keyword == "with" for part in each.parts)
    around = (node for part in headers for node in walk(part))
    within = getattr(place.scope.owner, "nodes", ())
    module = place.scope.module
    return bool(_names(around, module) & _EXPECTING) or "PicklingError" in _names(within, module)


def _names(nodes: Iterable[ast.AST], module: Module) -> set[str]:
    return {getattr(n, "attr", None) or module.unalias(getattr(n, "id", "")) for n in nodes}
