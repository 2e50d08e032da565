"""A file that a rule needs cannot be decoded or parsed, or exceeds a limit.

## What it finds

A file that a rule needs and that cannot be opened, decoded or parsed. The finding names the cause,
and the other files are still checked. If the unreadable file holds a base class, the finding is
reported at its subclass.

## Why it fails

Bugs in the file are missed, and so are those in subclasses of its classes.

## Symptom

None: the file is never run. Python itself would reject most such files.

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

For syntax newer than Python 3.14's, run lintwrap under that newer Python.

## What it leaves alone

lintwrap is not a syntax checker. A class with a merge conflict never passes, nor does one in which
a syntax error hides an attribute, copy or pickle hook. Other code is parsed only where a rule needs
it, and a base class only if its text shows that it may bring a hook.

## Fix

None.
"""

import os
from collections.abc import Iterator

from lint_rules.finding import Span
from lint_rules.rules.rule import UNREADABLE_BASE, Problem, SourceClass, Step, rule
from lint_rules.semantic.classes import classes_in


@rule("LW001", "unreadable-file", when=[UNREADABLE_BASE], in_tests=True)
def check(cls: SourceClass) -> Iterator[Problem]:
    """The first class of a file to need an unreadable one. The engine reports that file itself."""
    for base in cls.unknown_bases:
        affected = (
            other
            for other in classes_in(cls.module)
            if any(unknown.error is base.error for unknown in other.unknown_bases)
        )
        if (error := base.error) and next(affected) is cls:
            file = os.path.basename(error.path)
            where = Span(error.path, error.row, 1, error.row, 1)
            yield Problem(
                f"`{cls.name}` cannot be fully checked, as `{file}` is unreadable: {error.cause}",
                cls.span,
                [Step(f"`{base.name}` is looked up here", where)],
                advice="",
                cause=cls,
            )
            return
