"""Functions and methods in source."""

import ast

from lint_rules.semantic import conventions
from lint_rules.semantic.scope import Definition
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.trees import walk

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


class Function(Definition):
    @lazy
    def node(self) -> FunctionNode:
        node = self.block.statements[0]
        assert isinstance(node, FunctionNode)
        return node

    @lazy
    def nodes(self) -> list[ast.AST]:
        """Every node of its body, in source order."""
        return [node for statement in self.node.body for node in walk(statement)]

    @lazy
    def signature(self) -> ast.arguments:
        head = self.node if "node" in vars(self) else self.block.head  # which spares the body
        assert isinstance(head, FunctionNode)
        return head.args

    @property
    def positional(self) -> list[str]:
        return [argument.arg for argument in (*self.signature.posonlyargs, *self.signature.args)]

    @lazy
    def parameters(self) -> list[str]:
        others = self.signature.vararg, *self.signature.kwonlyargs, self.signature.kwarg
        return self.positional + [argument.arg for argument in others if argument]

    def annotation_of(self, parameter: str) -> Symbol:
        """The class that a parameter is annotated with, where that is a single one."""
        listed = *self.signature.posonlyargs, *self.signature.args, *self.signature.kwonlyargs
        node = next((argument.annotation for argument in listed if argument.arg == parameter), None)
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return self.scope.resolve_name(node.value.partition("[")[0])
        return self.scope.resolve(node) if node else None

    @lazy
    def decorators(self) -> list[ast.expr]:
        return self.node.decorator_list if self.block.decorator_names else []

    @property
    def is_handed_class(self) -> bool:
        is_implied = self.name in ("__new__", "__init_subclass__")
        return is_implied or "classmethod" in self.decorator_names

    @property
    def is_handed_instance(self) -> bool:
        """Of a method."""
        return not self.is_handed_class and "staticmethod" not in self.decorator_names

    @lazy
    def own_attributes(self) -> list[str]:
        """The attributes of `self` that it uses."""
        used = (node for node in self.nodes if type(node) is ast.Attribute)
        named = ((node.value.id, node.attr) for node in used if type(node.value) is ast.Name)
        return [name for owner, name in named if [owner] == self.parameters[:1]]

    @property
    def is_getter(self) -> bool:
        return any(map(conventions.makes_getter, self.decorator_names))

    @property
    def is_abstract(self) -> bool:
        return any(map(conventions.makes_abstract, self.decorator_names))

    @lazy
    def is_left_to_subclasses(self) -> bool:
        """Abstract, or nothing but `raise NotImplementedError`."""
        match self.statements:
            case [ast.Raise(exc=ast.Call(func=ast.Name(id=error)) | ast.Name(id=error))]:
                return error == "NotImplementedError" or self.is_abstract
        return self.is_abstract

    @lazy
    def is_generator(self) -> bool:
        return self.block.mentions("yield") and yields(self.node)

    @property
    def statements(self) -> list[ast.stmt]:
        """Its body without the docstring, `pass` and `...`."""
        return [node for node in self.node.body if not does_nothing(node)]

    @property
    def is_stub(self) -> bool:
        match self.statements:
            case [] | [ast.Return(value=None | ast.Constant(value=None))]:
                return True
        return self.is_left_to_subclasses


def does_nothing(node: ast.stmt) -> bool:
    return type(node.value) is ast.Constant if type(node) is ast.Expr else type(node) is ast.Pass


def yields(function: ast.AST) -> bool:
    """Itself, and not only in a function within it."""
    own = _yields_in(function)
    inner = (node for node in walk(function) if isinstance(node, FunctionNode)) if own else ()
    return bool(own.difference(*(_yields_in(node) for node in inner if node is not function)))


def _yields_in(code: ast.AST) -> set[ast.AST]:
    return {node for node in walk(code) if type(node) in (ast.Yield, ast.YieldFrom)}


def defaults_of(signature: ast.arguments) -> dict[str, ast.expr]:
    positional = reversed((*signature.posonlyargs, *signature.args))
    pairs = zip(positional, reversed(signature.defaults), strict=False)
    keywords = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    return {parameter.arg: default for parameter, default in (*pairs, *keywords) if default}
