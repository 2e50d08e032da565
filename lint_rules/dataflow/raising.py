"""The exceptions that a task may let out, by a `raise` in it or in what it calls."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import walk

MAX_FUNCTIONS = 30  # that are searched for one task


def raised_by(task: Expression) -> Iterator[Expression]:
    first = Tracer().sole(task).symbol
    functions = [first] if isinstance(first, Function) else []
    for function in functions:  # which grows
        for place in filter(_is_unguarded, places_with(function.body, nested=False)):
            if isinstance(place.part, ast.Raise) and isinstance(place.part.exc, ast.Call):
                yield Expression(place.part.exc, place)
            for call in (node for node in walk(place.part) if isinstance(node, ast.Call)):
                callee = _callee(call, function)
                if callee and callee not in functions and len(functions) < MAX_FUNCTIONS:
                    functions.append(callee)


def _is_unguarded(place: Place) -> bool:
    """A `with` may swallow an exception too, but seldom does."""
    return all(clause.keyword != "try" for clause in place.clauses)


def _callee(call: ast.Call, caller: Function) -> Function | None:
    cls = caller.scope.owner
    match call.func:
        case ast.Attribute(ast.Name(owner), name) if cls and [owner] == caller.parameters[:1]:
            callee = cls.attribute(name)
        case _:
            callee = caller.body.resolve(call.func)
    is_followed = isinstance(callee, Function) and not (
        callee.module.is_library or callee.decorator_names
    )
    return callee if is_followed and isinstance(callee, Function) else None
