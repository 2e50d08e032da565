"""What a simulation comes to, as plain data."""

import ast
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from lint_rules.finding import Step
from lint_rules.models.value_models import ValueModel
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.symbolic.traces import CallTrace, TraceFrame
from lint_rules.syntax.lazy import lazy

UNKNOWN_NAME = "unknown_name"  # which nothing holds
KNOWN_NAME = "some_name"  # which the object's data may hold
_ASKED_ON_COPY = ("__deepcopy__", "__getstate__", "__setstate__", "__reduce_ex__")

Phase = Literal[
    "build", "finalize", "lookup", "save", "write", "remake", "refill", "restore", "use"
]
Decision = tuple[Hashable, bool]
E = TypeVar("E")


class Action(NamedTuple):
    """One step of a scenario. `perform` is handed the state, the arguments, and any variant."""

    phase: Phase
    perform: Callable[..., None]
    arguments: tuple[Hashable, ...] = ()
    # Of the class, the paths so far and the arguments.
    variants: Callable[..., Iterable[Any]] | None = None
    by_default: "Action | None" = None  # for a constructor, the same without optional arguments
    needs_one_path: bool = False  # it is over once a path has succeeded


class Called(NamedTuple):
    """The class is called with so many positional arguments, and these keywords."""

    positional: int
    keywords: tuple[str, ...]


class Failure(NamedTuple):
    """An error that nothing caught."""

    kind: Class | None  # None if it cannot be told
    phase: Phase
    trace: CallTrace
    recipe: tuple[Action, ...]  # the steps that lead to it
    reason: str
    asked: str  # the name that the scenario asked for
    missing: str  # the field that was looked for in vain
    key: str  # the one that a mapping lacks
    recursing: str  # the hook or the accessor that re-enters itself
    repeated: str  # the name with which it does
    is_explicit: bool  # from a `raise` or an `assert`
    is_bad_call: bool  # the arguments do not fit the signature
    is_on_super: bool  # what is missing was looked for in the bases
    needs_item: bool  # it lies in a loop that may have no round
    called: Called | None  # where the recipe leaves that open

    @property
    def error(self) -> str:
        return self.kind.name if self.kind else "an error"

    def is_a(self, builtin: str) -> bool:
        return self.kind is not None and self.kind.derives_from(f"builtins.{builtin}")

    @property
    def is_for_unheld_name(self) -> bool:
        return is_unheld(self.asked)

    @property
    def needs_copy(self) -> bool:
        """Whether only copy or pickle would bring it about."""
        return self.asked in _ASKED_ON_COPY or any(action.phase == "save" for action in self.recipe)

    @property
    def steps(self) -> list[Step]:
        if self.is_explicit and self.trace and isinstance(self.trace[-1].at, ast.Raise):
            return self.trace.steps()
        return self.trace.steps(self.summary)

    @property
    def summary(self) -> str:
        return f"{self.error}: {self.reason}" if self.reason else self.error


def is_unheld(name: str) -> bool:
    """Whether a scenario asks for the name as one that no data holds."""
    return not name or UNKNOWN_NAME in name or name in _ASKED_ON_COPY


class Made(NamedTuple):
    """A constructor has finished."""

    has_state: bool
    fields: frozenset[Hashable]


class SingledOut(NamedTuple):
    """A hook treats this name unlike the one that it was asked for."""

    name: str


class Invented(NamedTuple):
    """`__getattr__` answered with something that is not the object's own."""

    name: str
    answer: str  # "self", a constant as code, or empty
    kind: str  # the name of the answer's type, if it is a constant
    trace: CallTrace
    is_forwarded: bool = False  # it is the method of an object that this one wraps
    gives_lookalike: bool = False  # calling it gives an instance of the class


class Wrote(NamedTuple):
    """Saving changed the original, if only for a while."""

    trace: CallTrace


class Dropped(NamedTuple):
    """Saving has cost the original something for good."""

    field: str  # at or within which it lies; "..." if that cannot be told
    left: str = ""  # what stands there now, as code: "..." if unknown, and empty if nothing does
    label: str = ""  # such as `self.options["handler"]`
    is_nested: bool = False
    key: Hashable = None  # within the field; None if it cannot be told
    trace: CallTrace = CallTrace()


class Exposed(NamedTuple):
    """The state is the original's own dict."""

    reads: tuple[CallTrace, ...]  # where the dict was handed out
    returned: TraceFrame | None


class Held(NamedTuple):
    """What is saved holds the text of source code, which was fetched at `trace`."""

    trace: CallTrace


class Argument(NamedTuple):
    """What a class is called with. The key is a keyword, an empty string, `*` or `**`."""

    key: str
    constant: tuple[object, ...] = ()  # the one that it is
    holds: tuple["Saved", ...] = ()


ANY_ARGUMENTS = Argument("*"), Argument("**")


class Saved(NamedTuple):
    """What is saved holds something that is more than data, which was made at `trace`."""

    field: str
    trace: CallTrace
    model: ValueModel | None = None
    given: int | str | None = None  # it is the scenario's argument at that position, or its field
    cls: SourceClass | None = None  # it is an instance, made with these arguments
    arguments: tuple[Argument, ...] = ()


class Examined(NamedTuple):
    """What the scenario has handed in was looked at, so its kind may decide whether it is saved."""


class Reduced(NamedTuple):
    """It is to be rebuilt with so many arguments. An exception's were set at `trace`."""

    length: int
    trace: CallTrace


class Lacks(NamedTuple):
    """The copy may be without a field of the original's, or hold None there."""

    field: str
    is_none: bool


class Refilled(NamedTuple):
    """The copy has taken an item back."""


class Garbled(NamedTuple):
    """The copy's `str` holds the original's, and more."""


class Refused(NamedTuple):
    """The constructor raised, and left the instance as it was."""

    failure: Failure


class Shared(NamedTuple):
    """The copy has the original's dict for its own."""

    trace: CallTrace


class Filled(NamedTuple):
    """A method gave a field a value."""

    field: str
    reads: frozenset[str]  # the fields that the method looked at


class Given(NamedTuple):
    """The constructor is given an unknown value with this term."""

    parameter: str
    term: int


class Forked(NamedTuple):
    """A hook has branched, so a path that was not run may make another copy."""


class Matches(NamedTuple):
    """No difference is seen in the copy, as to the subject of a `Swapped` or a `Reset`."""

    subject: str


class Kept(NamedTuple):
    """The copy holds what the scenario has put in this field of the original."""

    field: str


class Remade(NamedTuple):
    """How the copy of an instance that was not constructed has come by its fields."""

    by_call: bool  # of the class
    is_open: bool  # with arguments that cannot be counted
    is_doubtful: bool  # a field has moved, or is left to a default of the class


class NoCopy(NamedTuple):
    """The function that is to make the copy ends without a `return`."""


class OtherClass(NamedTuple):
    """The copy is of this class."""

    cls: Class


class Swapped(NamedTuple):
    """A field of the copy holds what another field of the original does."""

    field: str
    other: str
    trace: CallTrace

    @property
    def subject(self) -> str:
        return self.field


class Reset(NamedTuple):
    """A field of the copy is without the argument that the original's was made from."""

    field: str  # empty for an argument that is not seen in any
    parameter: str
    trace: CallTrace
    is_stored: bool  # by a hook, and not by the constructor; with no field, it may have been

    @property
    def subject(self) -> str:
        return self.field or f"{self.parameter}="


class Tied(NamedTuple):
    """A field of the copy holds a method that is bound to the original."""

    field: str
    method: str
    trace: CallTrace


Event = tuple[Any, ...]
"""One of the classes above."""


class Path(NamedTuple):
    """One way through a scenario."""

    phase: Phase  # the last that it came to
    asked: str
    failure: Failure | None
    events: tuple[Event, ...]
    path_condition: frozenset[Decision]  # in its last step
    guesses: frozenset[Decision]  # the choices that hung on a name, and so on nothing known
    was_name_sought: bool  # the asked name was looked for among unknown data

    @property
    def is_refused(self) -> bool:
        """Whether it ends in an error that is raised on purpose, outside any attribute hook."""
        return bool(self.failure and self.failure.is_explicit and not self.failure.trace.hooks)

    def events_of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]


class SimulationResult:
    def __init__(self, paths: Sequence[Path], stops: Sequence[str], is_cut: bool) -> None:
        self.paths = paths
        self.stops = stops  # for each path that was given up, the reason
        self.is_cut = is_cut  # a limit on effort is among those

    @lazy
    def failures(self) -> list[Failure]:
        """Those that are sure, the ones that take the fewest guesses first."""
        shown = [(path, path.failure) for path in self.paths if path.failure]
        return _sure(shown, lambda failure: (failure.phase, failure.kind, failure.recursing))

    def events(self, kind: type[E], test: Callable[[E], object] = lambda _: True) -> list[E]:
        """Those of a kind that pass the test, and are sure."""
        shown = ((path, event) for path in self.paths for event in path.events_of(kind))
        return _sure([(path, event) for path, event in shown if test(event)], type)


def _sure(shown: list[tuple[Path, E]], sort_of: Callable[[E], Hashable]) -> list[E]:
    """What hangs on no guess, or would come about with the opposite guess too."""
    seen = {(sort_of(event), path.asked, *guess) for path, event in shown for guess in path.guesses}
    sure = [
        (path, event)
        for path, event in shown
        if all((sort_of(event), path.asked, place, not way) in seen for place, way in path.guesses)
    ]
    if len(sure) < len(shown):
        return _sure(sure, sort_of)
    return [event for _, event in sorted(sure, key=lambda pair: len(pair[0].guesses))]
