"""Reading an attribute: `__getattribute__`, descriptors, the dict, the class, `__getattr__`."""

from lint_rules.models import value_models
from lint_rules.semantic import chains, fields, patches, records
from lint_rules.semantic.classes import Class, Member, SourceClass, UnknownClass, builtin
from lint_rules.semantic.scope import Assigned
from lint_rules.symbolic.interpreter.objects import instances, mappings
from lint_rules.symbolic.interpreter.objects.run import Missed, Opened, Raised, Run
from lint_rules.symbolic.interpreter.objects.values import (
    ASKED,
    NONE,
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
    kind_of,
    name_of,
    opaque,
    text_of,
)

ACCESSOR = "property"  # in place of a hook's name
LOOKUP_HOOKS = {"__getattribute__": 1, "__setattr__": 2, "__delattr__": 1}  # and their arguments
_BUILTIN_TYPES = {"dict": dict, "list": list, "tuple": tuple, "set": set, "str": str}


def get(run: Run, owner: Value, name: Value) -> Value:
    """`getattr(owner, name)`."""
    text = text_of(name)
    if type(owner) is Instance and text is not None:  # the most frequent
        return _of_instance(run, owner, name)
    found: Value | None
    if text is None:
        home = owner.fields.home if isinstance(owner, Instance) else None
        found = (
            None
            if run.is_missing(name)
            else Unknown(home=home and home.child(None, attribute=True))
        )
    elif isinstance(owner, Super):
        return _of_super(run, owner, text)
    elif isinstance(owner, Ref) and isinstance(owner.symbol, Class):
        return _of_class(run, owner.symbol, name)
    elif isinstance(owner, Unknown) and text == "__dict__":
        return owner.attributes
    elif isinstance(owner, Unknown) and owner.is_text and not hasattr("", text):
        raise run.error("AttributeError", f"'str' object has no attribute '{text}'")
    elif (
        isinstance(owner, Unknown) and name.role == ASKED and (known := _of_maker(run, owner, text))
    ):
        return known
    elif isinstance(owner, Unknown):
        inner = mappings.get(run, owner.attributes, name, testing=name.role == ASKED)
        found = derived([owner]) if inner and (owner.role or owner.source) else inner
    else:
        found = None if run.is_missing(name) else _of_other(run, owner, text)
    if found is None:
        raise run.no_attribute(text or "", owner)
    return found


def _of_maker(run: Run, owner: Unknown, name: str) -> Value | None:
    """A special method that the value's class is known to have."""
    if owner.maker is None or not name.endswith("__"):
        return None
    if name == "__deepcopy__" and owner.maker.qualified_name in value_models.MAKE_SELF_COPYING:
        return Bound(Native(name), owner)
    cls = run.class_of(Ref(owner.maker))
    found = find(run, cls, name) if cls else None
    return Bound(Native(name), owner) if found and found.owner.bases else None


def find(run: Run, cls: Class, name: str, after: Class | None = None) -> Member | None:
    """As `Class.find`, in the Python that is the target."""
    found = cls.find(name, after)
    is_newer = name == "__getstate__" and run.target < (3, 11) and found and not found.owner.bases
    return None if is_newer else found


def get_or(run: Run, owner: Value, name: Value, default: Value) -> Value:
    """`getattr(owner, name, default)`."""
    if isinstance(owner, Unknown) and owner.is_sequence:
        owner = Seq(owner.kind, is_open=True)
    if (
        isinstance(owner, Unknown)
        and mappings.get(run, owner.attributes, name, testing=True) is None
    ):
        return default
    try:
        return get(run, owner, as_name(name))
    except Raised as error:
        if not error.is_a("AttributeError"):
            raise
        return default


def _of_other(run: Run, owner: Value, name: str) -> Value | None:
    match owner:
        case Ref(symbol=symbol):
            return run.statics.get((symbol, name)) or run.value_of(symbol.attribute(name))
        case Const(value=bool()) if not name.endswith("__"):
            return Unknown()  # a comparison of arrays gives one, as in `(rows > 0).any()`
        case Const() | Seq() | Map():
            real = owner.value if isinstance(owner, Const) else _BUILTIN_TYPES[kind_of(owner)]
            return Bound(Native(name), owner) if hasattr(real, name) else None
        case Descriptor() if name in ("setter", "getter", "deleter"):
            return Bound(Builtin(_extend_property), owner, Const(name))
        case Bound(callee=callee):
            return _of_other(run, callee, name)
        case Func() if not name.endswith("__"):
            return owner.attributes.get(name) or run.statics.get((owner.symbol, name))
    return Unknown()


def _extend_property(run: Run, arguments: Arguments) -> Value:
    old, part, given, *_ = *arguments.positional, Unknown()
    assert isinstance(old, Descriptor)
    getter = given if text_of(part) == "getter" else old.function
    return Descriptor(old.kind, getter, given if text_of(part) == "setter" else old.setter)


def _of_instance(run: Run, instance: Instance, name: Value) -> Value:
    try:
        return call_hook(run, instance, "__getattribute__", name) or lookup(run, instance, name)
    except Raised as error:
        fallback = instance.cls.find("__getattr__") if error.is_a("AttributeError") else None
        if fallback is None:
            raise
    return run.call(bind(run, fallback, instance), Arguments((name,)), "__getattr__")


def call_hook(run: Run, instance: Instance, hook: str, *arguments: Value) -> Value | None:
    """Call an attribute hook, if the class has one in source."""
    member = instance.cls.find_source(hook)
    return member and run.call(bind(run, member, instance), Arguments(arguments), hook)


def special(run: Run, instance: Instance, method: str, *arguments: Value) -> Value | None:
    """Call a special method as an operator does, on the class alone. None if there is none."""
    member = instance.cls.find(method)
    if member is None:
        return derived(arguments) if instance.cls.unknown_bases else None
    return run.call(bind(run, member, instance), Arguments(arguments))


def lookup(run: Run, instance: Instance, name: Value) -> Value:
    """`object.__getattribute__`."""
    cls, text = instance.cls, text_of(name)
    if text is None:
        return get(run, instance, name)
    member = find(run, cls, text)
    if text == "__class__" and member and not isinstance(member.owner, SourceClass):
        return Ref(cls)
    if member is None and text == "__dict__" and cls.has_dict:
        return instance_dict(run, instance)
    if text in records.FIELD_TABLES and (table := _field_table(cls)):
        return table
    store = storage(instance, text)
    value = run.value_of(member) if member else None
    is_getter = isinstance(value, Descriptor) and value.kind in (
        "property",
        "cached",
        "custom",
        "data",
    )
    if is_getter and name.role == ASKED:
        return Unknown()  # what a property does is no fault of the hook that passed the name on
    if isinstance(value, Descriptor) and value.kind == "property":
        return run.call(value.function, Arguments((instance,)), ACCESSOR)
    if member and isinstance(value, Descriptor) and value.kind == "data":
        return bind(run, member, instance)
    if (stored := _stored(run, instance, store, name, member)) is not None:
        return stored
    if isinstance(value, Descriptor) and value.kind == "cached":
        result = run.call(value.function, Arguments((instance,)))
        if instance.cls.find_source("__getattribute__"):
            get(run, instance, name_of("__dict__"))  # as `cached_property` does
        store.entries[text] = result
        return result
    if member is not None:
        is_left_open = isinstance(store.origin, instances.Fields) and text not in store.entries
        is_placeholder = is_none(value) and is_left_open  # a subclass is meant to fill it in
        return Unknown() if is_placeholder else bind(run, member, instance)
    if (cls, text) in run.statics:
        return run.statics[cls, text]
    if patches.may_gain(cls, text):
        return unseen(cls, text)
    may_be_unseen = cls.unknown_bases or patches.may_gain_any(cls)
    if (
        may_be_unseen
        and name.role != ASKED
        and not text.endswith("__")
        and not fields.is_field(cls, text)
    ):
        return instances.unknown_method(run, instance) if cls.unknown_bases else Unknown()
    if name.role != ASKED:
        run.journal.append(Missed(text))
    raise run.no_attribute(text, instance)


def _field_table(cls: Class) -> Map | None:
    """The dict in which a library lists the fields that a class declares."""
    if not isinstance(cls, SourceClass) or cls.unknown_bases:
        return None
    table = Map()
    names = (name for name in records.stored_fields(cls) if not records.is_private(cls, name))
    table.entries = {name: opaque() for name in names}
    return table if table.entries else None


def _stored(
    run: Run, instance: Instance, store: Map, name: Value, member: Member | None
) -> Value | None:
    """What the instance holds. An open dict does not hide a class attribute without cause."""
    text = text_of(name) or ""
    if member is not None and text not in store.entries:
        is_data = isinstance(member.symbol, Assigned) or not isinstance(member.owner, SourceClass)
        stores = fields.stores(instance.cls, text) if store.origin and not is_data else ()
        is_data |= any(store.is_in_constructor for store in stores)  # over a `cached_property`, say
        if store.origin is None or not is_data or not fields.is_field(instance.cls, text):
            return None
    return mappings.get(run, store, name)


def storage(instance: Instance, name: str) -> Map:
    return instance.slots if name in instance.cls.all_slots else instance.fields


def instance_dict(run: Run, instance: Instance) -> Map:
    if fields.clashing_base(instance.cls):
        run.fail("TypeError", "this `__dict__` descriptor does not support the proxy")
    if instance.fields.home:
        run.journal.append(Opened(run.trace))
    return instance.fields


def bind(run: Run, member: Member, receiver: Value) -> Value:
    """A class attribute as it comes out when it is read from an instance, or from a class."""
    value = run.value_of(member)
    on_instance = isinstance(receiver, Instance)
    if isinstance(value, Descriptor):
        if value.kind == "static":
            return value.function
        if isinstance(value.function, Instance):
            arguments = (
                (receiver, Ref(receiver.cls))
                if isinstance(receiver, Instance)
                else (NONE, receiver)
            )
            return special(run, value.function, "__get__", *arguments) or Unknown()
        if value.kind == "class":
            return Bound(
                value.function, Ref(receiver.cls) if isinstance(receiver, Instance) else receiver
            )
        return run.call(value.function, Arguments((receiver,))) if on_instance else value
    if isinstance(value, Instance) and value.cls.find("__get__"):
        return Unknown()
    if on_instance and member.name != "__new__":
        if isinstance(value, Func | Native) or (isinstance(value, Builtin) and value.binds):
            return Bound(value, receiver)
        if isinstance(value, Unknown) and member.function and isinstance(receiver, Instance):
            return instances.unknown_method(run, receiver)
    return value


def _of_class(run: Run, cls: Class, name: Value) -> Value:
    text = text_of(name) or ""
    if (cls, text) in run.statics:
        return run.statics[cls, text]
    if text in ("__name__", "__qualname__"):
        return Unknown(kind="str")
    if text == "__module__" and isinstance(cls, SourceClass):
        return Const(cls.module.qualified_name)
    if text == "__dict__":
        return Map(instances.Namespace(cls))
    if text == "__init__":
        return _initializer(run, cls, cls.mro, None)
    if text in records.FIELD_TABLES and (table := _field_table(cls)):
        return table
    if member := find(run, cls, text):
        return bind(run, member, Ref(cls))
    has_metaclass = cls.any_base(patches.metaclass)
    may_exist = (
        cls.unknown_bases
        or has_metaclass
        or patches.may_gain(cls, text)
        or fields.is_slot(cls, text)
    )
    if run.is_missing(name) or not (may_exist or find(run, builtin("type"), text)):
        raise run.no_attribute(text)
    return run.statics.setdefault((cls, text), unseen(cls, text))


def unseen(cls: Class, name: str) -> Unknown:
    """A class attribute whose value no class body shows."""
    value = Unknown()
    value.is_patched = patches.is_shaped(cls, name)
    return value


def _of_super(run: Run, proxy: Super, name: str) -> Value:
    receiver = proxy.receiver
    cls = receiver.cls if isinstance(receiver, Instance) else run.class_of(receiver)
    if cls is None or proxy.after not in cls.mro:
        return Unknown()
    following = cls.mro[cls.mro.index(proxy.after) + 1 :]
    if name == "__init__":
        return _initializer(run, cls, following, receiver)
    member = find(run, cls, name, proxy.after)
    if (
        isinstance(chains.next_definition(following, name), UnknownClass)
        and name not in LOOKUP_HOOKS
    ):
        return instances.unknown_method(run, receiver, name)
    if member is not None:
        return bind(run, member, receiver)
    if name == "__dict__" and isinstance(receiver, Instance):
        return instance_dict(run, receiver)
    error = run.no_attribute(name)
    error.attribute, error.on_super = name, True
    raise error


def _initializer(run: Run, cls: Class, order: tuple[Class, ...], receiver: Value | None) -> Value:
    owner = chains.next_definition(order, "__init__")
    if owner is not None and (member := owner.own("__init__")):
        return bind(run, member, receiver or Ref(owner))
    generated = Native("__init__", owner)
    return Bound(generated, receiver) if receiver else generated


def allocate(run: Run, cls: Class, arguments: Arguments) -> Value:
    """`cls.__new__(cls, ...)`."""
    return run.call(get(run, Ref(cls), Const("__new__")), arguments.after(Ref(cls)))


def initialize(run: Run, instance: Instance, arguments: Arguments) -> None:
    run.call(_initializer(run, instance.cls, instance.cls.mro, instance), arguments)
