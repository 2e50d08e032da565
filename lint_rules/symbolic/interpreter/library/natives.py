"""Methods that have no source: those of `object`, of built-in types, and of library models."""

import ast

from lint_rules.dataflow import field_types
from lint_rules.semantic import records
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.symbolic.interpreter.library import containers, reducers
from lint_rules.symbolic.interpreter.objects import (
    assignment,
    attributes,
    instances,
    mappings,
    operators,
    rebuilding,
    signatures,
    strings,
)
from lint_rules.symbolic.interpreter.objects.run import Raised, Run
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Const,
    Instance,
    Map,
    Native,
    Seq,
    Super,
    Unknown,
    Value,
    as_name,
    is_none,
    name_of,
    text_of,
)

_CONTAINERS = [f"builtins.{name}" for name in ("dict", "list", "set", "tuple", "frozenset")]


def call(run: Run, method: Native, arguments: Arguments) -> Value:
    owner, name = method.owner, method.name
    receiver, given = next(iter(arguments.positional), NONE), arguments.rest()
    if owner is None:
        is_hook = name == "__getattr__"
        return (
            _serve(run, receiver, given)
            if is_hook
            else containers.call_method(run, receiver, name, given)
        )
    if not owner.own(name):
        return _generated_init(run, owner, arguments)
    if name == "__new__":
        cls = run.class_of(receiver)
        return instances.blank(cls, given) if cls else Unknown()
    if (
        name in attributes.LOOKUP_HOOKS
        and not arguments.more_positional
        and not arguments.more_keywords
    ):
        return _lookup_hook(run, name, receiver, given)
    if not isinstance(receiver, Instance):
        is_container = isinstance(receiver, Map | Seq | Const | Unknown) and arguments.positional
        return containers.call_method(run, receiver, name, given) if is_container else Unknown()
    match name:
        case "__init__" if rebuilding.REPLAYS in owner.model.traits:
            return rebuilding.record(owner, receiver, given)
        case "__setstate__" if rebuilding.REPLAYS in owner.model.traits and given.positional:
            return rebuilding.replay(run, owner, receiver, given.positional[0])
        case "__init__":
            return _initialize(run, owner, receiver, given)
        case "__getattr__":
            return _serve(run, receiver, given)
        case "__getstate__":
            return reducers.state(run, owner, receiver)
        case "__setstate__":
            state = next(iter(given.positional), Unknown())
            if not is_none(state):  # which stands for a C base's state, that has no field in it
                mappings.merge(run, receiver.fields, operators.as_mapping(run, state))
            return NONE
        case "__reduce__" | "__reduce_ex__":
            return reducers.reduce(run, owner, name, receiver)
        case "with_traceback":
            return receiver
        case "__getnewargs__":
            return reducers.new_arguments(owner, receiver)
        case "__dir__" if owner.qualified_name == "builtins.object":
            attributes.get_or(run, receiver, Const("__dict__"), NONE)
            return Unknown(kind="list")
        case "__str__" if owner.qualified_name == "builtins.object":
            return strings.to_text(run, receiver, "r")
        case "__str__" if (
            isinstance(held := receiver.fields.entries.get("args"), Seq) and not held.is_open
        ):
            return strings.join([strings.to_text(run, item) for item in held.items])
        case "__repr__" | "__str__" | "__format__":
            return Unknown(kind="str")
    if owner.derives_from(*_CONTAINERS):
        return _container_method(run, receiver, name, given)
    return instances.opaque_call(
        run, given if owner.qualified_name.startswith("builtins.") else arguments
    )


def _lookup_hook(run: Run, hook: str, receiver: Value, given: Arguments) -> Value:
    if len(given.values) != attributes.LOOKUP_HOOKS[hook]:
        wanted = "the name and the value" if hook == "__setattr__" else "only the name"
        run.fail("TypeError", f"besides the object, `{hook}` takes {wanted}")
    name, value = (as_name(given.values[0]), given.values[1] if hook == "__setattr__" else None)
    if hook == "__getattribute__":
        return (
            attributes.lookup(run, receiver, name)
            if isinstance(receiver, Instance)
            else attributes.get(run, receiver, name)
        )
    if isinstance(receiver, Instance):
        assignment.store(run, receiver, name, value)
    else:
        assignment.assign(run, receiver, name, value)
    return NONE


def _serve(run: Run, receiver: Value, given: Arguments) -> Value:
    """A framework's `__getattr__` serves what its `__init__` and `__setattr__` have put away."""
    name = next(iter(given.positional), NONE)
    is_absent = run.is_missing(name)
    if isinstance(receiver, Instance) and (text := text_of(name)):
        held = receiver.fields
        is_gone = held.entries.get(text, NONE) is None and (
            held.home or not field_types.is_kept_apart(receiver.cls, text)
        )
        is_absent = is_absent or held.origin is None or bool(is_gone)
    if is_absent:
        raise run.no_attribute("")
    if isinstance(receiver, Instance) and records.is_private(receiver.cls, text_of(name) or ""):
        return instances.field_value(run, receiver.cls, text_of(name) or "", None)
    return Unknown()


def _initialize(run: Run, owner: Class, instance: Instance, given: Arguments) -> Value:
    instance.base_arguments = given
    if owner.derives_from("builtins.BaseException"):
        instances.set_exception_arguments(instance, given)
        instance.set_at["args"] = run.trace
    elif owner.derives_from("collections.defaultdict") and isinstance(instance.contents, Map):
        instance.contents.factory = next(iter(given.positional), None)
    elif isinstance(instance.contents, Map):
        containers.update(run, instance.contents, given)
    elif owner.qualified_name.startswith("builtins."):
        instance.contents = (
            Unknown() if given.values or given.more_positional else instance.contents
        )
    else:
        instance.set_at[""] = run.trace  # where the base has set its own fields
        is_known = instance.is_tracked and instance.fields.origin is None
        instances.lose_track(run, instance)
        if is_known and not given.more_keywords:
            instance.is_tracked, instance.fields.origin = True, instances.Inherited(instance.cls)
        if owner.model.members["__init__"] == "cooperates":
            following = attributes.get(run, Super(owner, instance), Const("__init__"))
            run.call(following, Arguments(more_positional=True, more_keywords=True))
    return NONE


def _container_method(run: Run, instance: Instance, name: str, given: Arguments) -> Value:
    try:
        return containers.call_method(run, instance.contents, name, given)
    except Raised as error:
        if (
            name != "__getitem__"
            or not error.is_a("KeyError")
            or not instance.cls.find("__missing__")
        ):
            raise
    return attributes.special(run, instance, "__missing__", *given.positional) or Unknown()


def _empty_default(run: Run, record: Class, name: str) -> Value | None:
    """For a constructor that is given no optional argument: a constant, or an empty list."""
    match records.default_of(record, name) if run.takes_defaults else None:
        case ast.Constant(value):
            return Const(value)
        case ast.Call(ast.Name("list"), []):
            return Seq("list")
    return None


def _generated_init(run: Run, owner: Class, arguments: Arguments) -> Value:
    """The `__init__` of a dataclass, or else that of an unknown base."""
    instance = next(iter(arguments.positional), None)
    if not isinstance(instance, Instance):
        return NONE
    if not isinstance(owner, SourceClass) or (options := owner.record_options) is None:
        instance.fields.entries.pop("args", None)
        return instances.opaque_call(run, arguments)
    given: dict[str, Value] = {}
    if not arguments.more_positional and (signature := records.generated_signature(owner)):
        signatures.bind(run, "__init__", signature, arguments, given)
        if run.rebuilds:
            rebuilding.note_call(run, "__init__", signature, arguments)
    followed = {
        name: held for name, held in given.items() if held.label is not None or run.rebuilds
    }
    set_field = assignment.store if options.get("frozen") else assignment.assign
    for record in reversed(owner.lineage):
        for name in record.declarations if record.is_record else ():
            value = followed.get(name) or _empty_default(run, owner, name) or Unknown()
            set_field(run, instance, name_of(name), value)
    attributes.special(
        run, instance, "__attrs_post_init__" if "attrs" in options else "__post_init__"
    )
    return NONE
