"""How a new process is started, which decides whether its arguments are pickled."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow.places import calls_with, places_with, spellings
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.memo import memoised

DEFAULT = "default"  # in place of a start method
WITHOUT_FORK = ("spawn", "forkserver")


def start_method(tracer: Tracer, context: ValueSource | None) -> str:
    """That of a context, or of its name. Empty if it cannot be told."""
    if context is None or context.is_none or tracer.name_of(context) == "multiprocessing":
        return DEFAULT
    if isinstance(context.node, ast.Constant):
        return str(context.node.value)
    is_context = tracer.name_of(tracer.callee(context)) == "multiprocessing.get_context"
    return _chosen_by(tracer, context.expression) if is_context and context.expression else ""


def _chosen_by(tracer: Tracer, call: Expression) -> str:
    signature = ast.arguments([], [ast.arg("method")], None, [], [], None, [])
    chosen = tracer.bind(call, signature).given.get("method")
    return start_method(tracer, tracer.sole(call.at(chosen)) if chosen else None)


@memoised
def may_force_fork(module: Module) -> bool:
    """Whether it sees to the start method itself, or a file that runs before it sets fork."""
    if not (chosen := _set_in(module)):
        if any(calls_with(module.scope, spellings(module, "get_start_method"))):
            return True
        chosen = {method for earlier in run_before(module) for method in _set_in(earlier)}
    return not chosen.issubset(WITHOUT_FORK)


@memoised
def _set_in(module: Module) -> set[str]:
    """The start methods that it sets for the whole program."""
    found = set()
    for call, place in calls_with(module.scope, spellings(module, "set_start_method")):
        tracer, site = Tracer(), Expression(call, place)
        if tracer.name_of(tracer.sole(site.called)) == "multiprocessing.set_start_method":
            found.add(_chosen_by(tracer, site))
    return found


def run_before(module: Module) -> Iterator[Module]:
    """Its packages, their `conftest.py`, and the project's modules that it imports."""
    symbols: list[Symbol] = []
    for level in range(1, module.qualified_name.count(".") + 2):
        around = ast.ImportFrom(None, [], level)
        symbols += (module.imported(around, ast.alias(name)) for name in ("__init__", "conftest"))
    for place in places_with(module.scope, "import", nested=False):
        if isinstance(place.part, ast.Import | ast.ImportFrom):
            symbols += (module.imported(place.part, alias) for alias in place.part.names)
    homes = (getattr(symbol, "module", symbol) for symbol in symbols)
    return (home for home in homes if isinstance(home, Module) and not home.is_library)
