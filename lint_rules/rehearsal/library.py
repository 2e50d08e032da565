"""The built-in and standard functions that the interpreter plays itself. Library code is never stepped into."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from lint_rules.model.classes import Class
from lint_rules.rehearsal import attributes, calls, containers, instances, mappings, operators, strings
from lint_rules.rehearsal.run import Raised, Run
from lint_rules.rehearsal.values import (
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
    Ref,
    Seq,
    Super,
    Unknown,
    Value,
    derived,
    key_of,
    text_of,
)

Player = Callable[..., Value | None]
P = TypeVar("P", bound=Player)

_PLAYERS: dict[str, Player] = {}
_TAKES_ARGUMENTS: set[Player] = set()
_REPORTING = ("print", "warn", "warning", "debug", "info", "error", "log", "trace", "write", "append", "add")
_PLAIN_CONTEXTS = ("open", "catch_warnings", "lock", "Lock", "RLock", "nullcontext", "closing", "no_grad")


def plays(name: str) -> bool:
    return name in _PLAYERS


def play(run: Run, name: str, arguments: Arguments) -> Value | None:
    """The result of a call, or None if it is none that is played here."""
    player = _PLAYERS.get(name)
    if player is None:
        return None
    if player in _TAKES_ARGUMENTS:
        return player(run, arguments)
    code = player.__code__
    most = code.co_argcount - 1
    if arguments.more_positional or not most - len(player.__defaults__ or ()) <= len(arguments.positional) <= most:
        return calls.blind_call(run, arguments)
    return player(run, *arguments.positional)


def only_reports(callee: str) -> bool:
    """Whether a function's name says that it logs or collects, and so lets the caller go on."""
    return callee.rpartition(".")[2] in _REPORTING or "log" in callee.lower() or "warn" in callee.lower()


def is_plain_context(callee: str) -> bool:
    """Whether a context manager's name says that it lets exceptions through as they are."""
    return callee.rpartition(".")[2] in _PLAIN_CONTEXTS


def _plays(*names: str, whole: bool = False) -> Callable[[P], P]:
    """Register a player. It takes the positional arguments one by one, or with `whole` the `Arguments`."""

    def register(player: P) -> P:
        _PLAYERS.update({name if "." in name else f"builtins.{name}": player for name in names})
        if whole:
            _TAKES_ARGUMENTS.add(player)
        return player

    return register


def as_attribute_name(name: Value) -> Value:
    text = text_of(name)
    return attributes.name_of(text) if text is not None and not name.role else name


@_plays("getattr")
def get_attribute(run: Run, owner: Value, name: Value, default: Value | None = None) -> Value:
    if default is not None and isinstance(owner, Unknown):
        found = mappings.get(run, owner.attributes, name, testing=True)
        return default if found is None else owner.attributes if text_of(name) == "__dict__" else found
    try:
        return attributes.get(run, owner, as_attribute_name(name))
    except Raised as error:
        if default is None or not error.is_a("AttributeError"):
            raise
        return default


@_plays("hasattr")
def _has_attribute(run: Run, owner: Value, name: Value) -> Value:
    absent = Unknown()
    if isinstance(owner, Ref) and not isinstance(owner.symbol, Class):
        owner = operators.as_data(run, owner)
    if text_of(name) is None and not isinstance(owner, Unknown) and not run.is_missing(name):
        return Const(run.choose())
    return FALSE if get_attribute(run, owner, name, absent) is absent else TRUE


@_plays("setattr")
def _set_attribute(run: Run, owner: Value, name: Value, value: Value) -> Value:
    attributes.assign(run, owner, as_attribute_name(name), value)
    return NONE


@_plays("delattr")
def _delete_attribute(run: Run, owner: Value, name: Value) -> Value:
    attributes.assign(run, owner, as_attribute_name(name), None)
    return NONE


@_plays("vars")
def _vars(run: Run, owner: Value) -> Value:
    absent = Unknown()
    found = get_attribute(run, owner, Const("__dict__"), absent if isinstance(owner, Instance) else None)
    return run.fail("TypeError", "the object has no `__dict__`") if found is absent else found


@_plays("dir")
def _dir(run: Run, owner: Value) -> Value:
    listed = attributes.special(run, owner, "__dir__") if isinstance(owner, Instance) else None
    return listed if isinstance(listed, Seq) else Unknown(kind="list")


@_plays("super")
def _super(run: Run, after: Value | None = None, receiver: Value | None = None) -> Value:
    cls = run.frame.scope.enclosing_class if after is None else operators.class_of(run, after)
    receiver = receiver or next(iter(run.frame.arguments), None)
    return Super(cls, receiver) if cls and receiver else Unknown()


@_plays("type")
def _type(run: Run, value: Value) -> Value:
    if isinstance(value, Instance):
        return Ref(value.cls)
    if operators.kind_of(value) in ("str", "int", "list", "dict", "tuple", "set"):
        return Ref(run.project.builtin(operators.kind_of(value)))
    return get_attribute(run, value, Const("__class__")) if isinstance(value, Unknown) else Unknown()


@_plays("isinstance")
def _is_instance(run: Run, value: Value, wanted: Value) -> Value:
    options = wanted.items if isinstance(wanted, Seq) else [wanted]
    classes = [cls for option in options if (cls := operators.class_of(run, option))]
    actual = _class_of_value(run, value)
    if actual is not None:
        if any(actual.derives_from(cls.qualified_name) for cls in classes):
            return TRUE
        if len(classes) == len(options) and not actual.unknown_bases and all(map(_is_nominal, classes)):
            return FALSE
    if isinstance(value, Unknown):
        answer = run.assume(value, ("is a", key_of(wanted)))
        if answer:
            value.assumed["is None"] = False
        return Const(answer)
    return Const(run.choose(doubtful=bool(value.role)))


def _is_nominal(cls: Class) -> bool:
    """Whether only its own subclasses pass `isinstance`."""
    return not cls.qualified_name.startswith(("_collections_abc.", "numbers.", "typing.")) and not cls.derives_from(
        "typing.Protocol"
    )


def _class_of_value(run: Run, value: Value) -> Class | None:
    if isinstance(value, Instance):
        return value.cls
    if isinstance(value, Descriptor) and value.kind == "property":
        return run.project.builtin("property")
    kind = operators.kind_of(value)
    if kind == "NoneType" or isinstance(value, Func | Bound | Builtin):
        return run.project.builtin("object")
    is_exact = (
        kind in ("str", "bytes", "int", "bool", "float")
        or isinstance(value, Map)
        or (kind == "tuple" and isinstance(value, Seq))
    )
    return run.project.builtin(kind) if is_exact else None


@_plays("callable")
def _callable(run: Run, value: Value) -> Value:
    if isinstance(value, Unknown) and not value.kind:
        return Const(run.assume(value, "is callable"))
    if isinstance(value, Instance):
        return Const(value.cls.find("__call__") is not None)
    return Const(not operators.kind_of(value))


@_plays("len")
def _length(run: Run, value: Value) -> Value:
    if isinstance(value, Instance):
        return attributes.special(run, value, "__len__") or Unknown(kind="int")
    return containers.length(run, value)


@_plays("bool")
def _bool(run: Run, value: Value = FALSE) -> Value:
    return Const(operators.truth(run, value))


@_plays("str", "format", "sys.intern")
def _str(run: Run, value: Value) -> Value:
    return strings.to_text(run, value)


@_plays("repr", "ascii")
def _repr(run: Run, value: Value) -> Value:
    return strings.to_text(run, value, "r")


@_plays("id", "hash")
def _identity(run: Run, value: Value) -> Value:
    return Unknown(kind="int")


@_plays("print", whole=True)
def _print(run: Run, arguments: Arguments) -> Value:
    for value in arguments.positional:
        strings.to_text(run, value)
    return NONE


@_plays("typing.cast")
def _cast(run: Run, _: Value, value: Value) -> Value:
    return value


@_plays("functools.update_wrapper")
def _update_wrapper(run: Run, wrapper: Value, _: Value) -> Value:
    return wrapper


@_plays("functools.wraps", whole=True)
def _wraps(run: Run, _: Arguments) -> Value:
    return Builtin(lambda arguments: next(iter(arguments.positional), Unknown()))


@_plays("functools.partial", "types.MethodType", whole=True)
def _partial(run: Run, arguments: Arguments) -> Value:
    if not arguments.positional or arguments.more_positional or arguments.more_keywords:
        return Unknown()
    callee, *leading = arguments.positional
    bound = Bound(callee, *leading)
    return Builtin(
        lambda later: calls.call(run, bound, later._replace(keywords=(*arguments.keywords, *later.keywords)))
    )


@_plays("property", whole=True)
def _property(run: Run, arguments: Arguments) -> Value:
    given = dict(zip(("fget", "fset"), arguments.positional, strict=False)) | dict(arguments.keywords)
    return Descriptor("property", given.get("fget", Unknown()), given.get("fset"))


@_plays("classmethod")
def _class_method(run: Run, function: Value) -> Value:
    return Descriptor("class", function)


@_plays("staticmethod")
def _static_method(run: Run, function: Value) -> Value:
    return Descriptor("static", function)


@_plays("dict", "collections.OrderedDict", "weakref.WeakKeyDictionary", "weakref.WeakValueDictionary", whole=True)
def _dict(run: Run, arguments: Arguments) -> Value:
    changes, mapping = run.changes, Map()
    containers.update(run, mapping, arguments)
    mapping.copy_of, run.changes = next(iter(arguments.positional), None), changes
    return mapping


@_plays("collections.defaultdict", whole=True)
def _default_dict(run: Run, arguments: Arguments) -> Value:
    mapping = _dict(run, arguments.rest())
    assert isinstance(mapping, Map)
    mapping.factory = next(iter(arguments.positional), None)
    return mapping


@_plays("types.MappingProxyType")
def _mapping_proxy(run: Run, mapping: Value) -> Value:
    return operators.as_mapping(run, mapping).shallow_copy()


def _collector(kind: str) -> Player:
    def collect(run: Run, iterable: Value | None = None) -> Value:
        if isinstance(iterable, Unknown) and iterable.kind != "dict":
            return iterable.shallow_copy(kind)
        if isinstance(iterable, Seq):
            return Seq(kind, iterable.items, iterable.is_open)
        if isinstance(iterable, Ref):
            return operators.as_data(run, iterable)
        return Seq(kind, *operators.elements(run, iterable)) if iterable else Seq(kind)

    return collect


_plays("list", "sorted", "reversed", "iter")(_collector("list"))
_plays("tuple")(_collector("tuple"))
_plays("set", "frozenset")(_collector("set"))


@_plays("zip", whole=True)
def _zip(run: Run, arguments: Arguments) -> Value:
    columns = [operators.elements(run, value) for value in arguments.positional]
    is_open = arguments.more_positional or any(is_open for _, is_open in columns)
    rows = max((len(items) for items, _ in columns), default=0) if is_open else None
    padded = [items + [Unknown() for _ in range((rows or 0) - len(items))] for items, _ in columns]
    return Seq("list", (Seq("tuple", row) for row in zip(*padded, strict=False)), is_open)


@_plays("enumerate")
def _enumerate(run: Run, iterable: Value, _: Value = NONE) -> Value:
    items, is_open = operators.elements(run, iterable)
    return Seq("list", (Seq("tuple", [Unknown(kind="int"), item]) for item in items), is_open)


@_plays("any")
def _any(run: Run, iterable: Value) -> Value:
    return Const(any(operators.truth(run, item) for item in operators.elements(run, iterable)[0]))


@_plays("all")
def _all(run: Run, iterable: Value) -> Value:
    return Const(all(operators.truth(run, item) for item in operators.elements(run, iterable)[0]))


@_plays("next")
def _next(run: Run, iterator: Value, default: Value | None = None) -> Value:
    if not isinstance(iterator, Seq):
        return Unknown(iterator.role)
    if iterator.items:
        return iterator.items[0]
    if default is None and run.asked_name and run.name_is_missing and any(v.role for v in run.frame.arguments):
        run.fail("StopIteration", "nothing matches")
    return default or Unknown()


@_plays("copy.copy")
def _copy(run: Run, value: Value) -> Value:
    if isinstance(value, Map | Unknown):
        return value.shallow_copy()
    if isinstance(value, Seq):
        return Seq(value.kind, value.items, value.is_open)
    return value if isinstance(value, Const) else Unknown()


@_plays("copy.deepcopy")
def _deep_copy(run: Run, value: Value, _: Value = NONE) -> Value:
    twin = derived([value], operators.kind_of(value))
    twin.copy_of = value
    return value if isinstance(value, Const) else twin


@_plays("copyreg.__newobj__", "copyreg.__newobj_ex__", whole=True)
def _new_object(run: Run, arguments: Arguments) -> Value:
    cls = operators.class_of(run, arguments.positional[0]) if arguments.positional else None
    return instances.allocate(run, cls, arguments.rest()) if cls else Unknown()


@_plays("contextlib.suppress", whole=True)
def _suppress(run: Run, arguments: Arguments) -> Value:
    return Seq("tuple", arguments.positional)


@_plays("__import__", "importlib.import_module", whole=True)
def _import(run: Run, arguments: Arguments) -> Value:
    if arguments.positional and run.is_missing(arguments.positional[0]):
        run.fail("ModuleNotFoundError", "there is no such module")
    return Unknown()


@_plays("inspect.getsource")
def _source(run: Run, _: Value) -> Value:
    text = Unknown(kind="str")
    text.source = run.trail
    return text


@_plays("inspect.getsourcelines", "inspect.findsource")
def _source_lines(run: Run, _: Value) -> Value:
    lines = Unknown(kind="list")
    lines.source = run.trail
    return Seq("tuple", [lines, Unknown(kind="int")])


@_plays(
    *("textwrap.dedent", "textwrap.indent", "inspect.cleandoc", "bytes", "json.dumps", "pickle.dumps"),
    *("zlib.compress", "gzip.compress", "bz2.compress", "lzma.compress", "base64.b64encode", "base64.b85encode"),
    whole=True,
)
def _same_text(run: Run, arguments: Arguments) -> Value:
    return derived(arguments.values)


@_plays("re.compile")
def _compile(run: Run, pattern: Value) -> Value:
    compiled = Unknown(kind="Pattern")
    compiled.attributes.entries["pattern"] = pattern
    return compiled


def _matcher(method: str) -> Player:
    return lambda run, pattern, subject: strings.match(run, method, pattern, subject)


for _method in "match", "search", "fullmatch":
    _plays(f"re.{_method}")(_matcher(_method))
