"""Whether a field is known to hold flat data: numbers and text, or containers of nothing else."""

import ast
from collections.abc import Iterator

from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.trees import last_name, parse, unmangle, walk

_SCALARS = {"int", "float", "complex", "bool", "str", "bytes", "bytearray", "range"}
_SCALARS |= {"Decimal", "Fraction", "Path", "UUID", "date", "datetime", "timedelta"}
_ARRAYS = {"ndarray", "NDArray", "array", "asarray", "zeros", "ones", "empty", "arange", "linspace"}
_CONTAINERS = {"list", "tuple", "set", "frozenset", "dict", "deque", "defaultdict", "ordereddict"}
_GENERICS = {*_CONTAINERS, "sequence", "iterable", "mapping", "optional", "union", "final"}


def is_flat(cls: SourceClass, field: str) -> bool:
    """With no name, whether all of its fields are."""
    if not field:
        every = fields.constructed_fields(cls, True) if cls.is_plain else []
        return bool(every) and all(is_flat(cls, name) for name in every if name != "__dict__")
    if any(_names_flat_type(*annotated) for annotated in _annotations(cls, field)):
        return True
    stores = fields.stores(cls, field)
    if all(_is_none(store.value) for store in stores):
        return False  # other code fills it
    grows = any(usage.grows(base.module, unmangle(field, base.name)) for base in cls.lineage)
    return all(_makes_flat(store.value, store.method, grows) for store in stores)


def _annotations(cls: SourceClass, field: str) -> Iterator[tuple[ast.expr, Scope]]:
    for base in cls.lineage:
        if base.declares(field):
            yield base.declarations[field].annotation, base.body
        for scope, part in usage.parts_with(base.body, unmangle(field, base.name)):
            match part:
                case ast.AnnAssign(ast.Attribute(owner, name), annotation):
                    if scope.mangle(name) == field and usage.is_receiver(owner, scope):
                        yield annotation, scope


def _names_flat_type(annotation: ast.expr | None, scope: Scope) -> bool:
    match annotation:
        case ast.Constant(str(text)):
            try:
                statements = parse(text).body
            except (SyntaxError, ValueError):
                return False
            return any(_names_flat_type(getattr(node, "value", None), scope) for node in statements)
        case ast.Constant():  # None, or the dots in `tuple[int, ...]`
            return True
        case ast.BinOp(left, _, right):
            return _names_flat_type(left, scope) and _names_flat_type(right, scope)
        case ast.Tuple(items):
            return all(_names_flat_type(item, scope) for item in items)
        case ast.Subscript(generic, given) if _last_word(generic, scope).lower() in _GENERICS:
            return _names_flat_type(given, scope)
    return annotation is not None and _is_flat_class(annotation, scope)


def _makes_flat(value: ast.expr | None, method: Function, grows: bool) -> bool:
    """A container that `grows` is as flat as an annotation says, whatever it starts with."""
    match value:
        case ast.Constant() | ast.JoinedStr() | ast.Compare():
            return True
        case ast.Name(name) if name in method.parameters:
            given = (node for node in walk(method.signature) if isinstance(node, ast.arg))
            annotation = next(node.annotation for node in given if node.arg == name)
            return _names_flat_type(annotation, method.scope)
        case ast.Name(name) if isinstance(constant := method.body.lookup(name), Assigned):
            return isinstance(constant.value, ast.Constant) and not _is_none(constant.value)
        case ast.Call(called) if _is_flat_class(called, method.body):
            return True
        case ast.Call(called, [whole], []) if _last_word(called, method.body) in _CONTAINERS:
            parts = [whole]
        case ast.List(parts) | ast.Set(parts) | ast.Dict(_, parts) if parts and not grows:
            pass
        case ast.Tuple(parts) | ast.BoolOp(_, parts):
            pass
        case ast.UnaryOp(_, part) | ast.Starred(part):
            parts = [part]
        case ast.IfExp(_, one, other) | ast.BinOp(one, ast.Add(), other):
            parts = [one, other]
        case ast.BinOp(ast.List() as repeated, ast.Mult(), _):
            parts = [repeated]
        case _:
            return False
    filled = [part for part in parts if not _is_empty(part)]  # as in `names or []`
    return all(_makes_flat(part, method, grows) for part in filled or parts)


def _is_flat_class(node: ast.expr, scope: Scope) -> bool:
    word = _last_word(node, scope)
    return word in _SCALARS or (
        word in _ARRAYS and name_of(scope.resolve(node)).startswith(("numpy.", "array."))
    )


def _last_word(node: ast.expr, scope: Scope) -> str:
    return name_of(scope.resolve(node)).rpartition(".")[2] or last_name(node)


def _is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _is_empty(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.Dict) and not any(map(last_name, walk(node)))
