"""A syntax error can hide a method from the outline, so the classes that matter are compiled."""

import re
import warnings
from collections.abc import Iterable, Iterator

from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import MAX_PARSED_CHARACTERS, parse_source

_CLASS = "\nclass "


def require_sound_classes(source: Source, hooks: Iterable[str]) -> None:
    """Raises Unreadable if a class with one of the hooks does not parse."""
    text = source.text
    for start, end in _stretches(text, re.compile(f"def (?:{'|'.join(sorted(hooks))})")):
        if end - start <= MAX_PARSED_CHARACTERS and not _compiles(text[start:end]):
            parse_source(source)  # the stretch may only have been cut inside a string
            return


def _stretches(text: str, hook: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """From the class at the margin before each hook, up to the next such class."""
    end = 0
    while found := hook.search(text, end):
        end = text.find(_CLASS, found.end()) + 1 or len(text)
        yield text.rfind(_CLASS, 0, found.start()) + 1, end


def _compiles(code: str) -> bool:
    from symtable import symtable  # which makes no tree, and so takes half the time

    try:
        with warnings.catch_warnings(action="ignore"):
            symtable(f"{code}\nclass Next: pass", "", "exec")  # whose decorators end the stretch
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
