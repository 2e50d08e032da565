"""What a field holds, told from the assignments to it without running any method."""

import ast
from typing import NamedTuple

from lint_rules.dataflow.arguments import bind
from lint_rules.semantic import conventions, fields, records, usage
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.fields import Store
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.syntax import search
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, walk

_KINDS: dict[type, str] = {
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.List: "list",
    ast.ListComp: "list",
    ast.JoinedStr: "str",
}
_MAKERS = {"builtins.dict": "dict", "collections.OrderedDict": "dict", "builtins.list": "list"}
_MAKERS |= {"builtins.tuple": "tuple", "builtins.str": "str", "builtins.sorted": "list"}
_DECLARED_KINDS = {"builtins.list": "list", "typing.List": "list", "builtins.str": "str"}
_SUPPLY_MISSING_KEYS = {"collections.defaultdict", "collections.Counter"}
_SUPPLY_MISSING_KEYS |= {"typing.DefaultDict", "typing.Counter"}
_REGISTERING = ("add_module", "register_module", "register_parameter", "register_buffer")
_ITEM_READERS = ("__getitem__", "__missing__", "index", "pop")
_MAX_FACTORIES = 2  # functions that are followed to what they return


class FieldType(NamedTuple):
    kind: str
    maker: Symbol  # what is called to make it, or its annotated class, if that is always the same
    is_exact: bool  # it is of that very class, and not perhaps of a subclass
    supplies_missing_keys: bool
    is_object: bool
    may_be_none: bool


class _Maker(NamedTuple):
    symbol: Symbol
    name: str  # the kind of a literal, or a dotted name
    is_annotation: bool = False

    @property
    def kind(self) -> str:
        """An annotation says little of it, as a dict may be of a subclass that has every key."""
        if self.is_annotation:
            return _DECLARED_KINDS.get(self.name, "")
        return _MAKERS.get(self.name, self.name)

    @property
    def is_object(self) -> bool:
        """Whether it is of a class with ways of its own, and so need not act as plain data."""
        if not self.is_annotation:
            return conventions.is_capitalized(self.kind)
        cls = self.symbol
        return isinstance(cls, SourceClass) and any(map(cls.find_source, _ITEM_READERS))


@memoised
def field_type(cls: Class, name: str) -> FieldType:
    held = _field_type(cls, name)
    is_declared_so = cls.any_base(_declares_default_dict, name)
    return held._replace(supplies_missing_keys=True, is_object=False) if is_declared_so else held


@memoised
def _field_type(cls: Class, name: str) -> FieldType:
    stores = fields.stores(cls, name)
    makers = [maker for store in stores for maker in _makers(store.method, store.value)]
    declared = [maker for base in cls.lineage for maker in _declared(base, name)]
    is_only_declared = (
        not stores and fields.is_field(cls, name) and not _is_none(records.default_of(cls, name))
    )
    kinds = {maker.kind for maker in (declared if is_only_declared else makers)}
    symbols = {maker.symbol for maker in makers}
    known = [*makers, *declared]
    supplies = any(map(_supplies_missing_keys, known)) or any(map(_is_given_defaults, stores))
    return FieldType(
        kind=min(kinds) if kinds in ({"dict"}, {"list"}, {"tuple"}, {"str"}) else "",
        maker=symbols.pop() if len(symbols) == 1 else None,
        is_exact=not any(maker.is_annotation for maker in makers),
        supplies_missing_keys=supplies,
        is_object=not supplies and any(maker.is_object for maker in known),
        may_be_none=_may_be_left_none(cls, name, stores),
    )


def _may_be_left_none(cls: Class, name: str, stores: list[Store]) -> bool:
    if stores:
        return len(stores) == 1 and stores[0].is_in_constructor and _is_optional(stores[0])
    is_optional = records.is_model(cls) and _is_none(records.default_of(cls, name))
    return is_optional and not cls.any_base(_has_validator)


def _has_validator(cls: SourceClass) -> bool:
    return any(
        name.endswith("validator") for method in cls.methods for name in method.decorator_names
    )


def _is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


@memoised
def _declared(cls: SourceClass, name: str) -> list[_Maker]:
    """What the field is annotated as, in the class's body or where a method assigns it."""
    is_possible = cls.block.mentions(name, search.STORED)
    return [
        maker
        for scope, part in (usage.parts_with(cls.body, name, search.STORED) if is_possible else ())
        if isinstance(part, ast.AnnAssign) and last_name(part.target) == name
        if scope is cls.body or isinstance(part.target, ast.Attribute)
        for maker in _annotated(part.annotation, cls.scope)
    ]


def _annotated(node: ast.expr | None, scope: Scope) -> list[_Maker]:
    """One for each member of a union."""
    match node:
        case ast.Constant(str(text)):
            return _annotated(_parsed(text), scope)
        case ast.BinOp(left, ast.BitOr(), right):
            return [*_annotated(left, scope), *_annotated(right, scope)]
        case ast.Subscript(generic, given) if last_name(generic) in ("Optional", "Union"):
            members = given.elts if isinstance(given, ast.Tuple) else [given, None]
            return [maker for member in members for maker in _annotated(member, scope)]
    symbol = scope.resolve(node) if node else None
    if symbol is None and isinstance(node, ast.Name):
        symbol = getattr(scope.module.scope.for_type_checkers(node.id), "symbol", None)
    return [_Maker(symbol, name_of(symbol), is_annotation=True)]


def _parsed(annotation: str) -> ast.expr | None:
    try:
        return ast.parse(annotation, mode="eval").body if len(annotation) < 200 else None
    except (SyntaxError, ValueError):
        return None


def _supplies_missing_keys(maker: _Maker) -> bool:
    if not maker.is_annotation or not isinstance(cls := maker.symbol, SourceClass):
        return maker.name in _SUPPLY_MISSING_KEYS
    is_derived = cls.derives_from(*_SUPPLY_MISSING_KEYS)
    return is_derived or bool(cls.find("__missing__") or cls.find_source("__getitem__"))


def _is_given_defaults(store: Store) -> bool:
    """Whether it keeps an argument for which each call in the file gives a `defaultdict`."""
    method, owner, name = store.method, store.method.scope.owner, getattr(store.value, "id", "")
    is_possible = store.is_in_constructor and usage.may_hold(
        method.module, "defaultdict", "Counter"
    )
    if not (is_possible and owner and name in method.parameters):
        return False

    def gives_defaults(call: ast.Call) -> bool:
        given = bind(method.signature, [call, *call.args], call.keywords).given
        maker = getattr(given.get(name), "func", None)
        return bool(maker and name_of(method.scope.resolve(maker)) in _SUPPLY_MISSING_KEYS)

    calls = usage.calls_of(owner)
    return bool(calls) and all(map(gives_defaults, calls))


def _makers(method: Function, node: ast.expr | None, depth: int = 0) -> list[_Maker]:
    """What the value may be made by."""
    match node:
        case ast.IfExp(body=first, orelse=second):
            return [*_makers(method, first, depth), *_makers(method, second, depth)]
        case ast.BoolOp(values=values):
            return [maker for value in values for maker in _makers(method, value, depth)]
        case ast.Name(id=name) if method.signature.kwarg and method.signature.kwarg.arg == name:
            return [_Maker(None, "dict")]
        case ast.Name(id=name) if method.signature.vararg and method.signature.vararg.arg == name:
            return [_Maker(None, "tuple")]
        case ast.Constant(str()):
            return [_Maker(None, "str")]
        case ast.Name(id=name) if local := method.body.own(name, node.lineno):
            if not isinstance(local.symbol, Assigned):
                return _given_for(method, name)
            if isinstance(
                local.symbol.value, ast.Call | ast.Dict | ast.List | ast.DictComp | ast.ListComp
            ):
                return _makers(method, local.symbol.value, depth)
        case ast.Call(ast.Attribute(attr="split" | "rsplit"), [ast.Constant(str()), *_]):
            return [_Maker(None, "list")]
        case ast.Call(func=called):
            is_given = dotted_name(called).partition(".")[0] in method.parameters
            symbol = None if is_given else method.scope.resolve(called)
            if not isinstance(symbol, Function):
                return [_Maker(symbol, name_of(symbol) or dotted_name(called))]
            if depth < _MAX_FACTORIES and not symbol.decorators:
                returns = (node for node in symbol.nodes if isinstance(node, ast.Return))
                found = [
                    maker
                    for statement in returns
                    for maker in _makers(symbol, statement.value, depth + 1)
                ]
                return found or [_Maker(None, "")]
    return [_Maker(None, _KINDS.get(type(node), ""))]


def _given_for(method: Function, parameter: str) -> list[_Maker]:
    signature = method.signature
    listed = *signature.posonlyargs, *signature.args, *signature.kwonlyargs
    annotation = next((taken.annotation for taken in listed if taken.arg == parameter), None)
    makers = _annotated(annotation, method.scope)
    if makers[0].kind and _is_none(defaults_of(signature).get(parameter)):
        makers.append(_Maker(None, ""))
    return makers


def is_kept_apart(cls: Class, name: str) -> bool:
    """Whether it holds a child that the framework puts away, for only its `__getattr__` to find."""
    if cls.any_base(SourceClass.keeps_private, name):
        return True
    keeper = next((base for base in cls.mro if "keeps-children-apart" in base.model.traits), None)
    stores = fields.stores(cls, name) if keeper else []
    if keeper and not stores:
        return cls.any_base(_registers_child, name)
    if keeper is None or any(usage.quotes(store.method, name) for store in stores):
        return False
    maker = stores[0].method.module.settle(_field_type(cls, name).maker)
    if isinstance(maker, Class) and maker.name not in ("Any", "object", "Callable"):
        return maker.derives_from(keeper.qualified_name) or maker.name == "Parameter"
    if not all(isinstance(store.value, ast.Name | ast.Call | ast.Attribute) for store in stores):
        return False
    if conventions.names_child(name, keeper.name):
        return True
    uses = (node for base in cls.lineage for node in usage.nodes_with(base, name, usage.USED))
    return any(_treats_as_child(node, name) for node in uses)


def _registers_child(cls: SourceClass, name: str) -> bool:
    calls = (
        node for node in usage.nodes_with(cls, name) if isinstance(node, ast.Call) and node.args
    )
    named = (call for call in calls if getattr(call.args[0], "value", None) == name)
    return any(getattr(call.func, "attr", "") in _REGISTERING for call in named)


def may_hold_none(cls: Class, name: str) -> bool:
    """Whether the field keeps an argument that may be None, or may be anything at all."""
    stores = [store for store in fields.stores(cls, name) if store.is_in_constructor]
    if len(stores) != 1 or not isinstance(given := stores[0].value, ast.Name):
        return False
    method = stores[0].method
    if given.id not in method.parameters or method.body.own(given.id) != (
        None,
        method.block.row,
        False,
    ):
        return False
    if _is_none(defaults_of(method.signature).get(given.id)):
        return True
    nodes = (node for base in cls.lineage for node in usage.nodes_with(base, name, usage.USED))
    is_inspected = any(getattr(_inspected(node), "attr", "") == name for node in nodes)
    return not is_inspected and name_of(method.annotation_of(given.id)) in ("", "typing.Any")


def _inspected(node: ast.AST) -> object:
    """What the node takes to be something other than None."""
    match node:
        case ast.Attribute(value=used) | ast.Subscript(value=used) | ast.Call(func=used):
            return used
        case ast.For(iter=used) | ast.comprehension(iter=used) | ast.BinOp(left=used):
            return used
    return None


def _treats_as_child(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(), attr=field)):
            return field == name and not conventions.names_function(name)
        case ast.Call(func=ast.Attribute(value=ast.Attribute(attr=field), attr=method)):
            return field == name and method in ("forward", "parameters", "named_parameters")
    return False


@memoised
def _declares_default_dict(cls: SourceClass, name: str) -> bool:
    statements = list(cls.body.statements_about(name)) if cls.mentions(name) else []
    for statement in statements:
        if isinstance(statement, ast.AnnAssign) and cls.is_record:
            text = getattr(statement.annotation, "value", None)
            kind = (
                cls.scope.resolve_name(text)
                if isinstance(text, str)
                else cls.scope.resolve(statement.annotation)
            )
            if _supplies_missing_keys(_Maker(kind, name_of(kind), is_annotation=True)):
                return True
    names = (dotted_name(node) for statement in statements for node in walk(statement))
    words = {
        cls.module.unalias(spelled).rpartition(".")[2]
        for spelled in names
        if spelled not in ("", name)
    }
    return not words.isdisjoint(("defaultdict", "DefaultDict", "Counter"))


def _is_optional(store: Store) -> bool:
    """Whether the constructor stores, untested, an argument whose default is None."""
    name = getattr(store.value, "id", "")
    if not name or not _is_none(defaults_of(store.method.signature).get(name)):
        return False
    return (
        sum(getattr(node, "id", "") == name for node in usage.nodes_with(store.method, name)) == 1
    )
