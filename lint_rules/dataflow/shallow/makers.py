"""The expressions that make a shallow copy."""

import ast
from typing import Literal, NamedTuple

from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.syntax.trees import dotted_name, last_name, walk

ANY = ...  # a key that is computed
Kind = Literal["dict", "list", "method", "slice", "copy", "record"]
_CALLS: dict[str, Kind] = {
    "builtins.dict": "dict",
    "collections.OrderedDict": "dict",
    "builtins.list": "list",
    "copy.copy": "copy",
    "dataclasses.replace": "record",
    "attr.evolve": "record",
    "attrs.evolve": "record",
}
_WORDS = {name.rpartition(".")[2] for name in _CALLS}


class Copy(NamedTuple):
    site: Expression
    original: Expression
    kind: Kind  # with "method" and "slice", the original's type decides whether it is shallow
    replaced: tuple[object, ...] = ()  # the keys or fields that get another value
    merged: tuple[ast.expr, ...] = ()  # the dicts that are laid over it

    @property
    def has_fields(self) -> bool:
        return self.kind in ("copy", "record")

    @property
    def identity(self) -> tuple[ast.expr, ...]:
        return self.site.node, *(call.site.node for call in self.site.calls)


def copies_made_by(site: Expression) -> list[Copy]:
    """`{**first, **second}` is a copy of each."""
    match site.node:
        case ast.Call(ast.Attribute(original, "copy"), [], []):
            return [Copy(site, site.at(original), "method")]
        case ast.Call(ast.Attribute(original, "model_copy"), [], []):
            return [Copy(site, site.at(original), "record")]
        case ast.Call(ast.Attribute(original, "model_copy"), [], [ast.keyword("update", given)]):
            return [Copy(site, site.at(original), "record", merged=(given,))]
        case ast.Call(called, [original], keywords) if kind := _kind(site.at(called)):
            return _with_keywords(Copy(site, site.at(original), kind), keywords)
        case ast.Call(called, [], [ast.keyword(None, original), *keywords]):
            is_dict = _kind(site.at(called)) == "dict"
            return _with_keywords(Copy(site, site.at(original), "dict"), keywords) * is_dict
        case ast.Subscript(original, ast.Slice(None, None, None)):
            return [Copy(site, site.at(original), "slice")]
        case ast.List([ast.Starred(original)]) if dotted_name(original):
            return [Copy(site, site.at(original), "list")]
        case ast.Dict([None, *_] as keys, values):
            return _layers(site, keys, values)
        case ast.BinOp(left, ast.BitOr(), right) if not _may_be_type(right):
            copies = _layers(site, [None, None], [left, right])
            return [
                copy._replace(kind="dict" if type(right) is ast.Dict else "method")
                for copy in copies
            ]
        case ast.DictComp(
            ast.Name(key),
            ast.Name(value),
            [ast.comprehension(ast.Tuple(pair), ast.Call(ast.Attribute(original, "items")), tests)],
        ) if [key, value] == list(map(dotted_name, pair)):
            named = (node for test in tests for node in walk(test) if type(node) is ast.Constant)
            return [Copy(site, site.at(original), "dict", tuple(map(key_of, named)))]
    return []


def fields_taken_by(statement: ast.AST, name: str) -> tuple[ast.expr, ast.expr] | None:
    """The expression that gives the variable's object the fields of another, and that other."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(target, "update"), [fields]) as taking):
            pass
        case ast.Assign([target], ast.Call() as taking) | ast.AnnAssign(
            target, _, ast.Call() as taking
        ):
            match taking:
                case ast.Call(ast.Attribute(fields, "copy"), []) | ast.Call(
                    ast.Name("dict"), [fields]
                ):
                    pass
                case _:
                    return None
        case _:
            return None
    match fields:
        case ast.Attribute(original, "__dict__") | ast.Call(ast.Name("vars"), [original]):
            return (taking, original) if dotted_name(target) == f"{name}.__dict__" else None
    return None


def key_of(node: ast.expr) -> object:
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(position))):
            return -position
    return ANY


def called_name(called: Expression) -> str:
    tracer = Tracer()
    return tracer.name_of(tracer.sole(called)) if dotted_name(called.node) else ""


def _kind(called: Expression) -> Kind | None:
    word = called.place.scope.unalias(last_name(called.node))
    return _CALLS.get(called_name(called)) if word in _WORDS else None


def _may_be_type(node: ast.expr) -> bool:
    names = map(last_name, walk(node)) if type(node) is not ast.Dict else ()
    return any(name[:1].isupper() and name[1:2].islower() for name in names)


def _with_keywords(copy: Copy, keywords: list[ast.keyword]) -> list[Copy]:
    replaced = tuple(keyword.arg for keyword in keywords if keyword.arg)
    merged = tuple(keyword.value for keyword in keywords if not keyword.arg)
    return [copy._replace(replaced=replaced, merged=merged)]


def _layers(site: Expression, keys: list[ast.expr | None], values: list[ast.expr]) -> list[Copy]:
    pairs = list(zip(keys, values, strict=True))
    return [
        Copy(
            site,
            site.at(original),
            "dict",
            tuple(key_of(key) for key, _ in pairs[number + 1 :] if key),
            tuple(value for key, value in pairs[number + 1 :] if not key),
        )
        for number, (spread, original) in enumerate(pairs)
        if spread is None
    ]
