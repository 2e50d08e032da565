"""Finding the modules that use a word: one alone, or all those of a project's index."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lint_rules.semantic.scope import Module
from lint_rules.syntax.text import Unreadable

if TYPE_CHECKING:
    from lint_rules.semantic.index import ProjectIndex


class Modules:
    """Without an index there is only `home`, whose own result may rest on no other."""

    def __init__(self, home: Module, index: "ProjectIndex | None" = None) -> None:
        self.home = home
        self.index = index

    def holding(self, *words: str, calling: str = "") -> Iterator[Module]:
        """Among these are all that hold each of the words, and make that call. `home` is first."""
        words = (*words, calling) if calling else words
        if all(map(self.home.may_hold, words)):
            yield self.home
        if self.index is None:
            return
        own = self.home.source.path
        for path in sorted(set.intersection(*(set(self.index.naming(word)) for word in words))):
            is_wanted = path != own and path.endswith(".py") and self._may_call(path, calling)
            if is_wanted and isinstance(module := self.home.origins.load(path, own), Module):
                yield module

    def _may_call(self, path: str, word: str) -> bool:
        source = self.home.origins.read(path) if word else None
        if source is None or isinstance(source, Unreadable):
            return source is None
        return source.entry.may_call(word) or word in source.entry.renamed
