"""A file's entry in the index: what a few passes over its text tell, with nothing parsed.

An entry may say too much, as a comment can hold any word. It never says too little.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby, tee
from operator import itemgetter
from typing import Any

from lint_rules.syntax.headers import Bases, Header, Import, ImportList, class_headers, import_lists
from lint_rules.syntax.lazy import lazy
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import (
    CALLED,
    NAMED,
    NO_ATTRIBUTE,
    REBOUND,
    STORED_ON_OTHERS,
    WORD_START,
    Context,
    occurs,
)

_CALLED = re.compile(r"(\w++(?:\.\w++)*+)(?:[\s)]*+[(#\\]|\s++(?:def|async|@))")
_DEFINED = re.compile(r"def[\s\\]++(\w++)")
_DUNDER = re.compile(r"__\w+__")
_TOP_FUNCTION = re.compile(r"\n(?:def|async)\b")
_INDENTED = re.compile(r"\n([ \t]++)(?:def|class|async)\b")
# Any decorator but a simple one that stands before a function or another decorator.
_CLASS_DECORATOR = r"@(?<!\S@)(?<!\S @)(?![\w.]++(?:\([\w., =]*+\))?\n\s*+(?:def |async |@))"


class Entry:
    def __init__(self, text: str) -> None:
        self._text = text
        self._lists: Iterator[ImportList] = import_lists(text)
        self._searched: dict[tuple[str, Context | None], bool] = {}
        self.memo: dict[Any, Any] = {}

    # Classes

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
    def base_lists(self) -> list[Bases]:
        """Those of its subclasses."""
        return [header.bases for header in self.headers if header.bases not in ((), ("object",))]

    @lazy
    def has_decorated_class(self) -> bool:
        return bool(re.search(_CLASS_DECORATOR, self._text))

    # Imports

    def imports(self, word: str = "") -> Iterator[Import]:
        """Those, at any depth, whose statement holds the word after `import`."""
        for listed in self._import_lists():
            if word in listed.names:
                yield from listed.imports()

    @lazy
    def bindings(self) -> dict[str, list[Import]]:
        """All its imports, by the name that they bind. Those with a star stand under `*`."""
        found: dict[str, list[Import]] = {}
        for listed in self._import_lists():
            for imported in listed.imports():
                found.setdefault(imported.bound, []).append(imported)
        return found

    @property
    def redefined(self) -> set[str]:
        """What it seems both to import and to define, as when a docstring shows the import."""
        return self.bindings.keys() & {*_DEFINED.findall(self._text), *self.classes}

    @lazy
    def imported_words(self) -> set[str]:
        """The modules and names that it imports, and the parts of dotted ones."""
        imports = [found for listed in self.bindings.values() for found in listed]
        return {found.name for found in imports}.union(
            ".".join({found.module for found in imports}).split(".")
        )

    @lazy
    def renamed(self) -> set[str]:
        """The modules and names that it imports with an `as`."""
        imports = (found for listed in self.bindings.values() for found in listed)
        return {found.name or found.module for found in imports if found.alias}

    @memoised
    def called_within(self, name: str) -> list[str]:
        """The dotted names that follow `name.` and may be called."""
        after = self._text.split(f"{name}.")[1:]
        return list(dict.fromkeys(found[1] for found in map(_CALLED.match, after) if found))

    @lazy
    def has_star_import(self) -> bool:
        return any(listed.is_star for listed in self._import_lists())

    def _import_lists(self) -> Iterator[ImportList]:
        """The text is read once, and only as far as is asked for: most imports are at the top."""
        self._lists, lists = tee(self._lists)
        return lists

    # Words

    @lazy
    def has_conflict(self) -> bool:
        """Whether a merge has left its markers."""
        return "<" in self._text and "\n<<<<<<<" in self._text

    @lazy
    def may_make_closure(self) -> bool:
        """A lambda, definitions at two depths, or an indented one after a function at the top."""
        text = self._text
        if "lambda" in text or len(indents := set(_INDENTED.findall(text))) > 1:
            return True
        function = _TOP_FUNCTION.search(f"\n{text}") if indents else None
        return bool(function and _INDENTED.search(text, function.start()))

    @lazy
    def dunders(self) -> set[str]:
        """The special names in it."""
        return set(_DUNDER.findall(self._text))

    def definitions(self, names: frozenset[str]) -> Counter[str]:
        """How often each of these special names follows `def`."""
        counts = {name: self._text.count(f"def {name}") for name in names & self.dunders}
        return +Counter(counts)

    @memoised
    def may_define(self, names: frozenset[str]) -> bool:
        """Whether a class in it may bind one of these special names."""
        return any(self.has(name, NO_ATTRIBUTE) for name in names & self.dunders)

    def may_assign(self, name: str) -> bool:
        return self.has(name, REBOUND)

    def may_name(self, word: str) -> bool:
        return self.has(word, WORD_START)

    def may_call(self, word: str) -> bool:
        """Or use it as a decorator."""
        return self.has(word, CALLED) or (f"{word}\n" in self._text and "@" in self._text)

    def may_store(self, attribute: str) -> bool:
        """On an object other than `self`."""
        return self.has(attribute, STORED_ON_OTHERS)

    def may_hold(self, part: str) -> bool:
        """Also within a longer word."""
        return self.has(part, None)

    @memoised
    def named(self, words: frozenset[str]) -> set[str]:
        """Those of the words that it holds whole."""
        tails = {tail for find in _finders(words) for tail in find(self._text)}
        likely = (word for word in words if _tail(word) in tails) if tails else ()
        return {word for word in likely if self.has(word, NAMED)}

    def has(self, word: str, context: Context | None) -> bool:
        if (found := self._searched.get((word, context))) is None:
            found = occurs(word, context, self._text, 0, len(self._text))
            self._searched[word, context] = found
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
