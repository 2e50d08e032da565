"""Where the value that a pickler has refused comes from."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lint_rules.dataflow.sources import ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.finding import Finding, Span, Step
from lint_rules.models.value_models import LAMBDA, ValueModel
from lint_rules.output.explain import named
from lint_rules.output.explain.causes import FAILS_AT, MAX_SHOWN, SENT_BY, as_guess, cause, header
from lint_rules.output.explain.clues import Refusal
from lint_rules.output.explain.leads import Leads
from lint_rules.output.explain.likeness import Likeness, likeness, model_of
from lint_rules.output.explain.reach import UNLIKELY, Reach, Way, stored_in
from lint_rules.output.explain.stack import Statement, stack_of
from lint_rules.output.explain.stores import Hold
from lint_rules.output.explain.traceback import Error
from lint_rules.rules._at_calls import LEAVE_OUT
from lint_rules.rules.rule import spelling
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Definition
from lint_rules.symbolic import saving
from lint_rules.symbolic.results import ANY_ARGUMENTS

_MAX_MATCHES = 20
_WRAPPER = ValueModel("a wrapper that `wraps` has given the name of another function")
_REMAKE = "leave it out, and make a new one where it is needed"


class _Match(NamedTuple):
    finding: Finding
    way: Way
    is_sure: bool
    rank: tuple[int, ...]


def refused(error: Error, refusal: Refusal, leads: Leads) -> list[Finding]:
    """Causes, or else guesses. Each begins with the statement that failed."""
    stack = stack_of(error, leads)
    failed = [at.step(FAILS_AT + " {}") for at in stack[:1]]
    said = Step(f"{error.kind}: {error.message}")
    found = _Search(error, refusal, leads, stack).findings()
    return [finding._replace(steps=(*failed, *finding.steps, said)) for finding in found]


class _Search:
    def __init__(
        self, error: Error, refusal: Refusal, leads: Leads, stack: list[Statement]
    ) -> None:
        self._error, self._refusal, self._leads = error, refusal, leads
        paths = " ".join(frame.path for frame in error.frames)
        is_by_value = "cloudpickle" in paths or "dill" in paths
        self._reach = Reach(stack, "cloudpickle" if is_by_value else "pickle", error, leads)

    def findings(self) -> list[Finding]:
        reached: list[_Match] = []
        for best in filter(None, map(self._best, self._reach.starts())):
            if best[0].is_sure:
                reached = best
                break
            reached = reached or best
        sure = [match for match in reached if match.is_sure]
        if holder := named.holder(self._refusal, self._leads):
            sure = [match for match in sure if _is_held_in(match.way, *holder)]
        if sure:
            return [match.finding for match in sure]
        if found := named.by_name(self._refusal.code, self._leads):
            return [found]
        return self._in_field(*holder) if holder else [as_guess(match.finding) for match in reached]

    def _in_field(self, cls: SourceClass, field: str) -> list[Finding]:
        ways = [way for way in stored_in(cls) if _is_held_in(way, cls, field)]
        if sure := [match.finding for match in self._best(ways) if match.is_sure]:
            return sure
        filled = (way.holds[0].at for way in ways if not Tracer().sole(way.expression).is_none)
        span = next((at.span for at in filled if field and at.is_written), cls.span)
        message = f"the error's notes lead to {_field(cls, field)}"
        return [cause(message, span, [], f"in `{cls.name}`, {LEAVE_OUT}")]

    def _best(self, starts: Iterable[Way]) -> list[_Match]:
        """Of several that are as good, each would bring the error about."""
        matches = list(islice(self._matches(starts), _MAX_MATCHES))
        best = max((match.rank for match in matches), default=None)
        by_place = {match.finding.span: match for match in matches[::-1] if match.rank == best}
        return [by_place[span] for span in sorted(by_place)[:MAX_SHOWN]]

    def _matches(self, starts: Iterable[Way]) -> Iterator[_Match]:
        for source, way in self._reach.values(starts):
            model = model_of(source, way.expression.place.scope.module)
            like = likeness(source, model, self._error, self._refusal)
            if isinstance(code := source.symbol, Function) and self._is_taken_by(code):
                like, model = Likeness.WORDED, _WRAPPER
            if self._refusal.code and not model:  # which its name tells better
                continue
            if like and (origin := _origin(source, way)):
                is_sure = like > Likeness.SLIGHT and way.doubts < UNLIKELY
                is_sure = is_sure and all(_is_saved(hold, model) for hold in way.holds)
                rank = is_sure, len(self._refusal.keys & way.keys), -way.doubts, like
                yield _Match(_worded(*origin, way, model), way, is_sure, rank)

    def _is_taken_by(self, code: Function) -> bool:
        """Whether it may be a wrapper with the name of a function that still has it itself."""
        is_wrapper = any(name.endswith("wraps") for name in code.decorator_names)
        if not (is_wrapper and "not the same object" in self._error.message):
            return False
        scope = self._leads.scope_named(self._refusal.code)
        return bool(scope and scope.owner and not scope.owner.block.decorator_names)


def _origin(source: ValueSource, way: Way) -> tuple[str, Span] | None:
    code = source.symbol or Tracer().class_of(source)
    if isinstance(code, Definition) and not code.module.is_library:
        return code.name, header(code)
    places = source.expression, way.expression, *(hold.at for hold in way.holds[::-1])
    return next(((at.quoted, at.span) for at in places if at and at.is_written), None)


def _worded(code: str, span: Span, way: Way, model: ValueModel | None) -> Finding:
    holds = (hold for hold in way.holds if hold.at.is_written)
    steps = [Step(f"{SENT_BY} `{way.sender.quoted}`", way.sender.span)] if way.sender else []
    steps += (Step(f"it is within {_field(cls, field)}", at.span) for cls, field, at in holds)
    advice = f"in `{way.holds[-1].cls.name}`, {LEAVE_OUT}" if way.holds else _REMAKE
    if model and model.cure == "manager" and not way.holds:
        advice = "take one from a `multiprocessing.Manager()`, or hand it over as a process starts"
    if model is _WRAPPER:
        advice = "wrap the function with `@` where it is defined, or else in the worker"
    if model is None:
        return cause(f"`{code}` is of the type that the error names", span, steps, advice)
    return cause(f"`{code}` is {model.noun}", span, steps, model.advice or advice)


def _field(cls: SourceClass, field: str) -> str:
    return f"`{spelling(cls, field)}` of `{cls.name}`" if field else f"the state of `{cls.name}`"


def _is_held_in(way: Way, cls: SourceClass, field: str) -> bool:
    return any(hold.cls is cls and field in ("", hold.field) for hold in way.holds)


def _is_saved(hold: Hold, model: ValueModel | None) -> bool:
    if not (hold.field and saving.has_hook(hold.cls)):
        return True
    return saving.saves(hold.cls, ANY_ARGUMENTS, hold.field, model or LAMBDA)
