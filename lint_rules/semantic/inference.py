"""What a class factory returns, inferred by astroid. No other module may import astroid.

Left to itself astroid imports modules, some of them for real, and drops the bases that it cannot
infer. So it sees no file, only a snippet made here: the factory's body, with a number for each
class that it is given and a tuple of `(number, *bases)` for each class that it makes.
"""

import ast
import copy
from collections.abc import Container
from typing import Any

from lint_rules.models.libraries import ClassModel
from lint_rules.semantic.classes import Class, ModelledClass, SourceClass, UnknownClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Scope
from lint_rules.syntax.trees import dotted_name, walk

MAX_FACTORY_STEPS = 4
MAX_FACTORY_NAMES = 8  # in one step; the two limits bound how far nested tuples can multiply


class _Unsupported(Exception):
    """The factory does something that the snippet cannot stand for."""


def infer_class(factory: Function, call: ast.Call, scope: Scope, row: int) -> Class | None:
    if factory.decorators or not any(map(factory.block.mentions, ("class", "type"))):
        return None
    if not any(isinstance(n, ast.ClassDef) or dotted_name(n) == "type" for n in factory.nodes):
        return None
    snippet = _Snippet(factory)
    try:
        lines = [*snippet.arguments(call, scope, row), *snippet.body()]
    except _Unsupported:
        return None
    return snippet.to_class(_infer("\n".join(lines)))


class _Snippet(ast.NodeTransformer):
    def __init__(self, factory: Function) -> None:
        self._factory = factory
        self._classes: list[Class] = []  # by the numbers that stand for them

    def arguments(self, call: ast.Call, scope: Scope, row: int) -> list[str]:
        """One assignment for each parameter: astroid loses track of arguments in a real call."""
        signature = self._factory.node.args
        if any(isinstance(argument, ast.Starred) for argument in call.args):
            raise _Unsupported
        names = self._factory.positional
        given = dict(zip(names, call.args, strict=False)) | {
            word.arg: word.value for word in call.keywords if word.arg
        }
        if signature.vararg:
            given[signature.vararg.arg] = ast.Tuple(call.args[len(names) :])
        defaults = defaults_of(signature)
        lines = [f"{name} = {self._rewrite(node, scope, row, ())}" for name, node in given.items()]
        home = self._factory.scope, self._factory.block.row
        return lines + [
            f"{name} = {self._rewrite(defaults[name], *home, ())}"
            for name in defaults
            if name not in given
        ]

    def body(self) -> list[str]:
        factory = self._factory
        *steps, last = factory.statements or [ast.Pass()]
        if not isinstance(last, ast.Return) or last.value is None:
            raise _Unsupported
        if len(steps) > MAX_FACTORY_STEPS or not all(
            isinstance(step, ast.Assign | ast.ClassDef) for step in steps
        ):
            raise _Unsupported
        local_names = {*factory.parameters, *filter(factory.body.own, factory.body.words)}
        given = len(self._classes)
        lines = [
            self._rewrite(node, factory.scope, factory.block.row, local_names)
            for node in (*steps, last.value)
        ]
        if len(self._classes) == given:
            raise _Unsupported
        return lines

    def to_class(self, inferred: Any) -> Class | None:
        match inferred:
            case int(number):
                return self._classes[number]
            case [int(number), *parents]:
                made = self._classes[number]
                bases = [self.to_class(parent) or UnknownClass("...") for parent in parents]
                if isinstance(made, SourceClass):
                    return SourceClass(made.block, made.scope, lambda _: bases)
                return ModelledClass(made.name, made.model, bases)
        return None

    def _rewrite(self, node: ast.AST, scope: Scope, row: int, local_names: Container[str]) -> str:
        self._scope, self._row, self._local_names = scope, row, local_names
        parts = node.bases if isinstance(node, ast.ClassDef) else [node]
        if (
            sum(isinstance(inner, ast.Name) for part in parts for inner in walk(part))
            > MAX_FACTORY_NAMES
        ):
            raise _Unsupported
        return ast.unparse(ast.fix_missing_locations(self.visit(copy.deepcopy(node))))

    def _number(self, cls: Class) -> ast.expr:
        self._classes.append(cls)
        return ast.Constant(len(self._classes) - 1)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        made = self._factory.body.lookup(node.name, node.lineno + 1)
        if not isinstance(made, Class):
            raise _Unsupported
        return ast.Assign(
            [ast.Name(node.name)], ast.Tuple([self._number(made), *map(self.visit, node.bases)])
        )

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match dotted_name(node.func), node.args:
            case "tuple" | "list", [items]:
                return ast.Tuple([ast.Starred(self.visit(items))])
            case "type", [_, bases, ast.Dict(keys=keys)] if all(
                isinstance(key, ast.Constant) for key in keys
            ):
                model = ClassModel({"attributes": [getattr(key, "value", "") for key in keys]})
                made = ModelledClass(f"{self._factory.name}(...)", model)
                return ast.Tuple([self._number(made), ast.Starred(self.visit(bases))])
        return ast.Name("unknown")

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.AST:
        name = dotted_name(node)
        if name.partition(".")[0] in self._local_names:
            if "." in name and isinstance(node.ctx, ast.Store) and not name.endswith("__"):
                raise _Unsupported  # it patches the class
            return node if "." not in name else ast.Name("unknown")
        symbol = self._scope.module.settle(self._scope.resolve(node, self._row))
        return self._number(symbol) if isinstance(symbol, Class) else ast.Name("unknown")

    visit_Attribute = visit_Name

    def visit_Constant(self, node: ast.Constant | ast.JoinedStr) -> ast.AST:
        return ast.Name("unknown")  # only the numbers made here may stand for classes

    visit_JoinedStr = visit_Constant


def _infer(snippet: str) -> Any:
    """The value of the snippet's last line, as numbers and lists, and None where it is unknown."""
    import astroid

    def value(node: Any) -> Any:
        results = node.inferred()
        if len(results) == 1 and isinstance(results[0], astroid.nodes.Tuple):
            return [value(element) for element in results[0].elts]
        return (
            results[0].value
            if len(results) == 1 and isinstance(results[0], astroid.nodes.Const)
            else None
        )

    try:
        return value(astroid.parse(snippet, apply_transforms=False).body[-1].value)
    except Exception:  # astroid fails in many ways, and each only means that the base stays unknown
        return None
    finally:
        astroid.MANAGER.astroid_cache.pop("", None)
