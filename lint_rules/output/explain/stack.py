"""The statements on which a traceback's frames stand, with the calls that join them."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.sources import Call, Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.finding import Span, Step
from lint_rules.output.explain.leads import Leads
from lint_rules.output.explain.traceback import Error
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Scope
from lint_rules.syntax.trees import last_name, walk

MAX_STATEMENTS = 12  # the innermost


class Statement(NamedTuple):
    place: Place
    calls: tuple[Call, ...]  # which say what its function was given, from the inside out

    def at(self, node: ast.expr) -> Expression:
        return Expression(node, self.place, self.calls)

    @property
    def sites(self) -> list[Expression]:
        return [self.at(node) for node in walk(self.place.part) if isinstance(node, ast.Call)]

    @property
    def node(self) -> ast.expr | ast.stmt:
        return _written(self.place)

    def step(self, words: str) -> Step:
        """With its code in place of the `{}`."""
        module = self.place.scope.module
        return Step(words.format(f"`{module.quote(self.node)}`"), module.span(self.node))

    @property
    def span(self) -> Span:
        return self.place.scope.module.span(self.node)


def stack_of(error: Error, leads: Leads) -> list[Statement]:
    """The project's own, from the inside out."""
    stack: list[Statement] = []
    for frame in leads.own_frames(error)[-MAX_STATEMENTS:]:
        module = leads.module(frame.path)
        if module and (place := place_at(module.scope, frame.row)):
            owner = place.scope.owner
            calls = _calls_of(owner, stack[-1]) if stack and isinstance(owner, Function) else ()
            stack.append(Statement(place, calls))
    return stack[::-1]


def place_at(scope: Scope, row: int) -> Place | None:
    above = [block for block, _ in scope.blocks if block.row <= row]
    if above and above[-1].name:
        return place_at(scope.define(above[-1]).body, row)
    places = (place for place in places_with(scope, nested=False) if place.block in above[-1:])
    begun = [place for place in places if _written(place).lineno <= row]
    # In `for item in items`, the last part is the one that runs.
    return next((place for place in begun[::-1] if row <= (_written(place).end_lineno or 0)), None)


def _written(place: Place) -> ast.expr | ast.stmt:
    node = place.part.context_expr if isinstance(place.part, ast.withitem) else place.part
    assert isinstance(node, ast.expr | ast.stmt)
    return node


def _calls_of(function: Function, outer: Statement) -> tuple[Call, ...]:
    for site in outer.sites:
        tracer = Tracer()
        callee = tracer.sole(site.called)
        is_namesake = last_name(site.called.node) == function.name
        if is_namesake and callee.symbol is not function:  # the frame knows what the tracer cannot
            owner = ValueSource() if function.scope.is_class else None
            callee = ValueSource(site.called, function, owner=owner)
        if (call := tracer.call(site, callee)) and call.function is function:
            return call, *_decoration(function, site.called)
    return ()


def _decoration(wrapper: Function, called: Expression) -> Iterator[Call]:
    """The call of the decorator that has made the wrapper, which says what that wraps."""
    wrapped, tracer = called.place.scope.resolve(called.node), Tracer()
    for site in tracer.decorations(wrapped) if isinstance(wrapped, Function) else ():
        call = tracer.call(site, tracer.sole(site.called))
        if call and call.function is wrapper.scope.owner:
            yield call
