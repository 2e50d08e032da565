"""Following what depends on what."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reachable(starts: Iterable[T], edges: Callable[[T], Iterable[T]]) -> set[T]:
    reached: set[T] = set()
    pending = list(starts)
    while pending:
        if (node := pending.pop()) not in reached:
            reached.add(node)
            pending += edges(node)
    return reached


def leading_to(ends: Iterable[T], graph: Iterable[tuple[T, Iterable[T]]]) -> set[T]:
    """The ends, and each node from which one of them is reachable."""
    backwards: dict[T, list[T]] = {}
    for node, edges in graph:
        for edge in edges:
            backwards.setdefault(edge, []).append(node)
    return reachable(ends, lambda node: backwards.get(node, ()))
