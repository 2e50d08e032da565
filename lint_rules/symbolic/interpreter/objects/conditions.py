"""What the answers to earlier tests of a value say of the next one."""

import ast
import operator
from collections.abc import Callable, Hashable, Mapping
from itertools import pairwise
from typing import Any

Answers = Mapping[Hashable, bool]  # by question: "is None", "is true", or (test, is_left, other)

ORDERINGS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_MAX_ANSWERS = 32  # the latest ones, which keeps a long chain of `elif` linear
_SOMETHING_ELSE = object()


def implied(answers: Answers, question: Hashable) -> bool | None:
    """The only answer that fits the others, told by trying values around the constants in them."""
    if question in answers:
        return answers[question]
    if not answers or not is_computable(question):
        return None
    known = [pair for pair in list(answers.items())[-_MAX_ANSWERS:] if is_computable(pair[0])]
    values = _samples([question, *(asked for asked, _ in known)])
    fitting = (
        sample for sample in values if all(_answer(q, sample) is given for q, given in known)
    )
    possible = (answer for sample in fitting if (answer := _answer(question, sample)) is not None)
    first = next(possible, None)
    return first if all(answer is first for answer in possible) else None


def is_computable(question: Hashable) -> bool:
    match question:
        case "is None" | "is true" | ("is", _, str() | int() | float()):
            return True
        case ("in", True, tuple(items)):
            return all(item is None or isinstance(item, str | int | float) for item in items)
        case (test, _, int() | float()):
            return test in ORDERINGS
    return False


def _answer(question: Any, value: Any) -> bool | None:
    """None where the test would raise."""
    if isinstance(question, str):
        return value is None if question == "is None" else bool(value)
    test, is_left, other = question
    if test in ORDERINGS:
        pair = (value, other) if is_left else (other, value)
        return ORDERINGS[test](*pair) if isinstance(value, int | float) else None
    return bool(value in other if test == "in" else value == other)


def _samples(questions: list[Any]) -> list[object]:
    tests = [question for question in questions if isinstance(question, tuple)]
    constants = [
        constant for test, _, other in tests for constant in (other if test == "in" else [other])
    ]
    numbers = sorted(
        {0, *(constant for constant in constants if isinstance(constant, int | float))}
    )
    near = [number + step for number in numbers for step in (-1, 0, 1)]
    between = [(low + high) / 2 for low, high in pairwise(numbers) if _is_fractional(tests)]
    return [None, "", _SOMETHING_ELSE, *constants, *near, *between]


def _is_fractional(tests: list[Any]) -> bool:
    """`n > 1` and `n >= 2` are one test of a count, whereas `0 < p < 1` leaves room between."""
    bounds = [(test in (ast.Lt, ast.Gt), other) for test, _, other in tests if test in ORDERINGS]
    is_share = any({(is_strict, 0), (is_strict, 1)} <= {*bounds} for is_strict in (False, True))
    return is_share or any(isinstance(other, float) for _, other in bounds)
