"""The step that asks an instance for a field that it has lost."""

from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import attributes
from lint_rules.symbolic.interpreter.objects.run import Question
from lint_rules.symbolic.interpreter.objects.values import ASKED, Const
from lint_rules.symbolic.results import Action


def fetch(name: str) -> Action:
    """Hand `__getattr__` a name that no field or data holds. It fails unless the hook serves it."""
    return Action("lookup", _fetch, (name,))


def _fetch(execution: ExecutionState, name: str) -> None:
    attributes.storage(execution.instance, name).entries[name] = None
    execution.question = Question(name, is_missing=True)
    attributes.call_hook(execution, execution.instance, "__getattr__", Const(name, ASKED))
