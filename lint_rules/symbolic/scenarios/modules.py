"""The step that asks a module for a name."""

from lint_rules.semantic.symbols import Symbol
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects.run import Compared
from lint_rules.symbolic.interpreter.objects.values import Arguments
from lint_rules.symbolic.results import UNKNOWN_NAME, Action, SingledOut


def probe_module(hook: Symbol) -> Action:
    """Hand a module's `__getattr__` a name that nothing has."""
    return Action("lookup", _probe, (hook,))


def _probe(execution: ExecutionState, hook: Symbol) -> None:
    function = execution.value_of(hook)
    try:
        execution.call(function, Arguments((execution.ask(UNKNOWN_NAME),)))
    finally:
        execution.tell(*(SingledOut(entry.name) for entry in execution.entries(Compared)))
