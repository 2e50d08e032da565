"""The exact walk through what is copied or pickled, in search of something that is refused.

The dataflow says what an expression or a field holds, and the simulator what an instance saves.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from lint_rules.dataflow import conditions, lifetimes, parts, values
from lint_rules.dataflow.history import Change, History
from lint_rules.dataflow.places import Test, tests_before, variables_in
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.suspects import MAX_DEPTH, Question, Suspects
from lint_rules.dataflow.tracer import Tracer
from lint_rules.finding import Step
from lint_rules.models.value_models import ValueModel
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import External
from lint_rules.symbolic import saving
from lint_rules.symbolic.results import ANY_ARGUMENTS, Action, Argument, Saved

MAX_INSTANCES = 40  # in one walk
MAX_VALUES = 3_000
TOO_DEEP = (
    f"what is sent is nested more than {MAX_DEPTH} deep, or has more than {MAX_INSTANCES} "
    f"instances or {MAX_VALUES:,} values"
)


class PicklingFailure(NamedTuple):
    model: ValueModel
    steps: tuple[Step, ...]  # from the argument to where the thing is made
    path: tuple[tuple[SourceClass, str], ...] = ()  # the fields that lead to it; "" is any state
    root: str = ""  # what the code calls the first object on that path
    broken: SourceClass | None = None  # it is an instance on which the operation itself fails
    advice: str = ""  # if the model has none

    @property
    def origin(self) -> Step:
        return self.steps[-1]

    def held_in(self, cls: SourceClass, change: Change) -> PicklingFailure:
        """The failure of the instance in whose field the value is put."""
        if self.path[:1] == ((cls, change.field),) and self.steps[0].span is None:
            return self._replace(steps=self.steps[1:])  # a bound method has led back to that field
        sites = (site for site in change.at.with_callers[::-1] if site.is_written)
        hops = (Step(site.quoted, site.span, hop=True) for site in sites)
        steps = *(hop for hop in hops if hop.span != self.steps[0].span), *self.steps
        return self._replace(steps=steps, path=((cls, change.field), *self.path))


Causes = dict[int | str, PicklingFailure | None]
"""What is wrong with the arguments of a constructor, by position, and with fields, by name."""
Judge = Callable[[SourceClass, tuple[Argument, ...]], PicklingFailure | None]
"""How the operation fails on an instance that `is_broken`, and is made with those arguments."""


class _Instance(NamedTuple):
    cls: SourceClass
    source: ValueSource  # with neither an expression nor a receiver if the simulator has made it
    arguments: tuple[Argument, ...] = ANY_ARGUMENTS
    given: Callable[[], Causes] = Causes


class Payload:
    def __init__(
        self, question: Question, call: SinkCall | None = None, judge: Judge = lambda *_: None
    ) -> None:
        self.unknowns: dict[str, None] = {}  # why some parts could not be told
        self._question, self._call, self._judge = question, call, judge
        self._links = call.links if call else []
        self._ends = {link.place.scope: link.place for link in self._links}
        self._open: list[SourceClass] = []  # the instances that the walk is within
        self._depth = self._instances = self._values = 0

    # Values.

    def failure(self, expression: Expression, is_shared: bool = False) -> PicklingFailure | None:
        """Code out of sight may have had a value that `is_shared`."""
        suspects = Suspects(self._question, self._ends)
        is_on_field = self._call and self._call.sink.task and self._call.is_on_field
        is_suspect = is_on_field or suspects.within(expression)
        self.unknowns |= suspects.limits
        return self.walk(expression, is_shared) if is_suspect else None

    def walk(
        self, expression: Expression, is_shared: bool = False, is_strict: bool = False
    ) -> PicklingFailure | None:
        """One failing branch is enough, but assignments in no known order all have to fail.

        With `is_strict`, no test that cannot be decided may have a say.
        """
        self._values += 1
        if isinstance(expression.node, ast.Constant) or self._is_too_deep():
            return None
        trace = Tracer(keeps_tests=True).trace
        sources = list(filter(None, (conditions.settled(trace, one) for one in trace(expression))))
        others = (one.through(None) if is_shared else one for one in sources if not one.is_none)
        self._depth += 1
        judged = [(source, self._of_source(source, expression, is_strict)) for source in others]
        self._depth -= 1
        is_unanimous = all(failure for _, failure in judged)
        is_inevitable = is_unanimous and len(judged) == len(sources)
        for source, failure in judged:
            is_sure = is_unanimous or not source.has_alternatives
            is_free = not (is_strict and source.tests) and not self._may_be_avoided(source.tests)
            if failure and is_sure and (is_inevitable or is_free):
                return failure
        return None

    def _is_too_deep(self) -> bool:
        is_much = self._instances > MAX_INSTANCES or self._values > MAX_VALUES
        if is_too_deep := is_much or self._depth > MAX_DEPTH:
            self.unknowns[TOO_DEEP] = None
        return is_too_deep

    def _may_be_avoided(self, tests: Iterable[Test]) -> bool:
        """Whether what chooses a value has a say in whether it is sent, too."""
        if (call := self._call) is None or not (own := {test.node for test in tests}):
            return False
        read = {variable for node in own for variable in variables_in(node)}
        places = [link.place for link in self._links]
        deciding = (test for name in read for place in places for test in tests_before(place, name))
        is_tied = call.workers is not None and not read.isdisjoint(variables_in(call.workers))
        return is_tied or any(test not in own for test in deciding)

    def _of_source(
        self, source: ValueSource, at: Expression, is_strict: bool
    ) -> PicklingFailure | None:
        if source.unknown:
            self.unknowns[source.unknown] = None
            return None
        tracer, scope, by = Tracer(), at.place.scope, self._question.by
        cls, model = tracer.class_of(source), values.model_of(tracer, source, scope.module)
        if model and model.is_refused_by(by, scope.target):
            cls = cls if cls and cls.is_local else None
            return PicklingFailure(
                model, (_where_made(source.symbol or cls, source.expression or at),)
            )
        if cls:
            return self._of_traced(cls, source)
        if reason := parts.why_unknown(tracer, source):
            self.unknowns[reason] = None
        along = parts.taken_along(tracer, source, by)
        failure = _first(self.walk(part, bool(source.trail), is_strict) for part in along)
        if failure and source.is_bound_method:
            name = getattr(source.symbol, "name", "")
            step = Step(f"`{name}` is a bound method, and takes its object along")
            return failure._replace(steps=(step, *failure.steps))
        return None if failure and parts.is_altered(source) else failure

    # Instances.

    def _of_traced(self, cls: SourceClass, source: ValueSource) -> PicklingFailure | None:
        is_in_use = self._links and lifetimes.pool_in_use(source, self._links[-1])
        if not (is_in_use or Suspects(self._question, self._ends).in_instance(cls, source)):
            self.unknowns[f"the fields of a `{cls.name}` are not all followed"] = None
            return None
        if made := source.expression:  # Job(task, size=2)
            keyed = list(_keyed(made.node))
            plain = {n: made.at(node) for n, (key, node) in enumerate(keyed) if "*" not in key}
            instance = _Instance(
                cls,
                source,
                tuple(Argument(key, _constant(made.at(node))) for key, node in keyed),
                cache(lambda: Causes((n, self.failure(plain[n], is_shared=True)) for n in plain)),
            )
        elif any(subclass.own(hook) for subclass in cls.subclasses for hook in PICKLE_HOOKS):
            return None
        else:
            instance = _Instance(cls, source)
        here = next(iter(self._ends), None)
        names = (held.name for held in source.trail[::-1] if held and held.use.place.scope is here)
        failure = self._of_instance(instance)
        return failure and failure._replace(root=next(names, f"{cls.name}(...)"))

    def _of_instance(self, instance: _Instance) -> PicklingFailure | None:
        cls, by, sink = instance.cls, self._question.by, self._call and self._call.sink
        self._instances += 1
        is_converted = sink and not self._open and any(map(cls.find, sink.converts))
        if self._is_too_deep() or cls.unknown_bases or is_converted or self._open.count(cls) > 1:
            return None
        taken = saving.taken_apart(cls, sink.takes_apart) if sink else None
        failure = self._judge(cls, instance.arguments) if taken is None else None
        if failure or by == "copy" or (taken is None and saving.has_own_way(cls, by)):
            return failure
        history = self._history(instance)
        self._open.append(cls)
        failures = self._of_fields(instance, history, taken)
        if taken is None and not cls.is_local:
            failures = chain(failures, self._of_simulated(instance, history))
        if self._question.answers_for_itself(cls):
            given = {cause.origin for cause in instance.given().values() if cause}
            later = {change.field for change in history.changes if not change.is_initial}
            failures = (
                found for found in failures if found.origin in given or found.path[0][1] in later
            )
        failure = next(failures, None)
        self._open.pop()
        return failure

    def _history(self, instance: _Instance) -> History:
        history, source = History(instance.cls, is_exact=True), instance.source
        method = source.parameter.function if source.parameter else None
        if not (method and method.name == "__init__"):  # which the trail follows, up to the sink
            history.construct(source.expression)
        if source.expression is None:
            history.lose_sight()
        for held in source.trail:
            history.follow(held, self._ends)
        return history

    def _of_fields(
        self, instance: _Instance, history: History, taken: list[str] | None
    ) -> Iterator[PicklingFailure]:
        """What the dataflow finds in them, if the instance saves that."""
        cls, source, arguments, _ = instance
        callers = {held.use.place.scope for held in source.trail if held}
        in_use = lifetimes.pool_in_use(source, self._links[-1]) if self._links else []
        for change in *history.changes, *in_use:
            field = change.field
            # Of the tests in its own code, only one for a first use is taken to hold.
            tests = [test for test in change.tests if not lifetimes.is_first_use(test, field)]
            if any(test.place.scope not in callers for test in tests) or self._may_be_avoided(
                tests
            ):
                continue
            if taken is not None and field not in taken:
                continue
            is_fresh = history.is_complete or change in history.fresh or change in in_use
            is_shared = not is_fresh or field in history.touched
            failure = self.walk(change.value, is_shared, change.is_initial)
            if not failure or not (is_fresh or self._stays(instance, history, field, [change.at])):
                continue
            if taken is not None or saving.saves(cls, arguments, field, failure.model):
                yield failure.held_in(cls, change)

    def _of_simulated(self, instance: _Instance, history: History) -> Iterator[PicklingFailure]:
        """What a constructor keeps on some branch, or a hook saves in place of the fields."""
        causes = instance.given() | dict.fromkeys(history.replaced)
        models = {label: cause and cause.model for label, cause in causes.items()}
        start = saving.construction(instance.arguments, models)
        for saved, failure in self.held_by(
            instance.cls, start, causes=causes, arguments=instance.arguments
        ):
            frames = [(frame.function, frame.at) for frame in saved.trace]
            made = [(function, at) for function, at in frames if function and at]
            history.methods.update(function for function, _ in made)
            is_early = instance.source.receiver and lifetimes.is_sent_first(self._links, made)
            if not is_early and self._stays(instance, history, saved.field, []):
                yield failure

    def _stays(
        self, instance: _Instance, history: History, field: str, stores: list[Expression]
    ) -> bool:
        around = [*self._ends, *(outer.body for outer in self._open[:-1])]
        return lifetimes.stays(history, instance.source, field, stores, self._links, around)

    def held_by(
        self,
        cls: SourceClass,
        *steps: Action,
        causes: Causes | None = None,
        arguments: tuple[Argument, ...] = ANY_ARGUMENTS,
    ) -> list[tuple[Saved, PicklingFailure]]:
        """What an instance saves after those steps, and is refused. Its own things come first."""
        judge = cache(lambda saved: self._of_saved(saved, causes or {}, cls.body))
        # A test before the call may hang together with the class's own, so every path has to agree.
        is_tested = any(any(tests_before(link.place)) for link in self._links)
        on_every_path = is_tested or bool(self._call and self._call.workers)
        held = saving.saved_after(cls, steps, judge, on_every_path=on_every_path)
        return [
            (saved, failure._replace(path=((cls, saved.field), *failure.path)))
            for saved in sorted(held, key=lambda saved: saved.cls is not None)
            if (failure := judge(saved))
            and not saving.may_sift_out(cls, arguments, saved.field, failure.model)
        ]

    def _of_saved(self, saved: Saved, causes: Causes, user: Scope) -> PicklingFailure | None:
        if saved.given is not None:
            return causes[saved.given]
        steps = tuple(saved.trace.steps())
        if saved.model and saved.model.is_refused_by(self._question.by, user.target):
            return PicklingFailure(saved.model, steps or (Step(saved.model.noun, hop=True),))
        if (cls := saved.cls) is None:
            return None
        given: Causes = {
            position: _first(self._of_saved(part, causes, user) for part in argument.holds)
            for position, argument in enumerate(saved.arguments)
        }
        suspects = Suspects(self._question)
        if not (any(given.values()) or suspects.in_instance(cls, ValueSource())):
            return None
        self._depth += 1  # self.cache = Cache(size)
        arguments = tuple(Argument(key, constant) for key, constant, _ in saved.arguments)
        failure = self._of_instance(_Instance(cls, ValueSource(), arguments, given.copy))
        self._depth -= 1
        return failure and failure._replace(steps=(*steps, *failure.steps))


def _keyed(call: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    assert isinstance(call, ast.Call)
    yield from (("*" if isinstance(node, ast.Starred) else "", node) for node in call.args)
    yield from ((keyword.arg or "**", keyword.value) for keyword in call.keywords)


def _constant(argument: Expression) -> tuple[object, ...]:
    value = conditions.constant(Tracer().trace, argument)
    return (value,) if isinstance(value, str | bytes | int | float | None) else ()


def _first(failures: Iterable[PicklingFailure | None]) -> PicklingFailure | None:
    return next(filter(None, failures), None)


def _where_made(code: object, made: Expression) -> Step:
    if isinstance(code, Definition):
        where = f"inside `{code.symbol.rpartition('.')[0]}`" if code.is_local else "here"
        return Step(f"`{code.name}` is defined {where}", code.module.header(code.block.head))
    if isinstance(code, Module | External):
        return Step(code.qualified_name, made.span if made.is_written else None, hop=True)
    return Step(made.quoted, made.span, hop=True) if made.is_written else Step("...", hop=True)
