"""`__init_subclass__` does not call `super()`, so those later in the MRO never run.

## What it finds

An `__init_subclass__` that does not call `super().__init_subclass__`, itself or in a function that
it calls. Calling `object.__init_subclass__()`, or a base class's by name, does not count: that runs
the hook for the class that is named, and not for the new one.

## Why it fails

Python calls only the first `__init_subclass__` in a new class's MRO. The hook works until a
subclass has another base class with one. `typing.Generic` is such a base, so that subscripting
`class Source(Plugin, Generic[Item])` raises AttributeError.

Other hooks are skipped silently: a class is not registered, or a keyword is ignored.

## Symptom

```text
AttributeError: type object 'Source' has no attribute '__parameters__'
```

## Example

```python
PLUGINS = []


class Plugin:
    def __init_subclass__(cls, **kwargs):
        PLUGINS.append(cls)
```

## Use instead

```python
PLUGINS = []


class Plugin:
    def __init_subclass__(cls, **kwargs):
        super().__init_subclass__(**kwargs)
        PLUGINS.append(cls)
```

## What it leaves alone

A hook that always raises, to forbid subclasses; one that calls `super()` on some branch; one that
runs other hooks through `__func__` or along `__mro__`; and one with a decorator that may do so.

## Fix

None.
"""

import ast
from collections.abc import Iterator

from lint_rules.rules.rule import Problem, Proof, SourceClass, Step, rule
from lint_rules.semantic import chains

HOOK = "__init_subclass__"
_INERT = {"classmethod", "override", "final", "no_type_check", "abstractmethod"}
_PROOF = Proof(
    "lets_a_subclass_be_generic",
    prepare='generic = types.new_class("Sub", ($cls, typing.Generic[typing.AnyStr]))',
    act="generic[str]",
    error="AttributeError",
    text="__parameters__",
)


@rule("LW903", "init-subclass-without-super", when=[HOOK])
def check(cls: SourceClass) -> Iterator[Problem]:
    method = cls.own_method(HOOK)
    if method is None or {name.rpartition(".")[2] for name in method.decorator_names} - _INERT:
        return
    if chains.always_raises(method) or any(map(_passes_on, chains.with_callees(method, cls))):
        return
    steps = [Step(f"Python calls only the first `{HOOK}` in a new class's MRO")]
    harm = "so subscripting a subclass that lists `Generic` after it raises"
    if (hidden := cls.find(HOOK, after=cls)) and chains.does_something(hidden):
        owner = hidden.owner
        place = owner.place_of(HOOK) if isinstance(owner, SourceClass) else None
        steps.append(Step(f"`{owner.name}.{HOOK}` comes after it", place))
        harm = f"so `{owner.name}.{HOOK}` never runs for its subclasses"
    else:
        steps.append(Step("`Generic` sets `__parameters__` in its own hook, which never runs"))
    yield Problem(
        f"`{cls.name}.{HOOK}` does not call `super().{HOOK}`, {harm}",
        cls.place_of(HOOK),
        steps,
        f"take `**kwargs`, and call `super().{HOOK}(**kwargs)`",
        subject=HOOK,
        cause=cls,
        proof=_PROOF,
    )


def _passes_on(function: chains.Function) -> bool:
    """Whether it gets at another hook, other than by calling one on a class that it names."""
    nodes = function.nodes
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        match node:
            case ast.Attribute(value=owner, attr="__init_subclass__"):
                if node not in called or chains.class_named_in(function, owner) is None:
                    return True
            case ast.Constant(value="__init_subclass__"):
                return True
    return False
