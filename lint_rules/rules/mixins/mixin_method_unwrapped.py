"""A plain mixin of a Flax module has `@nn.compact`, or builds layers in `setup`.

## What it finds

A mixin that does not derive from `flax.linen.Module`, and gives a module either a compact method
that builds layers or parameters, or a `setup` that builds layers.

## Why it fails

Flax wraps the methods of its own subclasses only, and the wrapper is what tells a new layer which
module it belongs to. Alone, the module may work. Once it is nested, the mixin's layers attach to
the *calling* module, or fail to bind.

## Symptom

```text
flax.errors.CallCompactUnboundModuleError: Can't call compact methods on unbound modules
```

Or no error, and parameters under the wrong module.

## Example

```python
import flax.linen as nn


class ProjectionMixin:
    def setup(self):
        self.proj = nn.Dense(4)


class Encoder(ProjectionMixin, nn.Module):
    def __call__(self, x):
        return self.proj(x)
```

## Use instead

```python
import flax.linen as nn


class ProjectionMixin(nn.Module):
    def setup(self):
        self.proj = nn.Dense(4)


class Encoder(ProjectionMixin):
    def __call__(self, x):
        return self.proj(x)
```

## What it leaves alone

A method that is rebound in the module's body, is called only from the module's own `setup` or
compact method, or builds nothing; a `setup` that only makes parameters; and `flax.nnx`, which wraps
nothing.

## Fix

Unsafe, since it moves parameters that a checkpoint may hold: rebind the method in the module's
body.
"""

import ast
from collections.abc import Iterator

from lint_rules.models.libraries import role
from lint_rules.rules.mixins import _order
from lint_rules.rules.rule import SEVERAL_BASES, Fix, Problem, Proof, SourceClass, Step, rule
from lint_rules.semantic import conventions
from lint_rules.semantic.classes import class_named
from lint_rules.semantic.functions import Function
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.trees import dotted_name

WRAPS = "wraps-methods"


@rule("LW302", "mixin-method-unwrapped", when=[SEVERAL_BASES], in_tests=True)
def check(cls: SourceClass) -> Iterator[Problem]:
    for mixin in cls.lineage if cls.has_trait(WRAPS) else ():
        if mixin.has_trait(WRAPS) or mixin.unknown_bases:
            continue
        sites = {
            method: site for method in mixin.methods if (site := _unwrapped_build(cls, method))
        }
        for method, (builder, call) in list(sites.items())[:1]:
            edit = _order.rebinding(cls, mixin, [each.name for each in sites])
            lost = f"{mixin.name}.{method.name}"
            why = (
                f"Flax wraps the methods of `Module` subclasses only, and `{mixin.name}` is "
                "a plain class"
            )
            yield Problem(
                f"Flax does not wrap `{lost}`, so what it builds does not belong to `{cls.name}`",
                cls.span,
                [
                    Step(why),
                    Step(f"{lost}()", mixin.module.header(method.node), hop=True),
                    Step(
                        f"{builder.module.quote(call.func)}(...)", builder.module.span(call), True
                    ),
                    Step("attaches to the calling module, or fails", hop=True),
                ],
                advice=f"derive the mixin from `nn.Module`, or write `{method.name} = {lost}` in "
                f"`{cls.name}`",
                fix=edit and Fix("rebind the method in the module's body", False, (edit,)),
                subject=mixin.name,
                cause=method,
                proof=Proof(
                    "has_its_methods_wrapped",
                    prepare="method = $cls.$name",
                    check='assert hasattr(method, "method_handler_wrapped"), "it is not wrapped"',
                    values={"name": method.name},
                ),
            )


def _unwrapped_build(cls: SourceClass, method: Function) -> tuple[Function, ast.Call] | None:
    member = cls.find(method.name)
    if (
        member is None
        or member.owner.own_method(method.name) is not method
        or not _opens_scope(method)
    ):
        return None
    if method.name != "setup" and _runs_wrapped(cls, method, set()):
        return None
    return _first_build(cls, method, method.name != "setup", set())


def _opens_scope(method: Function) -> bool:
    return method.name == "setup" or any(
        _role(method, node) == "compact" for node in method.decorators
    )


def _role(method: Function, node: ast.expr) -> str:
    return role(name_of(method.body.resolve(node)))


def _runs_wrapped(cls: SourceClass, method: Function, seen: set[Function]) -> bool:
    """Whether it is only ever called from a wrapped `setup` or compact method."""
    seen.add(method)
    member = cls.find(method.name)
    if member and member.owner.has_trait(WRAPS) and _opens_scope(method):
        return True
    methods = (each for owner in cls.lineage for each in owner.methods if each not in seen)
    callers = [
        each
        for each in methods
        if each.block.mentions(method.name) and method.name in each.own_attributes
    ]
    return (
        method.name != "__call__"
        and bool(callers)
        and all(_runs_wrapped(cls, each, seen) for each in callers)
    )


def _first_build(
    cls: SourceClass, method: Function, parameters_count: bool, seen: set[Function]
) -> tuple[Function, ast.Call] | None:
    seen.add(method)
    for call in (node for node in method.nodes if isinstance(node, ast.Call)):
        receiver, _, name = dotted_name(call.func).rpartition(".")
        if [receiver] == method.parameters[:1]:
            helper = (
                member.function
                if (member := cls.find(name)) and not member.owner.has_trait(WRAPS)
                else None
            )
            if parameters_count and name in ("param", "variable"):
                return method, call
            if (
                helper
                and helper not in seen
                and (found := _first_build(cls, helper, parameters_count, seen))
            ):
                return found
        elif _role(method, call.func) == "lifts-module":
            return method, call
        elif conventions.is_capitalized(name_of(method.body.resolve(call.func))):
            made = class_named(call.func, method.body)
            if made and made.has_trait(WRAPS):
                return method, call
    return None
