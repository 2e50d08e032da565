"""Answering questions that may lead back to themselves, as imports and bases do."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Solver:
    """An answer depends on the question alone, and never on which were asked before it.

    What is worked out inside a cycle depends on where the cycle was entered. So it is kept for
    the outermost question only, and is not used towards any other.
    """

    def __init__(self) -> None:
        self.open: dict[Hashable, None] = {}  # the questions in progress, the innermost last
        self.cuts = 0  # how often an answer has come to rest on a cycle
        self._provisional: dict[Hashable, Any] = {}

    def solve(self, memory: dict[Any, Any], key: Hashable, work: Callable[[], T], cut: T) -> T:
        """`cut` is what the question means to itself."""
        answer: T
        question = id(memory), key
        if key in memory or (not self.open and question in memory):
            answer = memory[key if key in memory else question]
            return answer
        if question in self.open:
            self.cuts += question != next(reversed(self.open))  # that comes out alike anywhere
            return cut
        if question in self._provisional:
            self.cuts += 1
            answer = self._provisional[question]
            return answer
        cuts, self.open[question] = self.cuts, None
        try:
            answer = work()
        finally:
            del self.open[question]
            if not self.open:
                self._provisional.clear()
        if self.cuts == cuts:
            memory[key] = answer
        else:
            (self._provisional if self.open else memory)[question] = answer
        return answer
