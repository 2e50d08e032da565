"""What the instances of a class may hold that pickle refuses, for LW411 and LW904."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lint_rules.dataflow import excuses, ingredients, makers, reaching
from lint_rules.dataflow.history import Change, History
from lint_rules.dataflow.places import imports, places_with
from lint_rules.dataflow.sources import Elsewhere, Expression, ValueSource, Variable
from lint_rules.dataflow.suspects import Question, Suspects
from lint_rules.dataflow.tracer import Tracer
from lint_rules.dataflow.uses import uses_of
from lint_rules.finding import Span
from lint_rules.models.sink_models import SENT_BASES
from lint_rules.models.value_models import UNNAMED_CLASS, Transport, ValueModel
from lint_rules.rules import _calls
from lint_rules.rules.rule import Problem, Proof, Step
from lint_rules.semantic import fields, hooks, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.symbolic import saving
from lint_rules.symbolic.payload import Payload, PicklingFailure
from lint_rules.symbolic.results import ANY_ARGUMENTS
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import CALLED, CHANGED
from lint_rules.syntax.trees import dotted_name, last_name, walk

Test = Callable[[SourceClass], object]
_FEW = 8  # words, for each of which a search is quicker than to split the text
_BUILDERS = ("__init__", "__post_init__", *{base.built_by for base in SENT_BASES.values()} - {""})


class Holding(NamedTuple):
    failure: PicklingFailure
    span: Span  # in the class's own body
    cause: object
    method: str  # after which an instance holds it

    @property
    def field(self) -> str:
        return self.failure.path[0][1]


@memoised
def builds_unpicklable(cls: SourceClass) -> bool:
    """Whether its own constructor, or a method that this uses, makes what pickle refuses."""
    builders = list(filter(None, map(cls.own_method, _BUILDERS)))
    names = {block.name for block, _ in cls.body.blocks}.difference(_BUILDERS)
    used = {name for builder in builders for name in builder.block.words_among(names)}
    named = filter(None, map(cls.own_method, sorted(used)))
    return any(map(makers.makes_unpicklable, builders)) or any(
        method.name in builder.own_attributes
        for method in filter(makers.makes_unpicklable, named)
        for builder in builders
    )


def once_built(cls: SourceClass, by: Transport, answers_for_itself: Test) -> Iterator[Holding]:
    """On some path of its constructor, or of an estimator's `fit`."""
    from lint_rules.symbolic.scenarios import CONSTRUCT, use

    payload = Payload(Question(by, answers_for_itself=answers_for_itself))
    held = payload.held_by(cls, CONSTRUCT)
    if not held and (fit := late_builder(cls)):
        held = payload.held_by(cls, CONSTRUCT, use(fit, ""))
    for saved, failure in held:
        trace = saved.trace
        yield Holding(failure, trace.place(cls), trace[-1].span if trace else cls, trace.entry)


def late_builder(cls: SourceClass) -> Function | None:
    bases = (base for name, base in SENT_BASES.items() if base.built_by and cls.derives_from(name))
    return next((member.function for base in bases if (member := cls.find(base.built_by))), None)


def stored(
    cls: SourceClass, by: Transport, answers_for_itself: Test, *, is_thorough: bool
) -> Iterator[Holding]:
    """By any of its own methods. Unless it `is_thorough`, by those that make such a thing."""
    question = Question(by, answers_for_itself=answers_for_itself)
    for method in _storing_methods(cls, is_thorough):
        changes = _history(cls, method, is_exact=False).changes
        values = (change.value for change in changes)
        near = values if is_thorough else filter(makers.is_in_sight, values)
        if not any(Suspects(question).within(value) for value in near):
            continue
        history = _history(cls, method, is_exact=True)
        for change in history.changes:
            if not (is_thorough or makers.is_in_sight(change.value)):
                continue
            failure = Payload(question).failure(change.value, is_shared=True)
            is_kept = failure and _is_kept(cls, change, history)
            if (
                failure
                and is_kept
                and saving.saves(cls, ANY_ARGUMENTS, change.field, failure.model)
            ):
                yield from _holding(cls, change, failure, method.name if method else "__init__")


def _storing_methods(cls: SourceClass, is_thorough: bool) -> Iterator[Function | None]:
    """None stands for a generated constructor."""
    inherited = {name for base in cls.lineage[1:] for name in _making_methods(base)}
    # Of a torch module, which is seldom pickled, only the closures are worth the search.
    is_seldom = cls.has_trait("keeps-children-apart")
    is_near = makers.makes_closure(cls) if is_seldom else makers.may_make(cls) is not None
    if not (is_thorough or is_near or any(map(cls.block.mentions, inherited))):
        return
    yield from [None] * cls.is_record
    for method in cls.methods:
        is_asking = any(method.block.mentions(name, CALLED) for name in inherited - {method.name})
        if (is_thorough or is_asking or _may_store(method, is_seldom)) and _runs_at_home(
            cls, method
        ):
            yield method


def _may_store(method: Function, only_closures: bool) -> bool:
    is_near = makers.makes_closure(method) or (
        not only_closures and method.block.mentions("self", CHANGED)
    )
    return is_near and makers.makes_unpicklable(method)


@memoised
def _making_methods(cls: SourceClass) -> set[str]:
    """Those that store a closure or the like, whenever a subclass calls them."""
    if cls.module.is_library or not cls.block.may_nest_definitions:
        return set()
    nesting = (method for method in cls.methods if method.block.may_nest_definitions)
    return {method.name for method in nesting if _stores_local_function(cls, method)}


def _stores_local_function(cls: SourceClass, method: Function) -> bool:
    local = {code.name for code in method.body.definitions("def")}
    uses = (
        use
        for place in places_with(method.body, *local, nested=False)
        for use in uses_of(method.body, place.part, "".join(method.parameters[:1]))
    )
    return any(
        use.value and use.field and local & set(map(dotted_name, walk(use.value))) for use in uses
    )


def _history(cls: SourceClass, method: Function | None, *, is_exact: bool) -> History:
    history = History(cls, is_exact=is_exact)
    if method is None or method.name == "__init__":
        history.construct(None)
    else:
        history.call(method)
    return history


def _holding(
    cls: SourceClass, change: Change, failure: PicklingFailure, method: str
) -> Iterator[Holding]:
    """It stands at the thing itself, or else at the last step in the class's own body."""
    sites = (site for site in change.at.with_callers if site.is_written)
    for site in [site for site in sites if site.place.scope.enclosing_class is cls][:1]:
        span, origin = site.span, failure.origin.span or site.span
        last_row = getattr(site.place.part, "end_lineno", span.row)
        is_within = origin.path == span.path and span.row <= origin.row <= last_row
        is_asked_for = (
            site is not change.at and getattr(change.at.place.scope.owner, "name", "") != "__init__"
        )
        cause = span if is_asked_for else origin
        yield Holding(failure.held_in(cls, change), origin if is_within else span, cause, method)


def _runs_at_home(cls: SourceClass, method: Function) -> bool:
    """Whether it can run on an instance that is yet to be pickled."""
    if not method.is_handed_instance:
        return False
    return method.name not in (*hooks.SAVERS, "__del__") and method.name not in _run_in_child(cls)


@memoised
def _run_in_child(cls: SourceClass) -> set[str]:
    """A dataset opens its handles in `__getitem__`, so that each worker has its own."""
    bases = (base for name, base in SENT_BASES.items() if cls.derives_from(name))
    names = [name for base in bases for name in base.run_in_child]
    names += (
        ["__getitem__"] if cls.find_source("__getitem__") and cls.find_source("__len__") else []
    )
    for name in names:  # which grows
        if (member := cls.find_source(name)) and member.function:
            names += (used for used in member.function.own_attributes if used not in names)
    built = {
        name
        for init in filter(None, map(cls.own_method, _BUILDERS))
        for name in init.own_attributes
    }
    return set(names) - built


def _is_kept(cls: SourceClass, change: Change, history: History) -> bool:
    """Whether no other method clears the field, as `close` would."""
    others = (
        store for store in fields.stores(cls, change.field) if store.method not in history.methods
    )
    later = (
        store
        for store in others
        if not store.is_in_constructor and store.method.name not in hooks.SAVERS
    )
    is_initial = any(method.name in fields.CONSTRUCTORS for method in history.methods)
    return is_initial or not any(isinstance(store.value, ast.Constant) for store in later)


def problem(cls: SourceClass, why: Step, holding: Holding) -> Problem:
    failure, model = holding.failure, holding.failure.model
    when = "" if holding.method in ("", *_BUILDERS) else f" once `{holding.method}` has run"
    return Problem(
        f"`{cls.name}` cannot be pickled{when}, because it {_holds(failure)}",
        holding.span,
        [why, *failure.steps, Step(model.error, hop=True)],
        model.advice or _calls.LEAVE_OUT,
        subject=holding.field,
        cause=holding.cause,
        symbol=cls.symbol,
        proof=_proof(cls, model, holding.method),
    )


def _holds(failure: PicklingFailure) -> str:
    """Such as "holds a lock in `self.cache.lock`"."""
    model = failure.model
    where = (
        _calls.path_of(failure, "self") if all(field for _, field in failure.path) else "its state"
    )
    return (
        f"holds {model.noun} in {where}{model.versions and f', which is refused {model.versions}'}"
    )


def _proof(cls: SourceClass, model: ValueModel, maker: str) -> Proof:
    fit = method if (method := late_builder(cls)) and method.name == maker else None
    is_built = fit or maker in ("", *fields.CONSTRUCTORS)
    return Proof(
        "can_be_pickled",
        prepare=f"original = $new\noriginal.{maker}($fit)" if fit else "original = $new",
        act="pickle.dumps(original)",
        error="Exception",
        text=model.sign,
        values={"fit": fit, "member": fit and maker},
        skips="only some Pythons refuse it"
        if model.versions
        else ""
        if is_built
        else f"only a call of `{maker}` would show it, and no test runs that",
    )


def handed_out_problems(
    module: Module, words: set[str], why_pickled: Callable[[SourceClass], Step | None]
) -> Iterator[Problem]:
    """What the functions with one of the words put into an instance, and then return."""
    for function, near in _closure_makers(module.scope, words):
        for place in places_with(function.body, "return", nested=False):
            if not isinstance(place.part, ast.Return) or not place.part.value:
                continue
            value = Expression(place.part.value, place)
            value = _as_annotated(value, function, near) or value
            if not _may_hand_out(value, near, why_pickled):
                continue
            failure = Payload(Question("spawn", answers_for_itself=bool)).failure(value)
            cls = failure.path[0][0] if failure and failure.path else None
            if failure and cls and (why := why_pickled(cls)):
                if not excuses.is_taught([module, cls.module], [cls]):
                    yield _handed_out(
                        function, Expression(place.part.value, place), f"`{cls.name}`", why, failure
                    )
                break


def patched_problems(module: Module) -> Iterator[Problem]:
    """`model.forward = wrapper`, on an object that a function is given."""
    for name, base in SENT_BASES.items():
        is_near = base.called_through and imports(module, name.partition(".")[0])
        for scope, store in (
            usage.assignments_in(module, base.called_through, True) if is_near else ()
        ):
            function, owner = scope.owner, dotted_name(store.owner or ast.Pass())
            if (
                not isinstance(function, Function)
                or owner not in function.parameters
                or usage.is_receiver(ast.Name(owner), scope)
            ):
                continue
            spelled = f"{owner}.{store.name}"
            *others, (place, value, *_) = reaching.all_binds(spelled, scope) or [reaching.UNKNOWN]
            failure = (
                place
                and value
                and not others
                and Payload(Question("pickle")).failure(Expression(value, place))
            )
            if place and value and failure:
                holds = f"holds {failure.model.noun} in `{spelled}`"
                yield _handed_out(
                    function, Expression(value, place), "module", Step(base.why), failure, holds
                )


def unnamed_problems(module: Module) -> Iterator[Problem]:
    """`Colour = Enum("Choices", ...)`, directly or through a factory."""
    causes = set()
    for place in places_with(module.scope, nested=False):
        match place.part:
            case ast.Assign([ast.Name(name)], ast.Call() as value) if name[0].isupper():
                failure = Payload(Question("pickle")).failure(at := Expression(value, place))
                if (
                    failure
                    and failure.model is UNNAMED_CLASS
                    and not failure.path
                    and failure.origin not in causes
                ):
                    causes.add(failure.origin)
                    yield Problem(
                        f"the instances of `{name}` cannot be pickled, because it is {failure.model.noun}",
                        at.span,
                        [*failure.steps, Step(failure.model.error, hop=True)],
                        failure.model.advice,
                        symbol=name,
                        proof=Proof(
                            "", error="Exception", text=failure.model.sign, skips=_calls.NO_TEST
                        ),
                    )


def _handed_out(
    function: Function,
    at: Expression,
    what: str,
    why: Step,
    failure: PicklingFailure,
    holds: str = "",
) -> Problem:
    rows = range(function.block.row, (function.node.end_lineno or 0) + 1)
    spans = (step.span for step in failure.steps[::-1] if step.hop and step.span)
    own = (span for span in spans if span.path == at.span.path and span.row in rows)
    return Problem(
        f"the {what} that `{function.name}` hands out cannot be pickled, because it {holds or _holds(failure)}",
        next(own, at.span),
        [why, *failure.steps, Step(failure.model.error, hop=True)],
        failure.model.advice or _calls.LEAVE_OUT,
        subject=failure.path[0][1] if failure.path else "",
        symbol=function.symbol,
        proof=Proof("", error="Exception", text=failure.model.sign, skips=_calls.NO_TEST),
        shows_on="instance",
    )


def _closure_makers(scope: Scope, words: set[str]) -> Iterator[tuple[Function, set[str]]]:
    """The functions that may hold a lambda or another function, with the words that they hold."""
    for block, branch in scope.blocks if words else ():
        if block.name and (branch is None or branch.runs is not False):
            code = scope.define(block)
            near = makers.makes_closure(code) and _called_among(block, words)
            if near and isinstance(code, Function):
                yield code, near
            elif near:
                yield from _closure_makers(code.body, near)


def _called_among(block: Block, words: set[str]) -> set[str]:
    """Or named as what it returns."""
    held = block.words_among(words) if len(words) > _FEW else words
    return {word for word in held if block.mentions(word, CALLED) or block.mentions(f"-> {word}")}


def _as_annotated(value: Expression, function: Function, words: set[str]) -> Expression | None:
    """A variable whose value cannot be followed, as an instance of what the function returns."""
    returns = getattr(function.block.head, "returns", None)
    if not returns or last_name(returns) not in words or not isinstance(value.node, ast.Name):
        return None
    tracer, cls, name = Tracer(), function.scope.resolve(returns), value.node.id
    if not isinstance(cls, SourceClass) or any(map(tracer.class_of, tracer.trace(value))):
        return None
    trail = [Variable(name, bind.place, value) for bind in reaching.reaching(name, value.place)]
    return value.at(Elsewhere(ValueSource(receiver=cls, trail=tuple(trail[:1]))))


def _may_hand_out(value: Expression, words: set[str], must_survive: Test) -> bool:
    """Whether the function itself puts a refused thing into an instance."""
    parts = ingredients.of(value.place, [value.node])
    makes = (Expression(node, place) for place, node, _ in parts if isinstance(node, ast.Call))
    made = [call for call in makes if last_name(call.called.node) in words]
    if not made and not isinstance(value.node, Elsewhere):
        return False
    tracer = Tracer()
    for source in tracer.trace(value):
        if (cls := tracer.class_of(source)) and not source.parameter and must_survive(cls):
            history = History(cls, is_exact=False)
            for held in source.trail:
                history.follow(held, {})
            given = *made, *(change.value for change in history.changes)
            return any(map(makers.is_in_sight, given))
    return False
