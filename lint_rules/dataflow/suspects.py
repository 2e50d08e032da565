"""A quick first look at a value: whether anything in it is refused at all, on any branch.

Few values pass, and only those get the payload's exact walk, which decides tests and simulates.
"""

import ast
from collections.abc import Callable, Mapping
from typing import NamedTuple

from lint_rules.dataflow import makers, parts, values
from lint_rules.dataflow.history import History
from lint_rules.dataflow.places import Place
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import LIMITS, Tracer
from lint_rules.dataflow.uses import arguments_of
from lint_rules.models.value_models import VALUE_MODELS, Transport
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.hooks import STATE_HOOKS
from lint_rules.semantic.scope import Scope
from lint_rules.syntax.memo import memoised

MAX_NESTING = 5  # of instances
MAX_DEPTH = 16  # of things within things
MAX_STEPS = 1_000  # of all the tracers for one argument, or for one constructor
LIMIT = (
    f"what is sent is nested more than {MAX_DEPTH} deep, has instances more than {MAX_NESTING} "
    f"deep, or holds over {MAX_STEPS:,} expressions"
)
_PLAIN = ast.Constant | ast.Compare | ast.UnaryOp | ast.JoinedStr

Test = Callable[[SourceClass], object]


def _never(cls: SourceClass, by: Transport | None = None) -> bool:
    return False


class Question(NamedTuple):
    by: Transport
    is_broken: Test = _never  # whether the operation may fail on an instance, whatever it holds
    answers_for_itself: Test = _never  # whether only what an instance is given counts
    has_own_way: Callable[[SourceClass, Transport], object] = _never  # so its fields do not count
    depth: int = MAX_NESTING


class Suspects:
    def __init__(self, question: Question, ends: Mapping[Scope, Place] = {}) -> None:
        """`ends` has the calls by which scopes hand the value on to the sink."""
        self.limits: dict[str, None] = {}  # those that were reached
        self._question, self._ends = question, ends
        self._tracer = Tracer()
        self._steps = self._depth = 0
        self._opened: dict[Expression, int] = {}  # containers, with the least depth of each

    def within(self, expression: Expression) -> bool:
        if isinstance(expression.node, _PLAIN):
            return False
        self._steps += self._tracer.renew()
        if self._steps > MAX_STEPS or self._depth > MAX_DEPTH:
            self.limits[LIMIT] = None
            return False
        self._depth += 1
        is_found = any(self._is_one(one, expression) for one in self._tracer.trace(expression))
        self._depth -= 1
        return is_found

    def _is_one(self, source: ValueSource, at: Expression) -> bool:
        tracer, by, scope = self._tracer, self._question.by, at.place.scope
        if source.unknown:
            self.limits.update({source.unknown: None} if source.unknown in LIMITS else {})
            return False
        if isinstance(source.node, _PLAIN) and not source.model:
            return False
        self._steps += tracer.renew()
        model = values.model_of(tracer, source, scope.module)
        if model and model.is_refused_by(by, scope.target):
            return True
        if cls := tracer.class_of(source):
            return self.in_instance(cls, source)
        if made := source.expression:
            if made in self._opened and self._opened[made] <= self._depth:
                return False
            self._opened[made] = self._depth
        return any(map(self.within, parts.taken_along(tracer, source, by)))

    def in_instance(self, cls: SourceClass, source: ValueSource) -> bool:
        question, made = self._question, source.expression
        if cls.unknown_bases:
            return False
        if not question.depth:
            self.limits[LIMIT] = None
            return False
        if question.is_broken(cls):
            return True
        if question.by == "copy" or question.has_own_way(cls, question.by):
            return False
        if not question.answers_for_itself(cls):
            is_found, limits = _builds_suspect(cls, question)
            self.limits |= limits
            if is_found:
                return True
        history = History(cls, is_exact=False)
        for held in source.trail:
            history.follow(held, self._ends)
        given = [change.value for change in history.changes]
        if made and isinstance(made.node, ast.Call):
            given += map(made.at, arguments_of(made.node))
        self._question = question._replace(depth=question.depth - 1)
        is_found = any(map(self.within, given))
        self._question = question
        return is_found


@memoised
def _builds_suspect(cls: SourceClass, question: Question) -> tuple[bool, dict[str, None]]:
    """Whatever it is given, and with the limits that were reached.

    The depth that is left is part of the question, so none leads back to itself.
    """
    if cls.derives_from(*VALUE_MODELS) or _keeps_it_outside_fields(cls):
        return True, {}
    history = History(cls, is_exact=False)
    history.construct(None)
    suspects = Suspects(question._replace(depth=question.depth - 1))
    return any(suspects.within(change.value) for change in history.changes), suspects.limits


def _keeps_it_outside_fields(cls: SourceClass) -> bool:
    """In what a hook saves, among its items, or as a default."""
    savers = (hook.function for hook in map(cls.find_source, STATE_HOOKS) if hook)
    if any(saver and makers.makes_unpicklable(saver) for saver in savers):
        return True
    init = member.function if (member := cls.find_source("__init__")) else None
    is_container = cls.derives_from("builtins.dict", "builtins.list")
    if init is None or not (is_container or makers.has_lambda_default(init)):
        return False
    return makers.makes_unpicklable(init)
