"""Working a thing out once for a class, a module or an entry."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar


class _Memoising(Protocol):
    memo: dict[Any, Any]


N = TypeVar("N", bound=_Memoising)
P = ParamSpec("P")
T = TypeVar("T")


def memoised(work: Callable[Concatenate[N, P], T]) -> Callable[Concatenate[N, P], T]:
    """Keeps the answers with the first argument, so that they are forgotten along with it."""

    def recall(subject: N, /, *arguments: P.args, **options: P.kwargs) -> T:
        key = (work, arguments) if arguments else work
        answer: T = subject.memo.get(key, recall)
        if answer is recall:
            answer = subject.memo[key] = work(subject, *arguments, **options)
        return answer

    recall.__name__ = work.__name__
    return recall
