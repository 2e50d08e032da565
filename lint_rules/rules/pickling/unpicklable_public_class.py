"""A public class's instances cannot be pickled.

## What it finds

What LW411 finds, for every public class: a lambda, a lock or [the like](../values.md#values) that
a constructor or any other method stores, or that a function puts into an instance which it returns.
Also a public name that is bound to a class which pickle cannot find.

It is for the authors of libraries. With a [baseline](../suppression.md) it is a ratchet: what can
be pickled today stays so.

## Why it fails

Users hand a library's objects to pools, to data loaders and to caches, and all of those pickle.

## Symptom

```text
TypeError: cannot pickle '_thread.lock' object
AttributeError: Can't pickle local object 'Journal.__init__.<locals>.<lambda>'
```

## Example

```python
import threading


class Journal:
    def __init__(self):
        self.lock = threading.Lock()
```

## Use instead

```python
import threading


class Journal:
    def __init__(self):
        self.lock = threading.Lock()

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state):
        vars(self).update(state, lock=threading.Lock())
```

## What it leaves alone

Classes that LW411 reports; private and local classes; test and vendored code; subclasses of
`Thread` and of other handles; and a hook that drops the field or refuses. A public class that
another holds answers for itself.

## Fix

None.
"""

from collections.abc import Iterator
from itertools import chain

from lint_rules.dataflow import excuses
from lint_rules.models.value_models import VALUE_MODELS
from lint_rules.rules import survival
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.pickling import _expecting, _handing_out, _holding, _storing
from lint_rules.rules.problems import problems
from lint_rules.rules.rule import EVERY_FILE, Problem, SourceClass, Step, rule
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.publicity import is_public
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised


@rule("LW904", "unpicklable-public-class", words=[EVERY_FILE])
def check_module(module: Module) -> Iterator[Problem]:
    if survival.is_sidelined(module):
        return
    for cls in classes_in(module):
        inherited = {problem.cause for base in cls.lineage[1:] for problem in _of_class(base)}
        yield from (problem for problem in _of_class(cls) if problem.cause not in inherited)
    yield from _handing_out.handed_out_problems(module, _why_unless_told)
    yield from _handing_out.unnamed_problems(module)


@memoised
def _of_class(cls: SourceClass) -> list[Problem]:
    why = _why(cls)
    if why is None or cls.has_trait("wraps-methods") or cls.derives_from(*VALUE_MODELS):
        return []
    if any(problems(RULES["LW411"], base) for base in cls.lineage if not base.module.is_library):
        return []
    built = _holding.once_built(cls, _why) if _holding.may_build_anew(cls, _why) else ()
    holding = next(chain(built, _storing.stored(cls, _why, is_thorough=True)), None)
    if holding is None or excuses.is_taught([cls.module], [cls]):
        return []
    return [_holding.problem(cls, why, holding)]


def _why(cls: SourceClass) -> Step | None:
    is_offered = not cls.module.is_library and is_public(cls)
    return Step(f"`{cls.name}` is public, and its users may pickle it") if is_offered else None


def _why_unless_told(cls: SourceClass) -> Step | None:
    return None if _expecting.why_handed_on(cls) else _why(cls)
