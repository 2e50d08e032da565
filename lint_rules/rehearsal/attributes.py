"""Python's attribute protocol: `__getattribute__`, descriptors, the instance dict, the class, `__getattr__`."""

from __future__ import annotations

import ast

from lint_rules.model import chains, fields, patches
from lint_rules.model.classes import Class, Member, SourceClass, UnknownClass
from lint_rules.model.scope import attribute_of
from lint_rules.model.symbols import Assigned
from lint_rules.rehearsal import calls, containers, described, instances, mappings, names, operators
from lint_rules.rehearsal.run import Raised, Run
from lint_rules.rehearsal.values import (
    ASKED,
    NAME,
    Arguments,
    Bound,
    Builtin,
    Const,
    Descriptor,
    Func,
    Instance,
    Map,
    Ref,
    Seq,
    Super,
    Unknown,
    Value,
    derived,
    is_none,
    text_of,
)

_BUILTIN_TYPES = {"dict": dict, "list": list, "tuple": tuple, "set": set, "str": str}


def name_of(text: str) -> Const:
    return Const(text, NAME)


def get(run: Run, owner: Value, name: Value) -> Value:
    """`getattr(owner, name)`."""
    text = text_of(name)
    if text is None:
        if run.is_missing(name):
            raise run.no_attribute("")
        return Unknown(home=owner.fields.home.child(None, True) if _is_live(owner) else None)
    if isinstance(owner, Instance):
        return _of_instance(run, owner, name)
    if isinstance(owner, Super):
        return _of_super(run, owner, text)
    if isinstance(owner, Ref):
        if isinstance(owner.symbol, Class) or (name.role == ASKED and operators.class_of(run, owner)):
            return _of_class(run, operators.class_of(run, owner) or owner.symbol, name)
        if not run.is_missing(name):
            return run.statics.get((owner.symbol, text)) or names.value_of(run, attribute_of(owner.symbol, text))
    elif isinstance(owner, Unknown):
        if text == "__dict__":
            return owner.attributes
        if found := mappings.get(run, owner.attributes, name):
            return found if not (owner.role or owner.source) else derived([owner])
    elif isinstance(owner, Const | Seq | Map):
        real = owner.value if isinstance(owner, Const) else _BUILTIN_TYPES[operators.kind_of(owner)]()
        if not run.is_missing(name) and hasattr(real, text):
            return Builtin(lambda arguments: containers.call_method(run, owner, text, arguments))
    elif isinstance(owner, Descriptor) and text in ("setter", "getter", "deleter"):
        return Builtin(lambda arguments: _extend_property(owner, text, arguments))
    elif isinstance(owner, Bound):
        return get(run, owner.callee, name)
    elif isinstance(owner, Func) and not text.endswith("__"):
        if found := owner.attributes.get(text):
            return found
    elif not run.is_missing(name):
        return Unknown()
    raise run.no_attribute(text)


def _is_live(owner: Value) -> bool:
    return isinstance(owner, Instance) and owner.fields.home is not None


def _extend_property(old: Descriptor, part: str, arguments: Arguments) -> Value:
    given = arguments.positional[0] if arguments.positional else Unknown()
    return Descriptor(old.kind, given if part == "getter" else old.function, given if part == "setter" else old.setter)


def _of_instance(run: Run, instance: Instance, name: Value) -> Value:
    try:
        return call_hook(run, instance, "__getattribute__", name) or lookup(run, instance, name)
    except Raised as error:
        fallback = instance.cls.find("__getattr__") if error.is_a("AttributeError") else None
        if fallback is None or text_of(name) in run.turned_away:
            raise
    return calls.call(run, bind(run, fallback, instance), Arguments((name,)), "__getattr__")


def call_hook(run: Run, instance: Instance, hook: str, *arguments: Value) -> Value | None:
    """Call an attribute hook, if the class has one in source."""
    member = instance.cls.find(hook)
    if member is None or not isinstance(member.owner, SourceClass):
        return None
    return calls.call(run, bind(run, member, instance), Arguments(arguments), hook)


def special(run: Run, instance: Instance, method: str, *arguments: Value) -> Value | None:
    """Call a special method as an operator does, on the class alone. None if there is none."""
    member = instance.cls.find(method)
    if member is None:
        return derived(arguments) if instance.cls.unknown_bases else None
    return calls.call(run, bind(run, member, instance), Arguments(arguments))


def lookup(run: Run, instance: Instance, name: Value) -> Value:
    """`object.__getattribute__`."""
    cls, text = instance.cls, text_of(name)
    if text is None:
        return get(run, instance, name)
    member = cls.find(text)
    if text == "__class__" and member and not isinstance(member.owner, SourceClass):
        return Ref(cls)
    if member is None and text == "__dict__" and cls.has_dict:
        return instance_dict(run, instance)
    store = storage(instance, text)
    value = names.member_value(run, member) if member else None
    is_getter = isinstance(value, Descriptor) and value.kind in ("property", "cached")
    if is_getter and name.role == ASKED:
        return Unknown()  # what a property does is no fault of the hook that passed the name on
    if isinstance(value, Descriptor) and value.kind == "property":
        return calls.call(run, value.function, Arguments((instance,)))
    if (stored := _stored(run, instance, store, name, member)) is not None:
        return stored
    if isinstance(value, Descriptor) and is_getter:
        result = calls.call(run, value.function, Arguments((instance,)))
        store.entries[text] = result
        return result
    if member is not None:
        is_placeholder = is_none(value) and isinstance(store.origin, instances.Fields) and text not in store.entries
        return Unknown() if is_placeholder else bind(run, member, instance)  # a subclass is meant to fill it in
    if (cls, text) in run.statics:
        return run.statics[cls, text]
    if patches.may_gain(cls, text):
        return Unknown()
    if cls.unknown_bases and name.role != ASKED and not text.endswith("__") and not fields.is_field(cls, text):
        return described.unknown_method(run, instance)
    if name.role != ASKED:
        run.absent.append(text)
    raise run.no_attribute(text, instance)


def _stored(run: Run, instance: Instance, store: Map, name: Value, member: Member | None) -> Value | None:
    """What the instance itself holds. An open dict is not taken to hide a class attribute without cause."""
    text = text_of(name) or ""
    if member is not None and text not in store.entries:
        is_data = isinstance(member.symbol, Assigned) or not isinstance(member.owner, SourceClass)
        if store.origin is None or not is_data or not fields.is_field(instance.cls, text):
            return None
    return mappings.get(run, store, name)


def storage(instance: Instance, name: str) -> Map:
    return instance.slots if fields.is_slot(instance.cls, name) else instance.fields


def instance_dict(run: Run, instance: Instance) -> Map:
    if instances.clashing_base(instance.cls):
        run.fail("TypeError", "this `__dict__` descriptor does not support the proxy")
    if instance.fields.home:
        run.dict_reads.append(run.trail)
    return instance.fields


def bind(run: Run, member: Member, receiver: Value) -> Value:
    """A class attribute as it comes out when it is read from an instance, or from a class."""
    value = names.member_value(run, member)
    on_instance = isinstance(receiver, Instance)
    if isinstance(value, Descriptor):
        if value.kind == "static":
            return value.function
        if value.kind == "class":
            return Bound(value.function, Ref(receiver.cls) if isinstance(receiver, Instance) else receiver)
        return calls.call(run, value.function, Arguments((receiver,))) if on_instance else value
    if isinstance(value, Instance) and value.cls.find("__get__"):
        return Unknown()
    if on_instance and member.name != "__new__":
        if isinstance(value, Func) or (isinstance(value, Builtin) and value.binds):
            return Bound(value, receiver)
        if isinstance(value, Unknown) and member.function and isinstance(receiver, Instance):
            return described.unknown_method(run, receiver)
    return value


def _of_class(run: Run, cls: Class, name: Value) -> Value:
    text = text_of(name) or ""
    if (cls, text) in run.statics:
        return run.statics[cls, text]
    if text in ("__name__", "__qualname__"):
        return Unknown(kind="str")
    if text == "__module__" and isinstance(cls, SourceClass):
        return Const(cls.module.name)
    if text == "__dict__":
        return Map(instances.Namespace(run, cls))
    if text == "__init__":
        return _initializer(run, cls.mro, None)
    if member := cls.find(text):
        return bind(run, member, Ref(cls))
    has_metaclass = any(map(patches.metaclass, cls.lineage))
    may_exist = cls.unknown_bases or has_metaclass or patches.may_gain(cls, text) or fields.is_slot(cls, text)
    if run.is_missing(name) or not (may_exist or run.project.builtin("type").find(text)):
        raise run.no_attribute(text)
    return run.statics.setdefault((cls, text), Unknown())


def _of_super(run: Run, proxy: Super, name: str) -> Value:
    receiver = proxy.receiver
    cls = receiver.cls if isinstance(receiver, Instance) else operators.class_of(run, receiver)
    if cls is None or proxy.after not in cls.mro:
        return Unknown()
    following = cls.mro[cls.mro.index(proxy.after) + 1 :]
    if name == "__init__":
        return _initializer(run, following, receiver)
    member = cls.find(name, proxy.after)
    if isinstance(chains.next_definition(following, name), UnknownClass) and name not in described.LOOKUP_HOOKS:
        return described.unknown_method(run, receiver, name)
    if member is not None:
        return bind(run, member, receiver)
    if name == "__dict__" and isinstance(receiver, Instance):
        return instance_dict(run, receiver)
    error = run.no_attribute(name)
    error.attribute, error.on_super = name, True
    raise error


def _initializer(run: Run, order: tuple[Class, ...], receiver: Value | None) -> Value:
    owner = chains.next_definition(order, "__init__")
    if owner is not None and (member := owner.own("__init__")):
        return bind(run, member, receiver or Ref(owner))
    method = Builtin(lambda arguments: instances.run_generated_init(run, owner, arguments))
    return Bound(method, receiver) if receiver else method


def initializer(run: Run, instance: Instance) -> Value:
    instance.cls.asked.add("__init__")
    return _initializer(run, instance.cls.mro, instance)


def assign(run: Run, owner: Value, name: Value, value: Value | None) -> None:
    """`setattr(owner, name, value)`, or with None `delattr`."""
    if isinstance(owner, Instance):
        hook, arguments = ("__delattr__", (name,)) if value is None else ("__setattr__", (name, value))
        if text_of(name) is None or call_hook(run, owner, hook, *arguments) is None:
            store(run, owner, name, value)
    elif isinstance(owner, Unknown):
        mappings.put(run, owner.attributes, name, value)
    elif isinstance(owner, Ref) and value is not None:
        run.changes += 1
        run.statics[owner.symbol, text_of(name)] = value
    elif isinstance(owner, Func):
        owner.attributes[text_of(name)] = value
    elif is_none(owner):
        raise run.no_attribute("")


def store(run: Run, instance: Instance, name: Value, value: Value | None) -> None:
    """`object.__setattr__`, or with None `object.__delattr__`."""
    cls, text = instance.cls, text_of(name)
    if text in ("args", "__dict__"):
        run.last_set[text] = run.trail
    if text is None:
        mappings.put(run, instance.fields, name, value)
        instances.lose_track(run, instance)
    elif text == "__class__" and value is not None:
        run.changes += 1
        instance.cls = operators.class_of(run, value) or UnknownClass(run.project, "?")
    elif text == "__dict__" and value is not None:
        run.changes += 1
        instance.fields = operators.as_mapping(run, value)
    elif (member := cls.find(text)) and _is_data_descriptor(descriptor := names.member_value(run, member), member):
        if isinstance(descriptor, Descriptor) and descriptor.setter and value is not None and name.role != ASKED:
            calls.call(run, descriptor.setter, Arguments((instance, value)))
        else:
            instances.lose_track(run, instance)
    else:
        target = storage(instance, text)
        if (
            target is instance.fields
            and not cls.has_dict
            and not any(each.slots == [] and _computes_slots(each) for each in cls.lineage)
        ):
            raise run.no_attribute(text)
        if value is None and mappings.get(run, target, name) is None:
            raise run.no_attribute(text, instance)
        mappings.put(run, target, name, value)


def _is_data_descriptor(value: Value, member: Member) -> bool:
    if isinstance(value, Instance):
        return value.cls.find("__set__") is not None
    return (isinstance(value, Descriptor) and value.kind == "property") or (
        isinstance(value, Unknown) and bool(member.function)
    )


def _computes_slots(cls: SourceClass) -> bool:
    member = cls.own("__slots__")
    return member is not None and not (
        isinstance(member.symbol, Assigned) and isinstance(member.symbol.value, ast.Tuple | ast.List)
    )
