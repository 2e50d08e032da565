"""What the calls in `plain.json`, and the operators, do with values."""

from collections.abc import Hashable
from typing import NamedTuple

from lint_rules.dataflow.proving.heap import ATOM, COLLECTIONS, FACTORY, ITEMS, Heap, Value, Values
from lint_rules.models import plain


class Given(NamedTuple):
    """The arguments of a call."""

    key: Hashable  # of what it makes
    label: str  # such as "`load(...)`"
    positional: list[Values]
    keywords: dict[str, Values]
    spread: Values | None = None  # what a `*` or a `**` gives, with the arguments after it

    @property
    def values(self) -> Values:
        groups = *self.positional, *self.keywords.values(), self.spread or ()
        return [value for group in groups for value in group]

    def after(self, first: Values) -> "Given":
        return self._replace(positional=[first, *self.positional])


def not_followed(heap: Heap, given: Given) -> Values:
    heap.leak(given.values, f"{given.label} gets it, and may change it")
    return heap.unknown(f"the result of {given.label} is not followed")


def apply(heap: Heap, effect: str, given: Given) -> Values:
    """For a method, the first argument is its object."""
    key, label, (first, *others), values = *given[:2], given.positional or [[]], given.values
    rest = given._replace(positional=others).values
    if given.spread is not None and effect not in ("atom", "holder"):
        return not_followed(heap, given)
    if (
        effect not in ("dict", "holder", "partial", "update")
        and plain.CALLBACKS & given.keywords.keys()
    ):
        handed = [value for value in rest if value.kind != "atom"]
        if effect == "data":
            return not_followed(heap, given)
        heap.leak([*heap.items(first), *handed], f"{label} gets it, and may change it")
        if effect == "list":  # sorted(rows, key=...)
            values = first
    iterator = f"{label} gives an iterator or a view, which may not survive"
    match effect:
        case "atom":
            return [ATOM]
        case "atoms":
            return heap.filled(key, "list", [ATOM])
        case "data":
            return heap.filled(key, "data", [ATOM])
        case "lines":
            return heap.filled(key, "iterator", [ATOM], iterator)
        case "number" if all(value is ATOM for value in heap.items(values)):
            return [ATOM]
        case "second" if others:
            return others[0]
        case "either":
            return [ATOM, *values]
        case "item":  # max(rows), max(a, b), next(rows, default)
            return heap.items(first) + (first + rest if rest else [])
        case "list" | "tuple":
            return heap.filled(key, "list" if effect == "list" else "tuple", heap.items(values))
        case "dict":
            return heap.filled(key, "dict", [ATOM, *_entries(heap, given)])
        case "iterator":
            return heap.filled(key, "iterator", heap.items(values), iterator)
        case "repeated":
            return heap.filled(key, "iterator", values, iterator)
        case "zipped" | "numbered" | "pairs" if "repeat" not in given.keywords:
            columns = [heap.items(whole) for whole in given.positional or [values]]
            columns = {"numbered": [[ATOM], columns[0]], "pairs": columns * 2}.get(effect, columns)
            return heap.filled(key, "iterator", heap.row(key, columns), iterator)
        case "grouped":
            groups = heap.filled(key, "tuple", heap.items(values))
            return heap.filled(key, "iterator", groups, iterator)
        case "holder":
            return heap.filled(key, "holder", values)
        case "partial" if given.positional:
            [made] = heap.filled(key, "holder", rest)
            heap.store(made, FACTORY, first)
            return [made]
        case "copy" if all(value.kind in (*COLLECTIONS, "atom") for value in first):
            return [_copy_of(heap, key, value) for value in first]
        case "deepcopy":
            return _deep_copy_of(heap, given, first)
        case "get":
            return [ATOM, *heap.items(first), *rest]
        case "add" | "extend" | "update" | "setdefault":
            entries = given._replace(positional=others)
            added = heap.items(rest) if effect == "extend" else rest
            for whole in first:
                heap.store(whole, ITEMS, _entries(heap, entries) if effect == "update" else added)
            return [ATOM, *(heap.items(first) if effect == "setdefault" else ())]
    return not_followed(heap, given)


def _entries(heap: Heap, given: Given) -> Values:
    """What a dict takes from a mapping, from pairs or from keywords, and a set from items."""
    wholes = [value for group in given.positional for value in group]
    pairs = heap.items(whole for whole in wholes if whole.kind != "dict")
    named = (value for group in given.keywords.values() for value in group)
    return [*heap.items(wholes), *heap.items(pairs), *named]


def _copy_of(heap: Heap, key: Hashable, value: Value) -> Value:
    if value is ATOM:
        return value
    [made] = heap.filled(key, value.kind, heap.items([value]), value.doubt)
    if FACTORY in value.slots:
        heap.store(made, FACTORY, value.slots[FACTORY])
    return made


def _deep_copy_of(heap: Heap, given: Given, originals: Values) -> Values:
    """The original is only read."""
    reached = dict.fromkeys(originals)
    pending = list(reached)
    for value in pending:  # which grows
        if (
            value.kind not in (*COLLECTIONS, "atom")
            or value.change
            or value.doubt
            or FACTORY in value.slots
        ):
            return heap.unknown(value.doubt or f"the result of {given.label} is not followed")
        pending += (part for part in value.held if part not in reached)
        reached.update(dict.fromkeys(value.held))
    return heap.filled(given.key, "data", [ATOM])


def operated(heap: Heap, key: Hashable, is_in_place: bool, left: Values, right: Values) -> Values:
    """Of the atoms and the collections among the operands."""
    wholes = [value for value in left + right if value.kind in COLLECTIONS]
    found = [ATOM] if ATOM in left else []
    for whole in wholes:
        found.append(made := _copy_of(heap, key, whole))
        heap.store(made, ITEMS, heap.items(wholes))
        if is_in_place and whole in left and whole.kind != "tuple":
            heap.store(whole, ITEMS, heap.items(right))
    return found
