"""A file's entry in the index: what a few passes over its text tell, with nothing parsed.

An entry may say too much, as a comment can hold any word. It never says too little.
"""

import re
from collections import Counter

from lint_rules.syntax.lazy import lazy

_GAP = r"[ \t\\][\s\\]*+"
_HEADER = rf"class{_GAP}[^\s(:\[]+[ \t]*"
_CLASS = re.compile(rf"{_HEADER}[(:\[\\]")
_SUBCLASS = re.compile(rf"{_HEADER}(?:\((?!(?:object)?\))|[\[\\])")
_STAR_IMPORT = re.compile(r"import[\s\\]*\*")
_DUNDER = re.compile(r"__\w+__")
_NAMES = r"(?:\((?:[^)#]|#.*)*+|(?:[^\n\\#;]|\\\n)*+)"
_IMPORT = rf"\bfrom{_GAP}([\w.\s\\]+?)[\s\\]*\bimport\b[\s\\]*({_NAMES})|\bimport{_GAP}({_NAMES})"


class Entry:
    def __init__(self, text: str) -> None:
        self._text = text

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
    def has_star_import(self) -> bool:
        return bool(_STAR_IMPORT.search(self._text))

    @lazy
    def dunders(self) -> set[str]:
        """The special names in it."""
        return set(_DUNDER.findall(self._text))

    def definitions(self, names: set[str]) -> Counter[str]:
        """How often each of these special names follows `def`."""
        counts = {name: self._text.count(f"def {name}") for name in names & self.dunders}
        return +Counter(counts)

    def names(self, word: str) -> bool:
        """Whether it holds the word whole."""
        if word.startswith("__") and word.endswith("__"):
            return word in self.dunders
        return word in self._text and bool(re.search(rf"{word}\b(?<!\w{word})", self._text))

    @lazy
    def imports(self) -> set[str]:
        """Dotted names among which are the modules that it imports. Relative ones keep the dots."""
        found: set[str] = set()
        for origin, names, modules in re.findall(_IMPORT, self._text):
            origin = re.sub(r"[\s\\]", "", origin)
            prefix = origin if origin.endswith(".") else f"{origin}."
            found.update(f"{prefix}{name}" for name in re.findall(r"\w+|\*", names))
            found.update(re.findall(r"[\w.]+", modules))
        return found
