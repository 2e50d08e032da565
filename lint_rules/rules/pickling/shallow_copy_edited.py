"""A dict or list inside a shallow copy is changed in place, and so the original changes too.

## What it finds

A store to, or a call such as `append`, `update` or `pop` on, a *part* of a shallow copy, while the
original is still in use: it is a constant of a module or a class, a field, a caller's argument, or
a variable that is read later or in the next round of a loop.

Shallow copies are `copy.copy(x)`, `x.copy()`, `dict(x)`, `{**x}`, `x | y`, `list(x)`, `x[:]`,
`dataclasses.replace(x)`, `new.__dict__.update(x.__dict__)` and their like. The copy is followed
through variables, a field that only the constructor sets, the file's functions that return it or
are given it, and any function of the project with `merge` or `update` in its name.

It is a warning where the original is a caller's argument, or where its class is out of sight and
may have a way of its own to copy.

## Why it fails

A shallow copy is a new container that holds the very same items. To set a key of the copy is
harmless. To change the dict or list under that key changes the one that the original holds.

## Symptom

No error. Defaults, or a caller's data, keep what an earlier call put there.

## Example

```python
DEFAULTS = {"retries": 3, "headers": {"accept": "json"}}


def options_for(token):
    options = DEFAULTS.copy()
    options["headers"]["token"] = token
    return options
```

## Use instead

```python
DEFAULTS = {"retries": 3, "headers": {"accept": "json"}}


def options_for(token):
    options = DEFAULTS.copy()
    options["headers"] = dict(options["headers"])
    options["headers"]["token"] = token
    return options
```

## What it leaves alone

A part that may have been replaced first. `x.copy()` and `x[:]`, unless a value, an annotation, a
use or a name such as `options` shows that `x` is a dict or a list: arrays and data frames copy
their contents. A snapshot that is only looped over, a copy that takes the original's place, and an
edit that `finally` undoes. What is there to be shared: a cache, or a parent or a session that the
copy joins. A field of an object of unknown class, if a `__copy__` in the project handles a field of
that name, or if the file imports protobuf messages, whose every copy is deep. In a test, all but
constants named in capitals. LW401 has the edits in `__getstate__`.

## Fix

None, as only the author knows whether the part or the whole is to be copied.
"""

import ast
import textwrap
from collections.abc import Iterable, Iterator

from lint_rules.dataflow.shallow.leaks import Leak, leaks_in, may_be_copied_too
from lint_rules.dataflow.shallow.originals import is_assumed
from lint_rules.rules.rule import SHALLOW_COPY, Harm, Problem, Proof, Step, listing, rule
from lint_rules.semantic.scope import Module
from lint_rules.semantic.search import Modules

_PROOF = Proof("", skips="only the code around the edit would show it, and no test runs that")
_OWNERS = {
    "constant": "`{}` outlives this code, and later users get the change",
    "field": "`{}` stays in use, with the change",
    "argument": "`{}` belongs to the caller",
    "local": "`{}` is used again, with the change",
}


@rule("LW417", "shallow-copy-edited", words=[SHALLOW_COPY])
def check_module(module: Module) -> Iterator[Problem]:
    return _problems(leaks_in(module))


def check_among(module: Module, modules: Modules) -> Iterator[Problem]:
    return _problems(leak for leak in leaks_in(module) if not may_be_copied_too(leak, modules))


def _problems(leaks: Iterable[Leak]) -> Iterator[Problem]:
    """One for each copy, and for each edit."""
    by_copy: dict[ast.expr, list[Leak]] = {}
    for leak in leaks:
        by_copy.setdefault(leak.edit.route.copy.site.node, []).append(leak)
    by_edit = {group[0].edit.sites[0].node: group for group in reversed(by_copy.values())}
    return map(_problem, reversed(by_edit.values()))


def _problem(leaks: list[Leak]) -> Problem:
    edit, owner, later, _ = leaks[0]
    copy, (site, *inner) = edit.route.copy, edit.sites
    function = site.place.scope.owner
    parts = listing(f"`{leak.part}`" for leak in leaks)
    levels = " at each level" if any(len(leak.edit.route.keys) > 1 for leak in leaks) else ""
    held = _OWNERS["local" if later else owner.kind].format(owner.value.quoted)
    maker = textwrap.shorten(ast.unparse(copy.site.node), 60, placeholder=" ...")
    harm: Harm = "caller" if owner.kind == "argument" else "use"
    if all(leak.hangs_on_key for leak in leaks):
        harm = "key"
    return Problem(
        f"this changes `{leaks[0].part}` too, as `{maker}` is a shallow copy",
        site.span,
        [
            Step(f"the copy holds the very same {parts}", copy.site.span),
            *(Step(f"`{site.quoted}` leads to `{step.quoted}`", step.span) for step in inner[-1:]),
            Step(held, (later or owner.value).span),
        ],
        advice=f"copy {parts} as well{levels} before the change, or use `copy.deepcopy`",
        subject=name if isinstance(name := edit.route.keys[0].name, str) else "",
        symbol=function.symbol if function else "",
        proof=_PROOF,
        shows_on="assumed" if is_assumed(edit.route) else harm,
        is_provisional=any(leak.unknown_field for leak in leaks),
    )
