"""Binding arguments to parameters."""

import ast
from functools import lru_cache
from itertools import filterfalse

from lint_rules.semantic.fields import CONSTRUCTORS
from lint_rules.semantic.functions import defaults_of
from lint_rules.symbolic.interpreter.objects.run import Raised, Run
from lint_rules.symbolic.interpreter.objects.values import (
    Arguments,
    Map,
    Origin,
    Seq,
    Unknown,
    Value,
)


def bind(
    run: Run, name: str, signature: ast.arguments, arguments: Arguments, variables: dict[str, Value]
) -> None:
    """Give each parameter of the function its value, or raise TypeError."""
    positional, by_keyword, defaults = _parameters(signature)
    variables.update(zip(positional, arguments.positional, strict=False))
    extra = arguments.positional[len(positional) :]
    if signature.vararg:
        variables[signature.vararg.arg] = Seq("tuple", extra, arguments.more_positional)
    elif count := len(extra):
        more = f"{count} more positional argument{'s' if count > 1 else ''}"
        raise _bad_call(run, f"`{name}` is given {more} than it takes")
    has_more = arguments.keywords or signature.kwarg or signature.kwonlyargs or signature.vararg
    if len(variables) == len(positional) and not has_more:
        return
    others = Map(Origin() if arguments.more_keywords and signature.kwarg else None)
    for keyword, value in arguments.keywords:
        if keyword in by_keyword and keyword not in variables:
            variables[keyword] = value
        elif signature.kwarg and keyword not in by_keyword:
            others.entries[keyword] = value
        else:
            raise _bad_call(run, f"`{name}` got an unexpected or repeated argument `{keyword}`")
    if signature.kwarg:
        variables[signature.kwarg.arg] = others
    for parameter in filterfalse(variables.__contains__, positional + by_keyword):
        may_be_given = arguments.more_keywords or (
            arguments.more_positional and parameter in positional
        )
        is_left_out = run.takes_defaults and name in CONSTRUCTORS and parameter in defaults
        if may_be_given and not (is_left_out or isinstance(defaults.get(parameter), ast.Lambda)):
            variables[parameter] = Unknown()
        elif parameter in defaults:
            variables[parameter] = _default(run, defaults[parameter])
        else:
            raise _bad_call(run, f"`{name}` is missing the required argument `{parameter}`")


def _default(run: Run, node: ast.expr) -> Value:
    """Unlike the body of a method, its defaults see the names of its class."""
    scope, method = run.frame.scope, run.frame.function and run.frame.function.symbol
    if isinstance(node, ast.Name) and method and scope.is_class and scope.own(node.id):
        return run.value_of(scope.lookup(node.id, method.block.row))
    return run.evaluate(node)


def _bad_call(run: Run, reason: str) -> Raised:
    error = run.error("TypeError", reason)
    error.is_bad_call = True
    return error


@lru_cache(maxsize=256)
def _parameters(signature: ast.arguments) -> tuple[list[str], list[str], dict[str, ast.expr]]:
    """Those that can be given by position, those by keyword, and the defaults."""
    positional = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    by_keyword = [parameter.arg for parameter in (*signature.args, *signature.kwonlyargs)]
    return positional, by_keyword, defaults_of(signature)


def spread(arguments: Arguments) -> Arguments:
    """From `(cls, args, kwargs)` to `(cls, *args, **kwargs)`."""
    match arguments.positional:
        case [cls, Seq() as listed, Map(origin=None) as named]:
            keywords = tuple((str(key), value) for key, value in named.entries.items() if value)
            return Arguments((cls, *listed.items), keywords, listed.is_open)
    return Arguments(arguments.positional[:1], more_positional=True, more_keywords=True)
