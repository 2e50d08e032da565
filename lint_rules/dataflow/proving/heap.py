"""The objects that code may make, and what each may ever hold. Nothing is taken out again."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Literal

from lint_rules.dataflow.proving.premises import Premise
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.symbols import Symbol

Kind = Literal[
    "atom",
    "list",  # or a set, or a deque
    "tuple",  # or a frozenset
    "dict",  # whose keys and values are not told apart
    "data",  # atoms in lists and dicts, at any depth
    "iterator",
    "holder",  # a library's object that only keeps its arguments
    "instance",
    "method",  # which holds its object
    "code",  # a function, a class or a module
    "handle",  # of `multiprocessing`
    "unknown",
]
COLLECTIONS = ("list", "tuple", "dict", "data")
_CHANGING = ("list", "dict", "data", "holder", "instance")
_OPAQUE = ("atom", "code", "handle", "unknown")
ITEMS, FACTORY, VARS = "[]", "()", "__dict__"  # slots, besides fields and a tuple's positions


class Value:
    """Stands for all the objects that one expression makes."""

    def __init__(
        self, kind: Kind, doubt: str = "", symbol: Symbol = None, cls: SourceClass | None = None
    ) -> None:
        self.kind = kind
        self.doubt = doubt  # why it may not survive, whatever it holds
        self.symbol = symbol
        self.cls = cls  # of an unknown one too, if it is said to be an instance
        self.slots: dict[Hashable, Slot] = {}
        self.leak = ""  # how code out of sight has got it
        self.is_declared = False  # by an annotation, which that code keeps to
        self.is_function = False  # a lambda or the like, which `copy` passes on
        self.start_method = ""  # of the context that has made a handle

    @property
    def is_tracked(self) -> bool:
        """Whether it, or something in it, can change."""
        return self.kind not in _OPAQUE

    @property
    def change(self) -> str:
        """Why it may hold more than its slots do."""
        return self.leak if self.kind in _CHANGING and not self.is_declared else ""

    @property
    def held(self) -> Values:
        return [value for slot in self.slots.values() for value in slot]


Values = list[Value]
Slot = dict[Value, None]  # a set with an order
ATOM = Value("atom")


class Heap:
    def __init__(self) -> None:
        self.growth = 0  # which stands still once all is known
        self.premises: set[Premise] = set()
        self.is_annotated = False  # an annotation is taken at its word
        self._made: dict[Hashable, Value] = {}

    def make(
        self,
        key: Hashable,
        kind: Kind,
        doubt: str = "",
        symbol: Symbol = None,
        cls: SourceClass | None = None,
    ) -> Value:
        if (key := (key, kind, doubt, symbol, cls)) not in self._made:
            self._made[key] = Value(kind, doubt, symbol, cls)
        return self._made[key]

    def filled(self, key: Hashable, kind: Kind, items: Iterable[Value], doubt: str = "") -> Values:
        self.store(made := self.make(key, kind, doubt), ITEMS, items)
        return [made]

    def row(self, key: Hashable, columns: list[Values]) -> Values:
        """A tuple whose positions are known."""
        made = self.make((key, len(columns)), "tuple")
        for position, values in enumerate(columns):
            self.store(made, position, values)
        return [made]

    def unknown(self, doubt: str, cls: SourceClass | None = None) -> Values:
        return [self.make(None, "unknown", doubt, cls=cls)]

    def code(self, symbol: Symbol) -> Values:
        return [self.make(None, "code", symbol=symbol)]

    def add(self, slot: Slot, values: Iterable[Value]) -> None:
        size = len(slot)
        slot.update(dict.fromkeys(values))
        self.growth += len(slot) - size

    def store(self, owner: Value, key: Hashable, values: Iterable[Value]) -> None:
        values = [value for value in values if value is not owner or owner.kind != "data"]
        if owner.is_tracked:
            self.add(owner.slots.setdefault(key, {}), values)
        if owner.leak or not owner.is_tracked:
            self.leak(values, owner.leak or owner.doubt or "it is kept where it is not followed")

    def read(self, owner: Value, key: Hashable) -> Values:
        return [*owner.slots.get(key, ()), *(self.unknown(owner.change) if owner.change else ())]

    def items(self, wholes: Iterable[Value], position: int | None = None) -> Values:
        """What iterating over them gives, or looking something up in them."""
        found: Values = []
        for whole in wholes:
            if whole.kind in ("atom", "unknown"):
                found += self.unknown(whole.doubt) if whole.doubt else [ATOM]
            elif whole.kind not in (*COLLECTIONS, "iterator"):
                found += self.lose([whole], "the items of an object are not followed")
            elif position in whole.slots:
                found += whole.slots[position]
            else:
                slots = (key for key in list(whole.slots) or [ITEMS] if key != FACTORY)
                found += (value for key in slots for value in self.read(whole, key))
                found += [whole] if whole.kind == "data" else ()
        return list(dict.fromkeys(found))

    def leak(self, values: Iterable[Value], reason: str) -> None:
        """Code that is not followed gets them, and so all that they hold."""
        pending = list(values)
        for value in pending:  # which grows
            if value.is_tracked and not value.leak:
                value.leak = reason
                self.growth += 1
                pending += value.held

    def lose(self, values: Iterable[Value], reason: str) -> Values:
        """What such code gives for them."""
        self.leak(values, reason)
        return self.unknown(reason)
