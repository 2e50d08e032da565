"""C3 linearization."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def linearize(cls: T, base_orders: Sequence[tuple[T, ...]]) -> tuple[T, ...] | None:
    """The MRO of a class whose bases have these orders. None if they conflict."""
    if len(base_orders) <= 1:
        return (cls, *base_orders[0]) if base_orders else (cls,)
    queues = [*map(list, base_orders), [order[0] for order in base_orders]]
    merged = [cls]
    while queues:
        waiting = {item for queue in queues for item in queue[1:]}
        head = next((queue[0] for queue in queues if queue[0] not in waiting), None)
        if head is None:
            return None
        merged.append(head)
        queues = [rest for queue in queues if (rest := queue[1:] if queue[0] == head else queue)]
    return tuple(merged)
