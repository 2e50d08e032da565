"""The one walk through what is copied or pickled, in search of something that is refused.

The dataflow says what an expression holds, and the simulator what an instance saves.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from lint_rules.dataflow import lifetimes, values
from lint_rules.dataflow.places import tests_before, variables_in
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.finding import Step
from lint_rules.models.value_models import Transport, ValueModel
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.scope import Definition, Scope
from lint_rules.symbolic.results import ANY_ARGUMENTS, Action, Argument, Saved
from lint_rules.syntax.trees import unmangle

MAX_DEPTH = 6  # of things within things
MAX_INSTANCES = 40  # that one walk has simulated
TOO_DEEP = f"what is sent is nested more than {MAX_DEPTH} deep, or has {MAX_INSTANCES} instances"


class PicklingFailure(NamedTuple):
    model: ValueModel
    steps: tuple[Step, ...]  # from the argument to where the thing is made
    path: tuple[tuple[SourceClass, str], ...] = ()  # the fields that lead to it; "" is any state


Causes = dict[int | str, PicklingFailure | None]
"""What is wrong with the arguments of a constructor, by position, and with fields, by name."""


class Payload:
    """`is_reported` says of a class whether what it makes itself is some other finding's."""

    def __init__(
        self,
        by: Transport,
        is_reported: Callable[[SourceClass], bool],
        call: SinkCall | None = None,
    ) -> None:
        self.unknowns: dict[str, None] = {}  # why some parts could not be told
        self._by, self._is_reported, self._call = by, is_reported, call
        self._tracer = Tracer()
        self._depth = self._instances = 0

    def failure(self, expression: Expression) -> PicklingFailure | None:
        """One failing branch is enough, but assignments in no known order all have to fail."""
        if self._is_too_deep():
            return None
        sources = self._tracer.trace(expression)
        self._depth += 1
        judged = [(source, self._of_source(source)) for source in sources if not source.is_none]
        self._depth -= 1
        is_unanimous = all(failure for _, failure in judged)
        is_inevitable = is_unanimous and len(judged) == len(sources)
        for source, failure in judged:
            is_sure = is_unanimous or not source.has_alternatives
            if failure and is_sure and (is_inevitable or not self._may_be_avoided(source)):
                return failure
        return None

    def _is_too_deep(self) -> bool:
        if is_too_deep := self._depth > MAX_DEPTH or self._instances > MAX_INSTANCES:
            self.unknowns[TOO_DEEP] = None
        return is_too_deep

    def _may_be_avoided(self, source: ValueSource) -> bool:
        """Whether what chooses it has a say in whether it is sent, too."""
        if (call := self._call) is None:
            return False
        read = {variable for test in source.tests for variable in variables_in(test)}
        deciding = (test for variable in read for test in tests_before(call.site.place, variable))
        is_tied = call.workers is not None and not read.isdisjoint(variables_in(call.workers))
        return is_tied or any(test not in source.tests for test in deciding)

    def _of_source(self, source: ValueSource) -> PicklingFailure | None:
        if source.unknown:
            self.unknowns[source.unknown] = None
            return None
        cls = self._tracer.class_of(source)
        if model := values.model_of(self._tracer, source):
            step = _where_made(cls or source.symbol, source)
            return PicklingFailure(model, (step,)) if model.is_refused_by(self._by) else None
        if cls:
            made = source.expression
            return self._of_construction(cls, made) if made else self._of_self(cls)
        if reason := values.why_unknown(self._tracer, source):
            self.unknowns[reason] = None
        failure = _first(map(self.failure, values.parts_of(self._tracer, source)))
        if failure and values.is_bound_method(source):
            name = getattr(source.symbol, "name", "")
            step = Step(f"`{name}` is a bound method, and takes its object along")
            return failure._replace(steps=(step, *failure.steps))
        return failure

    def _of_construction(self, cls: SourceClass, call: Expression) -> PicklingFailure | None:
        """`Job(task, size=2)`"""
        arguments, causes = [], Causes()
        for position, (key, node) in enumerate(_keyed(call.node)):
            arguments.append(Argument(key, (node.value,) if isinstance(node, ast.Constant) else ()))
            causes[position] = None if key in ("*", "**") else self.failure(call.at(node))
        return self._of_instance(cls, arguments, causes, call.place.scope)

    def _of_self(self, cls: SourceClass) -> PicklingFailure | None:
        has_hook = any(subclass.own(hook) for subclass in cls.subclasses for hook in PICKLE_HOOKS)
        if has_hook or self._call is None:
            return None
        site, causes = self._call.site, Causes()
        for field, held in lifetimes.set_before(cls, site):
            failures = list(map(self.failure, held))
            causes[field] = failures[0] if failures and all(failures) else None
        return self._of_instance(cls, ANY_ARGUMENTS, causes, site.place.scope, site)

    def _of_instance(
        self,
        cls: SourceClass,
        arguments: Iterable[Argument],
        causes: Causes,
        user: Scope,  # which has it in hand
        site: Expression | None = None,  # where it sends itself
    ) -> PicklingFailure | None:
        from lint_rules.symbolic.scenarios import construct_with

        self._instances += 1
        if self._is_too_deep() or cls.is_local or cls.unknown_bases:
            return None
        if not any(causes.values()) and self._is_reported(cls):
            return None
        chain = self._call.chain if self._call else []
        users = [user, *(link.site.place.scope for link in chain)]
        models = tuple((label, cause.model if cause else None) for label, cause in causes.items())
        start = construct_with(tuple(arguments), models)
        for saved, failure in self.held_by(cls, start, causes=causes):
            if isinstance(saved.given, str) or _stays(cls, saved, users, site):
                return None if saved.given is None and self._is_reported(cls) else failure
        return None

    def held_by(
        self, cls: SourceClass, *steps: Action, causes: Causes | None = None
    ) -> list[tuple[Saved, PicklingFailure]]:
        """What an instance saves after those steps, and is refused. Its own things come first."""
        from lint_rules.symbolic.scenarios import DUMP, WRITE, simulate, thoroughly

        judge = cache(lambda saved: self._of_saved(saved, causes or {}, cls.body))
        held = simulate(cls, *steps, DUMP, WRITE).events(Saved, judge)
        call = self._call
        if held and call and (call.workers or any(tests_before(call.site.place))):
            # That test may hang together with the class's own, so every path has to agree.
            result = thoroughly(cls, *steps, DUMP, WRITE)
            for path in (path for path in result.paths if path.phase == "write"):
                refused = {saved.field for saved in path.events_of(Saved) if judge(saved)}
                held = [saved for saved in held if saved.field in refused]
            held = [] if result.is_cut else held
        return [
            (saved, failure._replace(path=((cls, saved.field), *failure.path)))
            for saved in sorted(held, key=lambda saved: saved.cls is not None)
            if (failure := judge(saved))
        ]

    def _of_saved(self, saved: Saved, causes: Causes, user: Scope) -> PicklingFailure | None:
        if saved.given is not None:
            return causes[saved.given]
        steps = tuple(saved.trace.steps())
        if saved.model and saved.model.is_refused_by(self._by):
            return PicklingFailure(saved.model, steps)
        if saved.cls is None:
            return None
        self._depth += 1  # self.cache = Cache(size)
        inner: Causes = {
            position: _first(self._of_saved(part, causes, user) for part in argument.holds)
            for position, argument in enumerate(saved.arguments)
        }
        arguments = (Argument(key, constant) for key, constant, _ in saved.arguments)
        failure = self._of_instance(saved.cls, arguments, inner, user)
        self._depth -= 1
        return failure and failure._replace(steps=(*steps, *failure.steps))


def _stays(cls: SourceClass, saved: Saved, users: list[Scope], site: Expression | None) -> bool:
    """Whether what the constructor puts in a field is there at the sink."""
    frames = [frame for frame in saved.trace if frame.function]
    if not lifetimes.is_kept(cls, saved.field, frozenset(frame.function for frame in frames)):
        return False
    spelled = min((unmangle(saved.field, base.name) for base in cls.mro), key=len)
    if any(lifetimes.may_replace(scope.module, scope, spelled) for scope in users):
        return False
    return not site or not any(
        lifetimes.comes_first(site, frame.function, frame.at)
        for frame in frames
        if frame.function and frame.at
    )


def _keyed(call: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    assert isinstance(call, ast.Call)
    yield from (("*" if isinstance(node, ast.Starred) else "", node) for node in call.args)
    yield from ((keyword.arg or "**", keyword.value) for keyword in call.keywords)


def _first(failures: Iterable[PicklingFailure | None]) -> PicklingFailure | None:
    return next(filter(None, failures), None)


def _where_made(code: object, source: ValueSource) -> Step:
    if isinstance(code, Definition):
        around = code.symbol.rpartition(".")[0]
        header = code.module.header(code.block.head)
        return Step(f"`{code.name}` is defined inside `{around}`", header)
    assert source.expression
    return Step(source.expression.quoted, source.expression.span, hop=True)
