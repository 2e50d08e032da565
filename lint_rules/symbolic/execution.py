"""The interpreter, with what one step of a scenario hands to the next."""

from collections.abc import Hashable

from lint_rules.semantic import fields
from lint_rules.symbolic.interpreter.machine import Interpreter
from lint_rules.symbolic.interpreter.objects.run import Missed, Question, Raised
from lint_rules.symbolic.interpreter.objects.values import ASKED, Const, Instance, Value, is_none
from lint_rules.symbolic.results import (
    KNOWN_NAME,
    Action,
    Called,
    Event,
    Failure,
    Path,
    Phase,
    is_unheld,
)


class Events(tuple[Event, ...]):
    """No plain tuple, so that a fork shares it."""


class ExecutionState(Interpreter):
    phase: Phase = "build"
    saved: Value | None = None  # what `__reduce_ex__` gave
    is_over = False  # there is nothing left for another step to work on
    failure: Failure | None = None  # with which the last step ended
    events = Events()

    @property
    def instance(self) -> Instance:
        assert self.subject is not None
        return self.subject

    @property
    def outline(self) -> Hashable:
        """Which fields the instance has, and which of them are None or more than data."""
        stores = (self.subject.fields, self.subject.slots) if self.subject else ()
        held = (item for store in stores for item in store.entries.items())
        return frozenset((name, is_none(value), value.model) for name, value in held if value)

    def ask(self, name: str, is_field: bool = False) -> Const:
        """Make a name the one that the scenario asks for."""
        may_be_data = is_field or KNOWN_NAME in name
        self.question = Question(name, is_unheld(name), may_be_data)
        self.was_name_sought = False
        return Const(name, ASKED)

    def tell(self, *events: Event) -> None:
        self.events = Events((*self.events, *events))

    def outcome(self, error: Raised | None, recipe: tuple[Action, ...]) -> Path:
        failure = self.failure = self._failure(error, recipe) if error else None
        path_condition = frozenset(self.path_condition), self.guesses, self.was_name_sought
        return Path(self.phase, self.question.name, failure, self.events, *path_condition)

    def _failure(self, error: Raised, recipe: tuple[Action, ...]) -> Failure:
        trace, cls = error.trace, self.cls
        if error.hook:
            asked = [frame.asked for frame in trace if frame.hook == error.hook and frame.asked][1:]
            lacked = (
                name
                for name in reversed([*asked, error.attribute])
                if not cls.find(name) or fields.is_slot(cls, name)
            )
            missing = next(lacked, error.attribute)
        else:
            is_from_hook = trace.hooks or (error.is_a("AttributeError") and not error.is_explicit)
            missed = [entry.name for entry in self.entries(Missed)]
            missing = error.attribute or "".join(missed[-1:] if is_from_hook else ())
        return Failure(
            error.kind,
            self.phase,
            trace,
            recipe,
            error.reason,
            asked=self.question.name,
            missing=missing,
            key=error.key,
            recursing=error.hook,
            repeated=error.attribute if error.hook else "",
            is_explicit=error.is_explicit,
            is_bad_call=error.is_bad_call,
            is_on_super=error.on_super,
            needs_item=error.needs_item,
            called=next((event for event in self.events if isinstance(event, Called)), None),
        )
