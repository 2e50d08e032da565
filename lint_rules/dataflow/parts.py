"""Which other values a traced value takes along."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import containers
from lint_rules.dataflow.places import places_with
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import MAX_STEPS, Tracer
from lint_rules.models import value_models
from lint_rules.models.value_models import Transport
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import dotted_name, last_name, walk

_SPELLED_OUT = ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.DictComp
_CHANGERS = {*containers.REMOVERS, "set_params", "__dict__"}


def why_unknown(tracer: Tracer, source: ValueSource) -> str:
    """Of a source that has no model and is no instance. Empty if it is data, or has parts."""
    if source.parameter:
        return f"`{source.parameter.name}` is a parameter of `{source.parameter.function.symbol}`"
    if source.symbol or not source.expression or isinstance(source.node, _SPELLED_OUT):
        return ""
    maker = tracer.callee(source)
    is_known = value_models.holder(tracer.name_of(maker))
    return "" if is_known else maker.unknown or "a call or an operation is not followed"


def parts_of(tracer: Tracer, source: ValueSource) -> list[Expression]:
    """What goes wherever it goes. An instance's parts are up to its class."""
    if source.expression is None:
        return []
    parts: list[ast.expr] = []
    match source.node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            parts = items[:MAX_STEPS]
        case ast.Dict(keys, items):  # what a `**` gives may be replaced by what follows it
            pairs = enumerate(zip(keys[:MAX_STEPS], items, strict=False))
            parts = [item for n, (key, item) in pairs if key or n == len(keys) - 1]
        case ast.ListComp(item) | ast.SetComp(item) | ast.DictComp(value=item):
            parts = [item]
        case ast.Attribute(owner) if source.is_bound_method:
            parts = [owner]
        case ast.Call(called, given, named) if row := value_models.holder(tracer.maker_of(source)):
            kept = [ast.Starred(node) for node in given[:1]] if row.takes_items else given
            parts = [*kept[: row.positional], *(keyword.value for keyword in named)]
            parts += [called] if isinstance(called, ast.Call) else ()  # delayed(task)(item)
    return list(map(source.expression.at, parts))


def taken_along(tracer: Tracer, source: ValueSource, by: Transport) -> list[Expression]:
    """Its parts, and for a pickler that saves a function's code, what that captures."""
    captured = _captured_by(source) if by in ("cloudpickle", "dill") else []
    return [] if by == "copy" else parts_of(tracer, source) + captured


def is_altered(source: ValueSource) -> bool:
    """Whether a library's object may be changed through a variable that has held it."""
    for held in filter(None, source.trail if isinstance(source.node, ast.Call) else ()):
        places = places_with(held.use.place.scope, held.name)
        for node in (node for place in places for node in walk(place.part)):
            is_within = isinstance(node, ast.Attribute) and dotted_name(node).startswith(
                f"{held.name}."
            )
            if is_within and (
                last_name(node) in _CHANGERS or type(getattr(node, "ctx", None)) is not ast.Load
            ):
                return True
    return False


def _captured_by(source: ValueSource) -> list[Expression]:
    """The variables of enclosing functions that a lambda or a local function uses."""
    if isinstance(code := source.symbol, Function) and not source.owner:
        own, outer = set(code.parameters) | set(code.body.words), code.scope
        used = [(node, place) for place in places_with(code.body) for node in walk(place.part)]
    elif source.expression and isinstance(source.node, ast.Lambda):
        own, outer = set(), source.expression.place.scope
        used = [(node, source.expression.place) for node in walk(source.node.body)]
    else:
        return []
    calls = source.expression.calls if source.expression else ()
    read = {node.id: (node, place) for node, place in used if isinstance(node, ast.Name)}
    is_closure = outer.owner is not None and not outer.is_class
    free = (name for name in read if name not in own and is_closure and outer.own(name))
    return [Expression(*read[name], calls) for name in free]


def contents(tracer: Tracer, expression: Expression) -> Iterator[ValueSource]:
    """The sources of a value and of its parts, at any depth."""
    pending = tracer.trace(expression)[:]
    for source in pending:  # which grows, until the tracer's budget is spent
        yield source
        for part in parts_of(tracer, source):
            pending += source.govern(tracer.trace(part))
