"""Copying and pickling, after `copyreg`, `copy` and `pickle`: reduce, remake, refill, restore."""

from lint_rules.dataflow import field_types
from lint_rules.models import value_models
from lint_rules.models.libraries import NO_MODEL
from lint_rules.semantic import fields, patches, records
from lint_rules.semantic.classes import Class, ModelledClass, builtin
from lint_rules.semantic.hooks import inherits_hooks
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import (
    assignment,
    attributes,
    instances,
    mappings,
    operators,
    signatures,
    strings,
)
from lint_rules.symbolic.interpreter.objects.run import GaveUp, Raised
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
from lint_rules.symbolic.results import Action, Garbled, Reduced, Refilled, Shared
from lint_rules.symbolic.scenarios import building, contents, lookup, saved_values
from lint_rules.symbolic.traces import CallTrace


def _reduce(execution: ExecutionState) -> None:
    cls, original = execution.cls, execution.instance
    if patches.is_reduced_elsewhere(cls):
        raise GaveUp("code outside the class says how to pickle it")
    if any(store.is_in_constructor for store in fields.stores(cls, "__class__")):
        raise GaveUp("a finished instance is of some other class")
    if cls.find_source("__getattribute__") and _forwards_reducer(execution):
        raise GaveUp("its `__getattribute__` hands out the reducer of another object")
    if not attributes.find(execution, cls, "__getstate__"):
        _ask_for_state(execution)
    instances.watch(original)
    execution.saved = attributes.special(execution, original, "__reduce_ex__", Const(4))
    match execution.saved:
        case Seq(kind="tuple", items=[_, Seq(kind="tuple") as given, *_]):
            if not given.is_open:
                execution.tell(Reduced(len(given.items), original.set_at.get("args", CallTrace())))
        case Seq(kind="tuple", items=[_, given, *_]) if kind_of(given) in ("", "tuple"):
            raise GaveUp("the arguments that it is rebuilt with cannot be determined")
        case Seq(is_open=False) | Map() | Const(value=None):
            execution.fail("TypeError", "a reducer must return a tuple of a callable and a tuple")
        case _:
            raise GaveUp("what it is reduced to cannot be determined")


def _forwards_reducer(execution: ExecutionState) -> bool:
    """Copy and pickle look it up on the instance."""
    name = execution.ask("__reduce_ex__")
    return isinstance(attributes.get_or(execution, execution.instance, name, Unknown()), Unknown)


def _ask_for_state(execution: ExecutionState) -> None:
    """Where `object` has no `__getstate__`, Python asks `__getattr__` for one."""
    cls, absent = execution.cls, Unknown()
    is_default = not any(member.owner.bases for member in map(cls.find, patches.REDUCERS) if member)
    if is_default and not patches.may_gain(cls, "__getstate__"):
        answer = attributes.get_or(
            execution, execution.instance, execution.ask("__getstate__"), absent
        )
        if answer is not absent and (invented := lookup.invention(execution, answer)):
            execution.tell(invented)
            execution.is_over = True


def recipe(execution: ExecutionState) -> tuple[Value, Arguments, list[Value]]:
    """What is to be called and with what, and then the state and the two kinds of items."""
    assert isinstance(execution.saved, Seq)
    maker, given, *rest = execution.saved.items
    assert isinstance(given, Seq)
    return maker, Arguments(tuple(given.items), (), given.is_open), [*rest, NONE, NONE, NONE][:3]


def _class_called(execution: ExecutionState, maker: Value) -> Class | None:
    """Spares reading `copyreg`, whose functions remake most objects."""
    is_usual = isinstance(maker, Ref) and maker.symbol.qualified_name.startswith("copyreg.")
    return None if is_usual else execution.class_of(maker)


def _fit(execution: ExecutionState) -> None:
    """Bind the arguments to the constructor's parameters, without running it."""
    maker, arguments, _ = recipe(execution)
    name = maker.symbol.qualified_name if isinstance(maker, Ref) else ""
    cls, hooks = _class_called(execution, maker), ["__new__", "__init__"]
    if name in ("copyreg.__newobj__", "copyreg.__newobj_ex__") and arguments.positional:
        arguments = signatures.spread(arguments) if name.endswith("ex__") else arguments
        cls, hooks, arguments = (
            execution.class_of(arguments.positional[0]),
            hooks[:1],
            arguments.rest(),
        )
    if isinstance(maker, Func) and maker.symbol and not maker.symbol.decorators:
        signatures.bind(execution, maker.name, maker.node.args, arguments, {})
    for hook in hooks if cls and not cls.unknown_bases and instances.is_ordinary(cls) else ():
        if cls and (signature := records.constructor_signature(cls, hook)):
            signatures.bind(execution, hook, signature, arguments.after(Unknown()), {})
    if cls and instances.is_ordinary(cls) and (misuse := saved_values.misuse(cls)):
        execution.fail(*misuse)


def _fit_copy(execution: ExecutionState) -> None:
    """The same, for a built-in `__copy__` that calls the class."""
    hook, (_, reduced, _) = execution.cls.find("__copy__"), recipe(execution)
    if hook and (least := value_models.COPIED_WITH.get(hook.owner.qualified_name)):
        given = Seq("tuple", (Unknown() for _ in range(max(least, len(reduced.positional)))))
        given.is_open = reduced.more_positional
        execution.saved = Seq("tuple", [Ref(execution.cls), given])
        _fit(execution)


def _remake(execution: ExecutionState) -> list[Value]:
    """Make the new instance the subject, and return the state and the two kinds of items."""
    maker, arguments, rest = recipe(execution)
    execution.phase, original = "remake", execution.instance
    if (
        inherits_hooks(execution.cls)
        and arguments.more_positional
        and execution.cls.find_source("__getnewargs__")
    ):
        raise GaveUp("its `__new__` is given arguments that cannot be determined")
    if _class_called(execution, maker) is execution.cls and not instances.is_told(original):
        building.construct(execution, arguments)
    else:
        copy = execution.call(maker, arguments)
        if not isinstance(copy, Instance) or copy.cls is not execution.cls or copy is original:
            raise GaveUp("it is rebuilt by code that cannot be followed")
        execution.subject = copy
    return rest


def _refill(execution: ExecutionState, original: Instance, items: list[Value], adder: str) -> None:
    execution.phase, copy, held = "refill", execution.instance, original.contents
    method, saved = ("__setitem__", items[1]) if isinstance(held, Map) else (adder, items[0])
    is_container = execution.cls.derives_from("builtins.dict", "builtins.list")
    if (
        not is_container
        or is_none(saved)
        or not execution.cls.find_source(method)
        or instances.is_told(copy)
    ):
        return
    if isinstance(held, Map | Seq) and not instances.is_told(original):
        is_empty = not (
            held.origin or held.entries if isinstance(held, Map) else held.items or held.is_open
        )
    else:
        is_empty = instances.is_told(original) and execution.choose()
    if not is_empty:  # it holds what the class itself has let in
        item: Value = Seq("list", [opaque()], is_open=True) if method == "extend" else opaque()
        given = (opaque(), item) if isinstance(held, Map) else (item,)
        attributes.special(execution, copy, method, *given)
        execution.tell(Refilled())


def restore(execution: ExecutionState, state: Value) -> None:
    execution.phase, copy, absent = "restore", execution.instance, Unknown()
    if is_none(state) or (_may_be_none(execution, state) and not execution.choose()):
        return
    if execution.cls.unknown_bases and not execution.cls.find("__setstate__"):
        raise GaveUp("a base that cannot be resolved may have a `__setstate__`")
    setter = attributes.get_or(execution, copy, execution.ask("__setstate__"), absent)
    if setter is absent:
        _set_state(execution, copy, state)
    elif not execution.cls.find("__setstate__") and not patches.may_gain(
        execution.cls, "__setstate__"
    ):
        execution.tell(*filter(None, [lookup.invention(execution, setter)]))
        execution.is_over = True
    elif isinstance(setter, Unknown):
        raise GaveUp("its `__setstate__` cannot be followed")
    else:
        execution.call(setter, Arguments((state,)))


def _may_be_none(execution: ExecutionState, state: Value) -> bool:
    home = state.home if isinstance(state, Unknown) and not state.kind else None
    is_field = home is not None and home.label == f"self.{home.field}"
    return bool(home and is_field and field_types.may_hold_none(execution.cls, home.field))


def _set_state(execution: ExecutionState, copy: Instance, state: Value) -> None:
    """What Python does for a class without `__setstate__`."""
    state, slots = (
        state.items if isinstance(state, Seq) and len(state.items) == 2 else (state, NONE)
    )
    if kind_of(state) not in ("", "dict", "NoneType"):
        kind = ModelledClass("pickle.UnpicklingError", NO_MODEL, [builtin("Exception")])
        raise Raised(kind, execution.trace, "state is not a dictionary")
    if not is_none(state):
        mappings.merge(execution, copy.fields, operators.as_mapping(execution, state))
    for name, value in mappings.pairs(execution, slots) if isinstance(slots, Map) else ():
        assignment.assign(execution, copy, as_name(name), value)


def _load(execution: ExecutionState) -> None:
    original = execution.instance
    state, *items = _remake(execution)
    _refill(execution, original, items, "extend")
    restore(execution, state)
    execution.tell(*contents.lacking(original, execution.instance))


def _load_and_read(execution: ExecutionState) -> None:
    _, arguments, _ = recipe(execution)
    if all(isinstance(value, Unknown) and not value.pieces for value in arguments.positional):
        return  # none of them is a message that the constructor has made
    before = strings.to_text(execution, execution.instance)
    _load(execution)
    if strings.is_longer(strings.to_text(execution, execution.instance), before):
        execution.tell(Garbled())


def _copy(execution: ExecutionState) -> None:
    original = execution.instance
    if execution.cls.find("__copy__"):
        _take(execution, attributes.special(execution, original, "__copy__"))
    else:
        _reconstruct(execution)
        if execution.instance.fields is original.fields:
            execution.tell(Shared(execution.instance.set_at["__dict__"]))


def _reconstruct(execution: ExecutionState) -> None:
    original = execution.instance
    _reduce(execution)
    state, *items = _remake(execution)
    restore(execution, state)
    _refill(execution, original, items, "append")


def _deep_copy(execution: ExecutionState) -> None:
    if execution.cls.derives_from("builtins.type"):
        raise GaveUp("its instances are classes")
    hook = attributes.get_or(execution, execution.instance, execution.ask("__deepcopy__"), NONE)
    if is_none(hook):
        return _reconstruct(execution)
    invented = None if execution.cls.find("__deepcopy__") else lookup.invention(execution, hook)
    copy = None
    try:
        copy = execution.call(hook, Arguments((Unknown(kind="dict"),)))
    finally:
        if invented:
            is_alike = isinstance(copy, Instance) and copy.cls is execution.cls
            execution.tell(invented._replace(gives_lookalike=is_alike))
    return _take(execution, copy)


def _take(execution: ExecutionState, copy: Value | None) -> None:
    """Go on with what a hook of the class gave for the copy."""
    execution.is_over = not isinstance(copy, Instance)
    if isinstance(copy, Instance):
        if copy.cls is execution.cls and copy is not execution.subject:
            execution.tell(*contents.lacking(execution.instance, copy))
        execution.subject = copy


DUMP = Action("save", _reduce)
LOAD = Action("remake", _load)
LOAD_AND_READ = Action("remake", _load_and_read)
FIT = Action("remake", _fit)
FIT_COPY = Action("remake", _fit_copy)
PICKLE = DUMP, LOAD
COPY = Action("save", _copy)
DEEPCOPY = Action("save", _deep_copy)
