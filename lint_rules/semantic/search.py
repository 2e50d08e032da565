"""Finding the modules that use a word: one alone, or all those of a project's index."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from lint_rules.semantic.origins import Origins
from lint_rules.semantic.scope import Module
from lint_rules.syntax.text import Unreadable

if TYPE_CHECKING:
    from lint_rules.semantic.index import ProjectIndex


class Modules:
    """Without an index there is only the first, whose own result may rest on no other."""

    def __init__(self, first: Module, index: "ProjectIndex | None" = None) -> None:
        self.index = index
        self.memo: dict[Any, Any] = {}  # what has been worked out about them all
        self._first = first

    def at(self, path: str) -> Module | None:
        module = self._first.origins.load(path, self._first.source.path)
        return module if isinstance(module, Module) else None

    def holding(self, *words: str, calling: str = "") -> Iterator[Module]:
        """Among these are all that hold each of the words, and make that call."""
        words = (*words, calling) if calling else words
        if self.index is None:
            yield from [self._first] if all(map(self._first.may_hold, words)) else []
            return
        paths = set.intersection(*(set(self.index.naming(word)) for word in words))
        for path in sorted(path for path in paths if path.endswith(".py")):
            is_wanted = not calling or _may_call(self._first.origins, path, calling)
            if is_wanted and (module := self.at(path)):
                yield module

    def note_stop(self, reason: str) -> None:
        self._first.note_stop(reason)


def _may_call(origins: Origins, path: str, word: str) -> bool:
    source = origins.read(path)
    if isinstance(source, Unreadable):
        return False
    return source.entry.may_call(word) or (
        source.entry.may_name(word) and word in source.entry.renamed
    )
