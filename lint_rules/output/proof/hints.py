"""What kind of value a parameter takes, told from how it is used and what it is called."""

import ast
from collections.abc import Iterator

from lint_rules.semantic import conventions, fields
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Scope
from lint_rules.semantic.symbols import External, Symbol, name_of
from lint_rules.syntax.trees import dotted_name

TEXT, NUMBER = External("builtins.str"), External("builtins.int")
MAPPING, SEQUENCE = External("builtins.dict"), External("builtins.list")
ANYTHING = External("typing.Any")
_BY_METHOD = {
    **dict.fromkeys(["items", "keys", "values", "setdefault", "popitem"], MAPPING),
    **dict.fromkeys(["append", "extend", "sort"], SEQUENCE),
    **dict.fromkeys(["lower", "upper", "split", "strip", "lstrip", "rstrip", "encode"], TEXT),
    **dict.fromkeys(["startswith", "endswith", "format", "replace", "splitlines"], TEXT),
    "decode": External("builtins.bytes"),
}
_BY_CALLEE = {
    **dict.fromkeys(["dict", "OrderedDict", "update"], MAPPING),
    **dict.fromkeys(["list", "tuple", "set", "frozenset", "sorted", "join", "extend"], SEQUENCE),
    **dict.fromkeys(["enumerate", "zip", "iter", "array", "asarray"], SEQUENCE),
    **dict.fromkeys(["range", "int", "float", "abs", "round", "Linear", "zeros", "ones"], NUMBER),
    **dict.fromkeys(["open", "Path", "abspath", "fspath", "compile", "connect"], TEXT),
}


def hints(function: Function, parameter: str, cls: SourceClass | None) -> Iterator[Symbol]:
    """Classes that it may be an instance of, the likeliest first."""
    uses = list(_uses(function, parameter, cls))
    yield from filter(None, (_tested_for(*use) for use in uses))
    if (
        cls
        and cls.has_trait("keeps-children-apart")
        and conventions.names_child(parameter, "module")
    ):
        yield External("torch.nn.Module")
    yield from filter(None, (_needed_by(user, used) for user, used, _ in uses))
    if kind := conventions.suggested_type(parameter):
        yield External(f"builtins.{kind}")


def _uses(
    function: Function, parameter: str, cls: SourceClass | None
) -> Iterator[tuple[ast.AST, ast.expr, Scope]]:
    """Each node that works on the parameter, or on a field that it is stored in."""
    stores = fields.stored_by(function)
    kept = [each.name for each in stores if dotted_name(each.value or ast.Pass()) == parameter]
    methods = (each for name in kept for each in fields.readers(cls, name)) if cls else ()
    for method in dict.fromkeys([function, *methods]):
        spellings = [f"{this}.{name}" for this in method.parameters[:1] for name in kept]
        spellings += [parameter] * (method is function)
        for node in method.nodes:
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.Name | ast.Attribute) and dotted_name(child) in spellings:
                    yield node, child, method.body


def _tested_for(user: ast.AST, used: ast.expr, scope: Scope) -> Symbol:
    match user:
        case ast.Call(ast.Name("isinstance"), [first, ast.Tuple([kind, *_]) | kind]):
            found = scope.resolve(kind) if first is used else None
            return None if found is scope.enclosing_class or name_of(found) == "" else found
    return None


def _needed_by(user: ast.AST, used: ast.expr) -> Symbol:
    match user:
        case ast.Attribute(attr=name):
            return _BY_METHOD.get(name, ANYTHING)
        case ast.Call(func=called):
            name = getattr(called, "attr", None) or getattr(called, "id", "")
            is_only_asked = called is used or name == "getattr"
            return ANYTHING if is_only_asked else _BY_CALLEE.get(name)
        case ast.keyword(arg=None):
            return MAPPING
        case ast.Subscript(value=value, slice=ast.Slice()) if value is used:
            return SEQUENCE
        case ast.Starred() | ast.For() | ast.comprehension():
            return SEQUENCE
        case ast.BinOp(left, _, right) | ast.Compare(left, [ast.Lt() | ast.Gt()], [right]):
            return _operand(user, right if left is used else left)
        case ast.Compare(left, [ast.LtE() | ast.GtE()], [right]):
            return NUMBER
    return None


def _operand(operation: ast.AST, other: ast.expr) -> Symbol:
    is_text = isinstance(other, ast.JoinedStr) or isinstance(getattr(other, "value", 0), str)
    match getattr(operation, "op", None):
        case ast.Mod() if is_text:
            return None
        case ast.Add():
            return TEXT if is_text else NUMBER if isinstance(other, ast.Constant) else None
    return NUMBER
