"""From the expressions in a class's header to classes."""

import ast

from lint_rules.models.libraries import ClassModel
from lint_rules.semantic.classes import Class, ModelledClass, SourceClass, UnknownClass, builtin
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.semantic.symbols import External, Symbol, name_of
from lint_rules.syntax.trees import dotted_name


def resolve_bases(cls: SourceClass) -> list[Class]:
    scope, row, names = cls.scope, cls.block.row, cls.block.plain_bases
    if names is None:
        found = [_classes_of(node, scope, row) for node in cls.head.bases]
    else:
        found = [_classes(scope.resolve_name(name, row), name, scope) for name in names]
    # `Generic` adds nothing that a rule looks at, and Python drops it where it would not fit.
    return [
        base for classes in found for base in classes if base.qualified_name != "typing.Generic"
    ]


def _classes_of(node: ast.expr, scope: Scope, row: int) -> list[Class]:
    """The bases that one expression stands for: `with_metaclass(...)` brings several."""
    if isinstance(node, ast.Call):
        return _made_by(node, scope, row) or [UnknownClass(f"{dotted_name(node.func)}(...)")]
    name = dotted_name(node.value if isinstance(node, ast.Subscript) else node)
    return _classes(scope.resolve(node, row), name or "...", scope)


def _classes(symbol: Symbol, spelling: str, scope: Scope) -> list[Class]:
    settled = scope.module.settle(symbol)
    if isinstance(settled, Class):
        return [settled]
    unknown: list[Class] = [
        UnknownClass(spelling, settled if isinstance(settled, External) else None)
    ]
    if isinstance(settled, Assigned) and isinstance(settled.value, ast.Call):
        _, call, home, row = settled  # one class, however many derive from it
        return home.module.solver.solve(
            home.module.memo, call, lambda: _classes_of(call, home, row), unknown
        )
    return unknown


def _made_by(call: ast.Call, scope: Scope, row: int) -> list[Class] | None:
    def classes(nodes: list[ast.expr]) -> list[Class]:
        return [base for node in nodes for base in _classes_of(node, scope, row)]

    maker = scope.resolve(call.func, row)
    if name_of(maker).endswith(".with_metaclass"):
        return classes(call.args[1:]) or [builtin("object")]
    match name_of(maker), call.args:
        case "collections.namedtuple" | "typing.NamedTuple", [ast.Constant(str(title)), fields, *_]:
            return [_named_tuple(title, fields)]
        case "typing._SpecialGenericAlias", [origin, *_]:  # `typing.Mapping` and the like
            return classes([origin])
        case "builtins.type", [named, ast.Tuple(elts=bases), ast.Dict(keys=keys)]:
            names = [key.value for key in keys if isinstance(key, ast.Constant)]
            if len(names) == len(keys):
                title = str(getattr(named, "value", "type(...)"))
                return [ModelledClass(title, ClassModel({"attributes": names}), classes(bases))]
    if isinstance(maker, Function) and not maker.module.is_library:
        from lint_rules.semantic.inference import infer_class  # which few runs need

        made = infer_class(maker, call, scope, row)
        return [made] if made else None
    return None


def _named_tuple(title: str, fields: ast.expr) -> Class:
    parents = [builtin("tuple")]
    try:
        listed = ast.literal_eval(fields)
        names = listed.replace(",", " ").split() if isinstance(listed, str) else [*map(str, listed)]
    except (ValueError, TypeError):
        names, parents = [], [UnknownClass(title), *parents]
    entry = {
        "attributes": [*names, "_fields", "_field_defaults"],
        "ends": ["__new__", "__getnewargs__", "__repr__", "_asdict", "_make", "_replace"],
        "traits": ["no-dict"],
    }
    return ModelledClass(title, ClassModel(entry), parents)
