"""Where the value that a pickler has refused comes from."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow import imported, values
from lint_rules.dataflow.places import places_with
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.finding import Finding, Span, Step
from lint_rules.models.value_models import LAMBDA, LOCAL_CLASS, LOCAL_FUNCTION, ValueModel
from lint_rules.output.explain.causes import as_guess, cause
from lint_rules.output.explain.clues import Refusal
from lint_rules.output.explain.leads import Leads
from lint_rules.output.explain.likeness import Likeness, likeness
from lint_rules.output.explain.reach import Hold, Reach, Way, fields_of
from lint_rules.output.explain.stack import Statement, stack_of
from lint_rules.output.explain.traceback import Error
from lint_rules.rules.rule import spelling
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.scope import Definition, Scope
from lint_rules.symbolic import saving
from lint_rules.symbolic.results import ANY_ARGUMENTS
from lint_rules.syntax.trees import walk

MAX_SHOWN = 3
_MAX_MATCHES = 20
_LEAVE_OUT = "leave it out in `__getstate__`, and recreate it in `__setstate__`"
_REMAKE = "leave it out, and make a new one where it is needed"


class _Match(NamedTuple):
    source: ValueSource
    way: Way
    model: ValueModel | None
    is_sure: bool


class Search:
    def __init__(self, error: Error, refusal: Refusal, leads: Leads) -> None:
        self._error, self._refusal, self._leads = error, refusal, leads
        self._stack = stack_of(error, leads)
        paths = " ".join(frame.path for frame in error.frames)
        is_by_value = "cloudpickle" in paths or "dill" in paths
        self._reach = Reach("cloudpickle" if is_by_value else "pickle", error.is_of_result)

    def causes(self) -> list[Finding]:
        """What the error names comes before what only the dataflow suggests."""
        reached = next(filter(None, map(self._matches, self._starts())), [])
        sure = [match for match in reached if match.is_sure]
        holder = self._holder()
        if holder:
            sure = [match for match in sure if _is_held_in(match.way, *holder)]
        if sure:
            return list(map(self._of_match, sure))
        named = self._by_name() or (holder and self._by_field(*holder))
        return named or [as_guess(self._of_match(match)) for match in reached]

    # From the call.

    def _starts(self) -> Iterator[list[Way]]:
        """A pool reports an error where its result is read, which may be far from the call."""
        for statement in self._stack:
            scope = statement.place.scope
            near = [
                call for call in imported.sink_calls(scope.module) if call.site.place.scope is scope
            ]
            here = [
                call.site for call in near if call.site.place == statement.place and not call.inner
            ]
            sites = [site.within(*statement.calls) for site in here] or statement.sites
            ways = [way for site in sites for way in self._reach.of_call(Way(site))]
            is_value = not sites and isinstance(statement.node, ast.expr)  # for batch in loader
            yield (
                [Way(statement.at(statement.node))]
                if is_value and isinstance(statement.node, ast.expr)
                else ways
            )
            if not here:
                earlier = (call for call in near if call.site.place.precedes(statement.place))
                ways = [
                    way for call in earlier for way in self._reach.of_sink(call, Way(call.site))
                ]
                yield [way.to(way.expression.within(*statement.calls)) for way in ways]

    def _matches(self, starts: list[Way]) -> list[_Match]:
        """The best, of which each would bring the error about."""
        ranked: dict[tuple[object, ...], dict[Span, _Match]] = {}
        seen = 0
        for source, way in self._reach.values(starts):
            model = values.model_of(Tracer(), source, way.expression.place.scope.module)
            if not (like := likeness(source, model, self._error, self._refusal)):
                continue
            if (origin := _origin(source, way)) is None:
                continue
            is_sure = like > Likeness.SLIGHT and all(_is_saved(hold, model) for hold in way.holds)
            rank = is_sure, len(self._refusal.keys & way.keys), -way.doubts, like
            ranked.setdefault(rank, {}).setdefault(origin.span, _Match(source, way, model, is_sure))
            if (seen := seen + 1) == _MAX_MATCHES:
                break
        return list(ranked[max(ranked)].values())[:MAX_SHOWN] if ranked else []

    def _of_match(self, match: _Match) -> Finding:
        source, way, model, _ = match
        origin = _origin(source, way)
        assert origin is not None
        noun = model.noun if model else "what the error names"
        steps = (
            Step(_held(hold.cls, hold.field), hold.at.span)
            for hold in way.holds
            if hold.at.is_written
        )
        holder = way.holds[-1] if way.holds else None
        advice = f"in `{holder.cls.name}`, {_LEAVE_OUT}" if holder else _REMAKE
        return self._cause(
            f"`{origin.text}` is {noun}",
            origin.span,
            list(steps),
            (model and model.advice) or advice,
        )

    # From the names alone.

    def _by_name(self) -> list[Finding]:
        name = self._refusal.code
        if (scope := self._leads.scope_named(name)) is None:
            return []
        said = f"the error names `{name}`"
        if name.endswith("<lambda>"):
            first, *others = [scope.module.span(node) for node in _lambdas(scope)] or [None]  # type: ignore
            steps = [
                Step(f"or the one on line {span.row}", span) for span in others[:MAX_SHOWN] if span
            ]
            which = f"one of {len(others) + 1} lambdas there" if others else "this lambda"
            return (
                [self._cause(f"{said}, which is {which}", first, steps, LAMBDA.advice)]
                if first
                else []
            )
        if (code := scope.owner) is None:
            return []
        if code.is_local:
            model = LOCAL_CLASS if code.is_class else LOCAL_FUNCTION
            return [self._cause(f"{said}, which is {model.noun}", _header(code), [], model.advice)]
        message = f"{said}, but its module holds something else under that name"
        advice = "keep it under its own name, and bind what wraps or replaces it to another"
        return [self._cause(message, _header(code), [], advice)]

    def _holder(self) -> tuple[SourceClass, str] | None:
        """The innermost of the project's classes in Python 3.14's notes, with its field."""
        for name, field in self._refusal.fields:
            scope = self._leads.scope_named(name)
            if scope and isinstance(scope.owner, SourceClass):
                return scope.owner, field
        return None

    def _by_field(self, cls: SourceClass, field: str) -> list[Finding]:
        body = Expression(ast.Constant(None), next(places_with(cls.module.scope), None))  # type: ignore[arg-type]
        ways = [
            way for way in fields_of(cls, ValueSource(), Way(body)) if _is_held_in(way, cls, field)
        ]
        if sure := [match for match in self._matches(ways) if match.is_sure]:
            return list(map(self._of_match, sure))
        stores = (way for way in ways if field and not Tracer().sole(way.expression).is_none)
        places = (way.holds[0].at for way in stores if way.holds[0].at.is_written)
        message = f"the error's notes lead to {_field(cls, field)}"
        span = next((at.span for at in places), cls.span)
        return [self._cause(message, span, [], f"in `{cls.name}`, {_LEAVE_OUT}")]

    def _cause(self, message: str, span: Span, steps: list[Step], advice: str) -> Finding:
        failed = map(_failed, self._stack[:1])
        error = Step(f"{self._error.kind}: {self._error.message}")
        return cause(message, span, (*failed, *steps, error), advice)


class _Origin(NamedTuple):
    text: str
    span: Span


def _origin(source: ValueSource, way: Way) -> _Origin | None:
    code = source.symbol or Tracer().class_of(source)
    if isinstance(code, Definition) and not code.module.is_library:
        return _Origin(code.name, _header(code))
    places = source.expression, way.expression, *(hold.at for hold in way.holds[::-1])
    return next((_Origin(at.quoted, at.span) for at in places if at and at.is_written), None)


def _header(code: Definition) -> Span:
    return code.module.header(code.block.head)


def _failed(statement: Statement) -> Step:
    return Step(f"line {statement.span.row} fails: `{statement.quoted}`", statement.span)


def _field(cls: SourceClass, field: str) -> str:
    return f"`{spelling(cls, field)}` of `{cls.name}`" if field else f"the state of `{cls.name}`"


def _held(cls: SourceClass, field: str) -> str:
    return f"it is within {_field(cls, field)}"


def _is_held_in(way: Way, cls: SourceClass, field: str) -> bool:
    return any(hold.cls is cls and field in ("", hold.field) for hold in way.holds)


def _is_saved(hold: Hold, model: ValueModel | None) -> bool:
    if not (hold.field and saving.has_hook(hold.cls)):
        return True
    return saving.saves(hold.cls, ANY_ARGUMENTS, hold.field, model or LAMBDA)


def _lambdas(scope: Scope) -> list[ast.Lambda]:
    """Those whose qualified name is the scope's. A `key=` is used at once, and not kept."""
    heads = (block.head for block, _ in scope.blocks if block.keyword == "def")
    around = (part for head in heads for part in (head.args, *head.decorator_list))  # type: ignore[attr-defined]
    parts = *(place.part for place in places_with(scope, "lambda", nested=False)), *around
    nodes = [node for part in parts for node in walk(part)]
    keys = {node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "key"}
    found = [node for node in nodes if isinstance(node, ast.Lambda)]
    return [node for node in found if node not in keys] or found
