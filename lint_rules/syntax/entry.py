"""A file's entry in the index: what a few passes over its text tell, with nothing parsed.

An entry may say too much, as a comment can hold any word. It never says too little.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from itertools import groupby
from operator import itemgetter

from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.search import WORD_START, occurs

_GAP = r"[ \t\\][\s\\]*+"
_HEADER = rf"class{_GAP}[^\s(:\[]+[ \t]*"
_CLASS = re.compile(rf"{_HEADER}[(:\[\\]")
_SUBCLASS = re.compile(rf"{_HEADER}(?:\((?!(?:object)?\))|[\[\\])")
_DUNDER = re.compile(r"__\w+__")
_NAMES = r"import\b(?:[ \t]|\\\n)*(\((?:[^)#]|#.*)*+|(?:[^\n\\#;]|\\\n)*+)"
_IMPORT = rf"\bfrom\b((?:[\w. \t]|\\\n){{1,300}}?)\b{_NAMES}|\b{_NAMES}"


class Entry:
    def __init__(self, text: str) -> None:
        self._text = text
        self._named: dict[frozenset[str], set[str]] = {}

    @lazy
    def has_class(self) -> bool:
        return self.has_subclass or bool(_CLASS.search(self._text))

    @lazy
    def has_subclass(self) -> bool:
        """Whether the header of some class lists a base."""
        return bool(_SUBCLASS.search(self._text))

    @property
    def has_conflict(self) -> bool:
        """Whether a merge has left its markers."""
        return "<" in self._text and "\n<<<<<<<" in self._text

    @lazy
    def dunders(self) -> set[str]:
        """The special names in it."""
        return set(_DUNDER.findall(self._text))

    def definitions(self, names: set[str]) -> Counter[str]:
        """How often each of these special names follows `def`."""
        counts = {name: self._text.count(f"def {name}") for name in names & self.dunders}
        return +Counter(counts)

    def named(self, words: frozenset[str]) -> set[str]:
        """Those of the words that it holds whole."""
        if words not in self._named:
            tails = {tail for find in _finders(words) for tail in find(self._text)}
            likely = (word for word in words if _tail(word) in tails) if tails else ()
            self._named[words] = {word for word in likely if self._names(word)}
        return self._named[words]

    def _names(self, word: str) -> bool:
        return occurs(word, WORD_START, self._text, 0, len(self._text))

    @lazy
    def imports(self) -> set[str]:
        """Dotted names among which are the modules that it imports. Relative ones keep the dots."""
        found: set[str] = set()
        # Each keyword is tried, so that a comment cannot swallow the statement after it.
        starts = (word.start() for word in re.finditer("from|import", self._text))
        matches = map(partial(re.compile(_IMPORT).match, self._text), starts)
        for origin, names, modules in (match.groups("") for match in matches if match):
            origin = re.sub(r"[\s\\]", "", origin)
            prefix = origin if origin.endswith(".") else f"{origin}."
            found.update(f"{prefix}{name}" for name in re.findall(r"\w+|\*", names))
            found.update(re.findall(r"[\w.]+", modules))
        return found


@cache
def _finders(words: frozenset[str]) -> list[Callable[[str], list[str]]]:
    """A pattern is quick only if it begins with a fixed character: one pass for each."""
    tails = sorted(set(map(_tail, words)))
    groups = (group for _, group in groupby(tails, itemgetter(0)))
    return [re.compile("|".join(rf"{tail}\b" for tail in group)).findall for group in groups]


def _tail(word: str) -> str:
    """From its first underscore on, if it has one."""
    return word[max(word.find("_"), 0) :]
