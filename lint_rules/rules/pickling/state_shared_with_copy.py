"""`copy.copy` gives two objects one `__dict__`.

## What it finds

A `__setstate__` that uses the state as its dict (`self.__dict__ = state`), where the state is the
original's own dict: by default, from `__getstate__`, or nested in a larger state.

## Why it fails

`copy.copy` passes the state straight from one object to the other. From then on, assigning to an
attribute of either changes both. Pickle and `deepcopy` build a new dict, so tests that use them
pass.

## Symptom

No error. An assignment to a copy shows up in the original.

## Example

```python
class Style:
    def __init__(self, width):
        self.width = width

    def widen(self):
        self.width += 1

    def __setstate__(self, state):
        self.__dict__ = state
```

## Use instead

```python
class Style:
    def __init__(self, width):
        self.width = width

    def widen(self):
        self.width += 1

    def __setstate__(self, state):
        self.__dict__.update(state)
```

## What it leaves alone

A class with `__copy__`, or with a `__getstate__` or `__reduce__` that copies; one whose
instances share a dict on purpose; and one that is frozen or has only private fields, if nothing in
its file assigns one after the constructor.

## Fix

Copy the state before its first use, so that what is done to it later reaches the new object alone.
Safe, unless other code calls the hook itself, or exposes or replaces an instance's dict. There is
no fix where a caller in the file goes on to edit the state.
"""

import ast
from collections.abc import Iterator

from lint_rules.rules.pickling._copies import adopt_copy
from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, rule
from lint_rules.semantic import fields, table, usage
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.scenarios import BUILT, COPY, Shared, simulate

_WHY = Step("the state is the original's own dict, and `copy.copy` passes it on as it is")
_PROOF = Proof(
    "shares_no_dict_with_its_copy",
    act="copied = copy.copy(original)",
    check="assert vars(copied) is not vars(original)",
)


@rule("LW402", "state-shared-with-copy", when=["__setstate__"])
def check(cls: SourceClass) -> Iterator[Problem]:
    if not cls.any_base(_may_replace_dict) or cls.unknown_bases:
        return
    if any(store.is_in_constructor for store in fields.stores(cls, "__dict__")):
        return  # shared on purpose
    shared = simulate(cls, BUILT, COPY).events(Shared)
    for (trace,) in shared[:1] if shared and not _never_changes(cls) else ():
        yield Problem(
            f"`copy.copy` gives two `{cls.name}` objects one `__dict__`, so a change to one "
            "changes both",
            trace.place(cls),
            [_WHY, *trace.steps("two objects, one dict")],
            advice="write `self.__dict__.update(state)`",
            fix=adopt_copy(cls, trace),
            subject="__setstate__",
            cause=trace[-1].at,
            proof=_PROOF,
            shows_on="copy",
            shows_under=["copy"],
        )


def _may_replace_dict(cls: SourceClass) -> bool:
    return bool(fields.own_stores(cls, "__dict__")) or usage.quotes(cls, "__dict__")


def _never_changes(cls: SourceClass) -> bool:
    """Whether nothing in sight assigns a field after the constructor."""
    built = fields.constructed_fields(cls, helpers=True)
    is_private = bool(built) and all(field.startswith("_") for field in built)
    if not (is_private or cls.is_frozen or _refuses_assignment(cls)):
        return False  # any other file may assign one
    methods = [method for kin in (*cls.lineage, *cls.subclasses) for method in kin.methods]
    if any(_assigns(method) and not _only_builds(method, methods) for method in methods):
        return False
    if any(usage.sets_on_others(cls.module, field) for field in built):
        return False
    calls = (table.references(cls.module.scope, "call", name) for name in (cls.name, "copy"))
    users = (scope.owner for found in calls for scope, _ in found)
    return not any(isinstance(user, Function) and _assigns_to_others(user) for user in users)


def _refuses_assignment(cls: SourceClass) -> bool:
    hook = cls.own_method("__setattr__")
    return hook is not None and [*map(type, hook.statements)] == [ast.Raise]


def _assigns(method: Function) -> bool:
    """What `__setstate__` assigns to the shared dict, it assigns to the original too."""
    if method.name == "__setstate__":
        return any(store.name != "__dict__" for store in fields.stored_by(method))
    deleted = (node.targets for node in method.nodes if isinstance(node, ast.Delete))
    deletes = any(isinstance(target, ast.Attribute) for targets in deleted for target in targets)
    return deletes or bool(fields.stored_by(method)) or fields.sets_computed_fields(method)


def _only_builds(method: Function, methods: list[Function]) -> bool:
    """Whether it makes a new object, or is a private helper of none but those that do."""
    if method.name in fields.CONSTRUCTORS:
        return True
    if not method.name.startswith("_") or method.name.endswith("__"):
        return False
    callers = {other.name for other in methods if usage.uses(other, method.name)}
    return bool(callers) and callers.issubset(fields.CONSTRUCTORS)


def _assigns_to_others(function: Function) -> bool:
    owners = (assignment.owner for assignment in table.assignments(function.nodes))
    return any(owner and not usage.is_receiver(owner, function.body) for owner in owners)
