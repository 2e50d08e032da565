"""C3 linearization."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def linearize(cls: T, base_orders: Sequence[tuple[T, ...]]) -> tuple[T, ...] | None:
    """The MRO of a class whose bases have these orders. None if they conflict."""
    if len(base_orders) <= 1:
        return (cls, *base_orders[0]) if base_orders else (cls,)
    # Each queue is reversed, so that its head is its last item.
    queues = [list(order[::-1]) for order in (*base_orders, [order[0] for order in base_orders])]
    waiting = Counter(item for queue in queues for item in queue[:-1])
    merged = [cls]
    while queues := [queue for queue in queues if queue]:
        head = next((queue[-1] for queue in queues if not waiting[queue[-1]]), None)
        if head is None:
            return None
        merged.append(head)
        for queue in (queue for queue in queues if queue[-1] == head):
            queue.pop()
            waiting.subtract(queue[-1:])
    return tuple(merged)
