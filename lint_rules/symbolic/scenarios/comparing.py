"""The steps that make a copy, and compare it with its original."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

from lint_rules.semantic.classes import UnknownClass
from lint_rules.semantic.fields import CONSTRUCTORS, constructed_fields
from lint_rules.semantic.patches import REDUCERS
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import attributes
from lint_rules.symbolic.interpreter.objects.run import Blurred, Rebuilt, Returned
from lint_rules.symbolic.interpreter.objects.values import (
    FALSE,
    NONE,
    TRUE,
    Bound,
    Const,
    Frame,
    Func,
    Instance,
    Map,
    Ref,
    Seq,
    Unknown,
    Value,
    is_none,
    same,
)
from lint_rules.symbolic.results import (
    Action,
    Event,
    Forked,
    Given,
    Kept,
    Matches,
    NoCopy,
    OtherClass,
    Remade,
    Reset,
    Swapped,
    Tied,
)
from lint_rules.symbolic.scenarios import copying
from lint_rules.symbolic.scenarios.marking import GIVEN
from lint_rules.symbolic.traces import CallTrace
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.trees import dotted_name, walk

_MAX_NESTING = 3


def compare(hook: str = "") -> tuple[Action, ...]:
    """Make a copy with `__copy__` or `__deepcopy__`, or by default as pickle does."""
    return (Action("save", _by_hook, (hook,)),) if hook else (copying.DUMP, _REBUILD)


def _by_hook(execution: ExecutionState, hook: str) -> None:
    original = execution.instance
    memo = [Map()] if hook == "__deepcopy__" else []
    copy = attributes.special(execution, original, hook, *memo) or Unknown()
    execution.tell(
        *_Comparison(execution, copy, has_state=True).differences(), *_ties(original, copy)
    )


def _rebuild(execution: ExecutionState) -> None:
    original = execution.instance
    maker, arguments, (state, *items) = copying.recipe(execution)
    copy = execution.call(maker, arguments)
    if isinstance(copy, Instance) and copy.cls is execution.cls and copy is not original:
        execution.subject = copy
        copying.restore(execution, state)
        execution.subject = original
    has_items = any(map(execution.cls.find_source, REDUCERS)) or not execution.cls.is_plain
    is_refilled = has_items and not all(map(is_none, items))
    execution.tell(*_Comparison(execution, copy, not is_none(state), is_refilled).differences())


_REBUILD = Action("remake", _rebuild)


def mark(field: str) -> Action:
    """Put a value of its own in a field, to see whether the copy has `Kept` it."""
    return Action("build", _mark, (field,))


def _mark(execution: ExecutionState, field: str) -> None:
    value = Unknown()
    value.label, value.assumed = field, {"is None": False, "is true": True}
    attributes.storage(execution.instance, field).entries[field] = value


def _closures(execution: ExecutionState) -> None:
    original = execution.instance
    for field, value in _fields(original).items():
        if isinstance(value, Func) and (name := _bound_to(original, value)):
            execution.tell(Tied(field, name, original.set_at.get(field, CallTrace())))


CLOSURES = Action("save", _closures)
"""Tell of the fields that `deepcopy` leaves tied to the original, where it finds no hook."""


class _Comparison:
    def __init__(
        self, execution: ExecutionState, copy: Value, has_state: bool, is_refilled: bool = False
    ) -> None:
        self._execution = execution
        self._copy = copy
        self._has_state = has_state  # more may have been done to it than to call the class
        self._is_refilled = is_refilled
        self._before = _fields(execution.instance)
        self._after = _fields(copy)
        self._given = {e.term: e.parameter for e in execution.events if isinstance(e, Given)}
        self._calls = execution.entries(Rebuilt)

    def differences(self) -> Iterator[Event]:
        copy, last = self._copy, self._execution.entries(Returned)[-1:]
        if self._execution.has_hook_forked:
            yield Forked()
        if copy is NONE and not any(returned.value is NONE for returned in last):
            yield NoCopy()
        if not isinstance(copy, Instance) or copy is self._execution.instance:
            return
        if copy.cls is self._execution.cls:
            given = None if "__class__" in copy.set_at else copy.arguments
            is_open = given is not None and (given.more_positional or given.more_keywords)
            yield Remade(given is not None, is_open, self._is_doubtful(copy))
            yield from self._of_fields(copy)
            yield from self._of_arguments()
        elif not isinstance(copy.cls, UnknownClass):
            yield OtherClass(copy.cls)

    def _is_doubtful(self, copy: Instance) -> bool:
        absent = (name for name in constructed_fields(copy.cls) if name not in self._after)
        has_default = copy.fields.origin is None and any(map(copy.cls.find, absent))
        return has_default or any(map(self._came_from, self._after))

    def _of_fields(self, copy: Instance) -> Iterator[Event]:
        blurred = [entry.target for entry in self._execution.entries(Blurred)]
        is_sure = copy.fields not in blurred if self._execution.rebuilds else copy.is_tracked
        for field, value in self._before.items():
            if is_sure and value.label == field and _source(self._after.get(field)) is value:
                yield Kept(field)
            if (
                is_sure
                and self._execution.rebuilds
                and (found := self._swap(field) or self._reset(field, copy))
            ):
                yield found
            elif field in self._after or self._parameters_in(value):
                yield Matches(field)

    def _of_arguments(self) -> Iterator[Event]:
        """Those that the constructor acts on, or hands to code that is not followed."""
        held = set().union(*map(self._parameters_in, self._before.values()))
        for parameter in self._given.values():
            reset = Reset("", parameter, self._place(""), self._has_state)
            if not self._calls or self._is_passed(parameter):
                yield Matches(reset.subject)
            elif parameter not in held:
                yield reset

    def _swap(self, field: str) -> Swapped | None:
        """The field holds what another held, and that is no reset to a starting value."""
        value, other = self._before[field], self._came_from(field)
        if not other:
            return None
        is_moved = self._came_from(other) or _is_constant(self._after.get(other))
        is_moved = is_moved and _source(self._after[other]) is not self._before[other]
        is_misplaced = self._before[other].label and value.label and self._is_passed(value.label)
        return Swapped(field, other, self._place(field)) if is_moved or is_misplaced else None

    def _came_from(self, field: str) -> str:
        value = _source(self._after.get(field))
        if value in (None, NONE, TRUE, FALSE) or value is _source(self._before.get(field)):
            return ""
        return next((name for name, held in self._before.items() if held is value), "")

    def _reset(self, field: str, copy: Instance) -> Reset | None:
        """The field came from an argument, and in the copy it owes nothing to the original."""
        lost = [*filterfalse(self._is_passed, self._parameters_in(self._before[field]))]
        lost = lost or self._switches(field)
        if not lost:
            return None
        value, stored = self._after.get(field), copy.set_at.get(field)
        if value is None:
            has_default = copy.cls.find(field) is not None
            is_reset = has_default and copy.fields.origin is None and not self._calls
        else:
            is_reset = bool(self._calls or stored) and self._is_default(value)
        is_stored = bool(stored) and not any(frame.name in CONSTRUCTORS for frame in stored or ())
        return Reset(field, min(lost), self._place(field), is_stored) if is_reset else None

    def _switches(self, field: str) -> list[str]:
        """The one flag that is left out, if nothing else can have chosen another constant."""
        old, new = self._before[field], self._after.get(field)
        if not (isinstance(old, Const) and isinstance(new, Const)) or same(old, new):
            return []
        given = (value for call in self._calls for value in call.arguments.values[1:])
        is_alike = self._calls and all(value.label for value in given)
        lost = [*filterfalse(self._is_passed, self._given.values())]
        return lost if is_alike and len(lost) == 1 and not self._execution.path_condition else []

    def _is_default(self, value: Value) -> bool:
        if isinstance(value, Const | Ref | Func):
            return True
        # What is computed from a container does not tell what that held.
        given = (held for call in self._calls for held in call.arguments.values[1:])
        is_murky = isinstance(value, Unknown) and any(isinstance(held, Seq | Map) for held in given)
        return _is_constant(value) and not is_murky and not self._is_refilled

    def _is_passed(self, parameter: str | int | None) -> bool:
        """Whether a constructor of the copy may be given that argument, or something for it."""
        given = (call.arguments for call in self._calls)
        return parameter in self._passed or any(
            one.more_positional or one.more_keywords for one in given
        )

    @lazy
    def _passed(self) -> set[str]:
        passed: set[str] = set()
        for signature, arguments, _ in self._calls:
            names = [listed.arg for listed in (*signature.posonlyargs, *signature.args)]
            passed.update(names[: len(arguments.positional)], dict(arguments.keywords))
            passed.update(*map(self._parameters_in, arguments.values[1:]))
        return passed

    def _parameters_in(self, value: Value, depth: int = _MAX_NESTING) -> set[str]:
        terms = value.roots if isinstance(value, Unknown) else ()
        parts = [*_parts(value), *filter(None, [value.copy_of])] if depth else []
        own = {self._given[term] for term in terms if term in self._given}
        origin = value.origin if isinstance(value, Map) else value  # of an item or an attribute
        if (home := getattr(origin, "home", None)) and home.label.startswith(GIVEN):
            own.add(home.field)
        return own.union(*(self._parameters_in(part, depth - 1) for part in parts))

    def _place(self, field: str) -> CallTrace:
        assert isinstance(self._copy, Instance)
        return self._calls[-1].trace if self._calls else self._copy.set_at.get(field, CallTrace())


def _fields(value: Value) -> dict[str, Value]:
    stores = [value.attributes] if isinstance(value, Unknown) else []
    stores += [value.fields, value.slots] if isinstance(value, Instance) else []
    pairs = (pair for store in stores for pair in store.entries.items())
    return {name: held for name, held in pairs if isinstance(name, str) and held}


def _source(value: Value | None) -> Value | None:
    """What a copy was made from, unless that has a name of its own."""
    while value and value.copy_of and value.label is None:
        value = value.copy_of
    return value


def _parts(value: Value) -> Iterable[Value]:
    match value:
        case Seq():
            return value.items
        case Map():
            return filter(None, value.entries.values())
        case Instance(arguments=arguments) if arguments:
            return arguments.values
    return ()


def _is_constant(value: Value | None, depth: int = _MAX_NESTING) -> bool:
    """Whether it is made of nothing but what the code spells out."""
    match value:
        case Const() | Ref() | Func():
            return True
        case Unknown():
            return value.term < 0 and value.roots == {value.term} and not value.copy_of
        case Seq(is_open=False) | Map(origin=None) | Instance(arguments=tuple()) if depth:
            return all(_is_constant(part, depth - 1) for part in _parts(value))
    return False


def _ties(original: Instance, copy: Value) -> Iterator[Tied]:
    for field, value in _fields(copy).items() if copy is not original else ():
        for part in value, *(_parts(value) if isinstance(value, Seq | Map) else ()):
            if method := _bound_to(original, part):
                stored = copy.set_at.get(field) if isinstance(copy, Instance) else None
                yield Tied(field, method, stored or CallTrace())


def _bound_to(original: Instance, value: Value) -> str:
    """The name of the function, if the value is a method of the original or a closure over it."""
    match value:
        case Bound(callee=Func(name=name), leading=[first, *_]) if first is original:
            return name
        case Bound(callee=Bound() as inner):
            return _bound_to(original, inner)
        case Func(outer=Frame(variables=variables)):
            used = (variables.get(dotted_name(node)) for node in walk(value.node))
            return value.name if original in used else ""
        case Unknown(copy_of=Func() as function):  # which `deepcopy` hands on as it is
            return _bound_to(original, function)
    return ""
