"""Truth, comparison, membership, indexing and iteration."""

import ast
import operator
from collections.abc import Callable

from lint_rules.semantic.classes import Class
from lint_rules.semantic.symbols import External
from lint_rules.symbolic.interpreter.objects import attributes, generators, mappings, strings
from lint_rules.symbolic.interpreter.objects.conditions import ORDERINGS
from lint_rules.symbolic.interpreter.objects.run import IS_NONE, Run
from lint_rules.symbolic.interpreter.objects.values import (
    ASKED,
    NONE,
    Arguments,
    Const,
    Instance,
    Map,
    Ref,
    Seq,
    Unknown,
    Value,
    View,
    constants_in,
    derived,
    is_none,
    key_of,
    kind_of,
    same,
    text_of,
    with_items,
)

IS_EMPTY = "the list is empty"
_BY_STRING = "a sequence cannot be indexed by a string"
_PLAIN_MAPPINGS = ("os.environ", "sys.modules")
_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}


def as_data(run: Run, value: Value) -> Value:
    """A generator, a class or a name from outside the project, used as a container or a flag."""
    if not isinstance(value, Ref):
        return generators.drain(run, value) if generators.is_fresh(value) else value
    if value.symbol not in run.statics:
        data = run.statics[value.symbol] = Unknown()
        if isinstance(value.symbol, Class):
            data.is_opaque = not value.symbol.derives_from("enum.Enum")
        else:
            name = value.symbol.qualified_name
            data.is_opaque = name not in _PLAIN_MAPPINGS and not name.endswith(".__dict__")
    return run.statics[value.symbol]


def truth(run: Run, value: Value) -> bool:
    value = value.mapping if isinstance(value, View) else value
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Instance):
        answer = attributes.special(run, value, "__bool__") or attributes.special(
            run, value, "__len__"
        )
        return answer is None or truth(run, answer)
    if isinstance(value, Seq):
        return bool(value.items) or (value.is_open and run.choose())
    if isinstance(value, Map):
        if any(item is not None for item in value.entries.values()):
            return True
        return value.origin is not None and run.assume(value.origin.any_key, "exists")
    if isinstance(value, Ref) and isinstance(value.symbol, External):
        value = as_data(run, value)
    if not isinstance(value, Unknown):
        return True
    return not is_none(value) and run.assume(value, "is true", value.is_patched)


def compare(run: Run, op: ast.cmpop, left: Value, right: Value) -> bool:
    match op:
        case ast.Is() | ast.IsNot():
            return identical(run, left, right) == isinstance(op, ast.Is)
        case ast.Eq() | ast.NotEq():
            return equal(run, left, right) == isinstance(op, ast.Eq)
        case ast.In() | ast.NotIn():
            return contains(run, right, left) == isinstance(op, ast.In)
    if (
        isinstance(left, Const)
        and isinstance(right, Const)
        and type(left.value) is type(right.value) is int
    ):
        return ORDERINGS[type(op)](left.value, right.value)
    versions = [key_of(operand) for operand in (left, right)]
    if all(
        type(version) is tuple and all(type(part) is int for part in version)
        for version in versions
    ):
        return ORDERINGS[type(op)](*versions)
    return _guess(run, left, right, type(op))


def identical(run: Run, left: Value, right: Value) -> bool:
    """A list or a dict that was made on this path is no marker from elsewhere."""
    is_new = any(
        isinstance(operand, Seq)
        or (isinstance(operand, Map) and not (operand.origin or operand.home))
        for operand in (left, right)
    )
    answer = same(left, right) if is_new else _alike(run, left, right)
    if answer and left is not right and run.subject in (left, right):
        run.guess()  # an object seldom holds itself
    return answer


def _alike(run: Run, left: Value, right: Value) -> bool:
    if same(left, right):
        return True
    if isinstance(right, Ref) and isinstance(left, Ref) and isinstance(left.symbol, Class):
        is_builtin = right.symbol.qualified_name.startswith("builtins.")
        if is_builtin and (cls := run.class_of(right)):  # as in `type(error) is KeyError`
            return cls is left.symbol
    for one, other in (left, right), (right, left):
        if isinstance(one, Unknown) and is_none(other):
            is_something = one.kind or one.assumed.get("is true")
            return not is_something and run.assume(one, "is None", one.is_patched)
    return _may_be_anything(left, right) and _guess(run, left, right, "is")


def equal(run: Run, left: Value, right: Value) -> bool:
    for one, other in (left, right), (right, left):
        if isinstance(other, Const):
            mappings.note_names(run, one, [other.value])
        elif (
            isinstance(other, Unknown)
            and not other.is_opaque
            and isinstance(one, Const)
            and run.is_missing(one)
        ):
            return False
    if isinstance(left, Const) and isinstance(right, Const):
        return bool(left.value == right.value)
    if _is_empty(left) and _is_empty(right):
        return kind_of(left) == kind_of(right)
    if isinstance(left, Seq | Map | Instance) and isinstance(right, Seq | Map | Instance):
        return same(left, right) or key_of(left) == key_of(right) or run.choose()
    return _alike(run, left, right)


def _is_empty(value: Value) -> bool:
    if isinstance(value, Map):
        return not value.entries and not value.origin
    return isinstance(value, Seq) and not value.items and not value.is_open


def _may_be_anything(*values: Value) -> bool:
    return any(
        isinstance(v, Unknown) or (isinstance(v, Ref) and isinstance(v.symbol, External))
        for v in values
    )


def _guess(run: Run, left: Value, right: Value, question: object) -> bool:
    is_guess = bool(left.role or right.role)
    for one, other in (left, right), (right, left):
        if isinstance(one, Unknown):
            asked = question, one is left, constants_in(other) or key_of(other)
            return run.assume(one, asked, is_guess or one.is_patched)
    if isinstance(left, Ref) and (isinstance(right, Const) or constants_in(right)):
        return _guess(run, as_data(run, left), right, question)  # such as `sys.platform`
    return run.choose(is_guess)


def contains(run: Run, container: Value, item: Value) -> bool:
    if generators.is_fresh(container):
        return bool(generators.consume(run, container, lambda held: equal(run, item, held) or None))
    container = as_data(run, container)
    if isinstance(container, View):
        container = (
            container.mapping
            if container.part == "keys"
            else Seq("list", *elements(run, container))
        )
    if isinstance(container, Instance):
        if (answer := attributes.special(run, container, "__contains__", item)) is not None:
            return truth(run, answer)
        container = Seq("list", *elements(run, container))
    if isinstance(container, Seq):
        return _in_sequence(run, container, item)
    if isinstance(container, Const):
        text, part = text_of(container), text_of(item)
        if text is None:
            run.fail("TypeError", f"`in` is applied to `{container.value}`")
        return part in text if part is not None else run.choose(bool(container.role or item.role))
    if isinstance(container, Unknown):
        _refuse_none(run, container)
        if container.role or (container.is_opaque and item.role and not _is_invented(run, item)):
            return run.assume(container, ("holds", key_of(item)), is_guess=True)
        container = container.items
    return (
        mappings.get(run, container, item, testing=True) is not None
        if isinstance(container, Map)
        else run.choose()
    )


def _is_invented(run: Run, name: Value) -> bool:
    """Whether it is a name that no list could hold, unlike `__setstate__`."""
    return name.role == ASKED and run.question.is_missing and not run.question.name.endswith("__")


def _in_sequence(run: Run, sequence: Seq, item: Value) -> bool:
    has_unknowns = sequence.is_open or _may_be_anything(*sequence.items)
    is_missing = run.is_missing(item, has_unknowns)
    mappings.note_names(run, item, [key_of(held) for held in sequence.items])
    if any(same(item, held) for held in sequence.items):
        return True
    is_undecided = has_unknowns or (bool(sequence.items) and _may_be_anything(item))
    return is_undecided and not is_missing and _guess(run, item, sequence, "in")


def _refuse_none(run: Run, container: Unknown) -> None:
    if container.may_be_none and identical(run, container, NONE):
        run.fail("TypeError", "it may be `None`")


def get_item(run: Run, container: Value, key: Value) -> Value:
    container = as_data(run, container)
    if isinstance(container, Instance):
        return attributes.special(run, container, "__getitem__", key) or Unknown()
    if isinstance(container, Seq | Const):
        return _index(run, container, key)
    if isinstance(container, Unknown):
        _refuse_none(run, container)
        if container.kind in ("str", "list", "tuple") and key.role and text_of(key) is not None:
            run.fail("TypeError", _BY_STRING)
        if container.is_text and text_of(key) is not None:
            run.fail("TypeError", "a string cannot be indexed by a string")
        if container.kind == "list" and not container.items.origin:
            return Unknown()  # it has been cleared, and has no keys to miss
        if container.role or container.is_opaque or container.kind == "str":
            return derived([container])
        if key.role and container.kind in ("list", "tuple"):
            return Unknown()
        if kind_of(key) == "slice":
            return container.shallow_copy()
        container = container.items
    if not isinstance(container, Map):
        return Unknown()
    value = mappings.get(run, container, key)
    if value is None:
        if container.factory is None:
            error = mappings.no_key(run, key)
            is_field = run.subject is not None and container is run.subject.fields and not key.role
            error.attribute = (text_of(key) or "") if is_field else ""
            raise error
        value = run.call(container.factory, Arguments())
        mappings.put(run, container, key, value)
    return value


def _index(run: Run, sequence: Seq | Const, key: Value) -> Value:
    if is_none(sequence):
        run.fail("TypeError", IS_NONE)
    if text_of(key) is not None and (isinstance(sequence, Seq) or text_of(sequence) is not None):
        run.fail("TypeError", _BY_STRING)
    if isinstance(key, Const) and isinstance(key.value, int | slice):
        try:
            if isinstance(sequence, Const):
                return Const(sequence.value[key.value], sequence.role)
            if not sequence.is_open:
                found = sequence.items[key.value]
                return Seq(sequence.kind, found) if isinstance(found, list) else found
        except IndexError:
            if sequence.role or kind_of(sequence) == "tuple":  # a list may have grown unseen
                run.fail("IndexError", "there is no such position")
            if isinstance(sequence, Seq):
                require_item(run, sequence)
        except (TypeError, ValueError):
            pass
    return derived(with_items([sequence]))


def require_item(run: Run, sequence: Seq) -> None:
    """Only an attribute hook is held to that: elsewhere more of what fills a list goes unseen."""
    is_empty = sequence.kind == "list" and _is_empty(sequence)
    if is_empty and run.question.name and any(frame.hook for frame in run.stack):
        run.fail("IndexError", IS_EMPTY)


def set_item(run: Run, container: Value, key: Value, value: Value | None) -> None:
    """Store an item, or with None delete it."""
    container = as_data(run, container)
    if isinstance(container, Instance):
        arguments = (key,) if value is None else (key, value)
        attributes.special(
            run, container, "__delitem__" if value is None else "__setitem__", *arguments
        )
    elif isinstance(container, Unknown | Map):
        mapping = container.items if isinstance(container, Unknown) else container
        if value is None and mappings.get(run, mapping, key) is None:
            raise mappings.no_key(run, key)
        mappings.put(run, mapping, key, value)
        if isinstance(container, Unknown):
            container.assumed.pop("is true", None)
    elif isinstance(container, Seq):
        container.items, container.is_open = [derived([*container.items, value or NONE])], True
    elif is_none(container):
        run.fail("TypeError", IS_NONE)


def iterator(run: Run, value: Value) -> Value:
    if isinstance(value, Instance):
        value = attributes.special(run, value, "__iter__") or Unknown()
    return Unknown() if isinstance(value, Instance) else value


def elements(run: Run, value: Value) -> tuple[list[Value], bool]:
    """What iterating gives, and whether there may be more, for which one unknown stands."""
    value = as_data(run, iterator(run, value))
    if isinstance(value, View):
        pairs, part = mappings.pairs(run, value.mapping), value.part
        parts = (
            Seq("tuple", pair) if part == "items" else pair[part == "values"] for pair in pairs
        )
        value = Seq("list", parts, bool(value.mapping.origin))
    if isinstance(value, Map):
        value = Seq("list", (key for key, _ in mappings.pairs(run, value)), bool(value.origin))
    if isinstance(value, Seq):
        run.count_items(len(value.items))
        return [*value.items] or ([Unknown()] if value.is_open else []), value.is_open
    if is_none(value) and isinstance(value, Const):
        run.fail("TypeError", IS_NONE)
    if isinstance(value, Unknown) and not value.role and (origin := value.items.origin):
        if value.kind == "dict":
            return elements(run, value.items)
        return [mappings.get(run, value.items, origin.any_key) or Unknown()], True
    return [derived([value])], True


def combine(run: Run, op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(op, ast.Mod) and (template := text_of(left)) is not None:
        return strings.percent(run, template, right)
    if isinstance(op, ast.BitOr) and run.class_of(right):  # to `isinstance`, a union is a tuple
        return Seq("tuple", [*left.items, right] if isinstance(left, Seq) else [left, right])
    if isinstance(left, Seq) and isinstance(op, ast.Add | ast.BitOr):
        items, is_open = elements(run, right)
        run.count_items(len(left.items))
        return Seq(left.kind, [*left.items, *items], left.is_open or is_open)
    if isinstance(left, Map) and isinstance(op, ast.BitOr):
        merged = left.shallow_copy()
        mappings.merge(run, merged, as_mapping(run, right))
        return merged
    kinds = {kind_of(left), kind_of(right)}
    if isinstance(op, ast.Add) and "str" in kinds:
        if "int" in kinds:
            run.fail("TypeError", "a string and a number cannot be added")
        return strings.join([left, right])
    if isinstance(left, Const) and isinstance(right, Const) and kinds == {"int"}:
        calculate = _ARITHMETIC.get(type(op))
        if (
            calculate
            and (right.value or not isinstance(op, ast.FloorDiv))
            and max(abs(left.value), abs(right.value)) < 2**64
        ):
            return Const(calculate(left.value, right.value))
    return derived(with_items([left, right]))


def as_mapping(run: Run, value: Value) -> Map:
    """What `dict(value)` would read."""
    value = as_data(run, value)
    if isinstance(value, Instance):
        value = value.contents
    if isinstance(value, Unknown):
        return value.items
    if isinstance(value, Map) or (isinstance(value, View) and value.part == "items"):
        return value.mapping if isinstance(value, View) else value
    mapping = Map()
    items, is_open = elements(run, value)
    for item in items:
        if isinstance(item, Seq) and len(item.items) == 2:
            mappings.put(run, mapping, *item.items)
        else:
            is_open = True
    if is_open:
        mappings.open_up(run, mapping)
    return mapping
