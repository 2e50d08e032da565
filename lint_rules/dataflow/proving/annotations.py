"""The values that an annotation stands for. Plain types and records are taken at their word."""

import ast
from collections.abc import Hashable
from contextlib import suppress
from typing import cast

from lint_rules.dataflow.proving import instances
from lint_rules.dataflow.proving.heap import ATOM, Heap, Kind, Values
from lint_rules.dataflow.proving.premises import Premise, unchanged
from lint_rules.models import plain
from lint_rules.semantic import records
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Scope
from lint_rules.semantic.symbols import Symbol, attribute_of, name_of
from lint_rules.syntax.trees import dotted_name, parse


def described(
    heap: Heap,
    annotation: ast.expr | None,
    scope: Scope,
    doubt: str,
    within: tuple[SourceClass, ...] = (),
) -> Values:
    """`doubt` is for the parts of which it says too little."""

    def values_of(node: ast.expr | None, path: tuple[int, ...]) -> Values:
        match node:
            case None:
                return heap.unknown(doubt)
            case ast.Constant(str(text)):
                return values_of(_parsed(text), path)
            case ast.Constant():  # None, or the dots in `tuple[int, ...]`
                return [ATOM]
            case ast.BinOp(left, ast.BitOr(), right):
                return values_of(left, (*path, 0)) + values_of(right, (*path, 1))
        symbol = _named(node, scope)
        kind = plain.TYPES.get(name_of(symbol))
        if isinstance(symbol, SourceClass):
            return instance_of(heap, symbol, (annotation, path), doubt, within)
        if kind is None:
            return heap.unknown(doubt)
        if kind == "atom":
            return [ATOM]
        given = _arguments(node, scope, name_of(symbol))
        items = [value for n, part in enumerate(given) for value in values_of(part, (*path, n))]
        if kind == "union":
            return items
        own_doubt = {"iterator": doubt, "dict": f"{doubt}, so it may be a `defaultdict`"}
        [made] = heap.filled((annotation, path), cast(Kind, kind), items, own_doubt.get(kind, ""))
        made.is_declared = True
        heap.leak([made], doubt)
        return [made]

    values = values_of(annotation, ())
    heap.is_annotated |= any(value.kind != "unknown" for value in values)
    return values


def instance_of(
    heap: Heap, cls: SourceClass, key: Hashable, doubt: str, within: tuple[SourceClass, ...] = ()
) -> Values:
    """One that is made elsewhere. Of a record without subclasses, its annotations tell all."""
    if cls in within or not instances.holds_only_fields(cls):
        return heap.unknown(doubt, cls)
    made = heap.make(key, "instance", cls=cls)
    if not made.is_declared:
        made.is_declared = heap.is_annotated = True
        heap.premises |= {Premise("base", cls.name), unchanged(cls)}
        for name, (record, field) in records.stored_fields(cls).items():
            unsaid = f"`{cls.name}.{name}` is a field of an object that is made elsewhere"
            values = described(heap, field.annotation, record.body, unsaid, (*within, cls))
            heap.store(made, name, values)
        heap.leak([made], doubt)
    return [made]


def declared(heap: Heap, values: Values, annotation: ast.expr | None, scope: Scope) -> Values:
    """Those values, with the annotation's in place of the unknown ones."""
    doubts = [value.doubt for value in values if value.kind == "unknown"]
    if annotation is None or not doubts:
        return values
    known = [value for value in values if value.kind != "unknown" or value.is_function]
    return known + described(heap, annotation, scope, doubts[0])


def of_parameter(function: Function, name: str) -> ast.expr | None:
    """That of `*args` or `**kwargs` is for one item."""
    signature = function.signature
    listed = *signature.posonlyargs, *signature.args, *signature.kwonlyargs
    every = filter(None, (*listed, signature.vararg, signature.kwarg))
    return next(parameter.annotation for parameter in every if parameter.arg == name)


def of_result(function: Function) -> ast.expr | None:
    head = function.block.head
    return head.returns if isinstance(head, ast.FunctionDef) else None


def _parsed(text: str) -> ast.expr | None:
    with suppress(SyntaxError, ValueError):
        match parse(text).body:
            case [ast.Expr(value)]:
                return value
    return None


def _named(node: ast.expr, scope: Scope) -> Symbol:
    first, *others = dotted_name(node.value if type(node) is ast.Subscript else node).split(".")
    if not first or (symbol := scope.resolve(node)):
        return symbol if first else None
    binding = scope.module.scope.for_type_checkers(first)
    return attribute_of(binding.symbol, *others) if binding else None


def _arguments(node: ast.expr, scope: Scope, name: str) -> list[ast.expr | None]:
    """An alias may have arguments of its own, which are not looked up."""
    if not isinstance(node, ast.Subscript):
        return [None]
    if scope.unalias(dotted_name(node.value)).rpartition(".")[2] != name.rpartition(".")[2]:
        return [None]
    return list(node.slice.elts) if isinstance(node.slice, ast.Tuple) else [node.slice]
