"""What an instance saves, asked of the simulator. That is imported only once it is needed."""

import ast
from collections.abc import Callable, Mapping, Sequence

from lint_rules.models.value_models import VALUE_MODELS, Transport, ValueModel
from lint_rules.semantic import patches, records
from lint_rules.semantic.classes import Member, SourceClass
from lint_rules.semantic.hooks import PICKLE_HOOKS, REBUILDERS, STATE_HOOKS
from lint_rules.symbolic.results import Action, Argument, Examined, Saved


def taken_apart(cls: SourceClass, kind: str) -> list[str] | None:
    """The fields that a sink copies one by one. None if it copies the instance as any other."""
    if kind == "fields" and cls.is_record:
        return list(records.stored_fields(cls))
    is_estimator = cls.find("get_params") is not None
    if kind != "parameters" or not is_estimator:
        return None
    signature = records.constructor_signature(cls)
    if signature is None or any(map(cls.find_source, ("get_params", "__sklearn_clone__"))):
        return []
    return [parameter.arg for parameter in (*signature.args[1:], *signature.kwonlyargs)]


def has_own_way(cls: SourceClass, by: Transport) -> bool:
    """Whether something other than its pickle hooks says what travels."""
    if cls.has_trait("wraps-methods") or cls.derives_from("builtins.type"):
        return True
    is_own = not _keeps_every_field(cls.find("__deepcopy__"))
    return by == "deepcopy" and (is_own or patches.may_gain(cls, "__deepcopy__"))


def _keeps_every_field(hook: Member | None) -> bool:
    """As that of `object` does, and that of pydantic."""
    return hook is None or not hook.owner.bases or hook.owner.model.state == "envelope"


def has_hook(cls: SourceClass) -> bool:
    """Whether it saves anything other than its fields: by a hook, or as its base does."""
    is_special = cls.derives_from(
        *VALUE_MODELS, "builtins.dict", "builtins.list", "builtins.BaseException"
    )
    return is_special or any(map(cls.find_source, (*PICKLE_HOOKS, *REBUILDERS)))


def construction(
    arguments: tuple[Argument, ...], models: Mapping[int | str, ValueModel | None]
) -> Action:
    from lint_rules.symbolic.scenarios import construct_with

    given = ((label, model) for label, model in models.items() if model or isinstance(label, str))
    return construct_with(arguments, tuple(given))


def saves(cls: SourceClass, arguments: tuple[Argument, ...], field: str, model: ValueModel) -> bool:
    """Whether such a value in that field is part of the state."""
    hooks = map(cls.find, STATE_HOOKS)
    if all(map(_keeps_every_field, hooks)) and not _is_intercepted(cls, field):
        is_patched = patches.is_reduced_elsewhere(cls) or patches.may_gain(cls, "__getstate__")
        return not is_patched
    steps = _filling(cls, arguments, field, model)
    return bool(saved_after(cls, steps, lambda saved: saved.given == field, on_every_path=True))


def may_sift_out(
    cls: SourceClass, arguments: tuple[Argument, ...], field: str, model: ValueModel
) -> bool:
    """Whether its own hook looks at such a value, and may then leave it out."""
    if not (field and any(map(cls.find_source, STATE_HOOKS))):
        return False
    from lint_rules.symbolic.scenarios import DUMP, WRITE, simulate

    paths = simulate(cls, *_filling(cls, arguments, field, model), DUMP, WRITE).paths
    is_examined = any(path.events_of(Examined) for path in paths)
    return is_examined and not saves(cls, arguments, field, model)


def _filling(
    cls: SourceClass, arguments: tuple[Argument, ...], field: str, model: ValueModel
) -> tuple[Action, Action]:
    """The steps to an instance with such a value in that field."""
    from lint_rules.symbolic.scenarios import BUILT, put, simulate

    start = construction(arguments, {})
    if not has_hook(cls) or simulate(cls, start).is_cut or not simulate(cls, start).paths:
        start = BUILT
    return start, put(field, model)


def _is_intercepted(cls: SourceClass, field: str) -> bool:
    """Whether a setter or a hook decides what is stored."""
    if cls.find_source("__setattr__"):
        return True
    if (member := cls.find_source(field)) is None or records.is_filled_by_name(cls):
        return False
    is_descriptor = isinstance(getattr(member.symbol, "value", None), ast.Call)
    return is_descriptor or bool(member.function and member.function.decorator_names)


def saved_after(
    cls: SourceClass,
    steps: Sequence[Action],
    is_wanted: Callable[[Saved], object],
    *,
    on_every_path: bool,
) -> list[Saved]:
    from lint_rules.symbolic.scenarios import DUMP, WRITE, simulate, thoroughly

    found = simulate(cls, *steps, DUMP, WRITE).events(Saved, is_wanted)
    if not (found and on_every_path):
        return found
    result = thoroughly(cls, *steps, DUMP, WRITE)
    for path in (path for path in result.paths if path.phase == "write"):
        fields = {saved.field for saved in path.events_of(Saved) if is_wanted(saved)}
        found = [saved for saved in found if saved.field in fields]
    return [] if result.is_cut else found
