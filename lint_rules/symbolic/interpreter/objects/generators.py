"""Generators. One runs when it is consumed, and hands each item to its consumer as it comes."""

from collections.abc import Callable
from typing import TypeVar

from lint_rules.symbolic.interpreter.objects.run import GaveUp, LimitReached, Raised, Run
from lint_rules.symbolic.interpreter.objects.values import Frame, Seq, Unknown, Value

T = TypeVar("T")


class _Abandoned(Exception):
    """Unwinds a generator whose consumer has left, past the generator's own handlers."""

    def __init__(self, consumer: object, error: Raised | None = None) -> None:
        self.consumer = consumer
        self.error = error


def is_fresh(value: Value) -> bool:
    """Once started, a generator is an unknown value like any other."""
    return type(value) is Unknown and value.suspended is not None


def resume(run: Run, generator: Value, consumer: Callable[[Value], object]) -> None:
    """Run it to its end. What the consumer raises is raised at the `yield`."""
    assert isinstance(generator, Unknown)
    frame, generator.suspended = generator.suspended, None
    assert isinstance(frame, Frame) and frame.body
    frame.consumer = consumer
    run.push(frame)
    try:
        frame.body(run)
    finally:
        run.pop()


def emit(run: Run, item: Value) -> None:
    """`yield item`."""
    frame = run.frame
    if frame.consumer:
        run.pop()
        try:
            frame.consumer(item)
        finally:
            run.push(frame)


def consume(run: Run, generator: Value, take: Callable[[Value], T | None]) -> T | None:
    """Hand over its items until `take` gives a result."""
    results: list[T] = []

    def consumer(item: Value) -> None:
        try:
            result = take(item)
        except Raised as error:
            raise _Abandoned(consumer, error) from None
        if result is not None:
            results.append(result)
            raise _Abandoned(consumer)

    try:
        resume(run, generator, consumer)
    except _Abandoned as stop:
        if stop.consumer is not consumer:
            raise
        if stop.error:
            raise stop.error from None
    return results[0] if results else None


def drain(run: Run, generator: Value, may_stop: bool = False) -> Seq:
    """All its items. One round of a loop in it has stood for many, so there may be more.

    With `may_stop`, its real consumer may want no more than the first.
    """
    items: list[Value] = []
    decisions = len(run.path_condition)
    try:
        resume(run, generator, items.append)
    except Raised:
        if items and may_stop:
            run.guess()
        raise
    except LimitReached:
        raise
    except GaveUp:  # it may be endless, and its consumer take only so many
        return Seq("list", items, is_open=True)
    return Seq("list", items, bool(items) or len(run.path_condition) > decisions)
