"""Whether a field is known to hold flat data: numbers and text, or containers of nothing else."""

import ast
from collections.abc import Iterator

from lint_rules.semantic import fields, table, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.trees import last_name, parse, unmangle, walk

_SCALARS = {"int", "float", "complex", "bool", "str", "bytes", "bytearray", "range"}
_SCALARS |= {"Decimal", "Fraction", "Path", "UUID", "date", "datetime", "timedelta"}
_BY_REFERENCE = {"type", "Type", "Literal"}
_MEASURES = {"len", "repr", "hash", "id", "round"}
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
    if (getter := getattr(cls.find(field), "function", None)) and getter.is_getter:
        return _names_flat_type(getter.node.returns, getter.scope)
    given = [(store.value, store.method) for store in fields.stores(cls, field)]
    given += _additions(cls, field)
    told = [(value, method) for value, method in given if not _is_blank(value)]
    return bool(told) and all(_makes_flat(value, method) for value, method in told)


def _additions(cls: SourceClass, field: str) -> Iterator[tuple[ast.expr | None, Function]]:
    """What the methods put into it. None where that cannot be told."""
    for base in cls.lineage:
        name = unmangle(field, base.name)
        for scope, node in table.references(base.body, "growth", name):
            if not isinstance(method := scope.owner, Function):
                continue
            match node:
                case ast.Call(_, [*_, added], []) | ast.AugAssign(_, _, added):
                    yield added, method
                case ast.Subscript():
                    parts = (part for _, part in usage.parts_with(scope, name))
                    statement = next(part for part in parts if node in walk(part))
                    yield getattr(statement, "value", None), method
                case _:
                    yield None, method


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
        case ast.Subscript(generic) if _last_word(generic, scope) in _BY_REFERENCE:
            return True
        case ast.Subscript(generic, given) if _last_word(generic, scope).lower() in _GENERICS:
            return _names_flat_type(given, scope)
        case None:
            return False
    cls = scope.resolve(annotation)
    if isinstance(cls, SourceClass):
        return cls.derives_from("enum.Enum")
    return _is_flat_class(annotation, scope) or _last_word(annotation, scope) in _BY_REFERENCE


def _makes_flat(value: ast.expr | None, method: Function) -> bool:
    match value:
        case (
            ast.Constant() | ast.JoinedStr() | ast.Compare() | ast.BinOp(ast.Constant(), ast.Mod())
        ):
            return True
        case ast.Name(name) if name in method.parameters:
            given = (node for node in walk(method.signature) if isinstance(node, ast.arg))
            annotation = next(node.annotation for node in given if node.arg == name)
            return _names_flat_type(annotation, method.scope)
        case ast.Name(name) if isinstance(constant := method.body.lookup(name), Assigned):
            return isinstance(constant.value, ast.Constant) and not _is_blank(constant.value)
        case ast.Call(called) if makes_scalar(called, method.body):
            return True
        case ast.Call(called, [whole], []) if _last_word(called, method.body) in _CONTAINERS:
            parts = [whole]
        case ast.List(parts) | ast.Set(parts) | ast.Dict(_, parts) | ast.Tuple(parts):
            pass
        case ast.BoolOp(_, parts):
            pass
        case ast.UnaryOp(_, part) | ast.Starred(part) | ast.ListComp(part) | ast.DictComp(_, part):
            parts = [part]
        case ast.IfExp(_, one, other) | ast.BinOp(one, ast.Add(), other):
            parts = [one, other]
        case ast.BinOp(ast.List() as repeated, ast.Mult(), _):
            parts = [repeated]
        case _:
            return False
    filled = [part for part in parts if not _is_blank(part)]  # as in `names or []`
    return bool(filled) and all(_makes_flat(part, method) for part in filled)


def makes_scalar(called: ast.expr, scope: Scope) -> bool:
    """Or an array of numbers."""
    return _is_flat_class(called, scope) or _last_word(called, scope) in _MEASURES


def _is_flat_class(node: ast.expr, scope: Scope) -> bool:
    word = _last_word(node, scope)
    return word in _SCALARS or (
        word in _ARRAYS and name_of(scope.resolve(node)).startswith(("numpy.", "array."))
    )


def _last_word(node: ast.expr, scope: Scope) -> str:
    return name_of(scope.resolve(node)).rpartition(".")[2] or last_name(node)


def _is_blank(node: ast.expr | None) -> bool:
    """None or an empty container, which other code may fill with anything."""
    match node:
        case ast.Constant(None) | ast.List([]) | ast.Dict([]) | ast.Tuple([]):
            return True
        case ast.Call(ast.Name(called), [], []):
            return called in _CONTAINERS
    return False
