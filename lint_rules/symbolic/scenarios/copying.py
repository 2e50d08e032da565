"""Copying and pickling, after `copyreg`, `copy` and `pickle`: reduce, remake, refill, restore."""

from lint_rules.dataflow import field_types
from lint_rules.models import value_models
from lint_rules.semantic import fields, patches, records
from lint_rules.semantic.classes import Class
from lint_rules.symbolic.execution import Stage
from lint_rules.symbolic.interpreter.objects import (
    assignment,
    attributes,
    instances,
    mappings,
    operators,
    signatures,
    strings,
)
from lint_rules.symbolic.interpreter.objects.run import GaveUp
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Const,
    Func,
    Instance,
    Map,
    Ref,
    Seq,
    Unknown,
    Value,
    as_name,
    is_none,
    kind_of,
    opaque,
)
from lint_rules.symbolic.results import Act, Garbled, Reduced, Refilled, Shared, Unpicklable
from lint_rules.symbolic.scenarios import building, contents, lookup
from lint_rules.symbolic.traces import Trail


def _reduce(stage: Stage) -> None:
    cls, original = stage.cls, stage.instance
    if patches.is_reduced_elsewhere(cls):
        raise GaveUp("code outside the class says how to pickle it")
    if any(store.is_in_constructor for store in fields.stores(cls, "__class__")):
        raise GaveUp("a finished instance is of some other class")
    if not attributes.find(stage, cls, "__getstate__"):
        _ask_for_state(stage)
    instances.watch(original)
    stage.saved = attributes.special(stage, original, "__reduce_ex__", Const(4))
    match stage.saved:
        case Seq(kind="tuple", items=[_, Seq(kind="tuple") as given, *_]):
            if not given.is_open:
                stage.tell(Reduced(len(given.items), original.set_at.get("args", Trail())))
        case Seq(kind="tuple", items=[_, given, *_]) if kind_of(given) in ("", "tuple"):
            raise GaveUp("the arguments that it is rebuilt with cannot be told")
        case Seq(is_open=False) | Map() | Const(value=None):
            stage.fail("TypeError", "a reducer must return a tuple of a callable and a tuple")
        case _:
            raise GaveUp("what it is reduced to cannot be told")


def _ask_for_state(stage: Stage) -> None:
    """Where `object` has no `__getstate__`, Python asks `__getattr__` for one."""
    cls, absent = stage.cls, Unknown()
    is_default = not any(member.owner.bases for member in map(cls.find, patches.REDUCERS) if member)
    if is_default and not patches.may_gain(cls, "__getstate__"):
        answer = attributes.get_or(stage, stage.instance, stage.ask("__getstate__"), absent)
        if answer is not absent and (invented := lookup.invention(stage, answer)):
            stage.tell(invented)
            stage.is_over = True


def _write(stage: Stage) -> None:
    """Go through what is saved, as the pickler does."""
    assert stage.saved is not None
    for field, nature, trail in contents.unpicklable(stage, stage.saved):
        stage.tell(Unpicklable(field, nature, trail))
        stage.is_over = True


def _recipe(stage: Stage) -> tuple[Value, Arguments, list[Value]]:
    """What is to be called and with what, and then the state and the two kinds of items."""
    assert isinstance(stage.saved, Seq)
    maker, given, *rest = stage.saved.items
    assert isinstance(given, Seq)
    return maker, Arguments(tuple(given.items), (), given.is_open), [*rest, NONE, NONE, NONE][:3]


def _class_called(stage: Stage, maker: Value) -> Class | None:
    """Spares reading `copyreg`, whose functions remake most objects."""
    is_usual = isinstance(maker, Ref) and maker.symbol.qualified_name.startswith("copyreg.")
    return None if is_usual else stage.class_of(maker)


def _fit(stage: Stage) -> None:
    """Bind the arguments to the constructor's parameters, without running it."""
    maker, arguments, _ = _recipe(stage)
    name = maker.symbol.qualified_name if isinstance(maker, Ref) else ""
    cls, hooks = _class_called(stage, maker), ["__new__", "__init__"]
    if name in ("copyreg.__newobj__", "copyreg.__newobj_ex__") and arguments.positional:
        arguments = signatures.spread(arguments) if name.endswith("ex__") else arguments
        cls, hooks, arguments = stage.class_of(arguments.positional[0]), hooks[:1], arguments.rest()
    if isinstance(maker, Func) and maker.symbol and not maker.symbol.decorators:
        signatures.bind(stage, maker.name, maker.node.args, arguments, {})
    for hook in hooks if cls and not cls.unknown_bases and instances.is_ordinary(cls) else ():
        if cls and (signature := records.constructor_signature(cls, hook)):
            signatures.bind(stage, hook, signature, arguments.after(Unknown()), {})


def _fit_copy(stage: Stage) -> None:
    """The same, for a built-in `__copy__` that calls the class."""
    hook, (_, reduced, _) = stage.cls.find("__copy__"), _recipe(stage)
    if hook and (least := value_models.COPIED_WITH.get(hook.owner.qualified_name)):
        given = Seq("tuple", (Unknown() for _ in range(max(least, len(reduced.positional)))))
        given.is_open = reduced.more_positional
        stage.saved = Seq("tuple", [Ref(stage.cls), given])
        _fit(stage)


def _remake(stage: Stage) -> list[Value]:
    """Put the new instance on the stage, and return the state and the two kinds of items."""
    maker, arguments, rest = _recipe(stage)
    stage.phase, original = "remake", stage.instance
    if stage.is_heir and arguments.more_positional and stage.cls.find_source("__getnewargs__"):
        raise GaveUp("its `__new__` is given arguments that cannot be told")
    if _class_called(stage, maker) is stage.cls and not instances.is_told(original):
        building.construct(stage, arguments)
    else:
        twin = stage.call(maker, arguments)
        if not isinstance(twin, Instance) or twin.cls is not stage.cls or twin is original:
            raise GaveUp("it is rebuilt by code that cannot be followed")
        stage.subject = twin
    return rest


def _refill(stage: Stage, original: Instance, items: list[Value], adder: str) -> None:
    stage.phase, twin, held = "refill", stage.instance, original.contents
    method, saved = ("__setitem__", items[1]) if isinstance(held, Map) else (adder, items[0])
    is_container = stage.cls.derives_from("builtins.dict", "builtins.list")
    if (
        not is_container
        or is_none(saved)
        or not stage.cls.find_source(method)
        or instances.is_told(twin)
    ):
        return
    if isinstance(held, Map | Seq) and not instances.is_told(original):
        is_empty = not (
            held.origin or held.entries if isinstance(held, Map) else held.items or held.is_open
        )
    else:
        is_empty = instances.is_told(original) and stage.choose()
    if not is_empty:  # it holds what the class itself has let in
        item: Value = Seq("list", [opaque()], is_open=True) if method == "extend" else opaque()
        attributes.special(stage, twin, method, *[opaque()] * isinstance(held, Map), item)
        stage.tell(Refilled())


def _restore(stage: Stage, state: Value) -> None:
    stage.phase, twin, absent = "restore", stage.instance, Unknown()
    if is_none(state) or (_may_be_none(stage, state) and not stage.choose()):
        return
    if stage.cls.unknown_bases and not stage.cls.find("__setstate__"):
        raise GaveUp("a base that cannot be resolved may have a `__setstate__`")
    setter = attributes.get_or(stage, twin, stage.ask("__setstate__"), absent)
    if setter is absent:
        _set_state(stage, twin, state)
    elif not stage.cls.find("__setstate__") and not patches.may_gain(stage.cls, "__setstate__"):
        stage.tell(*filter(None, [lookup.invention(stage, setter)]))
        stage.is_over = True
    elif isinstance(setter, Unknown):
        raise GaveUp("its `__setstate__` cannot be followed")
    else:
        stage.call(setter, Arguments((state,)))


def _may_be_none(stage: Stage, state: Value) -> bool:
    home = state.home if isinstance(state, Unknown) and not state.kind else None
    is_field = home is not None and home.label == f"self.{home.field}"
    return bool(home and is_field and field_types.may_hold_none(stage.cls, home.field))


def _set_state(stage: Stage, twin: Instance, state: Value) -> None:
    """What Python does for a class without `__setstate__`."""
    state, slots = (
        state.items if isinstance(state, Seq) and len(state.items) == 2 else (state, NONE)
    )
    if kind_of(state) not in ("", "dict", "NoneType"):
        stage.fail("TypeError", "without a `__setstate__`, the state has to be a dict")
    if not is_none(state):
        mappings.merge(stage, twin.fields, operators.as_mapping(stage, state))
    for name, value in mappings.pairs(stage, slots) if isinstance(slots, Map) else ():
        assignment.assign(stage, twin, as_name(name), value)


def _load(stage: Stage) -> None:
    original = stage.instance
    state, *items = _remake(stage)
    _refill(stage, original, items, "extend")
    _restore(stage, state)
    stage.tell(*contents.lacking(original, stage.instance))


def _load_and_read(stage: Stage) -> None:
    before = strings.to_text(stage, stage.instance)
    _load(stage)
    if strings.is_longer(strings.to_text(stage, stage.instance), before):
        stage.tell(Garbled())


def _copy(stage: Stage) -> None:
    original = stage.instance
    if stage.cls.find("__copy__"):
        _take(stage, attributes.special(stage, original, "__copy__"))
    else:
        _reconstruct(stage)
        if stage.instance.fields is original.fields:
            stage.tell(Shared(stage.instance.set_at["__dict__"]))


def _reconstruct(stage: Stage) -> None:
    original = stage.instance
    _reduce(stage)
    state, *items = _remake(stage)
    _restore(stage, state)
    _refill(stage, original, items, "append")


def _deep_copy(stage: Stage) -> None:
    if stage.cls.derives_from("builtins.type"):
        raise GaveUp("its instances are classes")
    hook = attributes.get_or(stage, stage.instance, stage.ask("__deepcopy__"), NONE)
    if is_none(hook):
        return _reconstruct(stage)
    invented = None if stage.cls.find("__deepcopy__") else lookup.invention(stage, hook)
    twin = None
    try:
        twin = stage.call(hook, Arguments((Unknown(kind="dict"),)))
    finally:
        if invented:
            is_alike = isinstance(twin, Instance) and twin.cls is stage.cls
            stage.tell(invented._replace(gives_lookalike=is_alike))
    return _take(stage, twin)


def _take(stage: Stage, twin: Value | None) -> None:
    """Go on with what a hook of the class gave for the copy."""
    stage.is_over = not isinstance(twin, Instance)
    if isinstance(twin, Instance):
        if twin.cls is stage.cls and twin is not stage.subject:
            stage.tell(*contents.lacking(stage.instance, twin))
        stage.subject = twin


DUMP = Act("save", _reduce)
LOAD = Act("remake", _load)
LOAD_AND_READ = Act("remake", _load_and_read)
FIT = Act("remake", _fit)
FIT_COPY = Act("remake", _fit_copy)
WRITE = Act("write", _write)
PICKLE = DUMP, LOAD
COPY = Act("save", _copy)
DEEPCOPY = Act("save", _deep_copy)
