"""What a value is made of within its own function. Syntax tells, and no other code is read.

That is many times quicker than the tracer, and so it decides what is worth tracing.
"""

import ast
from collections.abc import Iterable, Iterator

from lint_rules.dataflow import containers, reaching
from lint_rules.dataflow.places import Place
from lint_rules.dataflow.reaching import Bind
from lint_rules.dataflow.uses import arguments_of
from lint_rules.semantic import usage
from lint_rules.semantic.conventions import is_capitalized
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import last_name

_MAX_VARIABLES = 12
_PASS_ON = {"partial", "dict", "list", "tuple", "zip", "enumerate", "repeat", "product", "tqdm"}
_PASS_ON |= {"iter", "reversed", "cast", "delayed", "defaultdict", "deque", "map", "filter", "cls"}
_PASS_ON |= {"vectorize"}


def of(place: Place, nodes: Iterable[ast.expr]) -> Iterator[tuple[Place, ast.expr, Bind | None]]:
    """Each node that goes into the values. A variable comes with each bind that has no value."""
    pending = [(place, node) for node in nodes]
    variables = 0
    for at, node in pending:  # which grows
        if not isinstance(node, ast.Name):
            yield at, node, None
            pending += ((at, part) for part in parts_of(node))
        elif (variables := variables + 1) <= _MAX_VARIABLES:
            for bind in reaching.reaching(node.id, at):
                if bind.place and bind.value:
                    pending.append((bind.place, bind.value))
                else:
                    yield at, node, bind
            pending += ((item.place, item.node) for item in containers.added_to(node.id, at))


def parts_of(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Call(ast.Call() as called):  # delayed(task)(item)
            return [called, *arguments_of(node)]
        case ast.Call(ast.Lambda(body=body)):  # a field's `default_factory`
            return [body]
        case ast.Call(called):
            is_kept = last_name(called) in _PASS_ON or is_capitalized(last_name(called))
            return arguments_of(node) if is_kept else []
        case ast.Attribute(whole) | ast.Subscript(whole):
            return [whole]
        case ast.Compare() | ast.JoinedStr():
            return []
    parts = [*ast.iter_child_nodes(node), *(loop.iter for loop in getattr(node, "generators", ()))]
    return [part for part in parts if isinstance(part, ast.expr)]


def takers(place: Place, nodes: Iterable[ast.expr], *, with_self: bool) -> set[Function]:
    """The functions around a place whose parameters go into the values. `self` may be one."""
    found = set()
    for at, node, bind in of(place, nodes):
        owner = at.scope.owner if bind is reaching.ON_ENTRY else None
        while owner and last_name(node) not in owner.parameters:
            owner = owner.scope.owner
        if isinstance(owner, Function) and (with_self or not usage.is_receiver(node, at.scope)):
            found.add(owner)
    return found
