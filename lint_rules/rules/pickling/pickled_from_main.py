"""A script saves an instance of its own class to a file, which only that script can load.

## What it finds

Code that runs under a main guard, or at the top of a script, and writes an instance of a class of
the same file with `pickle.dump`, `joblib.dump`, `torch.save` or the like. The instance may be
within a dict, a list or a pipeline.

## Why it fails

A pickle holds a class by the name of its module, and a script's module is `__main__`. In the
program that loads the file, `__main__` is another script, which has no such class.

## Symptom

```text
AttributeError: Can't get attribute 'Lexicon' on <module '__main__' from 'serve.py'>
```

## Example

```python
import pickle


class Lexicon:
    def __init__(self, words):
        self.words = words


if __name__ == "__main__":
    with open("lexicon.pkl", "wb") as file:
        pickle.dump(Lexicon(["owl"]), file)
```

## Use instead

```python
import pickle

from lexicon import Lexicon

if __name__ == "__main__":
    with open("lexicon.pkl", "wb") as file:
        pickle.dump(Lexicon(["owl"]), file)
```

## What it leaves alone

A script that loads pickles itself, as for a cache of its own; a class that another file which
loads has under the same name, or finds with `find_class`; a class that sets its `__module__` or has
a `__reduce__`; cloudpickle and dill, which save the class itself; a file in memory; and test code.

## Fix

None, since the class has to move to a module of its own.
"""

from collections.abc import Iterator

from lint_rules.rules.pickling._scripts import check_among as check_among
from lint_rules.rules.pickling._scripts import problems_in
from lint_rules.rules.rule import SINK, Problem, rule
from lint_rules.semantic.scope import Module


@rule("LW418", "pickled-from-main", words=[SINK])
def check_module(module: Module) -> Iterator[Problem]:
    return problems_in(module)
