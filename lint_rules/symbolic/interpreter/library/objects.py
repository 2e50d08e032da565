"""Functions that look into objects, copy them or make them."""

from lint_rules.semantic import patches
from lint_rules.semantic.classes import Class, builtin
from lint_rules.symbolic.interpreter.library import containers
from lint_rules.symbolic.interpreter.library.registry import implements
from lint_rules.symbolic.interpreter.objects import (
    assignment,
    attributes,
    instances,
    operators,
    signatures,
)
from lint_rules.symbolic.interpreter.objects.run import Run
from lint_rules.symbolic.interpreter.objects.values import (
    FALSE,
    NONE,
    TRUE,
    Arguments,
    Bound,
    Builtin,
    Const,
    Descriptor,
    Func,
    Instance,
    Map,
    Native,
    Ref,
    Seq,
    Super,
    Unknown,
    Value,
    as_name,
    derived,
    is_none,
    key_of,
    kind_of,
    name_of,
    opaque,
    text_of,
)


@implements("getattr")
def _get_attribute(run: Run, owner: Value, name: Value, default: Value | None = None) -> Value:
    if default is None:
        return attributes.get(run, owner, name if isinstance(owner, Unknown) else as_name(name))
    return attributes.get_or(run, owner, name, default)


@implements("hasattr")
def _has_attribute(run: Run, owner: Value, name: Value) -> Value:
    absent = Unknown()
    if isinstance(owner, Ref) and not isinstance(owner.symbol, Class):
        owner = operators.as_data(run, owner)
    if text_of(name) is None and not isinstance(owner, Unknown) and not run.is_missing(name):
        return Const(run.choose())
    return FALSE if attributes.get_or(run, owner, name, absent) is absent else TRUE


@implements("setattr")
def _set_attribute(run: Run, owner: Value, name: Value, value: Value) -> Value:
    assignment.assign(run, owner, as_name(name), value)
    return NONE


@implements("delattr")
def _delete_attribute(run: Run, owner: Value, name: Value) -> Value:
    assignment.assign(run, owner, as_name(name), None)
    return NONE


@implements("vars")
def _vars(run: Run, owner: Value) -> Value:
    name, absent = name_of("__dict__"), Unknown()
    found = (
        attributes.get_or(run, owner, name, absent)
        if isinstance(owner, Instance)
        else attributes.get(run, owner, name)
    )
    return run.fail("TypeError", "the object has no `__dict__`") if found is absent else found


@implements("exec", whole=True)
def _exec(run: Run, arguments: Arguments) -> Value:
    """The code may change whatever its caller can reach."""
    instances.opaque_call(run, Arguments((*arguments.values, *run.frame.variables.values())))
    return NONE


@implements("dir")
def _dir(run: Run, owner: Value) -> Value:
    listed = attributes.special(run, owner, "__dir__") if isinstance(owner, Instance) else None
    listed = listed and operators.as_data(run, listed)
    return listed if isinstance(listed, Seq) else Unknown(kind="list")


@implements("super")
def _super(run: Run, after: Value | None = None, receiver: Value | None = None) -> Value:
    cls = run.frame.scope.enclosing_class if after is None else run.class_of(after)
    receiver = receiver or next(iter(run.frame.arguments), None)
    return Super(cls, receiver) if isinstance(cls, Class) and receiver else Unknown()


@implements("type")
def _type(run: Run, value: Value) -> Value:
    if isinstance(value, Instance):
        return Ref(value.cls)
    if kind_of(value) in ("str", "int", "list", "dict", "tuple", "set"):
        return Ref(builtin(kind_of(value)))
    return (
        attributes.get(run, value, Const("__class__")) if isinstance(value, Unknown) else Unknown()
    )


@implements("isinstance")
def _is_instance(run: Run, value: Value, wanted: Value) -> Value:
    options = wanted.items if isinstance(wanted, Seq) else [wanted]
    classes = [cls for option in options if (cls := run.class_of(option))]
    actual = _class_of_value(run, value)
    if actual is not None:
        if any(actual.derives_from(cls.qualified_name) for cls in classes):
            return TRUE
        if (
            len(classes) == len(options)
            and not actual.unknown_bases
            and all(map(_is_nominal, classes))
        ):
            if isinstance(value, Instance):  # which is given a second chance
                attributes.get_or(run, value, name_of("__class__"), NONE)
            return FALSE
    # Plain data is seldom an instance of a class that cannot be resolved, such as `MethodType`.
    is_unresolved = not classes and all(isinstance(option, Ref) for option in options)
    is_guess = is_unresolved and bool(kind_of(value))
    if isinstance(value, Unknown):
        answer = run.assume(value, ("is a", key_of(wanted)), is_guess or value.is_opaque)
        if answer:
            value.assumed["is None"] = False
        return Const(answer)
    return Const(run.choose(is_guess or bool(value.role)))


def _is_nominal(cls: Class) -> bool:
    """Whether only its own subclasses pass `isinstance`."""
    return not cls.qualified_name.startswith(
        ("_collections_abc.", "numbers.", "typing.")
    ) and not cls.derives_from("typing.Protocol")


def _class_of_value(run: Run, value: Value) -> Class | None:
    if isinstance(value, Instance):
        return value.cls
    if isinstance(value, Descriptor) and value.kind == "property":
        return builtin("property")
    kind = kind_of(value)
    if kind == "NoneType" or isinstance(value, Func | Bound | Builtin | Native):
        return builtin("object")
    is_exact = (
        kind in ("str", "bytes", "int", "bool", "float")
        or isinstance(value, Map)
        or (isinstance(value, Unknown) and value.is_sequence)
        or (isinstance(value, Seq) and (kind == "tuple" or not value.model))
    )
    return builtin(kind) if is_exact else None


@implements("callable")
def _callable(run: Run, value: Value) -> Value:
    if isinstance(value, Unknown) and not value.kind:
        return Const(run.assume(value, "is callable"))
    if isinstance(value, Instance):
        return Const(value.cls.find("__call__") is not None)
    return Const(not kind_of(value))


@implements("len")
def _length(run: Run, value: Value) -> Value:
    if isinstance(value, Instance):
        return attributes.special(run, value, "__len__") or Unknown(kind="int")
    return containers.length(run, value)


@implements("bool")
def _bool(run: Run, value: Value = FALSE) -> Value:
    return Const(operators.truth(run, value))


@implements("id", "hash")
def _identity(run: Run, value: Value) -> Value:
    return Unknown(kind="int")


@implements("copy.copy")
def _copy(run: Run, value: Value) -> Value:
    if (copy := _through_hook(run, value, "__copy__")) is not None:
        return copy
    if isinstance(value, Map | Unknown):
        return value.shallow_copy()
    if isinstance(value, Seq):
        return Seq(value.kind, value.items, value.is_open)
    return value if isinstance(value, Const) else Unknown()


@implements("copy.deepcopy")
def _deep_copy(run: Run, value: Value, memo: Value = NONE) -> Value:
    if value.model and value.model.is_refused_by("deepcopy"):
        run.fail("TypeError", f"{value.model.noun} cannot be copied")
    if (own := _through_hook(run, value, "__deepcopy__", memo)) is not None:
        return own
    copy = derived([value], kind_of(value))
    copy.copy_of = value
    return value if isinstance(value, Const) else copy


def _through_hook(run: Run, value: Value, hook: str, *given: Value) -> Value | None:
    """Only the scenario's own instance is copied for real, as that may lead back to its hooks."""
    if not isinstance(value, Instance) or value is not run.subject:
        return None
    is_switched_off = hook == "__deepcopy__" and is_none(value.fields.entries.get(hook))
    if value.cls.find_source(hook) and not is_switched_off:
        return attributes.special(run, value, hook, *given)
    if value.cls.find_source("__getstate__") and not any(
        map(value.cls.find_source, patches.REDUCERS)
    ):
        attributes.special(run, value, "__getstate__")
    return None


@implements("copyreg.__newobj__", whole=True)
def _new_object(run: Run, arguments: Arguments) -> Value:
    cls = run.class_of(arguments.positional[0]) if arguments.positional else None
    return attributes.allocate(run, cls, arguments.rest()) if cls else Unknown()


@implements("copyreg.__newobj_ex__", whole=True)
def _new_object_with_keywords(run: Run, arguments: Arguments) -> Value:
    return _new_object(run, signatures.spread(arguments))


@implements("copyreg._reconstructor", whole=True)
def _reconstruct(run: Run, arguments: Arguments) -> Value:
    cls = run.class_of(arguments.positional[0]) if arguments.positional else None
    return instances.blank(cls, Arguments()) if cls else Unknown()


@implements("contextlib.suppress", whole=True)
def _suppress(run: Run, arguments: Arguments) -> Value:
    return Seq("tuple", arguments.positional)


@implements("__import__", "importlib.import_module", whole=True)
def _import(run: Run, arguments: Arguments) -> Value:
    if arguments.positional and run.is_missing(arguments.positional[0]):
        error = run.error("ModuleNotFoundError", "there is no such module")
        error.value = opaque()
        error.value.attributes.entries["name"] = opaque()  # which may equal the asked name
        raise error
    return Unknown()


@implements("dataclasses.replace", whole=True)
def _replace(run: Run, arguments: Arguments) -> Value:
    """A shallow copy, which still shares the other fields of a watched object's part."""
    match arguments.positional:
        case [Unknown() as record] if record.home and not arguments.more_keywords:
            copy = record.shallow_copy()
            copy.attributes.entries.update(arguments.keywords)
            return copy
    return instances.opaque_call(run, arguments)
