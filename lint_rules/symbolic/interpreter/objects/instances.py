"""Instances: blank ones, as `__new__` leaves them, and built ones, told from their class."""

import ast
from collections.abc import Hashable, Iterable

from lint_rules.dataflow import field_types
from lint_rules.semantic import fields, patches, usage
from lint_rules.semantic.classes import Class, SourceClass, builtin
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned
from lint_rules.symbolic.interpreter.objects import mappings
from lint_rules.symbolic.interpreter.objects.run import Raised, Run
from lint_rules.symbolic.interpreter.objects.values import (
    PLAIN,
    TRUE,
    Arguments,
    Bound,
    Frame,
    Func,
    Home,
    Instance,
    Map,
    Native,
    Origin,
    Ref,
    Seq,
    Unknown,
    Value,
    is_none,
    opaque,
    source_in,
    text_of,
    with_items,
)
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, walk

_MAX_HELPERS = 2  # through which a `__new__` is followed
SOURCE_GETTERS = ("getsource", "getsourcelines", "findsource")


class Fields(Origin):
    """The fields of a built instance. Any name that the class does not rule out may be one."""

    def __init__(self, cls: Class) -> None:
        super().__init__(attributes=True)
        self._cls = cls

    def make(self, run: Run, key: Hashable) -> Value | None:
        if not isinstance(key, str):
            return super().make(run, key)
        cls = self._cls
        if fields.cannot_have(cls, key) or (not self.home and field_types.is_kept_apart(cls, key)):
            return None
        if (member := cls.find(key)) and not fields.is_field(cls, key):
            symbol = member.symbol
            is_constant = isinstance(symbol, Assigned) and not isinstance(symbol.value, ast.Call)
            if is_constant or (member.function and not member.function.decorators):
                return None
        return field_value(run, cls, key, self.home and self.home.child(key, True))

    def settles(self, key: Value) -> bool:
        if (name := text_of(key)) is None:
            return super().settles(key)
        return not key.role or fields.is_field(self._cls, name)

    def known_keys(self) -> Iterable[str]:
        names = fields.constructed_fields(self._cls)
        return [name for name in names if not fields.is_slot(self._cls, name)]


def field_value(run: Run, cls: Class, name: str, home: Home | None) -> Value:
    stores = fields.stores(cls, name)
    value = Unknown(home=home)
    if len(stores) == 1 and stores[0].is_in_constructor and (node := stores[0].value):
        method = stores[0].method
        if home is None and (exact := _exact_value(run, name, method, node)):
            return exact
        if usage.calls(method, *SOURCE_GETTERS):
            value.source = source_in(_evaluate(run, method, node))
        if isinstance(node, ast.Dict) and (origin := value.items.origin):
            for key in (
                spelled.value for spelled in node.keys if isinstance(spelled, ast.Constant)
            ):
                value.items.entries[key] = origin.values.setdefault(key, origin.make(run, key))
    held = field_types.field_type(cls, name)
    is_made_once = (
        held.is_exact and home is None and len(stores) == 1 and stores[0].is_in_constructor
    )
    if is_made_once and isinstance(held.maker, Class) and (made := instantiate(held.maker)):
        return made
    value.maker = held.maker
    value.kind, value.may_be_none = held.kind, held.may_be_none
    value.is_sequence = held.kind in ("list", "tuple")
    value.is_opaque = held.is_object and home is None
    if held.supplies_missing_keys:
        makes_lists = stores and all(_is_dict_of_lists(store.value) for store in stores)
        value.items.factory = Ref(builtin("list")) if makes_lists else Unknown()
    return value


def _is_dict_of_lists(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Call) and list(map(dotted_name, node.args)) == ["list"]


def _exact_value(run: Run, name: str, method: Function, node: ast.expr) -> Value | None:
    """The field's value, where one assignment settles it for every instance."""
    match node:
        case ast.Constant(value=True) if name.startswith("_"):
            return TRUE
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items) if items:
            is_literal = all(isinstance(item, ast.Constant) for item in items)
            if is_literal and not usage.grows(method.module, name):
                return _evaluate(run, method, node)
    return None


def _evaluate(run: Run, method: Function, node: ast.expr) -> Value | None:
    frame = Frame(method.scope, Func(method, method.scope))
    frame.variables = {name: Unknown() for name in method.parameters}
    run.push(frame)
    try:
        return run.evaluate(node)
    except Raised:
        return None
    finally:
        run.pop()


class Inherited(Origin):
    """What a framework's `__init__` has set: anything, but for the class's own fields."""

    def __init__(self, cls: Class) -> None:
        super().__init__(attributes=True)
        self._cls = cls

    def make(self, run: Run, key: Hashable) -> Value | None:
        return None if isinstance(key, str) and self._is_own(key) else Unknown()

    def settles(self, key: Value) -> bool:
        return self._is_own(text_of(key) or "") or super().settles(key)

    def _is_own(self, name: str) -> bool:
        is_described = any(
            name in base.model.fields or name in base.model.members for base in self._cls.mro
        )
        return not is_described and bool(fields.stores(self._cls, name))


class Namespace(Origin):
    """A class's own `__dict__`."""

    def __init__(self, cls: Class) -> None:
        super().__init__()
        self._cls = cls

    def make(self, run: Run, key: Hashable) -> Value | None:
        if not isinstance(key, str) or key.endswith("__") or patches.may_gain(self._cls, key):
            return Unknown()
        member = self._cls.own(key)
        return member and run.value_of(member)

    def settles(self, key: Value) -> bool:
        name = text_of(key)
        return name is not None and not name.endswith("__")


class _ClassAttributes(Origin):
    """What a class that a metaclass is making gets from its bases."""

    def __init__(self, bases: Seq) -> None:
        super().__init__(attributes=True)
        self._bases = bases

    def make(self, run: Run, key: Hashable) -> Value | None:
        name = key if isinstance(key, str) else ""
        is_absent = not self._bases.is_open and all(
            base and not (base.unknown_bases or base.find(name) or patches.may_gain(base, name))
            for base in map(run.class_of, self._bases.items)
        )
        return None if name and is_absent else Unknown()

    def settles(self, key: Value) -> bool:
        return text_of(key) is not None


def built(cls: Class) -> Instance:
    """An instance in working order."""
    contents = Map(Origin()) if cls.derives_from("builtins.dict") else Unknown(kind="list")
    if isinstance(contents, Map) and contents.origin:
        contents.origin.is_contents = True
    if isinstance(contents, Map) and cls.derives_from("collections.defaultdict"):
        contents.factory = Unknown()
    return Instance(cls, Map(Fields(cls)), contents)


def is_told(instance: Instance) -> bool:
    """Whether its fields are told from its class, since no constructor was run."""
    return isinstance(instance.fields.origin, Fields)


def watch(instance: Instance) -> None:
    """From here on, what is done to its fields goes into the journal."""
    home = Home("", "self")
    for store in instance.fields, instance.slots:
        store.home = home
        if isinstance(store.origin, Fields):
            store.origin.home = home
        for name, value in store.entries.items():
            if isinstance(value, Map | Unknown):
                value.home = value.home or home.child(name, True)


def blank(cls: Class, arguments: Arguments) -> Instance:
    """What `object.__new__` makes."""
    is_dict, is_list = cls.derives_from("builtins.dict"), cls.derives_from("builtins.list")
    instance = Instance(cls, Map(), Map() if is_dict else Seq("list") if is_list else Unknown())
    match arguments.positional:
        case [_, Seq() as bases, Map() as namespace] if cls.derives_from("builtins.type"):
            instance.fields = namespace.shallow_copy()
            instance.fields.origin = namespace.origin or _ClassAttributes(bases)
    if cls.derives_from("builtins.BaseException"):
        # `OSError.__new__` leaves the arguments to `__init__`, if a subclass has one.
        is_left = cls.derives_from("builtins.OSError")
        set_exception_arguments(instance, Arguments() if is_left else arguments)
    return instance


def set_exception_arguments(instance: Instance, arguments: Arguments) -> None:
    instance.fields.entries["args"] = Seq("tuple", arguments.positional, arguments.more_positional)


def is_ordinary(cls: Class) -> bool:
    """Whether calling it surely gives an instance of it."""
    return not cls.derives_from("builtins.type") and not cls.any_base(_may_make_another)


def instantiate(cls: Class) -> Instance | None:
    """What calling a class gives, without running `__init__`. None if it may be something else."""
    if cls.derives_from("builtins.BaseException") or cls.qualified_name == "builtins.object":
        return built(cls)
    return built(cls) if cls.lineage and is_ordinary(cls) else None


@memoised
def _may_make_another(cls: SourceClass) -> bool:
    """Whether its metaclass steps in, or its `__new__` may return something of another class."""
    if (meta := patches.metaclass(cls)) and any(base.own("__call__") for base in meta.lineage):
        return True
    member = cls.own("__new__")
    if member is None or (new := member.function) is None:
        return member is not None

    first = new.body.own(new.parameters[0]) if new.parameters else None
    picks_class = first is not None and first.row != new.block.row
    return picks_class or not _makes_own(cls, new, _MAX_HELPERS)


def _makes_own(cls: SourceClass, function: Function, depth: int) -> bool:
    """Whether all that it returns comes from a `__new__`, if only through the class's helpers."""
    allocates = any(getattr(node, "attr", "") == "__new__" for node in function.nodes)

    if any(_allocates_another(cls, function, node) for node in function.nodes):
        return False

    def is_own(result: ast.expr) -> bool:
        match result:
            case ast.Call(ast.Attribute(ast.Name(owner), name), given) if name != "__new__":
                receivers = [owner] if owner != cls.name else list(map(dotted_name, given[:1]))
                helper = cls.own_method(name) if receivers == function.parameters[:1] else None
                return bool(depth and helper and _makes_own(cls, helper, depth - 1))
            case ast.Name(name):
                return allocates and function.body.own(name) is not None
            case ast.Subscript(ast.Name()):  # a cache
                return allocates
        return any(getattr(node, "attr", "") == "__new__" for node in walk(result))

    returned = [
        node.value for node in function.nodes if isinstance(node, ast.Return) and node.value
    ]
    return bool(returned) and all(map(is_own, returned))


def _allocates_another(cls: SourceClass, function: Function, node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(attr="__new__"), [ast.Name(name) as made, *_]):
            return name != cls.name and isinstance(function.body.resolve(made), Class)
    return False


def opaque_call(run: Run, arguments: Arguments, is_pure: bool = False) -> Unknown:
    """A call that is not followed. It may have changed whatever it was handed."""
    run.opaque_calls += 1
    run.effects += not is_pure
    for value in arguments.values:
        if isinstance(value, Instance):
            lose_track(run, value)
        elif isinstance(value, Map):
            mappings.open_up(run, value)
        _may_fill(value)
    return Unknown(max((value.role for value in with_items(arguments.values)), default=PLAIN))


def _may_fill(value: Value | None) -> None:
    if type(value) is Seq and value.kind == "list" and not value.items:
        value.is_open = True


def unknown_method(run: Run, receiver: Value, name: str = "") -> Value:
    """An attribute of an unknown base, or one behind a decorator that cannot be followed."""
    if name == "__getattr__":
        return Bound(Native(name), receiver)
    if isinstance(receiver, Instance) and name not in ("__getstate__", "__new__"):
        lose_track(run, receiver)  # it may be a method, and may set anything
    return opaque()


def lose_track(run: Run, instance: Instance) -> None:
    """Code that is not followed has had the instance, and may have given it any field."""
    instance.is_tracked = False
    run.blur(instance.fields)
    if isinstance(instance.fields.origin, Inherited):
        instance.fields.origin = None
    for name in [name for name, value in instance.fields.entries.items() if value is None]:
        if name == run.question.name or not instance.fields.home:
            del instance.fields.entries[name]
    for value in instance.fields.entries.values():
        if isinstance(value, Unknown) and value.assumed and not instance.fields.home:
            value.assumed = {}
        _may_fill(value)
    for store in instance.fields, instance.slots:
        mappings.open_up(run, store)
        if not store.home and any(frame.asked for frame in run.stack):  # it may load on demand
            unset = [name for name, held in store.entries.items() if is_none(held)]
            store.entries.update((name, Unknown()) for name in unset)
