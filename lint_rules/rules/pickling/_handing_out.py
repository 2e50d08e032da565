"""What a function puts into one object, which it then hands out, for LW411 and LW904."""

import ast
from collections.abc import Callable, Iterator

from lint_rules.dataflow import carriers, excuses, ingredients, reaching, signs
from lint_rules.dataflow.factories import Factories
from lint_rules.dataflow.history import History
from lint_rules.dataflow.places import imports, places_with, spellings
from lint_rules.dataflow.sources import Elsewhere, Expression, ValueSource, Variable
from lint_rules.dataflow.suspects import Question
from lint_rules.dataflow.tracer import Tracer
from lint_rules.finding import Span
from lint_rules.models.sink_models import SENT_BASES
from lint_rules.models.value_models import (
    LOCAL_INSTANCE,
    UNNAMED_CLASS,
    Holder,
    holder,
    sent_holders,
)
from lint_rules.rules import _at_calls, survival
from lint_rules.rules.pickling._holding import Test, holds
from lint_rules.rules.rule import Problem, Proof, Step
from lint_rules.semantic import conventions, usage
from lint_rules.semantic.classes import SourceClass, classes_in
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.table import Assignment
from lint_rules.symbolic.payload import Payload, PicklingFailure
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.search import CALLED, RETURNED
from lint_rules.syntax.trees import dotted_name, last_name

_CLASS_NAMES = ("cls", "klass", "clazz")


def handed_out_problems(
    module: Module,
    why_pickled: Callable[[SourceClass], Step | None],
    must_survive: Test = bool,
) -> Iterator[Problem]:
    """What its functions put into an instance, and then return.

    Unless its class `must_survive`, the first that fills a field stands for the others, and what a
    property or `__getitem__` gives is taken for a passing view.
    """
    told: set[tuple[SourceClass, str]] = set()
    entry = module.source.entry
    imports = (way for ways in entry.bindings.values() for way in ways)
    imported = (way.bound for way in imports if conventions.is_capitalized(way.name))
    words = {"cls", *entry.classes, *imported}
    for function in _closure_makers(module.scope, words):
        for returned in _returned_by(function):
            value = _as_annotated(returned, function, words) or returned
            failure = _failure(value) if _may_hand_out(value, words, why_pickled) else None
            cls = failure.path[0][0] if failure and failure.path else None
            if failure and cls and (why := why_pickled(cls)):
                is_view = function.is_getter or function.name == "__getitem__"
                is_told = (is_view or failure.path[-1] in told) and not must_survive(cls)
                told.update(() if is_view else failure.path[-1:])
                if not (is_told or excuses.is_taught([module, cls.module], [cls])):
                    yield _handed_out(function, returned, f"`{cls.name}`", why, failure)
                break


def whole_problems(module: Module) -> Iterator[Problem]:
    """An instance of a local class that a framework sends, or a library's object with a closure."""
    local = {cls.name for cls in classes_in(module) if cls.is_local and survival.sent_base(cls)}
    words = {*local, *spellings(module, *sent_holders(module.source.entry))}
    for function in _closure_makers(module.scope, words):
        for value in (value for value in _returned_by(function) if _calls_among(value, words)):
            tracer = Tracer()
            source = tracer.sole(value)
            cls, maker = tracer.class_of(source), tracer.maker_of(source)
            sent = survival.sent_base(cls) if cls and cls.is_local else None
            why = sent.why if sent and sent.pickles else (holder(maker) or Holder()).why_pickled
            failure = _failure(value) if why else None
            if failure and (not cls or failure.model is LOCAL_INSTANCE):
                if not excuses.is_taught([module], [cls] if cls else []):
                    held = f"{'is' if cls else 'holds'} {failure.model.noun}"
                    name = f"`{maker.rpartition('.')[2]}`"
                    yield _handed_out(function, value, name, Step(why), failure, held)
                break


def _returned_by(function: Function) -> list[Expression]:
    """In source order, those values that may hold something that it makes and pickle refuses."""
    found = carriers.carriers_in(function, Factories.NONE)
    returned = sorted(found.returned, key=lambda value: value.span) if found else []
    return returned if found and returned and found.has_closure else []


def _failure(value: Expression) -> PicklingFailure | None:
    return Payload(Question("spawn", answers_for_itself=bool)).failure(value)


def _calls_among(value: Expression, words: set[str]) -> list[Expression]:
    """Those with one of the words that go into the value."""
    parts = ingredients.of(value.place, [value.node])
    calls = (Expression(node, place) for place, node, _ in parts if isinstance(node, ast.Call))
    return [call for call in calls if last_name(call.called.node) in words]


def patched_problems(module: Module) -> Iterator[Problem]:
    """`model.forward = wrapper`, on an object that a function is given, and never put back."""
    for name, base in SENT_BASES.items():
        if not (base.called_through and imports(module, name.partition(".")[0])):
            continue
        stores = usage.assignments_in(module, base.called_through, True)
        for function, owner in _patched_parameters(stores):
            spelled = f"{owner}.{base.called_through}"
            for place, value, *_ in reaching.all_binds(spelled, function.body):
                at = Expression(value, place) if place and value else None
                if at and (failure := Payload(Question("pickle")).failure(at)):
                    held = f"holds {failure.model.noun} in `{spelled}`"
                    yield _handed_out(function, at, "module", Step(base.why), failure, held)


def _patched_parameters(stores: list[tuple[Scope, Assignment]]) -> Iterator[tuple[Function, str]]:
    for scope, (owner, name, *_) in stores:
        function, spelled = scope.owner, dotted_name(owner) if owner else ""
        if owner and isinstance(function, Function) and spelled in function.parameters:
            is_once = len(list(usage.assignments_of(function, name))) == 1
            if is_once and spelled not in _CLASS_NAMES and not usage.is_receiver(owner, scope):
                yield function, spelled


def unnamed_problems(module: Module) -> Iterator[Problem]:
    """`Colour = Enum("Choices", ...)`, directly or through a factory."""
    causes = set()
    for place in places_with(module.scope, nested=False):
        match place.part:
            case ast.Assign([ast.Name(name)], ast.Call() as value) | ast.AnnAssign(
                ast.Name(name), value=ast.Call() as value
            ) if name[0].isupper():
                failure = Payload(Question("pickle")).failure(at := Expression(value, place))
                if failure and failure.model is UNNAMED_CLASS and failure.origin not in causes:
                    causes.add(failure.origin)
                    claim = f"the instances of `{name}` cannot be pickled"
                    message = f"{claim}, because it is {failure.model.noun}"
                    yield from (
                        () if failure.path else [_problem(message, at.span, [], failure, name)]
                    )


def _handed_out(
    function: Function,
    at: Expression,
    what: str,
    why: Step,
    failure: PicklingFailure,
    held: str = "",
) -> Problem:
    """It stands at the last step within the function."""
    rows = range(function.block.row, (function.node.end_lineno or 0) + 1)
    spans = (step.span for step in failure.steps[::-1] if step.hop and step.span)
    own = next((span for span in spans if span.path == at.span.path and span.row in rows), at.span)
    claim = f"the {what} that `{function.name}` hands out cannot be pickled"
    message = f"{claim}, because it {held or holds(failure)}"
    return _problem(message, own, [why], failure, function.symbol)


def _problem(
    message: str, span: Span, why: list[Step], failure: PicklingFailure, symbol: str
) -> Problem:
    return Problem(
        message,
        span,
        [*why, *failure.steps, Step(failure.model.error, hop=True)],
        failure.model.advice or _at_calls.LEAVE_OUT,
        subject=failure.path[0][1] if failure.path else "",
        symbol=symbol,
        proof=Proof("", error="Exception", text=failure.model.sign, skips=_at_calls.NO_TEST),
        shows_on="instance",
    )


def _closure_makers(scope: Scope, words: set[str]) -> Iterator[Function]:
    """The functions that may hold a lambda or another function, and call one of the words."""
    for block, branch in scope.blocks if words else ():
        is_defined = block.name and (branch is None or branch.runs is not False)
        if is_defined and signs.may_make_closure(code := scope.define(block)):
            if not isinstance(code, Function):
                yield from _closure_makers(code.body, words)
            elif any(_is_made_in(block, word) for word in block.words_among(words)):
                yield code


def _is_made_in(block: Block, word: str) -> bool:
    return block.mentions(word, CALLED) or block.mentions(word, RETURNED)


def _as_annotated(value: Expression, function: Function, words: set[str]) -> Expression | None:
    """A variable whose value cannot be followed, as an instance of what the function returns."""
    returns = getattr(function.block.head, "returns", None)
    if not returns or last_name(returns) not in words or not isinstance(value.node, ast.Name):
        return None
    tracer, cls, name = Tracer(), function.scope.resolve(returns), value.node.id
    if not isinstance(cls, SourceClass) or all(map(tracer.class_of, tracer.trace(value))):
        return None
    trail = [Variable(name, bind.place, value) for bind in reaching.reaching(name, value.place)]
    return value.at(Elsewhere(ValueSource(receiver=cls, trail=tuple(trail[:1]))))


def _may_hand_out(value: Expression, words: set[str], matters: Test) -> bool:
    """Whether the function itself puts a refused thing into an instance."""
    made = _calls_among(value, words)
    if not made and not isinstance(value.node, Elsewhere):
        return False
    tracer = Tracer()
    for source in tracer.trace(value):
        if (cls := tracer.class_of(source)) and not source.parameter and matters(cls):
            history = History(cls, is_exact=False)
            for held in source.trail:
                history.follow(held, {})
            given = *made, *(change.value for change in history.changes)
            return any(map(carriers.is_in_sight, given))
    return False
