"""How a new process is started, which decides whether its arguments are pickled."""

import ast
from collections.abc import Iterator, Sequence

from lint_rules.dataflow.places import calls_with, guards, places_with, spellings
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.memo import memoised

DEFAULT, UNTOLD = "default", "unknown"  # in place of a start method
WITHOUT_FORK = ("spawn", "forkserver")
FORKING = ("fork", UNTOLD)  # for all that is known


def start_method(tracer: Tracer, context: ValueSource | None) -> str:
    """That of a context, or of its name."""
    if context is None or context.is_none or tracer.name_of(context) == "multiprocessing":
        return DEFAULT
    if isinstance(context.node, ast.Constant):
        return str(context.node.value)
    is_context = tracer.name_of(tracer.callee(context)) == "multiprocessing.get_context"
    return _chosen_by(tracer, context.expression) if is_context and context.expression else UNTOLD


def _chosen_by(tracer: Tracer, call: Expression) -> str:
    signature = ast.arguments([], [ast.arg("method")], None, [], [], None, [])
    chosen = tracer.bind(call, signature).given.get("method")
    return start_method(tracer, tracer.sole(call.at(chosen)) if chosen else None)


def may_force_fork(modules: Sequence[Module]) -> bool:
    return not methods_for(modules).issubset(WITHOUT_FORK)


def methods_for(modules: Sequence[Module]) -> set[str]:
    """Those that the default context may have in these files. Their code overrules the setting."""
    chosen = set[str]().union(*map(_chosen_for, modules)) - {DEFAULT}
    setting = modules[0].environment.start_method
    return chosen or set(WITHOUT_FORK if setting == "any" else [setting])


@memoised
def _chosen_for(module: Module) -> set[str]:
    """By itself, or by a file that runs before it. One that asks for the method sees to it."""
    if chosen := set_in(module):
        return chosen
    if any(calls_with(module.scope, spellings(module, "get_start_method"))):
        return {UNTOLD}
    return {method for earlier in run_before(module) for method in set_in(earlier)}


@memoised
def set_in(module: Module) -> set[str]:
    """The start methods that it sets for the whole program."""
    found = set()
    for call, place in calls_with(module.scope, spellings(module, "set_start_method")):
        tracer, site = Tracer(), Expression(call, place)
        if tracer.name_of(tracer.sole(site.called)) == "multiprocessing.set_start_method":
            is_partial = any(test.outcome and _is_macos(test.node) for test in guards(place))
            found.add(DEFAULT if is_partial else _chosen_by(tracer, site))
    return found


def _is_macos(test: ast.expr) -> bool:
    """What is chosen there alone leaves Linux with its default."""
    match test:
        case ast.BoolOp(ast.And(), operands):
            return any(map(_is_macos, operands))
        case ast.Compare(_, [ast.Eq()], [ast.Constant(str(name))]) | ast.Call(
            ast.Attribute(attr="startswith"), [ast.Constant(str(name))]
        ):
            return name.lower() == "darwin"
    return False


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
