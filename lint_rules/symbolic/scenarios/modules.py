"""The step that asks a module for a name."""

from lint_rules.semantic.symbols import Symbol
from lint_rules.symbolic.execution import Stage
from lint_rules.symbolic.interpreter.objects.run import Compared
from lint_rules.symbolic.interpreter.objects.values import Arguments
from lint_rules.symbolic.results import UNKNOWN_NAME, Act, SingledOut


def probe_module(hook: Symbol) -> Act:
    """Hand a module's `__getattr__` a name that nothing has."""
    return Act("lookup", _probe, (hook,))


def _probe(stage: Stage, hook: Symbol) -> None:
    function = stage.value_of(hook)
    try:
        stage.call(function, Arguments((stage.ask(UNKNOWN_NAME),)))
    finally:
        stage.tell(*(SingledOut(each.name) for each in stage.entries(Compared)))
