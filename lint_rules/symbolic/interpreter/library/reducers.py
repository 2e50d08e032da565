"""What `object` and the built-in types save of an instance, after `copyreg`."""

from lint_rules.models import value_models
from lint_rules.semantic import fields
from lint_rules.semantic.classes import Class, builtin
from lint_rules.semantic.symbols import External
from lint_rules.symbolic.interpreter.objects import attributes, mappings
from lint_rules.symbolic.interpreter.objects.run import GaveUp, Opened, Run
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Const,
    Instance,
    Map,
    Ref,
    Seq,
    Unknown,
    Value,
    is_none,
    name_of,
)


def state(run: Run, owner: Class, instance: Instance) -> Value:
    live = instance.fields
    if owner.model.state == "envelope":
        envelope = Unknown(kind="dict")
        envelope.items.entries["__dict__"] = live
        return envelope
    if owner.model.state == "part":
        part = Map()
        for name in owner.model.saves:
            is_unset = live.origin is None and name not in live.entries
            held = (
                attributes.get(run, instance, name_of(name)) if is_unset else live.entries.get(name)
            )
            part.entries[name] = held or Unknown()
        return part
    if owner.model.state != "live":
        return live.shallow_copy() if owner.model.state else Unknown()
    if instance.cls.unknown_bases:  # whose slots would make it a pair
        return Unknown()
    slots = Map()
    for name in fields.slots(instance.cls):
        slots.entries[name] = mappings.get(run, instance.slots, Const(name))
    if slots.entries:
        return Seq("tuple", [live if instance.cls.has_dict else NONE, slots])
    run.journal.append(Opened(run.trace))
    return live if instance.cls.has_dict else NONE


def reduce(run: Run, owner: Class, method: str, instance: Instance) -> Value:
    cls, override = instance.cls, instance.cls.find("__reduce__")
    is_default = method == "__reduce_ex__" and owner.qualified_name == "builtins.object"
    if is_default and override and override.owner is not owner:
        return run.call(attributes.bind(run, override, instance), Arguments())
    if cls.has_trait("uncopyable") or cls.derives_from("builtins.type"):
        raise GaveUp("its instances cannot be copied")
    if owner.model.rebuild == "other":
        raise GaveUp(f"`{owner.name}` has its own way to rebuild it")
    if owner.derives_from("builtins.BaseException"):
        others = instance.fields.shallow_copy()
        others.entries.pop("args", None)  # which the model keeps among the fields
        kept = [others] if others.origin or any(others.entries.values()) else []
        return Seq("tuple", [Ref(cls), _exception_arguments(instance), *kept])
    if owner.model.rebuild == "init":
        return _reduce_to_call(run, owner, instance)
    maker, given = "copyreg.__newobj__", Seq("tuple", [Ref(cls)])
    if not is_default:  # the old protocol, and a base's own way, go round the class's `__new__`
        maker = "copyreg._reconstructor"
    elif both := attributes.special(run, instance, "__getnewargs_ex__"):
        maker, given = "copyreg.__newobj_ex__", _after(given, both)
    else:
        given = _after(given, attributes.special(run, instance, "__getnewargs__") or Seq("tuple"))
    items = [Unknown(), Unknown()] if is_default else []
    return Seq("tuple", [Ref(External(maker)), given, _saved_state(run, instance), *items])


def _after(first: Seq, rest: Value) -> Seq:
    if isinstance(rest, Seq):
        return Seq("tuple", [*first.items, *rest.items], rest.is_open)
    return Seq("tuple", first.items, is_open=True)


def new_arguments(owner: Class, instance: Instance) -> Value:
    """The `__getnewargs__` of a built-in type: its value, or the fields of a named tuple."""
    count = 2 if owner.qualified_name == "builtins.complex" else 1
    if owner.qualified_name == "typing.NamedTuple":
        record = next((base for base in instance.cls.lineage if owner in base.bases), None)
        count = len(record.declarations) if record else 0
    elif owner.own("_fields"):
        count = sum(not name.startswith("_") for name in owner.model.members)
    return Seq("tuple", (Unknown() for _ in range(count)), is_open=not count)


def _reduce_to_call(run: Run, owner: Class, instance: Instance) -> Value:
    name, given = owner.qualified_name, instance.base_arguments
    count, is_keyed = value_models.REBUILT_WITH.get(name), isinstance(instance.contents, Map)
    if name in ("collections.defaultdict", "collections.deque"):  # by how they were set up
        position, keyword = (0, "") if is_keyed else (1, "maxlen")
        chosen = given and [
            *given.positional[position:][:1],
            *(v for k, v in given.keywords if k == keyword),
        ]
        is_set = bool(chosen and not is_none(chosen[0]))
        is_unknown = given is None or (
            not chosen and (given.more_positional or given.more_keywords)
        )
        count = None if is_unknown else position + 1 if is_set else 0
    arguments: Value = Seq("tuple", (Unknown() for _ in range(count or 0)), is_open=count is None)
    if name == "datetime.tzinfo":
        arguments = attributes.special(run, instance, "__getinitargs__") or arguments
    saved = NONE if name == "collections.defaultdict" else _saved_state(run, instance)
    parts = [Ref(instance.cls), arguments, saved, NONE, Unknown() if is_keyed else NONE]
    return Seq("tuple", parts[: value_models.REDUCED_TO.get(name, 5 if is_keyed else 3)])


def _exception_arguments(instance: Instance) -> Value:
    saved, filename = map(instance.fields.entries.get, ("args", "filename"))
    if not isinstance(saved, Seq) or not instance.cls.derives_from("builtins.OSError"):
        return saved or Unknown()
    if len(saved.items) == 2 and filename and not is_none(filename):
        return Seq("tuple", [*saved.items, filename], saved.is_open)
    is_windows_code = len(saved.items) == 4  # which is not kept
    return Seq("tuple", saved.items[:3], saved.is_open) if is_windows_code else saved


def _saved_state(run: Run, instance: Instance) -> Value:
    if attributes.find(run, instance.cls, "__getstate__"):
        return attributes.special(run, instance, "__getstate__") or Unknown()
    return state(run, builtin("object"), instance)
