"""Code that had to be read cannot be decoded or parsed, or is past a limit.

## What it finds

A file that a rule needs and that cannot be opened, decoded or parsed. The finding names the cause,
and the other files are still checked. If the unreadable file holds a base class, the finding stands
at the class that derives from it.

## Why it fails

Whatever bugs the file holds go unseen, and so do those of the classes that derive from it.

## Symptom

None: the file is never run. Python itself would refuse most such files.

## Example

```python
class Proxy:
    def __getattr__(self, name:
        raise AttributeError(name)
```

## Use instead

```python
class Proxy:
    def __getattr__(self, name):
        raise AttributeError(name)
```

For syntax newer than the Python that runs lintwrap, run lintwrap under a newer Python.

## What it leaves alone

lintwrap is no syntax checker. A class with a merge conflict never passes, nor does a broken one
that has an attribute, copy or pickle hook. Of other code it parses only what a rule needs.

## Fix

None.
"""

import os
from collections.abc import Iterator

from lint_rules.finding import Span
from lint_rules.rules.rule import UNREADABLE_BASE, Problem, SourceClass, Step, rule
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.scope import Module
from lint_rules.syntax.text import Unreadable


@rule("LW001", "unreadable-file", when=[UNREADABLE_BASE], in_tests=True)
def check(cls: SourceClass) -> Iterator[Problem]:
    """The first class of a file to need an unreadable one. The engine reports that file itself."""
    for base in cls.unknown_bases:
        if (error := base.error) and _first_to_need(cls.module, error) is cls:
            file = os.path.basename(error.path)
            where = Span(error.path, error.row, 1, error.row, 1)
            yield Problem(
                f"`{cls.name}` cannot be fully checked, as `{file}` is unreadable: {error.cause}",
                cls.span,
                [Step(f"`{base.name}` is looked for here", where)],
                advice="",
                cause=cls,
            )
            return


def _first_to_need(module: Module, error: Unreadable) -> SourceClass:
    classes = classes_in(module)
    return next(cls for cls in classes for base in cls.unknown_bases if base.error is error)
