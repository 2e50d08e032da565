"""Binding the arguments of a call to the parameters of a signature."""

import ast
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple


class Arguments(NamedTuple):
    """By parameter, by keyword and by position. `*args` gets a tuple, and `**kwargs` a dict."""

    given: dict[str | int, ast.expr]
    is_open: bool  # a `*` or a `**` may give any of the other parameters


def bind(
    signature: ast.arguments, positional: Sequence[ast.expr], keywords: Sequence[ast.keyword]
) -> Arguments:
    names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    placed = list(takewhile(lambda node: not isinstance(node, ast.Starred), positional))
    given: dict[str | int, ast.expr] = {named.arg: named.value for named in keywords if named.arg}
    given.update((*enumerate(placed), *zip(names, placed, strict=False)))
    is_spread = len(placed) < min(len(names), len(positional))
    if signature.vararg and not is_spread:
        given[signature.vararg.arg] = ast.Tuple(list(positional[len(names) :]))
    if signature.kwarg:
        taken = {parameter.arg for parameter in (*signature.args, *signature.kwonlyargs)}
        others = [keyword for keyword in keywords if keyword.arg not in taken]
        given[signature.kwarg.arg] = ast.Dict(
            [ast.Constant(keyword.arg) if keyword.arg else None for keyword in others],
            [keyword.value for keyword in others],
        )
    return Arguments(given, is_spread or not all(keyword.arg for keyword in keywords))


def argument(call: ast.Call, position: int | None, keyword: str) -> ast.expr | None:
    """One that is spelled out, where the signature is known only that far."""
    named = [given.value for given in call.keywords if given.arg == keyword]
    placed = list(takewhile(lambda node: not isinstance(node, ast.Starred), call.args))
    return next(iter(named or ([] if position is None else placed[position:])), None)
