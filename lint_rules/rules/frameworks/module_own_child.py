"""A loop over a torch module's children attaches a child to itself.

## What it finds

In `for name, child in parent.named_children()`, a `setattr(child, name, ...)` or
`child.add_module(name, ...)`.

## Why it fails

`name` is the child's name in `parent`, so the call was meant for `parent`. The module becomes its
own child, and `repr` recurses; or the replacement is put where nothing uses it, and the model
silently stays as it was.

## Symptom

```text
RecursionError: maximum recursion depth exceeded
```

Or no error, and a model that stays as it was.

## Example

```python
def to_double(parent):
    for name, child in parent.named_children():
        setattr(child, name, child.double())
```

## Use instead

```python
def to_double(parent):
    for name, child in parent.named_children():
        setattr(parent, name, child.double())
```

## What it leaves alone

A loop that rebinds the name or the child first, and a value that is clearly not a module.

## Fix

Unsafe, since the replacement then takes effect: set it on the parent, unless the loop rebinds that
name.
"""

import ast
from collections.abc import Iterator

from lint_rules.rules.rule import Edit, Fix, Problem, Step, rule
from lint_rules.semantic import usage
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.trees import dotted_name, walk

_WALKS = ("named_children", "_modules")


@rule("LW501", "module-own-child", words=_WALKS)
def check_module(module: Module) -> Iterator[Problem]:
    for scope, loop in (found for word in _WALKS for found in usage.loops_over(module.scope, word)):
        if not isinstance(loop, ast.For):
            continue
        target, pairs = loop.target, loop.iter
        match target, pairs:
            case ast.Tuple([_, inner]), ast.Call(ast.Name("enumerate"), [counted, *_]):
                target, pairs = inner, counted
        match target:
            case ast.Tuple([ast.Name(name), ast.Name(child)]) if parent := _walked(pairs):
                yield from _check_loop(scope, loop, parent, name, child)


def _walked(iterable: ast.expr) -> ast.expr | None:
    """The module whose children a loop goes over."""
    match iterable:
        case ast.Call(func=ast.Attribute(value=parent, attr="named_children")):
            return parent
        case ast.Call(
            func=ast.Attribute(value=ast.Attribute(value=parent, attr="_modules"), attr="items")
        ):
            return parent
        case ast.Call(
            func=ast.Name(id="list" | "tuple" | "sorted" | "reversed" | "dict"), args=[inner]
        ):
            return _walked(inner)
        case ast.Call(func=ast.Attribute(value=inner, attr="items")):
            return _walked(inner)
    return None


def _check_loop(
    scope: Scope, loop: ast.For, parent: ast.expr, name: str, child: str
) -> Iterator[Problem]:
    module = scope.module
    for node in (node for statement in loop.body for node in walk(statement)):
        match node:
            case ast.Name(bound, ast.Store()) | ast.arg(bound) if bound in (name, child):
                return
        if (attachment := _attachment(node)) is None:
            continue
        receiver, key, value = attachment
        if dotted_name(receiver) != child or dotted_name(key) != name:
            continue
        if isinstance(value, ast.Constant | ast.JoinedStr) or dotted_name(value) == name:
            continue  # it is no module
        assert isinstance(node, ast.expr | ast.stmt)
        owner = module.quote(parent)
        fix = Fix("use the parent", False, (Edit("replace", module.span(receiver), owner),))
        why = f"`{name}` is the name that `{child}` has in `{owner}`"
        harm = f"so `{child}` now holds itself or its replacement"
        yield Problem(
            f"this attaches a module to `{child}` under its own name, where `{owner}` was meant",
            module.span(node),
            [
                Step(why, module.span(loop.iter)),
                Step(f"{harm}, and `{owner}` keeps the old module"),
            ],
            advice=f"set it on `{owner}`",
            fix=fix if dotted_name(parent) == owner and not _rebinds(loop, owner) else None,
            subject=child,
            symbol=scope.owner.symbol if scope.owner else "",
        )


def _rebinds(loop: ast.For, parent: str) -> bool:
    """Whether the parent's name may mean something else inside the loop."""
    stored = (node for node in walk(loop) if isinstance(getattr(node, "ctx", None), ast.Store))
    return any(f"{parent}.".startswith(f"{dotted_name(target)}.") for target in stored)


def _attachment(node: ast.AST) -> tuple[ast.expr, ast.expr, ast.expr] | None:
    """The owner, the name and the value, if the node gives a module a child."""
    match node:
        case ast.Call(func=ast.Name(id="setattr"), args=[owner, name, value]):
            return owner, name, value
        case ast.Call(
            func=ast.Attribute(value=owner, attr="add_module" | "register_module" | "__setattr__"),
            args=[name, value],
        ):
            return owner, name, value
        case ast.Assign(
            targets=[ast.Subscript(value=ast.Attribute(value=owner, attr="_modules"), slice=name)],
            value=value,
        ):
            return owner, name, value
    return None
