"""The methods of dicts, lists and sets, and of unknown objects that may be any of them."""

import ast

from lint_rules.symbolic.interpreter.library import string_methods
from lint_rules.symbolic.interpreter.objects import attributes, instances, mappings, operators
from lint_rules.symbolic.interpreter.objects.run import Run, Write
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Const,
    Map,
    Seq,
    Unknown,
    Value,
    View,
    derived,
    same,
    text_of,
    with_items,
)

_KEEP_TEXT = {"decode", "encode", "expandtabs", "replace", "split", "splitlines"}
_KEEP_TEXT |= {"lstrip", "rstrip", "strip"}


def call_method(run: Run, receiver: Value, name: str, arguments: Arguments) -> Value:
    run.effects += isinstance(receiver, Seq | Unknown) and name not in ("get", "keys", "items")
    result = _operator(run, receiver, name, arguments.positional)
    if result is None and isinstance(receiver, Map):
        result = _dict_method(run, receiver, name, arguments)
    elif result is None and isinstance(receiver, Seq):
        result = _sequence_method(run, receiver, name, arguments.positional)
    elif result is None and isinstance(receiver, Unknown):
        result = _unknown_method(run, receiver, name, arguments)
    elif result is None and isinstance(receiver, Const) and text_of(receiver) is not None:
        result = string_methods.call_method(run, receiver, name, arguments)
    if result is None:
        result = instances.opaque_call(run, arguments)
        result.is_opaque = isinstance(receiver, Unknown) and receiver.is_opaque
    return result


def _operator(run: Run, receiver: Value, name: str, given: tuple[Value, ...]) -> Value | None:
    match name, given:
        case "__getitem__", [key]:
            return operators.get_item(run, receiver, key)
        case "__setitem__", [key, value]:
            operators.set_item(run, receiver, key, value)
            return NONE
        case "__delitem__", [key]:
            operators.set_item(run, receiver, key, None)
            return NONE
        case "__contains__", [item]:
            return Const(operators.contains(run, receiver, item))
        case "__iter__", []:
            return Seq("list", *operators.elements(run, receiver))
        case "__len__", []:
            return length(run, receiver)
        case "__getattr__" | "__getattribute__", [attribute]:
            return attributes.get(run, receiver, attribute)
    return None


def length(run: Run, value: Value) -> Value:
    value = value.mapping if isinstance(value, View) else value
    if isinstance(value, Map) and value.origin is None:
        return Const(len(mappings.pairs(run, value)))
    if isinstance(value, Seq) and not value.is_open:
        return Const(len(value.items))
    if (text := text_of(value)) is not None:
        return Const(len(text))
    size = Unknown(value.role, "int")
    size.assumed[ast.GtE, True, 0] = True
    if isinstance(value, Unknown):
        size.term = value.term  # so that `len(x) > 0` and `if x` are one test
    return size


def _dict_method(run: Run, mapping: Map, name: str, arguments: Arguments) -> Value | None:
    match name, arguments.positional:
        case "get", [key, *default]:
            return mappings.get(run, mapping, key, testing=True) or (
                default[0] if default else NONE
            )
        case "pop", [key, *default]:
            value = mappings.get(run, mapping, key)
            if value is None and not default:
                raise mappings.no_key(run, key)
            if value is None:
                return default[0]
            mappings.put(run, mapping, key, None)
            return value
        case "setdefault", [key, *default]:
            if (value := mappings.get(run, mapping, key, testing=True)) is None:
                mappings.put(run, mapping, key, value := default[0] if default else NONE)
            return value
        case "update" | "__init__", given:
            update(
                run,
                mapping,
                Arguments(given, arguments.keywords, more_keywords=arguments.more_keywords),
            )
            return NONE
        case "clear", []:
            mappings.clear(run, mapping)
            return NONE
        case "copy", []:
            return mapping.shallow_copy()
        case "keys" | "values" | "items", []:
            view = View(mapping if name == "keys" else mapping.shallow_copy(), name)
            view.made = run.trace
            return view
    return None


def update(run: Run, mapping: Map, arguments: Arguments) -> None:
    for source in arguments.positional[:1]:
        mappings.merge(run, mapping, operators.as_mapping(run, source))
    for key, value in arguments.keywords:
        mappings.put(run, mapping, Const(key), value)
    if arguments.more_positional or arguments.more_keywords:
        mappings.open_up(run, mapping)


def _sequence_method(run: Run, sequence: Seq, name: str, given: tuple[Value, ...]) -> Value | None:
    match name, given:
        case ("append" | "add", [item]) | ("insert", [_, item]):
            if sequence.kind == "list" or not any(same(item, held) for held in sequence.items):
                run.changes += not any(
                    same(item, held) or isinstance(item, Unknown) for held in sequence.items
                )
                sequence.items.append(item)
            return NONE
        case "extend" | "update" | "__init__", [iterable]:
            items, is_open = operators.elements(run, iterable)
            sequence.items += items
            sequence.is_open |= is_open
            return NONE
        case "remove" | "discard", [item]:
            sequence.items = [held for held in sequence.items if not same(item, held)]
            return NONE
        case "index", [item]:
            if item.role and not operators.contains(run, sequence, item):
                run.fail("ValueError", "it is not in the sequence")
            return Unknown(kind="int")
        case "copy", []:
            return Seq(sequence.kind, sequence.items, sequence.is_open)
        case "pop" | "clear" | "sort" | "reverse", _:
            if name == "pop":
                operators.require_item(run, sequence)
            element = derived(sequence.items)
            sequence.items, sequence.is_open = ([], False) if name == "clear" else ([element], True)
            return element
    return None


def _unknown_method(run: Run, receiver: Unknown, name: str, arguments: Arguments) -> Value | None:
    if receiver.role or receiver.kind == "str" or (receiver.source and name in _KEEP_TEXT):
        return derived([receiver, *with_items(arguments.values)])
    if (
        receiver.kind == "Pattern"
        and name in ("match", "search", "fullmatch")
        and arguments.positional
    ):
        return string_methods.match(
            name, receiver.attributes.entries.get("pattern") or NONE, arguments.positional[0]
        )
    if name == "copy":
        return receiver.shallow_copy()
    is_search = name == "index" and arguments.positional and not receiver.is_opaque
    if is_search and run.is_missing(arguments.positional[0]):
        run.fail("ValueError", "it is not in the sequence")
    if name not in ("get", "keys", "values", "items") and not hasattr(str, name):
        receiver.change()
    if receiver.home:
        _note_removal(run, receiver.items, name, arguments)
    if name in ("append", "extend", "insert"):
        mappings.open_up(run, receiver.items)
    if not receiver.is_opaque:
        if name in ("append", "add", "extend"):
            receiver.source = receiver.source or derived(arguments.values).source
            return NONE
        if name == "get" and len(arguments.values) == 1 and not arguments.values[0].role:
            return (
                mappings.get(run, receiver.items, arguments.values[0]) or NONE
            )  # it need not be a dict's `get`
        if (result := _dict_method(run, receiver.items, name, arguments)) is not None:
            return result
    return None


def _note_removal(run: Run, held: Map, name: str, arguments: Arguments) -> None:
    """Of an item of a watched list or set. Whatever is added later may be that item again."""
    count = len(arguments.positional)
    if (name in ("remove", "discard") and count == 1) or (name.startswith("pop") and not count):
        mappings.put(run, held, Unknown(kind="item"), None)
    elif name in ("append", "add", "extend", "insert", "update"):
        for target, key, old, *_ in run.entries(Write):
            is_back = isinstance(key, Unknown) and (key.kind == "item" or name == "extend")
            if target is held and is_back and held.entries.get(key) is None:
                held.entries[key] = old
