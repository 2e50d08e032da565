"""Reading and changing mappings. Every change to a watched object passes through here."""

from collections.abc import Hashable

from lint_rules.semantic import fields
from lint_rules.symbolic.interpreter.objects.run import Compared, Raised, Read, Run, Write
from lint_rules.symbolic.interpreter.objects.values import (
    ASKED,
    NAME,
    Const,
    Map,
    Origin,
    Ref,
    Seq,
    Unknown,
    Value,
    key_of,
    same,
    text_of,
)


def get(run: Run, mapping: Map, key: Value, testing: bool = False) -> Value | None:
    """The value, or None if it is absent. Where that is not known, only a test forks."""
    filed, origin = key_of(key), mapping.origin
    is_missing = run.is_missing(key, among_unknowns=origin is not None)
    if key.role == ASKED and not (origin and origin.attributes):
        note_names(run, key, [held for held, value in mapping.entries.items() if value is not None])
    if mapping.home:
        run.journal.append(Read(mapping, filed))
    if filed in mapping.entries:
        return mapping.entries[filed]
    if origin is None:
        if is_missing or not _may_hold(mapping, key):
            return None
        origin = Origin()
    if filed not in origin.values:
        if is_missing or _is_field_among_items(run, mapping, origin, key):
            return None
        is_name = key.role == NAME if origin.attributes else run.is_real_name(key)
        is_guess = (testing or (is_name and not origin.attributes)) and not origin.settles(key)
        origin.values[filed] = (
            None if is_guess and not run.choose(is_name) else origin.make(run, filed)
        )
    mapping.entries[filed] = origin.values[filed]
    return origin.values[filed]


def _is_field_among_items(run: Run, mapping: Map, origin: Origin, key: Value) -> bool:
    """An object's own field is none of its items, unless a hook puts it there."""
    if not run.subject or key.role != NAME or run.cls.find_source("__setattr__"):
        return False
    name, is_own = text_of(key) or "", origin.is_contents or mapping is run.subject.contents
    is_in_itself = origin.home and not origin.attributes and origin.home.label == f"self.{name}"
    stores = fields.stores(run.cls, name) if is_own or is_in_itself else ()
    return any(store.is_direct for store in stores)


def _may_hold(closed: Map, key: Value) -> bool:
    """Whether the key may equal one of the entries' keys without being known to."""
    present = [filed for filed, value in closed.entries.items() if value is not None]
    return (
        bool(present)
        if not isinstance(key, Const)
        else any(isinstance(filed, Unknown) for filed in present)
    )


def no_key(run: Run, key: Value) -> Raised:
    text = text_of(key) or ""
    error = run.error("KeyError", repr(text) if text and not key.role else "")
    error.key = text
    return error


def put(run: Run, mapping: Map, key: Value, value: Value | None) -> None:
    """Store a value, or with None remove the key."""
    filed = key_of(key)
    run.effects += 1
    was_seen = filed in mapping.entries
    old = mapping.entries.get(filed)
    if mapping.home:
        if not was_seen and mapping.origin:
            old = mapping.origin.values.setdefault(filed, mapping.origin.make(run, filed))
        run.journal.append(Write(mapping, filed, old, was_seen, run.trace))
    if not same(old, value) and not (isinstance(old, Unknown) and isinstance(value, Unknown)):
        run.changes += 1
    mapping.entries[filed] = value


def pairs(run: Run, mapping: Map) -> list[tuple[Value, Value]]:
    """Its known items, and one that stands for all the others."""
    origin = mapping.origin
    filed_keys: list[Hashable] = [*(origin.known_keys() if origin else ()), *mapping.entries]
    if origin:
        filed_keys.append(origin.any_key)
    keys = map(_as_value, dict.fromkeys(filed_keys))
    return [(key, value) for key in keys if (value := get(run, mapping, key)) is not None]


def _as_value(filed: Hashable) -> Value:
    if isinstance(filed, Value):
        return filed
    if type(filed) is tuple:
        return Seq("tuple", map(_as_value, filed))
    return Const(filed) if isinstance(filed, str | int | float | bytes | None) else Ref(filed)  # type: ignore[arg-type]


def merge(run: Run, target: Map, source: Map) -> None:
    if source.origin:
        run.blur(target)
    if source.origin and source.origin is target.origin:  # a snapshot is being put back
        for filed in [filed for filed in target.entries if filed not in source.entries]:
            get(run, source, _as_value(filed))
    elif source.origin:
        run.changes += target.origin is None
        gone = {
            filed: None
            for filed, value in source.entries.items()
            if value is None and not target.origin
        }
        target.entries = gone | {
            filed: value for filed, value in target.entries.items() if value is not None
        }
        target.origin = target.origin or source.origin
    run.count_items(len(source.entries))
    for filed, value in list(source.entries.items()):
        if value is not None:
            put(run, target, _as_value(filed), value)


def clear(run: Run, mapping: Map) -> None:
    for key, _ in pairs(run, mapping):
        put(run, mapping, key, None)
    mapping.origin = None


def open_up(run: Run, mapping: Map) -> None:
    """From here on it may hold anything."""
    if mapping.origin is None:
        run.changes += 1
        mapping.origin = Origin()
        mapping.entries = {
            filed: value for filed, value in mapping.entries.items() if value is not None
        }


def forget_values(mapping: Map) -> None:
    """Any of them may be gone, which is neither a sure loss nor a sure presence."""
    for filed, value in mapping.entries.items():
        is_live_data = getattr(value, "home", None) and not (value and value.model)
        if value is not None and not is_live_data:  # which may yet be edited in place
            mapping.entries[filed] = Unknown()


def note_names(run: Run, asked: Value, others: list[Hashable]) -> None:
    """The asked name, or a part of it, was compared with these."""
    if asked.role == ASKED and (part := text_of(asked)):
        whole = run.question.name if part in run.question.name else part
        texts = (other for other in others if isinstance(other, str) and other != part)
        run.journal += (Compared(whole.replace(part, other, 1)) for other in texts)
