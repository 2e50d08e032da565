"""What the original of a shallow copy is: of which type, with which parts, and whose."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lint_rules.dataflow import containers, reaching
from lint_rules.dataflow.field_types import field_type
from lint_rules.dataflow.places import calls_with, places_with
from lint_rules.dataflow.shallow.makers import ANY, called_name, copies_made_by
from lint_rules.dataflow.shallow.routes import (
    Key,
    Route,
    alternatives,
    class_of,
    looped_over,
    step_of,
)
from lint_rules.dataflow.sources import Expression, Parameter, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic import conventions, fields, hooks, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Assigned, Module, Scope
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.trees import dotted_name, is_dunder, last_name, walk

_MAX_HOPS = 6  # variables between an original and its owner
_TYPES = {
    "dict": "dict",
    "ordereddict": "dict",
    "defaultdict": "dict",
    "list": "list",
    "set": "set",
}
_LOADERS = {"json.load", "json.loads", "tomllib.load", "tomllib.loads", "yaml.safe_load"}
_ONLY_FOR_DICTS = ("setdefault", "popitem")
_INDEXERS = ("loc", "iloc", "at", "iat", "flat", "attrs", "data")  # of arrays and data frames


class Owner(NamedTuple):
    kind: Literal["constant", "field", "argument", "local"]
    value: Expression  # its name


def owners_of(value: Expression, hops: int = _MAX_HOPS) -> Iterator[Owner]:
    """Who else holds it, or something that it is a part of."""
    for option in map(value.at, alternatives(value.node)) if hops else ():
        node, scope = option.node, option.place.scope
        if isinstance(node, ast.Name):
            yield from _of_variable(node.id, option, hops)
        elif _is_constant(option):
            yield Owner("constant", option)
        elif (step := step_of(node, scope)) and last_name(getattr(node, "func", node)) != "pop":
            for owner in owners_of(option.at(step[0]), hops - 1):
                is_self = owner.kind == "field" and isinstance(owner.value.node, ast.Name)
                yield owner._replace(value=option) if is_self else owner


def comes_from_outside(value: Expression) -> bool:
    return any(owner.kind in ("argument", "field") for owner in owners_of(value))


def _of_variable(name: str, use: Expression, hops: int) -> Iterator[Owner]:
    binds = reaching.reaching(name, use.place)
    for bound in binds:
        if bound is reaching.ON_ENTRY or bound.symbol:
            yield from _on_entry(name, use, hops)
        elif bound.how == "for" or bound is reaching.UNKNOWN:
            whole = looped_over(name, use.place) if len(binds) == 1 else None
            yield from owners_of(whole.within(*use.calls), hops - 1) if whole else ()
        elif bound.place and bound.value:
            value = Expression(bound.value, bound.place, use.calls)
            yield from owners_of(value, hops - 1)
            yield Owner("local" if isinstance(use.place.scope.owner, Function) else "constant", use)


def _on_entry(name: str, use: Expression, hops: int) -> Iterator[Owner]:
    function = use.place.scope.owner
    if not isinstance(function, Function) or name not in function.parameters:
        yield from [Owner("constant", use)] if _is_constant(use) else ()
    elif use.calls:
        given = use.calls[0].argument(Parameter(function, name))
        yield from owners_of(given, hops - 1) if given else ()
    else:
        is_self = function.scope.is_class and usage.is_receiver(use.node, function.body)
        is_self &= function.is_handed_instance
        is_class = function.is_handed_class and name == function.parameters[0]
        if is_self or is_class:
            yield Owner("field", use)
        elif not _is_always_new(function, name):
            yield Owner("argument", use)


def _is_always_new(function: Function, name: str) -> bool:
    """Whether the function is private, and each call of it spells the argument out."""
    is_private = function.is_local or (function.name[0] == "_" and not is_dunder(function.name))
    given = list(_arguments_for(function, name)) if is_private else []
    return bool(given) and all(isinstance(value.node, ast.Dict | ast.List) for value in given)


def _is_constant(value: Expression) -> bool:
    """A variable of a module or of a class body."""
    node, scope = value.node, value.place.scope
    symbol = scope.resolve(node) if dotted_name(node) else None
    if isinstance(node, ast.Attribute) and isinstance(cls := scope.enclosing_class, SourceClass):
        is_own = usage.is_receiver(node.value, scope) or usage.is_own_class(node.value, scope)
        name = scope.mangle(node.attr)
        if is_own and not fields.is_field(cls, name):
            symbol = getattr(cls.find(name), "symbol", None)
    return isinstance(symbol, Assigned) and (symbol.scope.owner is None or symbol.scope.is_class)


def is_shallow(route: Route, changed: tuple[Key, ...]) -> bool:
    """Whether the copy is known to share what the route leads to, in which keys are `changed`."""
    copy, first = route.copy, route.keys[0]
    if copy.has_fields and first.is_field:
        return _shares_field(route, str(first.name))
    if any(key.is_field for key in route.keys) or copy.kind == "record":
        return False
    kind = container_type(copy.original)
    if copy.kind in ("method", "copy") and not kind:
        is_named = conventions.names_plain_data(last_name(copy.original.node))
        is_plain = copy.kind == "copy" or is_named or _is_used_as_dict(route)
        is_keyed = any(isinstance(key.name, str) for key in (first, *changed))
        return is_plain and is_keyed and not class_of(copy.original)
    is_known = kind == "list" if copy.kind in ("list", "slice") else kind or copy.kind == "dict"
    is_pairs = copy.kind == "dict" and kind == "list"
    return bool(is_known) and not is_pairs and _may_hold_container(copy.original, route.keys)


def holds_list(route: Route) -> bool:
    """Whether the original is known to have a list under the first key."""
    original, key = route.copy.original, route.keys[0]
    if key.is_field:
        cls = class_of(original)
        return cls is not None and _field_type(cls, str(key.name)) == "list"
    return is_spelled_as(route, ast.List, ast.ListComp)


def is_spelled_as(route: Route, *kinds: type) -> bool:
    """Whether the original is written out, with such a node under the keys."""
    node = Tracer().sole(route.copy.original).node
    for name in route.names:
        node = (containers.entries(node, whole=False) or {}).get(name)
    return isinstance(node, kinds)


def holds_container(original: Expression, field: str) -> bool:
    """Whether the field is known to be a dict, a list or a set."""
    if (cls := class_of(original)) is None:
        return False
    is_set = name_of(field_type(cls, field).maker) in ("builtins.set", "collections.deque")
    return is_set or bool(_field_type(cls, field))


def _shares_field(route: Route, name: str) -> bool:
    copy, cls = route.copy, class_of(route.copy.original)
    if cls is None:
        if any(key.is_field for key in route.keys[1:]):
            return False
        may_be_deep = name in _INDEXERS or _uses_protobuf(copy.site.place.scope.module)
        return copy.kind == "record" or not may_be_deep
    member = cls.find(name)
    is_stored = fields.is_field(cls, name) and not (member and member.function)
    is_hooked = any(map(cls.find_source, ("__copy__", *hooks.PICKLE_HOOKS))) or cls.unknown_bases
    is_rebuilt = any(store.is_in_constructor for store in fields.stores(cls, name))
    if copy.kind == "copy":
        return is_stored and not is_hooked
    return is_stored and not (is_rebuilt and called_name(copy.site.called).endswith("replace"))


def _uses_protobuf(module: Module) -> bool:
    """`copy.copy` of a message is deep, and generated code does not show its classes."""
    blocks = (block for block, _ in module.scope.blocks if block.keyword == "import")
    imports = (ast.unparse(node) for block in blocks for node in block.binders)
    return any("_pb2" in text or "google.protobuf" in text for text in imports)


def is_assumed(route: Route) -> bool:
    """Whether the original's class makes the copy, and nothing but a name tells which that is."""
    copy = route.copy
    if copy.kind not in ("method", "copy") or class_of(copy.original):
        return False
    return not (container_type(copy.original) or _is_used_as_dict(route))


def container_type(value: Expression) -> str:
    """ "dict" or "list", if the code shows that it is a plain one."""
    kinds = {_type_of(source) for source in Tracer().trace(value) if not source.is_none}
    if isinstance(value.node, ast.Attribute) and "" in kinds:
        cls = class_of(value.at(value.node.value))
        kinds = {_field_type(cls, value.place.scope.mangle(value.node.attr))} if cls else kinds
    if isinstance(value.node, ast.Name) and "" in kinds:
        binds = reaching.reaching(value.node.id, value.place)
        kinds = {_declared_type(value.node.id, bound, value.place.scope) for bound in binds}
    return kinds.pop() if len(kinds) == 1 else ""


def _declared_type(name: str, bound: reaching.Bind, scope: Scope) -> str:
    """The tracer gives up on a variable that is edited, though its type stays."""
    function = scope.owner
    if (
        bound is reaching.ON_ENTRY
        and isinstance(function, Function)
        and name in function.parameters
    ):
        return _parameter_type(function, name)
    if bound.place is None or bound.value is None or bound.how != "=":
        return ""
    annotated = _annotated(getattr(bound.place.part, "annotation", None), scope)
    return annotated or _type_of(ValueSource(Expression(bound.value, bound.place)))


def _type_of(source: ValueSource) -> str:
    if source.parameter and not source.parameter.is_item:
        return _parameter_type(source.parameter.function, source.parameter.name)
    if source.expression is None or source.owner:
        return ""
    if containers.is_dict(source) or (maker := Tracer().maker_of(source)) in _LOADERS:
        return "dict"
    if isinstance(source.node, ast.List | ast.ListComp) or maker == "builtins.list":
        return "list"
    copies = copies_made_by(source.expression)
    return "dict" if any(copy.kind == "dict" for copy in copies) else ""


def _parameter_type(function: Function, name: str) -> str:
    """By its annotation, its default, or what the file's calls give it."""
    signature = function.signature
    if signature.kwarg and signature.kwarg.arg == name:
        return "dict"
    declared = next(n for n in walk(signature) if isinstance(n, ast.arg) and n.arg == name)
    if declared.annotation:
        return _annotated(declared.annotation, function.scope)
    given = [*_arguments_for(function, name)]
    if default := defaults_of(signature).get(name):
        given.append(Expression(default, next(places_with(function.body)), ()))
    sources = (source for value in given for source in Tracer().trace(value))
    kinds = {_type_of(one) for one in sources if not (one.is_none or one.parameter or one.unknown)}
    return kinds.pop() if len(kinds) == 1 else ""


def _arguments_for(function: Function, name: str) -> Iterator[Expression]:
    cls = function.scope.owner if function.scope.is_class else None
    called = cls.name if cls and function.name == "__init__" else function.name
    for call, place in calls_with(function.module.scope, [called]):
        site, tracer = Expression(call, place), Tracer()
        made = tracer.call(site, tracer.sole(site.called))
        if made and made.function is function and (given := made.arguments.given.get(name)):
            yield site.at(given)


def _field_type(cls: SourceClass, name: str) -> str:
    for base in cls.lineage:
        if base.declares(name) and (
            kind := _annotated(base.declarations[name].annotation, base.body)
        ):
            return kind
    return field_type(cls, name).kind


def _annotated(annotation: ast.expr | None, scope: Scope) -> str:
    match annotation:
        case ast.BinOp(inner, _, ast.Constant(None)):
            return _annotated(inner, scope)
        case ast.Subscript(generic, inner) if name_of(scope.resolve(generic)) == "typing.Optional":
            return _annotated(inner, scope)
        case ast.Constant(str(text)):
            symbol = scope.resolve_name(text.partition("[")[0].strip())
        case ast.expr():
            symbol = scope.resolve(annotation)
        case _:
            return ""
    if isinstance(symbol, SourceClass):
        return "dict" if any(base.name.endswith("TypedDict") for base in symbol.mro) else ""
    package, _, name = name_of(symbol).partition(".")
    return _TYPES.get(name.lower(), "") if package in ("builtins", "typing", "collections") else ""


def _is_used_as_dict(route: Route) -> bool:
    """Whether its function spreads it or the copy with `**`, or calls what only a dict has."""
    place = route.copy.site.place
    targets = getattr(place.part, "targets", None) or [getattr(place.part, "target", place.part)]
    names = {dotted_name(route.copy.original.node), *map(dotted_name, targets)} - {""}
    for node in (node for at in places_with(place.scope, nested=False) for node in walk(at.part)):
        match node:
            case ast.keyword(None, used) | ast.Dict([None, *_], [used, *_]):
                pass
            case ast.Attribute(used, method) if method in _ONLY_FOR_DICTS:
                pass
            case ast.Call(ast.Name("isinstance"), [used, ast.Name("dict")]):
                pass
            case _:
                continue
        if dotted_name(used) in names:
            return True
    return False


def _may_hold_container(original: Expression, keys: tuple[Key, ...]) -> bool:
    """False if it is spelled out, and has nothing under those keys that can be changed."""
    sources = [source for source in Tracer().trace(original) if not source.is_none]
    return any(_may_hold(source.node, keys) for source in sources)


def _may_hold(node: ast.expr | None, keys: tuple[Key, ...]) -> bool:
    entries = containers.entries(node)
    if not keys or entries is None:
        return not isinstance(node, ast.Constant | ast.JoinedStr | ast.Tuple)
    is_any = keys[0].name is ANY or not isinstance(node, ast.Dict | ast.Call)
    items = (item for key, item in entries.items() if is_any or key == keys[0].name)
    return any(_may_hold(item, keys[1:]) for item in items)
