"""One path through a scenario: its stack, its choices, and a journal of what happened."""

import ast
from collections.abc import Container, Hashable
from typing import NamedTuple, NoReturn, TypeVar

from lint_rules.models.value_models import LAMBDA, ValueModel
from lint_rules.semantic.classes import Class, Member, builtin
from lint_rules.semantic.fields import CONSTRUCTORS
from lint_rules.semantic.scope import Definition, Scope
from lint_rules.semantic.symbols import Symbol
from lint_rules.symbolic.interpreter.objects import conditions
from lint_rules.symbolic.interpreter.objects.values import (
    ASKED,
    NAME,
    Arguments,
    Frame,
    Instance,
    Map,
    Mutable,
    Ref,
    Unknown,
    Value,
    is_none,
)
from lint_rules.symbolic.traces import CallTrace

MAX_STEPS = 5_000  # statements and calls on one path
MAX_DEPTH = 24  # nested calls
MAX_ITEMS = 1_000  # in a collection that is gone through
_ITEMS_A_STEP = 16  # which cost about as much
IS_NONE = "it is `None`"
RULED_OUT = "an `assert` rules the path out"

T = TypeVar("T")
V = TypeVar("V", bound=Value)
Decision = tuple[Hashable, bool]  # a branch, and the way that it was taken


class Raised(Exception):
    """An exception of the checked program. `kind` is None if its class is not known."""

    is_explicit = False
    attribute = ""  # the one that is missing, or whose lookup recurses
    hook = ""  # the one that recurses
    is_bad_call = False  # the arguments do not fit the signature
    on_super = False
    needs_item = False  # it comes from a loop that may have no round
    key = ""  # the one that a mapping lacks

    def __init__(
        self, kind: Class | None, trace: CallTrace, reason: str = "", value: Value | None = None
    ) -> None:
        self.kind = kind
        self.trace = trace
        self.reason = reason
        self.value = value or Unknown()

    def is_a(self, name: str) -> bool:
        return self.kind is not None and self.kind.derives_from(f"builtins.{name}")


class GaveUp(Exception):
    """The path cannot be followed further."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class LimitReached(GaveUp):
    """It could have been, with more effort."""


class Read(NamedTuple):
    """A look into a mapping that belongs to a watched object."""

    target: Map
    key: Hashable


class Write(NamedTuple):
    """A change to a mapping that belongs to a watched object."""

    target: Map
    key: Hashable
    old: Value | None
    was_seen: bool  # the path had read or tested the key before
    trace: CallTrace


class Opened(NamedTuple):
    """A watched object's own dict was handed out."""

    trace: CallTrace


class Returned(NamedTuple):
    frame: Frame
    at: ast.expr | ast.stmt
    value: Value


class Missed(NamedTuple):
    """A field was looked for in vain."""

    name: str


class Compared(NamedTuple):
    """The code would treat this name differently from the one that was asked for."""

    name: str


class Rebuilt(NamedTuple):
    """A hook has called a constructor of the scenario's class."""

    signature: ast.arguments
    arguments: Arguments
    trace: CallTrace


class Blurred(NamedTuple):
    """What a mapping was known to hold may have been overwritten."""

    target: Map


Entry = Read | Write | Opened | Returned | Missed | Compared | Rebuilt | Blurred


class Question(NamedTuple):
    """The name that a scenario asks an object for."""

    name: str = ""
    is_missing: bool = True  # no data holds it
    may_be_data: bool = False  # no code knows it, but the object's data may hold it


class Test(NamedTuple):
    """A question about an unknown value, to which the path has chosen an answer."""

    term: int
    roots: frozenset[int]
    question: Hashable
    answer: bool
    step: int  # of the scenario

    def is_comparable(self, term: int, question: Hashable) -> bool:
        """Whether it is known how this answer bears on that question."""
        if self.question == "is None":
            return True  # whatever is made of a value, it was not None
        is_free = term == self.term and term in self.roots  # a result may have only some values
        return is_free and all(map(conditions.is_computable, (self.question, question)))


class Tests(tuple[Test, ...]):
    """No plain tuple, so that a fork shares it."""


def _without_values(question: Hashable) -> Hashable:
    """The same on every fork of the path."""
    if isinstance(question, tuple):
        return tuple(map(_without_values, question))
    return question.term if isinstance(question, Unknown) else question


class Statics(dict[Hashable, Value], Mutable):
    """The values of module and class variables. A fork shares the keys."""


class Run:
    guesses: frozenset[Decision] = frozenset()  # the choices that were mere guesses
    question = Question()
    tests = Tests()
    step_number = 0
    rebuilds = False  # the constructor is run wherever a hook calls the scenario's class
    has_hook_forked = False  # while it rebuilds, and outside any constructor
    has_examined = False  # a library or a built-in was shown what the scenario has handed in

    def __init__(self, cls: Class, scope: Scope, replay: tuple[bool, ...]) -> None:
        self.cls = cls
        self.target = cls.target if isinstance(cls, Definition) else scope.target
        self.stack = [Frame(scope)]
        self.frame = self.stack[0]
        self.statics = Statics()
        self.subject: Instance | None = None  # the instance that the scenario is about
        self.begin(replay)

    def begin(self, replay: tuple[bool, ...]) -> None:
        """Start a stretch of the path, whose first branches are replayed."""
        self.step_number += 1
        self.follows_subject = True  # into every call that it is handed to, however deep
        self.journal: list[Entry] = []
        self.path_condition: list[Decision] = []
        self.was_name_sought = False  # the asked name was looked for among unknown data
        self.steps = 0
        self.changes = 0  # to any state
        self.opaque_calls = 0  # of code that was not followed
        self.effects = 0  # stores and calls that may have changed anything at all
        self.takes_defaults = False  # a constructor is given no argument that it can do without
        self.failing: Container[str] = ()  # the library functions that may raise
        self._replay = replay
        self._visits: dict[Hashable, int] = {}

    # The protocol calls functions, which are syntax, and syntax calls the protocol. These three
    # break that loop, and `Interpreter` supplies them.

    def call(self, callee: Value, arguments: Arguments, hook: str = "") -> Value:
        raise NotImplementedError

    def value_of(self, symbol: Symbol | Member) -> Value:
        raise NotImplementedError

    def evaluate(self, node: ast.expr) -> Value:
        raise NotImplementedError

    @property
    def trace(self) -> CallTrace:
        return self._trace_to(len(self.stack) - 1)

    def _trace_to(self, depth: int) -> CallTrace:
        frame = self.stack[depth]
        if frame.callers is None:
            frame.callers = self._trace_to(depth - 1) if depth else CallTrace()
        return (
            CallTrace((*frame.callers, frame.snapshot(frame.at)))
            if frame.function
            else frame.callers
        )

    @property
    def progress(self) -> tuple[int, int, int]:
        return self.changes, len(self.path_condition), self.opaque_calls

    @property
    def is_constructing(self) -> bool:
        return any(frame.function and frame.function.name in CONSTRUCTORS for frame in self.stack)

    def blur(self, mapping: Map) -> None:
        """What a constructor does unseen, it does to an original as to its copy."""
        if self.rebuilds and any(mapping.entries.values()) and not self.is_constructing:
            self.journal.append(Blurred(mapping))

    def entries(self, kind: type[T]) -> list[T]:
        return [entry for entry in self.journal if isinstance(entry, kind)]

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise LimitReached(f"more than {MAX_STEPS:,} steps")

    def count_items(self, count: int) -> None:
        """To go on with only some of them would make up their absence."""
        if count > MAX_ITEMS:
            raise LimitReached(f"a collection of more than {MAX_ITEMS:,} items")
        self.steps += count // _ITEMS_A_STEP

    def push(self, frame: Frame) -> None:
        if len(self.stack) > MAX_DEPTH:
            raise LimitReached(f"calls nested more than {MAX_DEPTH} deep")
        self.stack.append(frame)
        self.frame, frame.callers = frame, None

    def pop(self) -> None:
        self.stack.pop()
        self.frame = self.stack[-1]

    def choose(self, is_guess: bool = False) -> bool:
        frame, index = self.frame, len(self.path_condition)
        place = (self.stack[-2].at, frame.at) if len(self.stack) > 1 else (frame.at,)
        self._visits[place] = visit = self._visits.get(place, 0) + 1
        decision = (place, visit), self._replay[index] if index < len(self._replay) else True
        self.path_condition.append(decision)
        frame.has_forked = True
        self.has_hook_forked |= self.rebuilds and not self.is_constructing
        # What `__getattribute__` makes of a field that the class reads is no matter of chance.
        is_own_read = frame.hook == "__getattribute__" and any(
            v.role == NAME for v in frame.arguments
        )
        if is_guess or is_own_read:
            self.guesses |= {decision}
        return decision[1]

    def assume(self, value: Unknown, question: Hashable, is_guess: bool = False) -> bool:
        if (answer := conditions.implied(value.assumed, question)) is None:
            answer = self._decide(value, question, is_guess or value.role > 0)
        value.assumed[question] = answer
        return answer

    def _decide(self, value: Unknown, question: Hashable, is_guess: bool) -> bool:
        """Two tests of the same data may hang together, so not every mix of answers is sure."""
        term, roots = value.term, value.roots
        related = [test for test in self.tests if not roots.isdisjoint(test.roots)]
        asked = _without_values(question)
        expected = conditions.implied(
            {t.question: t.answer for t in related if t.term == term}, asked
        )
        is_entangled = expected is None and any(
            test.step != self.step_number and not test.is_comparable(term, asked)
            for test in related
        )
        answer = self.choose(is_guess or is_entangled)
        if expected not in (None, answer):
            self.guess()  # it has changed since, which can be neither seen nor ruled out
        self.tests = Tests((*self.tests, Test(term, roots, asked, answer, self.step_number)))
        return answer

    def guess(self) -> None:
        """Whatever goes wrong later on this path may have been prevented here."""
        self.guesses |= {(self.frame.at, True)}

    def is_missing(self, key: Value, among_unknowns: bool = True) -> bool:
        """Note that a key is looked up, and tell whether it is the name that nothing holds."""
        if key.role != ASKED:
            return False
        self.was_name_sought |= among_unknowns
        return self.question.is_missing

    def is_real_name(self, key: Value) -> bool:
        """Whether it names an attribute that code knows, so that what holds it is only a guess."""
        return key.role == NAME or (key.role == ASKED and not self.question.may_be_data)

    def class_of(self, value: Value) -> Class | None:
        """The class that a value is, if it is one."""
        symbol = self.frame.scope.module.settle(value.symbol) if isinstance(value, Ref) else None
        return symbol if isinstance(symbol, Class) else None

    def error(self, name: str, reason: str = "") -> Raised:
        return Raised(builtin(name), self.trace, reason)

    def fail(self, name: str, reason: str = "") -> NoReturn:
        raise self.error(name, reason)

    def local(self, value: V, model: ValueModel) -> V:
        """Note that the value is made here, unless that is while a module or a class is defined."""
        if all(frame.function for frame in self.stack[1:]) or model is LAMBDA:
            value.model, value.made = model, self.trace
        return value

    def no_attribute(self, name: str, owner: Value | None = None) -> Raised:
        error = self.error("AttributeError", IS_NONE if is_none(owner) else "")
        if isinstance(owner, Instance):
            error.attribute = name
        return error
