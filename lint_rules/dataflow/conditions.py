"""How a test comes out, where the arguments of the calls around it are known."""

import ast
import operator
from collections.abc import Callable, Iterator
from typing import Any

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place, Test, Tests, excludes, guards
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.semantic.conventions import is_capitalized, names_workers
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import dotted_name, last_name

Trace = Callable[[Expression], list[ValueSource]]
_UNKNOWN = object()
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
_PLAIN_TYPES = {kind.__name__: kind for kind in (str, bytes, int, float, bool, list, tuple, dict)}


class _Function:
    """Stands for any function, in a test."""


class _Object:
    """Stands for what a class has made."""


def holds(trace: Trace, test: Test) -> bool | None:
    if test.outcome is None:
        return None
    truth = _truth(trace, Expression(test.node, test.place, test.calls))
    return None if truth is None else truth == test.outcome


def settled(trace: Trace, source: ValueSource) -> ValueSource | None:
    """Without the tests that hold. None if one of them fails."""
    tests = {test for test in source.tests if not test.is_arrival}
    for arrival in source.tests - tests:
        tests.update(test._replace(calls=arrival.calls) for test in _leading_to(arrival.place))
    answers = {test: holds(trace, test) for test in tests}
    if False in answers.values():
        return None
    left = Tests(test for test in answers if answers[test] is None)
    is_sifted = any(test.is_sieve for test in left)  # as a bad value would be
    return source._replace(tests=left, has_alternatives=source.has_alternatives or is_sifted)


def undecided(
    trace: Trace,
    at: Expression,
    also: Place | None = None,
    may_settle: Callable[[Test], bool] = lambda test: False,
) -> list[Test] | None:
    """The tests on which it hangs whether a place is reached. None if it surely is not.

    With `also`, a later place is taken to be reached. What `may_settle` is taken to come out well.
    """
    around = guards(also) if also else []
    own = guards(at.place)
    if excludes(own, around):
        return None
    given = {test.node for test in around}
    answers = _answers(trace, at, [test for test in own if test.node not in given])
    if False in answers.values():
        return None
    found = [test for test in answers if answers[test] is None and not may_settle(test)]
    given.update(test.node for test in own)
    for tests in () if also else _exits(at.place):
        answers = _answers(trace, at, [test for test in tests if test.node not in given])
        if all(answers.values()):
            return None
        if False not in answers.values() and not any(map(may_settle, answers)):
            found += (test._replace(outcome=None) for test in answers if answers[test] is None)
    return found


def is_up_to_caller(trace: Trace, test: Test) -> bool:
    """Whether to decide it takes a parameter's value. `hasattr(job, "run")` is never decided."""
    met: list[ValueSource] = []

    def noting(expression: Expression) -> list[ValueSource]:
        met.extend(sources := trace(expression))
        return sources

    holds(noting, test)
    return any(source.root or source.owner for source in met)


def _leading_to(place: Place) -> Iterator[Test]:
    """The tests around it, and those by which it gets past each simple early exit."""
    own = guards(place)
    yield from own
    for tests in _exits(place):
        match [test for test in tests if test not in own]:
            case [Test(outcome=bool(outcome)) as test]:
                yield test._replace(outcome=not outcome)


def _exits(place: Place) -> Iterator[list[Test]]:
    own = guards(place)
    every = map(guards, reaching.exits_before(place))
    return (tests for tests in every if not excludes(tests, own))


def _answers(trace: Trace, at: Expression, tests: list[Test]) -> dict[Test, bool | None]:
    placed = (test._replace(calls=at.calls) for test in tests)
    return {test: holds(trace, test) for test in placed}


def _truth(trace: Trace, test: Expression) -> bool | None:
    match test.node:
        case ast.UnaryOp(ast.Not(), operand):
            truth = _truth(trace, test.at(operand))
            return None if truth is None else not truth
        case ast.BoolOp(kind, operands):
            truths = [_truth(trace, test.at(operand)) for operand in operands]
            settling = isinstance(kind, ast.Or)
            return settling if settling in truths else None if None in truths else not settling
        case ast.Compare(left, [kind], [right]):
            pair = constant(trace, test.at(left)), constant(trace, test.at(right))
            if _UNKNOWN in pair or (_Object in map(type, pair) and None not in pair):
                return None
            try:
                return _COMPARISONS[type(kind)](*pair)
            except TypeError:
                return None
        case ast.Call(ast.Name("isinstance"), [value, kind]) if dotted_name(kind) in _PLAIN_TYPES:
            known = constant(trace, test.at(value))
            is_told = known is not _UNKNOWN and not isinstance(known, tuple | _Object)
            return isinstance(known, _PLAIN_TYPES[dotted_name(kind)]) if is_told else None
        case ast.Call(ast.Name("callable"), [value]):
            known = constant(trace, test.at(value))
            return True if isinstance(known, _Function) else None
    known = constant(trace, test)
    return None if known is _UNKNOWN else bool(known)


def constant(trace: Trace, expression: Expression) -> object:
    """Its one value. A sequence of constants is a tuple."""
    if not isinstance(expression.node, ast.Name | ast.Constant | ast.UnaryOp | ast.Tuple):
        return _UNKNOWN  # a field may have been set since
    sources = trace(expression)
    if len(sources) != 1 or sources[0].unknown:
        return 1 if _stays_one_worker(trace, expression) else _UNKNOWN
    match sources[0]:
        case ValueSource(symbol=Function()) | ValueSource(expression=Expression(ast.Lambda())):
            return _Function()
        case ValueSource(expression=Expression(ast.Call(called))) if is_capitalized(
            last_name(called)
        ):
            return _Object()
        case ValueSource(
            expression=Expression(ast.Constant() | ast.UnaryOp() | ast.Tuple() as node)
        ):
            try:
                return ast.literal_eval(node)
            except (ValueError, TypeError):
                return _UNKNOWN
    return _UNKNOWN


def _stays_one_worker(trace: Trace, count: Expression) -> bool:
    """As after `jobs = min(jobs, cpu_count())`: what settles a number of workers leaves 1 alone."""
    name = dotted_name(count.node)
    if not names_workers(name):
        return False
    match list(reaching.reaching(name, count.place)):
        case [reaching.Bind(Place() as place, ast.Call(called, given), _, "=")]:
            earlier = (Expression(n, place, count.calls) for n in given if dotted_name(n) == name)
            is_raised = last_name(called) == "max"
            is_later = place.precedes(count.place)
            return is_later and not is_raised and any(constant(trace, at) == 1 for at in earlier)
    return False
