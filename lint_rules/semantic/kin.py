"""Sharing an analysis with a subclass that changes nothing which the analysis asked about."""

from collections.abc import Callable, Collection, Hashable
from itertools import filterfalse
from typing import Any, TypeVar

from lint_rules.semantic.classes import ITSELF, Class, SourceClass
from lint_rules.semantic.memo import memoised

T = TypeVar("T")
Asked = tuple[Hashable, ...]  # which takes a tenth of the memory of a set


def shared(
    cls: SourceClass,
    key: Hashable,
    analyse: Callable[[SourceClass], T],
    hooks: Collection[str],
    fits: Callable[[T], bool] = lambda _: True,
) -> T:
    """The result for a class: worked out once, or else its base's, if that `fits` a subclass.

    The base is only worth analysing if the class has one of the `hooks` from it, and no other.
    """
    result, asked = _recall(cls, key, analyse, hooks, fits)
    cls.asked.update(asked)
    return result


def _recall(
    cls: SourceClass,
    key: Hashable,
    analyse: Callable[[SourceClass], T],
    hooks: Collection[str],
    fits: Callable[[T], bool],
) -> tuple[T, Asked]:
    if key not in cls.memo and (kin := _kin(cls)) and kin.only_inherits(hooks):
        result, asked = _recall(kin.base, key, analyse, hooks, fits)
        if fits(result) and not kin.changes(asked):
            cls.memo[key] = result, asked
    if key not in cls.memo:
        cls.memo[key] = tracked(cls, lambda: analyse(cls))
    known: tuple[T, Asked] = cls.memo[key]
    return known


def tracked(cls: Class, analyse: Callable[[], T]) -> tuple[T, Asked]:
    """An analysis's result, and what it asked of the class."""
    outer, cls.asked = cls.asked, set()
    try:
        return analyse(), tuple(cls.asked)
    finally:
        cls.asked = outer


class _Kin:
    """A class's largest base, and the classes that it adds to that base's order."""

    def __init__(self, base: SourceClass, newcomers: list[SourceClass]) -> None:
        self.base = base
        self._newcomers = newcomers
        self._kept: set[Hashable] = set()

    def only_inherits(self, hooks: Collection[str]) -> bool:
        return any(map(self.base.find_source, hooks)) and not self.changes(hooks)

    def changes(self, asked: Collection[Hashable]) -> bool:
        if self._kept.issuperset(asked):
            return False
        if ITSELF in asked:
            return True
        for question in filterfalse(self._kept.__contains__, asked):
            for cls in self._newcomers:
                if _touches(cls, question):
                    return True
            self._kept.add(question)
        return False


@memoised
def _kin(cls: SourceClass) -> _Kin | None:
    base = max(cls.bases, key=lambda each: len(each.mro))
    if not cls.module.takes_shortcuts or not isinstance(base, SourceClass):
        return None
    newcomers = [each for each in cls.mro if each not in base.mro]
    sources = [
        each for each in newcomers if isinstance(each, SourceClass) and not each.model.members
    ]
    is_whole = len(sources) + len(base.mro) == len(cls.mro) and sources == newcomers
    return _Kin(base, sources) if is_whole else None


def _touches(cls: SourceClass, question: Any) -> bool:
    """A question is a member's name, a class's own name, or a test with its arguments."""
    if not isinstance(question, str):
        return bool(question[0](cls, *question[1:]))
    if "." in question:
        return question == cls.qualified_name
    return cls.own(question) is not None or (question == "__init__" and cls.generates_init)
