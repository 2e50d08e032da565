"""For an unknown name, a module's `__getattr__` raises something other than AttributeError.

## What it finds

A `__getattr__` at the top of a module that raises ImportError, KeyError or another error for a name
that it does not know: `globals()[name]`, a table that is indexed without a test, `import_module` of
the name, or a `raise ImportError` for whatever is left.

## Why it fails

`hasattr` and `getattr` with a default catch only AttributeError, so any other error reaches the
caller. `inspect`, `doctest`, `pickle` and `unittest`'s `assertWarns` probe modules that the program
never asks about. `from module import name` turns an AttributeError into an ImportError by itself.

## Symptom

```text
KeyError: '__wrapped__'
ModuleNotFoundError: No module named 'charts.__wrapped__'
ImportError: cannot import '__wrapped__' from charts
```

## Example

```python
import importlib


def __getattr__(name):
    return importlib.import_module(f".{name}", __name__)
```

## Use instead

```python
import importlib

__all__ = ["bars", "dots"]


def __getattr__(name):
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f".{name}", __name__)
```

## What it leaves alone

An error for a name that the hook knows, an error that also derives from AttributeError, and
`getattr(other, name)`. Also a stub for a missing dependency: it raises without looking for the
name, and the error is an ImportError, or the hook is defined conditionally.

## Fix

None.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lint_rules.rules.rule import Problem, Proof, Step, rule
from lint_rules.semantic import usage
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Module
from lint_rules.syntax.trees import is_dunder

if TYPE_CHECKING:
    from lint_rules.symbolic.scenarios import Failure, SimulationResult

HOOK = "__getattr__"


@rule("LW106", "module-getattr-wrong-error", words=[HOOK])
def check_module(module: Module) -> Iterator[Problem]:
    hook = binding.symbol if (binding := module.scope.own(HOOK)) else None
    if not isinstance(hook, Function | Assigned) or hook.scope is not module.scope:
        return
    from lint_rules.rules.lookup._escapes import is_wrong_error
    from lint_rules.symbolic.scenarios import probe_module, simulate_in

    result = simulate_in(module.scope, probe_module(hook))
    for stop in result.stops:
        module.note_stop(f"the module's `{HOOK}`: {stop}")
    wrong = [failure for failure in result.failures if is_wrong_error(failure)]
    wrong = [failure for failure in wrong if not _is_deliberate(failure, result, module)]
    for failure in wrong[:1] if not usage.replaces_itself(module) else ():
        places = [frame.span for frame in failure.trace if frame.scope.module is module]
        yield Problem(
            f"the module's `__getattr__` raises {failure.error} for an unknown name, where "
            "`hasattr` expects AttributeError",
            places[-1] if places else module.header(_definition(hook)),
            [
                Step("`hasattr`, `getattr` with a default and `inspect` catch only AttributeError"),
                *failure.steps,
            ],
            advice="raise AttributeError for a name that the module does not have",
            subject=HOOK,
            symbol=HOOK,
            proof=Proof(
                "lacks_an_unknown_name",
                act="hasattr($module, $name)",
                error=failure.error,
                values={"name": failure.asked},
            ),
        )


def _definition(hook: Function | Assigned) -> ast.expr | ast.stmt:
    return hook.node if isinstance(hook, Function) else hook.value


def _is_deliberate(failure: Failure, result: SimulationResult, module: Module) -> bool:
    """Whether it tells of a dependency that is missing or broken, rather than of the name."""
    from lint_rules.symbolic.scenarios import SingledOut

    is_always = not result.stops and all(
        path.failure and not path.failure.is_a("AttributeError") for path in result.paths
    )
    if not is_always:
        return failure.is_explicit or failure.is_a("ImportError")
    looks_for_name = any(path.was_name_sought for path in result.paths) or any(
        not is_dunder(event.name) for event in result.events(SingledOut)
    )
    is_conditional = all(branch and not branch.runs for _, branch in module.scope.index[HOOK])
    stands_in = is_conditional or failure.is_a("ImportError")
    return failure.is_explicit and not looks_for_name and stands_in
