"""The one walk through what is copied or pickled, in search of something that is refused.

The dataflow says what an expression or a field holds, and the simulator what an instance saves.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from lint_rules.dataflow import lifetimes, values
from lint_rules.dataflow.history import Change, History
from lint_rules.dataflow.places import Test, tests_before, variables_in
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.finding import Step
from lint_rules.models import value_models
from lint_rules.models.value_models import Transport, ValueModel
from lint_rules.semantic import names
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import External
from lint_rules.symbolic import saving
from lint_rules.symbolic.results import ANY_ARGUMENTS, Action, Argument, Saved
from lint_rules.syntax.trees import last_name, unmangle, walk

MAX_DEPTH = 12  # of things within things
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


Causes = dict[int | str, PicklingFailure | None]
"""What is wrong with the arguments of a constructor, by position, and with fields, by name."""


class _Instance(NamedTuple):
    cls: SourceClass
    source: ValueSource = ValueSource()  # with neither an expression nor a receiver: simulated
    arguments: tuple[Argument, ...] = ANY_ARGUMENTS
    given: Callable[[], Causes] = Causes


class Payload:
    """`judge` tells whether the operation fails on an instance as such, whatever it holds.

    Of a class that `answers_for_itself`, only what it is given counts.
    """

    def __init__(
        self,
        by: Transport,
        call: SinkCall | None = None,
        judge: Callable[[SourceClass], PicklingFailure | None] = lambda cls: None,
        answers_for_itself: Callable[[SourceClass], object] = lambda cls: False,
    ) -> None:
        self.unknowns: dict[str, None] = {}  # why some parts could not be told
        self._by, self._call, self._judge = by, call, judge
        self._answers_for_itself = answers_for_itself
        self._links = call.links if call else []
        self._open: list[SourceClass] = []  # the instances that the walk is within
        self._depth = self._instances = self._values = 0

    # Values.

    def failure(
        self, expression: Expression, is_shared: bool = False, is_strict: bool = False
    ) -> PicklingFailure | None:
        """One failing branch is enough, but assignments in no known order all have to fail.

        Code out of sight may have had a value that `is_shared`. With `is_strict`, no test may have
        a say.
        """
        self._values += 1
        if isinstance(expression.node, ast.Constant) or self._is_too_deep():
            return None
        sources = Tracer().trace(expression)
        shared = (source.through(None) if is_shared else source for source in sources)
        self._depth += 1
        judged = [
            (source, self._of_source(source, expression, is_strict))
            for source in shared
            if not source.is_none
        ]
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
        deciding = (
            test for name in read for link in self._links for test in tests_before(link.place, name)
        )
        is_tied = call.workers is not None and not read.isdisjoint(variables_in(call.workers))
        return is_tied or any(test not in own for test in deciding)

    def _of_source(
        self, source: ValueSource, at: Expression, is_strict: bool
    ) -> PicklingFailure | None:
        if source.unknown:
            self.unknowns[source.unknown] = None
            return None
        tracer = Tracer()
        cls, model = tracer.class_of(source), values.model_of(tracer, source)
        named = source.symbol or cls
        scope = at.place.scope
        if not model and source.symbol and names.is_module(scope.module, source.symbol):
            model = value_models.MODULE
        if model and model.is_refused_by(self._by, scope.target):
            return PicklingFailure(model, (_where_made(named, source.expression or at),))
        if cls:
            return self._of_traced(cls, source)
        if reason := values.why_unknown(tracer, source):
            self.unknowns[reason] = None
        parts = values.parts_of(tracer, source)
        if self._by in ("cloudpickle", "dill"):
            parts += values.captured_by(source)
        if not parts or self._by == "copy" or values.is_altered(source):
            return None
        failure = _first(self.failure(part, bool(source.trail), is_strict) for part in parts)
        if failure and values.is_bound_method(source):
            name = getattr(source.symbol, "name", "")
            step = Step(f"`{name}` is a bound method, and takes its object along")
            return failure._replace(steps=(step, *failure.steps))
        return failure

    # Instances.

    def _of_traced(self, cls: SourceClass, source: ValueSource) -> PicklingFailure | None:
        if made := source.expression:  # Job(task, size=2)
            keyed = list(_keyed(made.node))
            constants = [
                (node.value,) if isinstance(node, ast.Constant) else () for _, node in keyed
            ]

            def given() -> Causes:
                plain = {n: made.at(node) for n, (key, node) in enumerate(keyed) if "*" not in key}
                return {n: self.failure(argument, is_shared=True) for n, argument in plain.items()}

            arguments = tuple(map(Argument, (key for key, _ in keyed), constants))
            instance = _Instance(cls, source, arguments, given)
        elif any(subclass.own(hook) for subclass in cls.subclasses for hook in PICKLE_HOOKS):
            return None
        else:
            instance = _Instance(cls, source)
        failure = self._of_instance(instance)
        here = self._links[0].place.scope if self._links else None
        known = (held.name for held in source.trail[::-1] if held and held.use.place.scope is here)
        return failure and failure._replace(root=next(known, f"{cls.name}(...)"))

    def _of_instance(self, instance: _Instance) -> PicklingFailure | None:
        cls = instance.cls
        self._instances += 1
        converters = self._call.sink.converts if self._call and not self._open else ()
        if self._is_too_deep() or cls.unknown_bases or any(map(cls.find, converters)):
            self.unknowns.update(
                {f"a base of `{cls.name}` cannot be found": None} if cls.unknown_bases else {}
            )
            return None
        if self._open.count(cls) > 1 or (cls.module.is_library and not instance.source.expression):
            return None
        parts = saving.taken_apart(cls, self._call.sink.takes_apart) if self._call else None
        failure = self._judge(cls) if parts is None else None
        if failure or self._by == "copy" or (parts is None and saving.has_own_way(cls, self._by)):
            return failure
        origins = None
        if self._answers_for_itself(cls):
            origins = {cause.origin for cause in instance.given().values() if cause}
            if not origins and not any(instance.source.trail):
                return None
        self._open.append(cls)
        history = self._history(instance)
        failures = chain(
            self._of_fields(instance, history, parts), self._of_simulated(instance, history, parts)
        )
        failure = next(
            (
                found
                for found in failures
                if origins is None or found.origin in origins or found.path[0][1] in history.later
            ),
            None,
        )
        self._open.pop()
        return failure

    def _history(self, instance: _Instance) -> History:
        history, source = History(instance.cls), instance.source
        method = source.parameter.function if source.parameter else None
        if not (method and method.name == "__init__"):  # which the trail follows, up to the sink
            history.construct(source.expression)
        history.is_complete &= source.expression is not None
        ends = {link.place.scope: link.place for link in self._links}
        for held in source.trail:
            history.follow(held, ends)
        return history

    def _of_fields(
        self, instance: _Instance, history: History, parts: list[str] | None
    ) -> Iterator[PicklingFailure]:
        """What the dataflow finds in them, if the instance saves that."""
        cls = instance.cls
        for field, change in self._candidates(instance, history):
            if (parts is not None and field not in parts) or not change.value:
                continue
            is_shared = not history.is_complete or field in history.touched
            failure = self.failure(change.value, is_shared, change.is_initial)
            if not failure or not self._stays(instance, history, field, change.at):
                continue
            if parts is not None or saving.saves(cls, instance.arguments, field, failure.model):
                yield held_in(cls, change, failure)

    def _candidates(self, instance: _Instance, history: History) -> Iterator[tuple[str, Change]]:
        """What surely happens, what is made on first use, and what the sink's callers may do."""
        callers = {held.use.place.scope for held in instance.source.trail if held}
        for field, changes in history.held.items():
            for change in changes:
                tests = [test for test in change.tests if not _is_about(test, field)]
                is_open = all(test.place.scope in callers for test in tests)
                if is_open and not self._may_be_avoided(tests):
                    yield field, change
        for link in self._links[-1:] if instance.source.receiver and len(self._open) == 1 else ():
            match link.node:  # self.pool.map(self.work, items)
                case ast.Call(ast.Attribute(ast.Attribute(ast.Name(owner), field) as pool)):
                    if (
                        owner == getattr(instance.source.parameter, "name", "")
                        and link.place.scope.enclosing_class in instance.cls.lineage
                    ):
                        field = link.place.scope.mangle(field)
                        if lifetimes.is_stored(instance.cls, field):
                            history.in_use = field
                            yield field, Change(field, link.at(pool), link.at(pool), ())

    def _of_simulated(
        self, instance: _Instance, history: History, parts: list[str] | None
    ) -> Iterator[PicklingFailure]:
        """What a constructor keeps on some branch, or a hook saves in place of the fields."""
        cls = instance.cls
        if parts is not None or cls.is_local or (history.is_plain and not saving.has_hook(cls)):
            return
        causes = instance.given() | dict.fromkeys(history.replaced)
        start = saving.construction(
            instance.arguments, {label: cause and cause.model for label, cause in causes.items()}
        )
        for saved, failure in self.held_by(cls, start, causes=causes):
            frames = [frame for frame in saved.trace if frame.function and frame.at]
            history.methods.update(frame.function for frame in frames if frame.function)
            is_later = instance.source.receiver and any(
                lifetimes.comes_first(link, frame.function, frame.at)
                for link in self._links
                for frame in frames
                if frame.function and frame.at
            )
            if not is_later and self._stays(instance, history, saved.field):
                yield failure

    def _stays(
        self, instance: _Instance, history: History, field: str, at: Expression | None = None
    ) -> bool:
        """Whether what has been put into a field is there at the sink."""
        cls, source = instance.cls, instance.source
        maker = at and at.place.scope.owner
        if at and source.receiver and isinstance(maker, Function) and field not in history.replaced:
            if (
                any(lifetimes.comes_first(link, maker, at.node) for link in self._links)
                and field != history.in_use
            ):
                return False
        is_fresh = (
            source.receiver
            and at
            and any(at.place.scope is link.place.scope for link in self._links)
        )
        if history.is_complete or is_fresh:
            return True
        if not lifetimes.is_kept(cls, field, frozenset(history.methods)):
            return False
        users = [link.place.scope for link in self._links]
        users += (held.use.place.scope for held in source.trail if held)
        users += [source.expression.place.scope] if source.expression else []
        users += [outer.body for outer in self._open]
        spelled = min((unmangle(field, base.name) for base in cls.mro), key=len)
        own = at.node if at else None
        return not any(lifetimes.may_replace(scope.module, scope, spelled, own) for scope in users)

    def held_by(
        self, cls: SourceClass, *steps: Action, causes: Causes | None = None
    ) -> list[tuple[Saved, PicklingFailure]]:
        """What an instance saves after those steps, and is refused. Its own things come first."""
        judge = cache(lambda saved: self._of_saved(saved, causes or {}, cls.body))
        call = self._call
        # A test before the call may hang together with the class's own, so every path has to agree.
        is_tested = call and (
            call.workers or any(any(tests_before(link.place)) for link in self._links)
        )
        held = saving.saved_after(cls, steps, judge, on_every_path=bool(is_tested))
        return [
            (saved, failure._replace(path=((cls, saved.field), *failure.path)))
            for saved in sorted(held, key=lambda saved: saved.cls is not None)
            if (failure := judge(saved))
        ]

    def _of_saved(self, saved: Saved, causes: Causes, user: Scope) -> PicklingFailure | None:
        if saved.given is not None:
            return causes[saved.given]
        steps = tuple(saved.trace.steps())
        if saved.model and saved.model.is_refused_by(self._by, user.target):
            return PicklingFailure(saved.model, steps or (Step(f"its base is {saved.model.noun}"),))
        if (cls := saved.cls) is None:
            return None

        def given() -> Causes:
            held = enumerate(argument.holds for argument in saved.arguments)
            return {
                n: _first(self._of_saved(part, causes, user) for part in parts) for n, parts in held
            }

        self._depth += 1  # self.cache = Cache(size)
        arguments = tuple(Argument(key, constant) for key, constant, _ in saved.arguments)
        failure = self._of_instance(_Instance(cls, ValueSource(), arguments, given))
        self._depth -= 1
        return failure and failure._replace(steps=(*steps, *failure.steps))


def held_in(cls: SourceClass, change: Change, failure: PicklingFailure) -> PicklingFailure:
    """The failure of a value, as that of the instance in whose field it is put."""
    sites = [call.site for call in change.at.calls[::-1] if call.function.name != "__init__"]
    hops = [
        Step(hop.quoted, hop.span, hop=True)
        for hop in (*sites, change.at)
        if hasattr(hop.node, "lineno")
    ]
    steps = (*(hop for hop in hops if hop.span != failure.steps[0].span), *failure.steps)
    return failure._replace(steps=steps, path=((cls, change.field), *failure.path))


def _is_about(test: Test, field: str) -> bool:
    """As in `if self.handle is None`."""
    words = {
        last_name(node) or getattr(node, "value", None)
        for node in walk(test.node)
        if isinstance(node, ast.Attribute | ast.Constant)
    }
    return field in words and len(variables_in(test.node) - {field, "self"}) == 0


def _keyed(call: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    assert isinstance(call, ast.Call)
    yield from (("*" if isinstance(node, ast.Starred) else "", node) for node in call.args)
    yield from ((keyword.arg or "**", keyword.value) for keyword in call.keywords)


def _first(failures: Iterable[PicklingFailure | None]) -> PicklingFailure | None:
    return next(filter(None, failures), None)


def _where_made(code: object, made: Expression) -> Step:
    if isinstance(code, Definition):
        where = f"inside `{code.symbol.rpartition('.')[0]}`" if code.is_local else "here"
        return Step(f"`{code.name}` is defined {where}", code.module.header(code.block.head))
    if hasattr(made.node, "lineno") and not isinstance(code, Module | External):
        return Step(made.quoted, made.span, hop=True)
    return Step(f"it is `{getattr(code, 'qualified_name', '...')}`", hop=True)
