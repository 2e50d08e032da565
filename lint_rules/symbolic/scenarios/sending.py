"""The steps that bring about an instance as it is at a sink, and list what it saves."""

from collections.abc import Iterable, Iterator

from lint_rules.models import value_models
from lint_rules.models.value_models import ValueModel
from lint_rules.semantic import names
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.hooks import STATE_HOOKS
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.library import registry
from lint_rules.symbolic.interpreter.objects import assignment, attributes
from lint_rules.symbolic.interpreter.objects.values import (
    Arguments,
    Bound,
    Const,
    Instance,
    Map,
    Ref,
    Seq,
    Unknown,
    Value,
)
from lint_rules.symbolic.results import ANY_ARGUMENTS, Action, Argument, Examined, Saved
from lint_rules.symbolic.scenarios import building
from lint_rules.symbolic.traces import CallTrace

Models = tuple[tuple[int | str, ValueModel | None], ...]
"""What is more than data: among the arguments by position, and among the fields by name."""


def construct_with(arguments: tuple[Argument, ...], models: Models) -> Action:
    """Call the class, and then put things in the fields that `models` names."""
    if arguments == ANY_ARGUMENTS and not models:
        return building.CONSTRUCT  # which other scenarios share
    return Action("build", _construct, (arguments, models))


def _construct(execution: ExecutionState, arguments: tuple[Argument, ...], models: Models) -> None:
    given = {label: _given(label, model) for label, model in models}
    keys = [argument.key for argument in arguments]
    values = [
        Const(argument.constant[0]) if argument.constant else given.get(position) or _object()
        for position, argument in enumerate(arguments)
    ]
    placed = keys[: keys.index("*")] if "*" in keys else keys
    positional = tuple(value for key, value in zip(placed, values, strict=False) if not key)
    keywords = tuple(pair for pair in zip(keys, values, strict=True) if pair[0].isidentifier())
    building.construct(execution, Arguments(positional, keywords, "*" in keys, "**" in keys))
    for field in (label for label in given if isinstance(label, str)):
        attributes.storage(execution.instance, field).entries[field] = given[field]


def put(field: str, model: ValueModel) -> Action:
    """Store such a value in a field."""
    return Action("build", _put, (field, model))


def _put(execution: ExecutionState, field: str, model: ValueModel) -> None:
    store = assignment.store if execution.cls.any_base(_is_frozen) else assignment.assign
    store(execution, execution.instance, Const(field), _given(field, model))
    execution.has_examined = False


def _is_frozen(cls: SourceClass) -> bool:
    return cls.is_frozen


def _given(label: int | str, model: ValueModel | None) -> Value:
    if model is None:
        return Unknown()
    value = _object()
    value.model, value.label, value.is_opaque = model, label, True
    return value


def _object() -> Unknown:
    """An argument that is given is taken to be no None, for which a fallback would be made."""
    value = Unknown()
    value.assumed = {"is None": False, "is true": True}
    return value


def _write(execution: ExecutionState) -> None:
    original, saved = execution.instance, execution.saved
    assert isinstance(saved, Seq)
    # The items come from iterators, which are not pickled themselves.
    items = (part for iterator in saved.items[3:5] for part in _parts(iterator))
    execution.tell(*_saved(execution, [*saved.items[:3], *items], {None, original}))
    if execution.has_examined:
        execution.tell(Examined())
    is_whole = not any(map(original.cls.find_source, STATE_HOOKS))
    for base in original.cls.mro[1:] if is_whole and original.base_arguments else ():
        if (model := value_models.VALUE_MODELS.get(base.qualified_name)) and model.error:
            execution.tell(Saved("", original.set_at.get("", CallTrace()), model))  # as `Thread`


def _saved(
    execution: ExecutionState, values: Iterable[Value | None], seen: set[Value | None]
) -> Iterator[Saved]:
    """Whatever is more than data among the values, taken out of its containers."""
    original = execution.instance
    held = {**original.slots.entries, **original.fields.entries}
    fields = {id(value): name for name, value in held.items() if isinstance(name, str)}
    pending = [("", value) for value in values]
    for field, value in pending:  # which grows
        if value is None or value in seen:
            continue
        seen.add(value)
        field = field or fields.get(id(value), "")
        trace = value.made or original.set_at.get(field, CallTrace())
        if (model := _model_of(execution, value)) and model.error:
            yield Saved(field, trace, model, value.label)
        elif isinstance(value, Instance) and isinstance(value.cls, SourceClass):
            if value.arguments and not value.cls.module.is_library:
                arguments = tuple(_arguments(execution, value.arguments, seen))
                yield Saved(field, trace, cls=value.cls, arguments=arguments)
        else:
            pending += ((field, part) for part in _parts(value))


def _arguments(
    execution: ExecutionState, given: Arguments, seen: set[Value | None]
) -> Iterator[Argument]:
    for key, value in (*(("", value) for value in given.positional), *given.keywords):
        if isinstance(value, Const) and isinstance(value.value, str | int | float | None):
            yield Argument(key, (value.value,))
        else:
            yield Argument(key, holds=tuple(_saved(execution, [value], seen)))
    if given.more_positional:
        yield Argument("*")
    if given.more_keywords:
        yield Argument("**")


def _model_of(execution: ExecutionState, value: Value) -> ValueModel | None:
    if isinstance(value, Ref) and not registry.is_implemented(name := value.symbol.qualified_name):
        is_module = names.is_module(execution.frame.scope.module, value.symbol)
        return (
            value_models.MODULE if is_module else value_models.NAMED_VALUES.get(name) or value.model
        )
    return value.model


def _parts(value: Value) -> Iterable[Value | None]:
    match value:
        case Map():
            return *value.entries.values(), value.factory
        case Seq():
            return value.items
        case Bound(leading=[Instance(), *_]):
            return ()  # a method, which is pickled by its name
        case Bound():
            return value.callee, *value.leading, *(given for _, given in value.keywords)
    return ()


WRITE = Action("write", _write)
"""After `DUMP`: tell what is saved. Whether that can be pickled is for the payload to judge."""
