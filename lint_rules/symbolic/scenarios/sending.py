"""The steps that bring about an instance as it is when it is sent to another process."""

from lint_rules.models.value_models import ValueModel
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import attributes
from lint_rules.symbolic.interpreter.objects.values import Arguments, Const, Unknown, Value, opaque
from lint_rules.symbolic.results import Action
from lint_rules.symbolic.scenarios import building

Given = ValueModel | tuple[object] | None
"""What is known of a value: its nature, the constant that it is, or nothing."""


def construct_with(*arguments: tuple[str, Given]) -> Action:
    """Call the class. Each argument has its keyword, an empty string, or `*` or `**`."""
    return Action("build", _construct, arguments)


def _construct(execution: ExecutionState, *arguments: tuple[str, Given]) -> None:
    keys = [key for key, _ in arguments]
    placed = arguments[: keys.index("*")] if "*" in keys else arguments
    positional = tuple(_value(given) for key, given in placed if not key)
    keywords = tuple((key, _value(given)) for key, given in arguments if key.isidentifier())
    building.construct(execution, Arguments(positional, keywords, "*" in keys, "**" in keys))


def hold(field: str, given: Given) -> Action:
    """A method has since put this in the field."""
    return Action("build", _hold, (field, given))


def _hold(execution: ExecutionState, field: str, given: Given) -> None:
    attributes.storage(execution.instance, field).entries[field] = _value(given)


def _value(given: Given) -> Value:
    if not isinstance(given, ValueModel):
        return Const(given[0]) if given else Unknown()
    value = opaque()
    value.model, value.assumed = given, {"is None": False, "is true": True}
    return value
