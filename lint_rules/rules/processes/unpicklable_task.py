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

import ast
from collections.abc import Iterator

from lint_rules.dataflow import sinks, start_methods
from lint_rules.dataflow.places import Place, names
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.tracer import LIMITS
from lint_rules.models.sink_models import sink_words
from lint_rules.rules.pickling import unpicklable_field
from lint_rules.rules.rule import Problem, Proof, Step, rule
from lint_rules.semantic.scope import Module, Scope
from lint_rules.symbolic.payload import TOO_DEEP, Payload, PicklingFailure
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import last_name, walk

_DEFAULTS = "macOS and Windows use spawn, and Linux uses forkserver from Python 3.14"
_NO_TEST = "only the code around the call would show it, and no test runs that"
_EXPECTING = {"raises", "assertRaises", "assertRaisesRegex"}


@rule("LW601", "unpicklable-task", words=sink_words(to_process=True))
def check_module(module: Module) -> Iterator[Problem]:
    if names(module, "ForkingPickler"):  # which it may have taught something
        return
    causes = set()
    for call in sinks.sink_calls(module, sink_words(to_process=True)):
        problem = next(_problems(call), None)
        if problem is None or problem.cause in causes or call.may_fork:
            continue
        if not any(_is_expected(link.site.place) for link in call.chain):
            causes.add(problem.cause)
            yield problem


def _problems(call: SinkCall) -> Iterator[Problem]:
    site, module = call.site.node, call.site.place.scope.module
    for argument in call.sent:
        payload = Payload(call.sink.by, unpicklable_field.is_reported, call)
        if failure := payload.failure(argument):
            node = argument.node
            while isinstance(node, ast.Starred):
                node = node.value
            yield _problem(call, node if node in walk(site) else site, failure)
        for limit in (reason for reason in payload.unknowns if reason in (*LIMITS, TOO_DEEP)):
            module.note_stop(f"line {site.lineno}: `{call.sink.title}`: {limit}")


def _problem(call: SinkCall, shown: ast.expr, failure: PicklingFailure) -> Problem:
    sink, scope, model = call.sink, call.site.place.scope, failure.model
    when, why = "", "a pool pickles each task and its arguments, under every start method"
    if method := call.start_method:
        is_default = method == start_methods.DEFAULT
        when = " under spawn and forkserver" if is_default else f" under {method}"
        why = _DEFAULTS if is_default else f"its context is that of {method}"
        why = f"only a forked process gets it without pickle; {why}"
    what, advice = model.noun, "make it in the worker, and send only plain data"
    if failure.path:
        what = f"an object, and `{failure.path[0][0].name}` {unpicklable_field.holding(failure)}"
        advice += ", or leave it out in `__getstate__`"
    if not model.is_refused_by("deepcopy"):
        advice = unpicklable_field.USE_A_GLOBAL
    *helpers, library = (link.site.called for link in call.chain)
    steps = [Step(f"`{helper.quoted}` passes it on", helper.span) for helper in helpers]
    steps += Step(why, library.span), *failure.steps, Step(model.error, hop=True)
    error = model.error.partition(":")[0]
    return Problem(
        f"`{sink.title}` has to pickle {what}, so {sink.fails_at} raises {error}{when}",
        scope.module.span(shown),
        steps,
        advice,
        subject=sink.title,
        cause=(scope.owner, failure.steps[-1:]),
        symbol=scope.owner.symbol if scope.owner else "",
        proof=Proof("", error="Exception", text=model.sign, skips=_NO_TEST),
    )


def _is_expected(place: Place) -> bool:
    """Whether the code around it is there to see it fail."""
    module = place.scope.module
    managers = (clause for clause in place.clauses if clause.keyword == "with")
    headers = (part for clause in managers for part in clause.parts)
    around = {module.unalias(last_name(node)) for part in headers for node in walk(part)}
    return bool(around & _EXPECTING) or _names_the_error(module, place.scope)


@memoised
def _names_the_error(module: Module, scope: Scope) -> bool:
    nodes = getattr(scope.owner, "nodes", ()) if module.may_hold("PicklingError") else ()
    return any(module.unalias(last_name(node)) == "PicklingError" for node in nodes)
