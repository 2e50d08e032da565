"""Working a thing out once for a class, a module or an entry."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast


class _Memoising(Protocol):
    memo: dict[Any, Any]


Work = TypeVar("Work", bound=Callable[..., Any])


def memoised(work: Work) -> Work:
    """Keeps the answers with the first argument, so that they are forgotten along with it.

    The other arguments are the key, and go by position.
    """

    def recall(subject: _Memoising, /, *arguments: Any) -> Any:
        key = (work, arguments) if arguments else work
        answer = subject.memo.get(key, recall)
        if answer is recall:
            answer = subject.memo[key] = work(subject, *arguments) if arguments else work(subject)
        return answer

    recall.__name__ = work.__name__
    return cast(Work, recall)
