"""Whether what a call makes is started too: a `Process` or a `DataLoader` waits to be asked."""

import ast
from collections.abc import Iterator, Sequence

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.processes import main_guard, state
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import last_name, walk

_WALKERS = {"iter", "enumerate", "zip", "list", "tqdm"}


def is_launched(call: SinkCall) -> bool:
    """By the code on the way to it, outside any main guard. An executor's tasks have own calls."""
    if any(map(_is_kept_for_later, call.links, call.links[1:])):
        return False
    methods, made = call.sink.started_by, call.links[-1].node
    if not methods:
        return True
    for link in call.links:
        for place in places_with(link.place.scope, nested=False):
            is_later = place.part is link.place.part or reaching.leads_to(link.place, place)
            if is_later and not main_guard.is_guarded(place):
                asked = (Expression(node, place, link.calls) for node in _asked(place, methods))
                if any(source.node is made for at in asked for source in Tracer().trace(at)):
                    return True
    return False


def _is_kept_for_later(caller: Expression, inner: Expression) -> bool:
    """As in `rows = read()`, which runs nothing yet of a generator or a coroutine."""
    function = inner.place.scope.owner
    if not isinstance(function, Function) or not isinstance(caller.place.part, ast.Assign):
        return False
    is_suspended = function.is_generator or isinstance(function.block.head, ast.AsyncFunctionDef)
    return is_suspended and caller.place.part.value is caller.node


def _asked(place: Place, methods: Sequence[str]) -> Iterator[ast.expr]:
    """The objects on which a statement calls one of the methods."""
    iterates = "__iter__" in methods
    if iterates and place.block.keyword == "for" and isinstance(place.part, ast.expr):
        yield place.part
    for node in walk(place.part):
        match node:
            case ast.Call(ast.Attribute(owner, method)) if method in methods:
                yield owner
            case ast.comprehension(iter=whole) if iterates:
                yield whole
            case ast.Call(called) if iterates:
                call = state.call_of(Expression(node, place))
                is_user = call and call.function.name != "__init__" and _loops(call.function.nodes)
                yield from arguments_of(node) if is_user or last_name(called) in _WALKERS else ()


def _loops(nodes: list[ast.AST]) -> bool:
    return any(isinstance(node, ast.For | ast.comprehension) for node in nodes)
