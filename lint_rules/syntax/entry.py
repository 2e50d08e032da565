"""A file's entry in the index: what a few passes over its text tell, with nothing parsed.

An entry may say too much, as a comment can hold any word. It never says too little.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby, tee
from operator import itemgetter

from lint_rules.syntax.headers import Bases, Header, Import, class_headers, import_lists, imports_in
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.search import NO_ATTRIBUTE, REBOUND, WORD_START, occurs

_DUNDER = re.compile(r"__\w+__")
# Any decorator but a simple one that stands before a function or another decorator.
_CLASS_DECORATOR = r"""@(?<!\S@)(?<!\S @)(?![\w.]++(?:\([\w., =]*+\))?\n\s*+(?:def |async |@))"""


class Entry:
    def __init__(self, text: str) -> None:
        self._text = text
        self._import_lists: Iterator[re.Match[str]] | None = None
        self._named: dict[frozenset[str], set[str]] = {}

    @lazy
    def headers(self) -> list[Header]:
        """Those of its classes, at any depth."""
        return list(class_headers(self._text))

    @lazy
    def classes(self) -> dict[str, list[Bases]]:
        """The bases in each header with that name."""
        found: dict[str, list[Bases]] = {}
        for _, name, bases in self.headers:
            found.setdefault(name, []).append(bases)
        return found

    @lazy
    def base_lists(self) -> dict[Bases, None]:
        """Those of its subclasses, each once."""
        listed = (header.bases for header in self.headers)
        return dict.fromkeys(bases for bases in listed if bases not in ((), ("object",)))

    @property
    def has_decorated_class(self) -> bool:
        return bool(re.search(_CLASS_DECORATOR, self._text))

    @property
    def has_conflict(self) -> bool:
        """Whether a merge has left its markers."""
        return "<" in self._text and "\n<<<<<<<" in self._text

    @lazy
    def dunders(self) -> set[str]:
        """The special names in it."""
        return set(_DUNDER.findall(self._text))

    def definitions(self, names: frozenset[str]) -> Counter[str]:
        """How often each of these special names follows `def`."""
        counts = {name: self._text.count(f"def {name}") for name in names & self.dunders}
        return +Counter(counts)

    def may_define(self, names: frozenset[str]) -> bool:
        """Whether a class in it may bind one of these special names."""
        spelled = self.dunders & names
        return any(occurs(name, NO_ATTRIBUTE, self._text, 0, len(self._text)) for name in spelled)

    def may_assign(self, name: str) -> bool:
        return occurs(name, REBOUND, self._text, 0, len(self._text))

    def may_hold(self, part: str) -> bool:
        """Also as part of a longer word."""
        return part in self._text

    def named(self, words: frozenset[str]) -> set[str]:
        """Those of the words that it holds whole."""
        if words not in self._named:
            tails = {tail for find in _finders(words) for tail in find(self._text)}
            likely = (word for word in words if _tail(word) in tails) if tails else ()
            self._named[words] = {word for word in likely if self._names(word)}
        return self._named[words]

    def _names(self, word: str) -> bool:
        return occurs(word, WORD_START, self._text, 0, len(self._text))

    def imports(self, word: str = "") -> Iterator[Import]:
        """Those, at any depth, that hold the word after `import`. The text is read as needed."""
        self._import_lists, lists = tee(self._import_lists or import_lists(self._text))
        for listed in lists:
            if word in listed[0]:
                yield from imports_in(listed)

    @lazy
    def has_star_import(self) -> bool:
        return any(found.name == "*" for found in self.imports("*"))


@cache
def _finders(words: frozenset[str]) -> list[Callable[[str], list[str]]]:
    """A pattern is quick only if it begins with a fixed character: one pass for each."""
    tails = sorted(set(map(_tail, words)))
    groups = (group for _, group in groupby(tails, itemgetter(0)))
    return [re.compile("|".join(rf"{tail}\b" for tail in group)).findall for group in groups]


def _tail(word: str) -> str:
    """From its first underscore on, if it has one."""
    return word[max(word.find("_"), 0) :]
