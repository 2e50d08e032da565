"""The values that the interpreter computes with. All but constants are compared by identity."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

from lint_rules.models.value_models import VIEW, ValueModel
from lint_rules.semantic.classes import Class
from lint_rules.semantic.functions import Function, FunctionNode
from lint_rules.semantic.scope import END, Scope
from lint_rules.semantic.symbols import Named, Symbol
from lint_rules.symbolic.traces import CallTrace, TraceFrame
from lint_rules.syntax.lazy import lazy

# A value's role says how much it has to do with an attribute's name.
PLAIN = 0
NAME = 1  # made from the name of some attribute that is being looked up
ASKED = 2  # made from the name that the scenario asks for


_role = attrgetter("role")
new_term = count().__next__


class Home(NamedTuple):
    """Where a value lives within a watched object. Whoever edits the value edits the object."""

    field: str  # empty for the instance dict itself
    label: str

    def child(self, key: object, attribute: bool) -> Home:
        name = key if isinstance(key, str) else "..."
        if attribute or not self.field:
            return Home(self.field or name, f"{self.label}.{name}")
        return Home(
            self.field, f'{self.label}["{name}"]' if isinstance(key, str) else f"{self.label}[...]"
        )


class Mutable:
    """Part of a path's heap, which a fork of the path has to copy."""

    kinds: ClassVar[set[type]] = {dict, list, tuple}  # what is or may hold such a part

    def __init_subclass__(cls, is_shared: bool = False) -> None:
        if not is_shared:
            Mutable.kinds.add(cls)


class Value:
    role = PLAIN
    copy_of: Value | None = None
    model: ValueModel | None = None
    made = CallTrace()  # where it came about, if it is more than plain data
    label: int | str | None = None  # under which the scenario has handed it in


class Const(Value):
    def __init__(self, value: Any, role: int = PLAIN) -> None:
        self.value = value
        self.role = role


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)


class Unknown(Value, Mutable):
    """Anything at all. It remembers what a path has assumed of it, to keep the path consistent."""

    may_be_none = False  # the class's own code shows that it can be None
    is_opaque = False  # made by code that cannot be followed, so it need not act as plain data
    source: CallTrace | None = None  # it holds text from `inspect.getsource`, fetched there
    is_text = False  # it is surely a `str`, since the code has made it so
    is_sequence = False  # it is a field that always holds a list, or always a tuple
    maker: Symbol = None  # what was called to make it, or its class
    pieces: tuple[Value, ...] = ()  # the known text and the unknown values that a text is made of
    formula: tuple[Hashable, ...] = ()  # the operation that gave it, and the terms of its operands
    suspended: Frame | None = None  # it is a generator that has yet to start
    is_patched = False  # a decorator or a metaclass sets it, so that a test of it is a guess
    _roots: frozenset[int] = frozenset()
    _items: Map | None = None
    _attributes: Map | None = None

    def __init__(self, role: int = PLAIN, kind: str = "", home: Home | None = None) -> None:
        self.role = role
        self.kind = kind  # the name of its built-in type, where that much is known
        self.home = home
        self.assumed: dict[Hashable, bool] = {}
        # Equal for two results of one operation on the same operands, and kept by a fork.
        self.term = new_term()

    def change(self) -> None:
        """It is another value from here on, of which nothing has been assumed."""
        self.assumed, self.term, self._roots = {"is None": False}, new_term(), frozenset()

    @property
    def roots(self) -> frozenset[int]:
        """The terms of the unknown values that it is computed from."""
        return self._roots or frozenset([self.term])

    def derive(self, operation: Hashable, operands: tuple[Value, ...]) -> None:
        self.formula = (operation, *map(_term_of, operands))
        self.term = -abs(hash(self.formula))  # no new term is negative
        self._roots = frozenset().union(
            *(operand.roots for operand in operands if type(operand) is Unknown)
        )

    @property
    def items(self) -> Map:
        if self._items is None:
            self._items = Map(Origin(self.home, source=self.source), self.home)
        return self._items

    @property
    def attributes(self) -> Map:
        if self._attributes is None:
            self._attributes = Map(Origin(self.home, attributes=True), self.home)
        return self._attributes

    def shallow_copy(self, kind: str = "") -> Unknown:
        copy = Unknown(self.role, kind or self.kind)
        copy._items, copy._attributes = self.items.shallow_copy(), self.attributes.shallow_copy()
        copy.source, copy.is_opaque, copy.copy_of = self.source, self.is_opaque, self
        return copy


class Origin(Mutable):
    """What a partly known mapping held when the scenario began. Its shallow copies share it."""

    is_contents = False  # these are the items of an instance of a dict subclass

    def __init__(
        self, home: Home | None = None, attributes: bool = False, source: CallTrace | None = None
    ) -> None:
        self.home = home
        self.attributes = attributes
        self.source = source
        self.values: dict[Hashable, Value | None] = {}

    @lazy
    def any_key(self) -> Unknown:
        """Stands for the keys that are not known."""
        return Unknown(kind="str")

    def make(self, run: Any, key: Hashable) -> Value | None:
        """The value under a key, when it is first looked up."""
        value = Unknown(home=self.home and self.home.child(key, self.attributes))
        value.source = self.source
        return value

    def settles(self, key: Value) -> bool:
        """Whether a test for the key can be answered without a guess."""
        return isinstance(key, Unknown) and key is self.any_key

    def known_keys(self) -> Iterable[str]:
        return ()


class Map(Value, Mutable):
    """A dict. With an origin it may hold more than its entries, among which None marks absence."""

    factory: Value | None = None  # of a `defaultdict`

    def __init__(self, origin: Origin | None = None, home: Home | None = None) -> None:
        self.entries: dict[Hashable, Value | None] = {}
        self.origin = origin
        self.home = home

    def shallow_copy(self) -> Map:
        copy = Map(self.origin)
        copy.entries, copy.factory, copy.copy_of = dict(self.entries), self.factory, self
        return copy


class View(Value, Mutable):
    """A dict's "keys", "values" or "items", which are not gone through until they are needed."""

    model = VIEW

    def __init__(self, mapping: Map, part: str) -> None:
        self.mapping = mapping
        self.part = part


class Seq(Value, Mutable):
    """A list, tuple or set. If it is open, it may hold more than its items."""

    def __init__(self, kind: str, items: Iterable[Value] = (), is_open: bool = False) -> None:
        self.kind = kind
        self.items = list(items)
        self.is_open = is_open


class Instance(Value, Mutable):
    is_tracked = True  # no code that was not followed has had it
    is_lent = False  # a constructor that was not run has had it
    arguments: Arguments | None = None  # of a constructor that was not run
    base_arguments: Arguments | None = None  # what a built-in base's `__init__` was given

    def __init__(self, cls: Class, fields: Map, contents: Value) -> None:
        self.cls = cls
        self.fields = fields  # its `__dict__`
        self.slots = Map(fields.origin, fields.home)
        self.contents = contents  # what a built-in base such as `dict` holds for it
        self.set_at: dict[str, CallTrace] = {}  # where each attribute was last assigned


class Func(Value, Mutable):
    def __init__(
        self,
        code: Function | FunctionNode | ast.Lambda,
        scope: Scope,
        outer: Frame | None = None,
    ) -> None:
        self.code = code
        self.scope = scope  # where it was defined
        self.symbol = code if isinstance(code, Function) else None
        self.outer = outer  # the frame that it closes over
        self.name: str = getattr(code, "name", "lambda")
        self.attributes: dict[str | None, Value | None] = {}

    @lazy
    def node(self) -> FunctionNode | ast.Lambda:
        """Many functions are named and never followed, and those are not parsed."""
        return self.code.node if isinstance(self.code, Function) else self.code


class SourceFunc(Func, is_shared=True):
    """A plain function of a module or a class, which all paths share."""


class Bound(Value, Mutable):
    """A callable with some of its arguments given: a method, or a `functools.partial`."""

    def __init__(self, callee: Value, *leading: Value) -> None:
        self.callee = callee
        self.leading = leading
        self.keywords: tuple[tuple[str, Value], ...] = ()


class Descriptor(Value, Mutable):
    """A "property", "cached", "class" or "static" function; a "custom" or "data" instance."""

    def __init__(self, kind: str, function: Value, setter: Value | None = None) -> None:
        self.kind = kind
        self.function = function
        self.setter = setter


class Builtin(Value):
    """A function that code of ours implements, which is handed the run and the arguments."""

    def __init__(
        self, implementation: Callable[[Any, Arguments], Value], binds: bool = False
    ) -> None:
        self.implementation = implementation
        self.binds = binds  # as a method does


class Native(Value):
    """A method without source: a described class's, a generated one, or else a built-in value's."""

    def __init__(self, name: str, owner: Class | None = None) -> None:
        self.name = name
        self.owner = owner


class Ref(Value):
    """A class, a module, or something outside the project."""

    def __init__(self, symbol: Named) -> None:
        self.symbol = symbol


class Super(Value, Mutable):
    def __init__(self, after: Class, receiver: Value) -> None:
        self.after = after
        self.receiver = receiver


class Arguments(NamedTuple):
    positional: tuple[Value, ...] = ()
    keywords: tuple[tuple[str, Value], ...] = ()
    more_positional: bool = False  # a `*` of something unknown follows
    more_keywords: bool = False

    @property
    def values(self) -> tuple[Value, ...]:
        return (
            (*self.positional, *(value for _, value in self.keywords))
            if self.keywords
            else self.positional
        )

    def after(self, *leading: Value) -> Arguments:
        positional, keywords, more_positional, more_keywords = self
        return Arguments(leading + positional, keywords, more_positional, more_keywords)

    def rest(self) -> Arguments:
        return Arguments(self.positional[1:], *self[1:])


class Frame(Mutable):
    at: ast.expr | ast.stmt | None = None  # the operation in progress
    hook = ""  # the attribute hook that this call serves
    asked = ""  # the name that the hook was handed
    callers: CallTrace | None = None  # which stand still for as long as it is on the stack
    has_forked = False
    is_decorating = False  # it hands a class to its decorators
    handling: Exception | None = None
    before = END  # outside a function, names mean what they meant at this row
    body: Callable[[Any], object] | None = None  # of a generator, to be called with the run
    consumer: Callable[[Value], object] | None = None  # of what it yields
    progress = (0, 0, 0)
    effects = 0

    def __init__(
        self, scope: Scope, function: Func | None = None, arguments: tuple[Value, ...] = ()
    ) -> None:
        self.scope = scope
        self.function = function
        self.arguments = arguments
        self.is_given_name = any(map(_role, arguments))
        self.variables: dict[str, Value] = {}

    def snapshot(self, at: ast.expr | ast.stmt | None) -> TraceFrame:
        assert self.function is not None
        node, symbol = self.function.node, self.function.symbol
        return TraceFrame(
            self.scope, node, symbol, at, self.hook, self.asked, self.is_given_name, self.has_forked
        )


def opaque() -> Unknown:
    value = Unknown()
    value.is_opaque = True
    return value


@lru_cache(maxsize=4096)
def name_of(text: str) -> Const:
    return Const(text, NAME)


def as_name(value: Value) -> Value:
    """A string, once it is used as an attribute's name."""
    text = text_of(value)
    return name_of(text) if text is not None and not value.role else value


def kind_of(value: Value) -> str:
    """The name of its built-in type, or an empty string."""
    if isinstance(value, Const):
        return type(value.value).__name__
    if isinstance(value, Seq | Unknown):
        return value.kind
    return "dict" if isinstance(value, Map) else ""


def key_of(value: Value, depth: int = 2) -> Hashable:
    """What a value is filed under in a mapping, or in a record of assumptions."""
    if type(value) is Const and type(value.value) is not slice:
        key: Hashable = value.value
        return key
    if type(value) is Seq and value.kind == "tuple" and not value.is_open and depth:
        return tuple(key_of(item, depth - 1) for item in value.items)
    return value.symbol if isinstance(value, Ref) else value


def same(one: Value | None, other: Value | None) -> bool:
    if isinstance(one, Const) and isinstance(other, Const):
        return type(one.value) is type(other.value) and bool(one.value == other.value)
    if isinstance(one, Ref) and isinstance(other, Ref):
        return one.symbol == other.symbol
    return one is other


def is_none(value: Value | None) -> bool:
    if isinstance(value, Unknown):
        return value.assumed.get("is None", False)
    return isinstance(value, Const) and value.value is None


def text_of(value: Value | None) -> str | None:
    return value.value if type(value) is Const and type(value.value) is str else None


def source_in(value: Value | None) -> CallTrace | None:
    """Where the source text that a value holds was fetched, if it holds any."""
    pending, seen = [value], set()
    while pending:
        if (part := pending.pop()) in seen:
            continue
        seen.add(part)
        if isinstance(part, Unknown):
            if part.source:
                return part.source
            pending.append(part._items)
        elif isinstance(part, Seq | Map):
            pending += part.items if isinstance(part, Seq) else part.entries.values()
    return None


def _term_of(value: Value) -> Hashable:
    if type(value) is Unknown:
        return value.term
    if type(value) is Const:
        return repr(value.value)
    if type(value) is Ref:
        return value.symbol.qualified_name
    return constants_in(value) or new_term()


def constants_in(value: Value) -> tuple[Hashable, ...]:
    """The items of a sequence that holds nothing but constants."""
    if (
        type(value) is Seq
        and not value.is_open
        and all(type(item) is Const for item in value.items)
    ):
        return tuple(map(key_of, value.items))
    return ()


def derived(parts: Iterable[Value], kind: str = "") -> Unknown:
    """An unknown value that is made of these."""
    result = Unknown(kind=kind)
    result.is_text = kind == "str"
    for part in parts:
        result.role = max(result.role, part.role)
        if not isinstance(part, Const):
            result.source = result.source or source_in(part)
    return result


def with_items(values: Iterable[Value]) -> Iterator[Value]:
    """The values, and what the sequences among them hold."""
    for value in values:
        yield value
        yield from value.items if isinstance(value, Seq) else ()
