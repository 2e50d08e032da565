"""Setting and deleting attributes: `__setattr__`, data descriptors, slots and the dict."""

import ast

from lint_rules.models.libraries import NO_MODEL
from lint_rules.semantic.classes import (
    Class,
    Member,
    ModelledClass,
    SourceClass,
    UnknownClass,
    builtin,
)
from lint_rules.symbolic.interpreter.objects import attributes, instances, mappings, operators
from lint_rules.symbolic.interpreter.objects.run import Raised, Run
from lint_rules.symbolic.interpreter.objects.values import (
    ASKED,
    Arguments,
    Descriptor,
    Func,
    Instance,
    Ref,
    SourceFunc,
    Unknown,
    Value,
    is_none,
    kind_of,
    same,
    text_of,
)
from lint_rules.syntax.memo import memoised


def assign(run: Run, owner: Value, name: Value, value: Value | None) -> None:
    """`setattr(owner, name, value)`, or with None `delattr`."""
    if isinstance(owner, Instance):
        hook, arguments = (
            ("__delattr__", (name,)) if value is None else ("__setattr__", (name, value))
        )
        _refuse_if_frozen(run, owner.cls, text_of(name) or "")
        if text_of(name) is None or attributes.call_hook(run, owner, hook, *arguments) is None:
            store(run, owner, name, value)
    elif isinstance(owner, Unknown):
        mappings.put(run, owner.attributes, name, value)
    elif isinstance(owner, Ref) and value is not None:
        run.changes += not same(run.statics.get((owner.symbol, text_of(name))), value)
        run.statics[owner.symbol, text_of(name)] = value
    elif isinstance(owner, SourceFunc):
        run.statics[owner.symbol, text_of(name)] = value or Unknown()
    elif isinstance(owner, Func):
        owner.attributes[text_of(name)] = value
    elif is_none(owner):
        raise run.no_attribute("", owner)


def _refuse_if_frozen(run: Run, cls: Class, name: str) -> None:
    """A frozen dataclass guards every name of its own instances, and its fields in a subclass."""
    is_guarded = name and cls.any_base(_is_frozen) and not cls.find_source("__setattr__")
    if is_guarded and any(
        base.is_frozen and (base is cls or name in base.declarations) for base in cls.lineage
    ):
        kind = ModelledClass(
            "dataclasses.FrozenInstanceError", NO_MODEL, [builtin("AttributeError")]
        )
        error = Raised(kind, run.trace, f"cannot assign to field '{name}'")
        error.is_explicit = True
        raise error


@memoised
def _is_frozen(cls: SourceClass) -> bool:
    return cls.is_frozen


def store(run: Run, instance: Instance, name: Value, value: Value | None) -> None:
    """`object.__setattr__`, or with None `object.__delattr__`."""
    text = text_of(name)
    instance.set_at[text or ""] = run.trace
    if text is None:
        mappings.put(run, instance.fields, name, value)
        instances.lose_track(run, instance)
    elif text == "__class__" and value is not None:
        run.changes += 1
        instance.cls = run.class_of(value) or UnknownClass("?")
    elif text == "__dict__" and value is not None:
        run.changes += 1
        instance.fields = operators.as_mapping(run, value)
    elif value and kind_of(value) not in ("", "int", "bool") and _takes_numbers(instance.cls, text):
        run.fail("TypeError", "an integer is required")
    elif (descriptor := _data_descriptor(run, instance.cls.find(text))) is None:
        target = attributes.storage(instance, text)
        has_room = instance.cls.has_dict or instance.cls.any_base(_has_untold_slots)
        if target is instance.fields and not has_room:
            raise run.no_attribute(text)
        if value is None and mappings.get(run, target, name) is None:
            raise run.no_attribute(text, instance)
        mappings.put(run, target, name, value)
    elif (
        isinstance(descriptor, Descriptor)
        and descriptor.setter
        and value is not None
        and name.role != ASKED
    ):
        run.call(descriptor.setter, Arguments((instance, value)), attributes.ACCESSOR)
    elif (
        isinstance(descriptor, Descriptor)
        and isinstance(descriptor.function, Instance)
        and value is not None
        and name.role != ASKED
    ):
        attributes.special(run, descriptor.function, "__set__", instance, value)
    else:
        instances.lose_track(run, instance)


def _takes_numbers(cls: Class, name: str) -> bool:
    member = cls.find(name)
    return member is not None and name in member.owner.model.numbers


def _data_descriptor(run: Run, member: Member | None) -> Value | None:
    """The class attribute, if it takes over assignments or may do so."""
    if member is None:
        return None
    match value := run.value_of(member):
        case Descriptor(kind="property" | "data"):
            return value
        case Instance() if value.cls.find("__set__"):
            return value
        case Unknown() if member.function:  # behind a decorator that cannot be followed
            return value
    return None


def _has_untold_slots(cls: SourceClass) -> bool:
    member = cls.own("__slots__")
    listed = getattr(member.symbol, "value", None) if member else ast.Tuple([])
    return not isinstance(listed, ast.Tuple | ast.List)
