"""`torch.load` refuses what the project's own `torch.save` has written.

## What it finds

A `torch.load` without `weights_only=False`, whose file holds more than tensors and plain data: a
whole model, an instance of one of the project's classes, a NumPy scalar or array, an
`argparse.Namespace`, a path and the like. The value is followed back from `torch.save` through
fields, lists that methods fill, and callers in other files. A `pickle_protocol` of 4 or above is
refused whatever the file holds.

A load and a save are paired if they are given the same file; if their functions are named alike,
as `save` and `load` of one class are; or if the load reads keys that the save writes.

## Why it fails

From torch 2.6, `weights_only=True` is the default, and the unpickler takes only tensors, numbers,
strings and the plain containers. `torch.save` still writes anything, so the error comes only when
a run is resumed.

## Symptom

```text
_pickle.UnpicklingError: Weights only load failed.
WeightsUnpickler error: Unsupported global: GLOBAL numpy._core.multiarray.scalar was not an allowed
global by default.
```

## Example

```python
import numpy
import torch


def save(model, scores, path):
    torch.save({"model": model.state_dict(), "best": numpy.mean(scores)}, path)


def resume(model, path):
    checkpoint = torch.load(path)
    model.load_state_dict(checkpoint["model"])
    return checkpoint["best"]
```

## Use instead

```python
import numpy
import torch


def save(model, scores, path):
    torch.save({"model": model.state_dict(), "best": float(numpy.mean(scores))}, path)


def resume(model, path):
    checkpoint = torch.load(path)
    model.load_state_dict(checkpoint["model"])
    return checkpoint["best"]
```

## What it leaves alone

A load that cannot be paired, or of whose saves one is harmless; one that reads only a key such as
`"model"`, far from the save or from what is named as pretrained; a failure that a handler catches;
a load behind a test of the version; a class that any file gives to `add_safe_globals` or
`safe_globals`; and a value that a test such as `isinstance` has looked at on its way.

The default is also left alone in a project that sets `TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD`, replaces
`torch.load`, or keeps torch below 2.6 in `pyproject.toml`, `setup.py`, `setup.cfg`,
`requirements.txt` or `environment.yml`.

## Fix

None. `weights_only=False` lets a file run any code, and only you can tell whether it is trusted.
"""

from collections.abc import Iterator

from lint_rules.rules.frameworks._refused_loads import check_among as check_among
from lint_rules.rules.frameworks._refused_loads import problems_in
from lint_rules.rules.rule import LOADS_CHECKPOINT, Problem, rule
from lint_rules.semantic.scope import Module


@rule("LW503", "weights-only-load", words=[LOADS_CHECKPOINT])
def check_module(module: Module) -> Iterator[Problem]:
    return problems_in(module)
