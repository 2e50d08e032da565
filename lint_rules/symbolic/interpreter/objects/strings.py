"""Strings: computed exactly while they are short and known, as guards on a name need."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from lint_rules.symbolic.interpreter.objects import attributes
from lint_rules.symbolic.interpreter.objects.run import Run
from lint_rules.symbolic.interpreter.objects.values import (
    Const,
    Instance,
    Seq,
    Unknown,
    Value,
    derived,
    text_of,
)

MAX_LENGTH = 500
MAX_PIECES = 50
NUMERIC = set("difeExXgo%")  # conversions that take no string


def to_text(run: Run, value: Value, conversion: str = "s") -> Value:
    """`str(value)`, or with "r" `repr(value)`."""
    if isinstance(value, Instance):
        value = (
            attributes.special(run, value, "__repr__" if conversion == "r" else "__str__")
            or Unknown()
        )
        conversion = "s"
    if isinstance(value, Const) and (
        text_of(value) is not None or value.value in (None, *range(-1, 100))
    ):
        return from_python(repr(value.value) if conversion == "r" else str(value.value), value.role)
    if isinstance(value, Unknown) and value.is_text and conversion == "s":
        return value
    is_quoted = conversion == "r" and _is_text(value)
    return _text_of_pieces([Const("'"), value] if is_quoted else [value])


def _is_text(value: Value) -> bool:
    return text_of(value) is not None or (isinstance(value, Unknown) and value.is_text)


def _text_of_pieces(parts: list[Value]) -> Unknown:
    text = derived(parts, "str")
    pieces = [piece for part in parts for piece in getattr(part, "pieces", ()) or [part]]
    text.pieces = tuple(pieces) if len(pieces) < MAX_PIECES else ()
    if any(map(text_of, pieces)):
        text.assumed["is true"] = True
    return text


def is_longer(one: Value, other: Value) -> bool:
    """Whether a text surely holds all that another does, and more."""
    ours, theirs = ([*getattr(text, "pieces", ())] or [text] for text in (one, other))
    known = [sum(len(text_of(piece) or "") for piece in pieces) for pieces in (ours, theirs)]
    unknown = [
        Counter(piece for piece in pieces if not isinstance(piece, Const))
        for pieces in (ours, theirs)
    ]
    return known[0] > known[1] and unknown[0] >= unknown[1]


def join(parts: list[Value], separator: str = "") -> Value:
    texts = [text for part in parts if (text := text_of(part)) is not None]
    if len(texts) < len(parts) or sum(map(len, texts)) + len(separator) * len(texts) > MAX_LENGTH:
        return _text_of_pieces(parts)
    return Const(separator.join(texts), max((part.role for part in parts), default=0))


def percent(run: Run, template: str, values: Value) -> Value:
    listed = values.items if isinstance(values, Seq) and values.kind == "tuple" else [values]
    conversions = re.findall(r"%[-+ #0-9.]*([a-zA-Z%])", template)
    for conversion, value in zip(
        (letter for letter in conversions if letter != "%"), listed, strict=False
    ):
        if conversion in NUMERIC:
            require_number(run, value, "TypeError")
    return fill(run, re.split(r"%([sr])", template), "%", listed)


def require_number(run: Run, value: Value, error: str) -> None:
    if _is_text(value):
        run.fail(error, "a string is formatted as a number")


def fill(run: Run, pieces: list[str], marker: str, values: Iterable[Value]) -> Value:
    """Fill a template that is split into its text and the conversions between."""
    literals, conversions, values = pieces[::2], pieces[1::2], list(values)
    is_simple = len(conversions) == len(values) and not any(
        marker in literal for literal in literals
    )
    if not is_simple:
        texts = [to_text(run, value, "r" if "r" in conversions else "s") for value in values]
        is_each_shown = len(values) == "".join(literals).count(marker) + len(conversions)
        return _text_of_pieces([Const(" "), *texts]) if is_each_shown else derived(texts, "str")
    parts: list[Value] = [Const(literals[0])]
    for value, conversion, literal in zip(values, conversions, literals[1:], strict=True):
        parts += to_text(run, value, conversion), Const(literal)
    return join(parts)


def from_python(result: Any, role: int) -> Value:
    if isinstance(result, list | tuple):
        return Seq(type(result).__name__, [Const(item, role) for item in result])
    if isinstance(result, str) and len(result) > MAX_LENGTH:
        return Unknown(role, "str")
    return Const(result, role if isinstance(result, str) else 0)
