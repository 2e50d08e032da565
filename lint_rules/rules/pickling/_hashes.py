"""A result of `hash()` that is kept in a field, and pickled along to another process."""

import ast
from collections.abc import Iterator

from lint_rules.rules.pickling._routes import NO_TEST, PICKLERS, instance_of, is_pickled_as_it_is
from lint_rules.rules.rule import Problem, SourceClass, Step, spelling
from lint_rules.semantic import conventions, fields
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import dotted_name, last_name, walk

_MAX_HOPS = 4
_SALTED = {"str", "repr", "bytes", "id", "type", "__class__", "__name__", "__qualname__"}
_SALTED |= {"encode", "format", "join", "lower", "upper", "strip", "tobytes"}

Located = tuple[Function, ast.expr]


def problems(cls: SourceClass) -> Iterator[Problem]:
    if (hasher := cls.own_method("__hash__")) is None:
        return
    for field in dict.fromkeys(_returned_fields(cls, hasher)):
        calls = (call for stored in _values_of(cls, field) for call in _hash_calls(cls, *stored))
        salted = next((call for call in calls if _is_salted(cls, *call)), None)
        if salted and is_pickled_as_it_is(cls, field):
            method, call = salted
            name = spelling(cls, field)
            yield Problem(
                f"{instance_of(cls)} that is unpickled in another process keeps its old hash "
                f"in `{name}`, so dicts and sets do not find it",
                cls.place_of("__hash__"),
                [
                    Step(
                        "this hash differs from one process to the next", method.module.span(call)
                    ),
                    Step(f"`{name}` is pickled with the object, and `__hash__` returns it"),
                ],
                f"compute `{name}` anew in `__setstate__`, or rebuild the object in `__reduce__`",
                subject=field,
                cause=(hasher, field),
                yields=False,
                proof=NO_TEST._replace(skips="only a second process would show it"),
                shows_on="copy",
                shows_under=PICKLERS,
            )


def _returned_fields(cls: SourceClass, method: Function, hops: int = _MAX_HOPS) -> Iterator[str]:
    for field in map(method.scope.mangle, method.own_attributes):
        getter = getattr(cls.find(field), "function", None)
        if getter is None or _is_cached(getter):
            yield field
        elif hops:
            yield from _returned_fields(cls, getter, hops - 1)


def _is_cached(getter: Function) -> bool:
    return any(map(conventions.makes_cached_getter, getter.decorator_names))


def _values_of(cls: SourceClass, name: str) -> Iterator[Located]:
    """What is stored in the field, or returned by the method."""
    yield from ((store.method, store.value) for store in fields.stores(cls, name) if store.value)
    yield from _returned_by(getattr(cls.find(name), "function", None))


def _returned_by(method: Function | None) -> Iterator[Located]:
    if method:
        returns = (node for node in method.nodes if isinstance(node, ast.Return))
        yield from ((method, node.value) for node in returns if node.value)


def _sources(cls: SourceClass, method: Function, node: ast.AST) -> Iterator[Located]:
    """The expressions that give a variable or an attribute of `self` its value."""
    match node:
        case ast.Attribute(owner, name) if [dotted_name(owner)] == method.parameters[:1]:
            yield from _values_of(cls, method.scope.mangle(name))
        case ast.Name(name):
            for statement in method.nodes:
                match statement:
                    case ast.Assign(targets, value) if name in map(dotted_name, targets):
                        yield method, value
                    case ast.AnnAssign(ast.Name(target), _, ast.expr() as value) if target == name:
                        yield method, value


def _hash_calls(
    cls: SourceClass, method: Function, value: ast.expr, hops: int = _MAX_HOPS
) -> Iterator[Located]:
    """The calls of `hash` whose result the value is, or is mixed from."""
    match value:
        case ast.Call(callee, [_]) if method.body.resolve(callee) == method.body.lookup("hash"):
            yield method, value
        case ast.Call(ast.Attribute(ast.Call(ast.Name("super")), "__hash__")) if hops:
            owner = method.scope.owner
            inherited = cls.find("__hash__", owner) if isinstance(owner, SourceClass) else None
            for located in _returned_by(inherited.function if inherited else None):
                yield from _hash_calls(cls, *located, hops - 1)
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            yield from _hash_calls(cls, method, left, hops)
            yield from _hash_calls(cls, method, right, hops)
        case ast.Call(source, []) | source if hops:
            for located in _sources(cls, method, source):
                yield from _hash_calls(cls, *located, hops - 1)


def _is_salted(cls: SourceClass, method: Function, value: ast.expr, hops: int = _MAX_HOPS) -> bool:
    """Whether a string, a class or an address is seen to go into it."""
    nodes = list(_ingredients(value))
    if any(_is_text(cls, method, node) for node in nodes):
        return True
    sources = (located for node in nodes for located in _sources(cls, method, node))
    return hops > 0 and any(_is_salted(cls, *located, hops - 1) for located in sources)


def _ingredients(node: ast.AST) -> Iterator[ast.AST]:
    """Its nodes, but for keys, tests and what is only counted."""
    match node:
        case ast.Compare() | ast.Call(ast.Name("len" | "int" | "float" | "bool" | "getattr")):
            return
        case ast.Subscript(holder) | ast.Call(ast.Attribute(holder, "get" | "pop" | "values")):
            yield from () if isinstance(holder, ast.Name) else _ingredients(holder)
            return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _ingredients(child)


def _is_text(cls: SourceClass, method: Function, node: ast.AST) -> bool:
    match node:
        case ast.JoinedStr() | ast.Constant(str() | bytes()):
            return True
        case ast.Tuple(items):  # a class is hashed by its address
            named = (item for item in items if conventions.is_capitalized(dotted_name(item)))
            return any(isinstance(method.body.resolve(item), SourceClass) for item in named)
        case ast.Name(name) if name in method.parameters:
            return _is_text_parameter(method, name)
        case ast.Attribute(_, name) if _is_declared_text(cls, name):
            return True
    return last_name(node) in _SALTED or conventions.names_text(last_name(node))


def _is_text_parameter(method: Function, name: str) -> bool:
    keywords = method.signature.kwarg
    listed = (node for node in walk(method.signature) if isinstance(node, ast.arg))
    is_annotated = any(_mentions_text(node.annotation) for node in listed if node.arg == name)
    return is_annotated or conventions.names_text(name) or bool(keywords and keywords.arg == name)


def _is_declared_text(cls: SourceClass, name: str) -> bool:
    declared = (base.declarations.get(name) for base in cls.lineage)
    return any(_mentions_text(declaration.annotation) for declaration in declared if declaration)


def _mentions_text(annotation: ast.expr | None) -> bool:
    return annotation is not None and not {"str", "bytes"}.isdisjoint(
        map(last_name, walk(annotation))
    )
