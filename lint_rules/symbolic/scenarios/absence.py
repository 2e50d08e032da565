"""The step that asks an instance for a field that it has lost."""

from lint_rules.symbolic.execution import Stage
from lint_rules.symbolic.interpreter.objects import attributes
from lint_rules.symbolic.interpreter.objects.run import Question
from lint_rules.symbolic.interpreter.objects.values import ASKED, Const
from lint_rules.symbolic.results import Act


def fetch(name: str) -> Act:
    """Hand `__getattr__` a name that no field or data holds. It fails unless the hook serves it."""
    return Act("lookup", _fetch, (name,))


def _fetch(stage: Stage, name: str) -> None:
    attributes.storage(stage.instance, name).entries[name] = None
    stage.question = Question(name, is_missing=True)
    attributes.call_hook(stage, stage.instance, "__getattr__", Const(name, ASKED))
