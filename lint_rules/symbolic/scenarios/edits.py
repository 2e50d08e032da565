"""Which of the writes that saving made have cost the object something."""

import ast
from collections import Counter
from collections.abc import Hashable, Iterator

from lint_rules.semantic import fields, table, usage
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.symbolic.interpreter.objects.conditions import ORDERINGS
from lint_rules.symbolic.interpreter.objects.run import Run, Write
from lint_rules.symbolic.interpreter.objects.values import (
    FALSE,
    NONE,
    Const,
    Instance,
    Map,
    Seq,
    Unknown,
    Value,
    is_none,
    same,
    text_of,
)
from lint_rules.symbolic.results import Dropped
from lint_rules.symbolic.scenarios.undoing import may_be_undone
from lint_rules.syntax.trees import unmangle, walk


def lasting(run: Run, instance: Instance) -> Iterator[Dropped]:
    """The fields that one path has dropped or replaced by the time that it returns."""
    first: dict[tuple[Map, Hashable], Write] = {}
    for write in run.entries(Write):
        if _is_nested(write) or write.target in (
            instance.fields,
            instance.slots,
        ):  # and no old dict
            first.setdefault((write.target, write.key), write)
    sliced = Counter(target for target, key in first if _is_whole_slice(key))  # twice, to put back
    writes = (one for one in first.values() if not _is_in_getter(one) and sliced[one.target] < 2)
    changes = [(write, write.target.entries.get(write.key)) for write in writes]
    if any(_fills_lazily(run, write, new) for write, new in changes):
        return  # the path on which it is filled already shows whatever else is edited
    losses = [(write, new) for write, new in changes if _loses_something(run.cls, write, new)]
    for write, new in () if _is_flush(losses) else losses:
        if home := write.target.home:
            origin = write.target.origin
            field, label = home.child(write.key, attribute=bool(origin and origin.attributes))
            key = write.key if isinstance(write.key, str | int) else None
            if not may_be_undone(run.cls, field, write.trace):
                yield Dropped(field, _as_code(new), label, _is_nested(write), key, write.trace)


def _is_nested(write: Write) -> bool:
    return bool(write.target.home and write.target.home.field)


def _as_code(value: Value | None) -> str:
    if value is None or is_none(value):
        return "None" if value else ""
    if isinstance(value, Const) and isinstance(value.value, str | bytes | int):
        return repr(value.value)
    if isinstance(value, Map) and not value.entries:
        return "{}"
    return "[]" if isinstance(value, Seq) and not value.items else "..."


def _is_in_getter(write: Write) -> bool:
    """A property does on this read what it would do on any other."""
    return any(frame.function and frame.function.is_getter for frame in write.trace)


def _is_empty(value: Value | None) -> bool:
    match value:
        case Unknown():
            return is_none(value) or value.assumed.get("is true") is False
        case Map():
            return value.origin is None and not value.entries
        case Seq():
            return not value.items
    return value is None or (isinstance(value, Const) and not value.value)


def _fills_lazily(run: Run, write: Write, new: Value | None) -> bool:
    if write.old is None or same(write.old, new) or not run.path_condition:
        return False
    if _is_empty(new):  # if only as it turns out
        return _stands_in_for_none(run, write.old, new)
    if _is_empty(write.old) or _stands_in_for_none(run, write.old, new):
        return True
    if _was_placeholder(run.cls, write, new):
        return True
    if write.was_seen or not isinstance(write.key, str) or len(run.entries(Write)) < 2:
        return False
    initial = [
        store.value for store in fields.stores(run.cls, write.key) if store.is_in_constructor
    ]
    return bool(initial) and all(getattr(value, "value", True) is None for value in initial)


def _is_flush(changes: list[tuple[Write, Value | None]]) -> bool:
    """As in `if self.dirty:`, which stores something anew, and then lowers the flag."""
    lowered = [write.old for write, new in changes if same(new, FALSE)]
    stored = [new for _, new in changes if isinstance(new, Unknown) and not _is_empty(new)]
    match lowered:
        case [Unknown() as flag] if flag.assumed.get("is true"):
            return 0 < len(stored) == len(changes) - 1
    return False


def _stands_in_for_none(run: Run, old: Value, new: Value | None) -> bool:
    """Whether what was made of the old value is None, and the new one is made afresh."""
    if not (isinstance(old, Unknown) and isinstance(new, Unknown)) or old.roots <= new.roots:
        return False
    nones = (test for test in run.tests if test.question == "is None" and test.answer)
    return any(old.roots <= test.roots for test in nones)


def _was_placeholder(cls: Class, write: Write, new: Value | None) -> bool:
    """Whether it starts as a marker or a number, is compared with one, and is then computed."""
    if not isinstance(write.old, Unknown) or isinstance(new, Const) or _is_nested(write):
        return False
    answers = write.old.assumed.items()
    asked = [(question[0], answer) for question, answer in answers if type(question) is tuple]
    is_compared = ("is", True) in asked or any(question in ORDERINGS for question, _ in asked)
    initial = [store for store in fields.stores(cls, str(write.key)) if store.is_in_constructor]
    return is_compared and bool(initial) and all(map(_is_fixed, initial))


def _is_fixed(store: fields.Store) -> bool:
    if isinstance(store.value, ast.Name):
        return store.method.body.own(store.value.id) is None
    return isinstance(store.value, ast.Constant | ast.UnaryOp)


def _loses_something(cls: Class, write: Write, new: Value | None) -> bool:
    if write.old is None or same(write.old, new) or (new is not None and _is_empty(write.old)):
        return False
    if new is not None and new.copy_of is write.old:
        contents = new.items if isinstance(new, Unknown) else new
        values = contents.entries.values() if isinstance(contents, Map) else ()
        return any(value is None or is_none(value) for value in values)
    was_there = new is None or same(new, NONE) or write.was_seen
    if _is_whole_slice(write.key) or getattr(write.key, "kind", "") == "item":
        return _is_meant_for_copy(write)  # a list of its own is pruned or sorted on purpose
    if not isinstance(write.key, str):
        return was_there
    if _is_nested(write):
        is_stand_in = text_of(new) is not None or (isinstance(new, Map | Seq) and _is_empty(new))
        is_masked = is_stand_in and _is_meant_for_copy(write)
        return was_there or (is_masked and _is_used_elsewhere(cls, write.key, write))
    savers = {frame.function for frame in write.trace}
    setters = {store.method for store in fields.stores(cls, write.key)}
    if isinstance(new, Unknown) and _is_refreshed(cls, write.key, savers):
        return False
    if setters - savers or (not setters and fields.is_field(cls, write.key)):
        return True
    if _is_empty(new) and fields.is_declared(cls, write.key):
        return True
    is_blind = new is not None and not write.was_seen
    if is_blind and _is_unheard_of(cls, write.key, savers):
        return False
    return was_there and _may_come_from_elsewhere(cls, write.key)


def _is_refreshed(cls: Class, name: str, savers: set[Function | None]) -> bool:
    """Whether saving asks the object for the value anew, just as some other method does."""
    stores = [store for store in fields.stores(cls, name) if not store.is_in_constructor]
    saving = {_question(store) for store in stores if store.method in savers}
    rest = (store for store in stores if store.method not in savers)
    others = {_question(store) for store in rest if store.method.name not in PICKLE_HOOKS}
    return bool(saving) and "" not in saving and saving <= others


def _question(store: fields.Store) -> str:
    """The name in `self.field = self.name()`."""
    match store.value:
        case ast.Call(ast.Attribute(owner, name), [], []):
            return name if usage.is_receiver(owner, store.method.body) else ""
    return ""


def _is_whole_slice(key: Hashable) -> bool:
    return isinstance(key, Const) and key.value == slice(None)


def _is_meant_for_copy(write: Write) -> bool:
    """Whether it goes through a variable such as the state, and not through `self`."""
    frame = write.trace[-1]
    if frame.function is None or frame.at is None:
        return False
    root = next((node for node in walk(frame.at) if isinstance(node, ast.Name)), None)
    return root is not None and not usage.is_receiver(root, frame.function.body)


def _is_used_elsewhere(cls: Class, key: str, write: Write) -> bool:
    """Whether a method that has no part in pickling names the key, which so is no new one."""
    savers = {frame.function for frame in write.trace}
    methods = (method for base in cls.lineage for method in base.methods if method not in savers)
    return any(usage.uses(method, key) for method in methods if method.name not in PICKLE_HOOKS)


def _is_unheard_of(cls: Class, name: str, savers: set[Function | None]) -> bool:
    """Whether no code but that which saves has the name, and none may set it unseen."""
    if not isinstance(cls, SourceClass) or _has_framework(cls):
        return False
    users = (
        scope.owner
        for base in cls.lineage
        for kind in ("attribute", "string")
        for scope, _ in table.references(base.module.scope, kind, unmangle(name, base.name))
    )
    return savers.issuperset(users) and not fields.may_be_set_unseen(cls, name)


def _has_framework(cls: Class) -> bool:
    others = (base for base in cls.mro if not base.is_plain and base not in cls.lineage)
    return any(not base.qualified_name.startswith("builtins.") for base in others)


def _may_come_from_elsewhere(cls: Class, name: str) -> bool:
    """Whether a field that the class only ever touches while saving may be set by other code."""
    if not isinstance(cls, SourceClass) or cls.is_template or _has_framework(cls):
        return True
    is_open = fields.has_computed_fields(cls) or not fields.constructed_fields(cls)
    return is_open or bool(usage.sets_on_others(cls.module, name))
