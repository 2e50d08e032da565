"""All the code that a child may run, and whether that finds there what it would in the parent.

LW602 follows the calls that it is sure of. To rule a lack out takes every name that the code holds.
"""

import ast
from collections.abc import Iterator, Sequence

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place, guards, inner_binders
from lint_rules.dataflow.processes import main_guard
from lint_rules.dataflow.proving import frames, instances
from lint_rules.dataflow.proving.premises import Premise, unchanged
from lint_rules.dataflow.proving.variables import Variables
from lint_rules.models import plain
from lint_rules.semantic import table, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Assigned, Definition, Module, Scope
from lint_rules.semantic.symbols import Symbol, attribute_of, name_of
from lint_rules.syntax.trees import dotted_name, is_dunder, walk

MAX_DEFINITIONS = 200
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_COMPOSED = ast.Tuple | ast.UnaryOp | ast.BinOp | ast.JoinedStr | ast.FormattedValue | ast.Attribute


class ChildCode:
    def __init__(self, sent: Sequence[Symbol], variables: Variables) -> None:
        self.definitions: list[Definition] = []
        self.lack = ""  # why it may need a fork
        self.unseen = ""  # why it may also raise anything
        self._variables, self._premises = variables, variables.heap.premises
        self._read: set[tuple[Scope, str, Sequence[str]]] = set()
        for symbol in sent:
            self._follow(symbol, ())
        for code in self.definitions:  # which grows
            if len(self.definitions) > MAX_DEFINITIONS:
                self._lose(f"the child may run more than {MAX_DEFINITIONS} functions")
            if self.unseen:
                break
            self._enter(code)

    def _lose(self, reason: str) -> None:
        self.lack, self.unseen = self.lack or reason, self.unseen or reason

    def _may_differ(self, name: str) -> None:
        self.lack = self.lack or f"the child reads `{name}`, which the parent may have changed"

    def _enter(self, code: Definition) -> None:
        module, node = code.module, code.block.statements[0]
        assert isinstance(node, _DEFINITIONS)
        if main_guard.is_notebook(module) or main_guard.is_package_main(module):
            self.lack = self.lack or f"the child may not be able to import `{code.name}`"
        header: list[ast.expr] = [*node.decorator_list]
        if isinstance(code, SourceClass):
            header += *code.head.bases, *(keyword.value for keyword in code.head.keywords)
            self._premises.add(unchanged(code))
            self._class_attributes(code)
        elif isinstance(code, Function):
            header += defaults_of(code.signature).values()
            self._own_state(code)
        self._scan(header, code.scope)
        self._scan(node.body, code.body)
        for inner in *code.body.definitions("def"), *code.body.definitions("class"):
            self._follow(inner, ())

    def _class_attributes(self, cls: SourceClass) -> None:
        for node in (part for block, _ in cls.body.blocks for part in block.parts):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                for name in map(dotted_name, getattr(node, "targets", None) or [node.target]):  # type: ignore[union-attr]
                    if not is_dunder(name) and not _is_constant(node.value, cls.body):
                        self._may_differ(f"{cls.name}.{name}")
                    if not cls.is_record:
                        self._premises.add(Premise("attribute", name))

    def _own_state(self, function: Function) -> None:
        """What it keeps between its calls: in a default, in its class, or in a wrapper."""
        for name, default in defaults_of(function.signature).items():
            if not _is_constant(default, function.scope):
                self._may_differ(name)
        for store in table.assignments(function.nodes):
            if store.owner and usage.is_own_class(store.owner, function.body):
                self._may_differ(f"cls.{store.name}")
        if not all(map(plain.is_stateless, instances.decorators(function))):
            self._may_differ(function.name)

    def _scan(self, trees: Sequence[ast.AST], scope: Scope) -> None:
        for tree in trees:
            inner = inner_binders(scope.module, tree)
            for first, chain in _chains(tree):
                if first not in inner:
                    name, *attributes = dotted_name(chain).split(".")
                    home = self._variables.frame(scope).home_of(name).scope
                    is_global = name in usage.rebinding_scopes(scope.module)
                    self._variable(scope.module.scope if is_global else home, name, (*attributes,))

    def _variable(self, scope: Scope, name: str, attributes: Sequence[str]) -> None:
        if (scope, name, attributes) in self._read or name == "__file__":
            return
        self._read.add((scope, name, attributes))
        binds = reaching.all_binds(name, scope)
        for bind in (bind for bind in binds if bind.symbol):
            self._follow(bind.symbol, attributes)
        if scope.owner:
            return
        tests = [test.node for place in _binders(scope, name) for test in guards(place)]
        is_chosen = not all(_is_constant(test, scope) for test in tests)  # as by a main guard
        if is_chosen or name == "__name__" or usage.is_rebound(scope.module, name):
            self._may_differ(name)
        elif not binds or scope.has_star_imports:
            self._follow(scope.lookup(name), attributes, name)
        self._variables.take_as_set(scope, name)
        self._scan([] if is_chosen else tests, scope)
        for bind in (bind for bind in binds if not bind.symbol):
            if not (bind.value and bind.how == "=" and _is_constant(bind.value, scope)):
                self._may_differ(name)
            self._scan([bind.value] if bind.value else [], scope)

    def _follow(self, symbol: Symbol, attributes: Sequence[str], name: str = "") -> None:
        is_library = getattr(getattr(symbol, "module", symbol), "is_library", False)
        if isinstance(symbol, Assigned) and not symbol.scope.module.is_library:
            self._variable(symbol.scope, symbol.name, attributes)
        elif isinstance(symbol, Module) and attributes and not is_library:
            if symbol.scope.own(attributes[0]):
                self._variable(symbol.scope, attributes[0], attributes[1:])
            else:
                self._follow(symbol.attribute(attributes[0]), attributes[1:], attributes[0])
        elif isinstance(symbol, Definition) and not is_library:
            if symbol not in self.definitions:
                self.definitions.append(symbol)
            for attribute in attributes[:1]:
                is_defined = isinstance(symbol, SourceClass) and symbol.find(attribute)
                if not (is_defined or attribute in ("__name__", "__qualname__")):
                    self._may_differ(f"{symbol.name}.{attribute}")
        elif not plain.is_stateless(used := name_of(attribute_of(symbol, *attributes))):
            used = used.removeprefix("builtins.") or name_of(symbol) or name
            self._lose(f"the child uses `{used}`, which the parent may have set up")


def _binders(scope: Scope, name: str) -> list[Place]:
    places = [*frames.binders(scope, name)]
    for block, branch in scope.index[name]:
        aliases = (node for part in block.parts for node in walk(part) if type(node) is ast.alias)
        if name in (block.name, *(one.asname or one.name.partition(".")[0] for one in aliases)):
            places.append(Place(scope, ast.Pass(), block, branch))
    return places


def _chains(tree: ast.AST) -> Iterator[tuple[ast.Name, ast.expr]]:
    """The dotted names that it reads, each after its first. A definition has its own turn."""
    pending = [tree]
    for node in pending:  # which grows
        match node:
            case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()) if dotted_name(node):
                yield next(part for part in walk(node) if isinstance(part, ast.Name)), node
            case ast.AugAssign(ast.Name() as target, _, value):
                yield target, target
                pending.append(value)
            case ast.AnnAssign(target, _, value):
                pending += filter(None, (target, value))
            case _ if not isinstance(node, _DEFINITIONS):
                pending += ast.iter_child_nodes(node)


def _is_constant(node: ast.AST, scope: Scope) -> bool:
    """Whether each import gives it the same value for good, if it does the names in it."""
    parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    if isinstance(node, ast.Call) and name_of(scope.resolve(node.func)) in plain.CONSTANT_MAKERS:
        given = *node.args, *(keyword.value for keyword in node.keywords)
        parts = [item for part in given for item in getattr(part, "elts", [part])]
    elif not isinstance(node, ast.Constant | ast.Name | _COMPOSED):
        return False
    return all(_is_constant(part, scope) for part in parts)
