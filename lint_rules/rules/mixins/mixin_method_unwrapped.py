"""A plain mixin of a Flax module has `@nn.compact`, or builds layers in `setup`.

## What it finds

A mixin that does not derive from `flax.linen.Module`, and gives a module either a compact method
that builds layers or parameters, or a `setup` that builds layers. A layer's class may come from a
field or a `functools.partial`.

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
compact method, or builds nothing; a `setup` that only creates parameters; and `flax.nnx`, which
wraps nothing.

## Fix

Unsafe, since it moves parameters that a checkpoint may hold: rebind the method in the module's
body.
"""

import ast
from collections.abc import Iterator

from lint_rules.models.libraries import role
from lint_rules.rules.mixins import _order
from lint_rules.rules.rule import SEVERAL_BASES, Fix, Problem, Proof, SourceClass, Step, rule
from lint_rules.semantic import conventions, usage
from lint_rules.semantic.classes import Class
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.trees import dotted_name, last_name

WRAPS = "wraps-methods"
PARTIAL = "functools.partial"
Build = tuple[Function, ast.Call]  # a call that makes a layer or a parameter, and its method


@rule("LW302", "mixin-method-unwrapped", when=[SEVERAL_BASES], in_tests=True)
def check(cls: SourceClass) -> Iterator[Problem]:
    if not cls.has_trait(WRAPS):
        return
    for mixin in cls.lineage:
        if not mixin.has_trait(WRAPS) and not mixin.unknown_bases:
            builds = {
                method: build
                for method in mixin.methods
                if (build := _unwrapped_build(cls, method))
            }
            if builds:
                yield _problem(cls, mixin, builds)


def _problem(cls: SourceClass, mixin: SourceClass, builds: dict[Function, Build]) -> Problem:
    edit = _order.rebinding(cls, mixin, [method.name for method in builds])
    method, (builder, call) = next(iter(builds.items()))
    lost = f"{mixin.name}.{method.name}"
    why = f"Flax wraps the methods of `Module` subclasses only, and `{mixin.name}` is a plain class"
    return Problem(
        f"Flax does not wrap `{lost}`, so what it builds does not belong to `{cls.name}`",
        cls.span,
        [
            Step(why),
            Step(f"{lost}()", mixin.module.header(method.node), hop=True),
            Step(f"{builder.module.quote(call.func)}(...)", builder.module.span(call), hop=True),
            Step("attaches to the calling module, or fails", hop=True),
        ],
        f"derive the mixin from `nn.Module`, or write `{method.name} = {lost}` in `{cls.name}`",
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


def _unwrapped_build(cls: SourceClass, method: Function) -> Build | None:
    member = cls.find(method.name)
    is_inherited = member and member.owner.own_method(method.name) is method
    if not is_inherited or not _opens_scope(method):
        return None
    is_compact = method.name != "setup"
    if is_compact and _runs_wrapped(cls, method, set()):
        return None
    return _first_build(cls, method, is_compact, set())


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
    methods = (other for owner in cls.lineage for other in owner.methods if other not in seen)
    callers = [
        other
        for other in methods
        if other.block.mentions(method.name) and method.name in other.own_attributes
    ]
    return (
        method.name != "__call__"
        and bool(callers)
        and all(_runs_wrapped(cls, caller, seen) for caller in callers)
    )


def _first_build(
    cls: SourceClass, method: Function, parameters_count: bool, seen: set[Function]
) -> Build | None:
    seen.add(method)
    for call in (node for node in method.nodes if isinstance(node, ast.Call)):
        receiver, _, name = dotted_name(call.func).rpartition(".")
        if [receiver] == method.parameters[:1]:
            member = cls.find(name)
            helper = member.function if member and not member.owner.has_trait(WRAPS) else None
            if parameters_count and name in ("param", "variable"):
                return method, call
            if (
                helper
                and helper not in seen
                and (found := _first_build(cls, helper, parameters_count, seen))
            ):
                return found
        if _role(method, call.func) == "lifts-module" or _builds_layer(cls, call, method.body):
            return method, call
    return None


def _builds_layer(cls: SourceClass, call: ast.Call, scope: Scope) -> bool:
    """A field that callers fill in is taken for a layer's class if it is given a `name`."""
    is_named = any(keyword.arg == "name" for keyword in call.keywords)
    is_declared = any(base.declares(_field(call.func, scope)) for base in cls.lineage if is_named)
    return is_declared or _makes_layers(cls, call.func, scope)


def _makes_layers(cls: SourceClass, node: ast.expr, scope: Scope, depth: int = 4) -> bool:
    """A module's class, a `partial` of one, or a variable or field that holds either."""
    match node:
        case _ if not depth:
            return False
        case ast.Call(function, [first, *_]) if name_of(scope.resolve(function)) == PARTIAL:
            return _makes_layers(cls, first, scope, depth - 1)
        case ast.IfExp(_, one, other):
            return any(_makes_layers(cls, branch, scope, depth - 1) for branch in (one, other))
    member = cls.find(field) if (field := _field(node, scope)) else None
    symbol = member.symbol if member else scope.resolve(node)
    if isinstance(symbol, Assigned):
        value = (cls.field_options(symbol.value) or {}).get("default", symbol.value)
        return _makes_layers(cls, value, symbol.scope, depth - 1)
    made = scope.module.settle(symbol) if conventions.is_capitalized(name_of(symbol)) else None
    return isinstance(made, Class) and made.has_trait(WRAPS)


def _field(node: ast.expr, scope: Scope) -> str:
    is_field = isinstance(node, ast.Attribute) and usage.is_receiver(node.value, scope)
    return last_name(node) if is_field else ""
