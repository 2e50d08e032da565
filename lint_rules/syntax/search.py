"""Where a word can stand in the text if code uses it in some way.

These only spare parsing. A match tells nothing, and a comment or a backslash, which may hide
anything, always matches.
"""

import re
from functools import lru_cache

from lint_rules.syntax.lazy import lazy

_AS_WITHIN = 300  # characters between the `as` of a `with` and a name among its targets
_SPACED = bytes(code if f"_{code:c}".isidentifier() else ord(" ") for code in range(128))
_SPACED += bytes(range(128, 256))


class Context:
    """A pattern that matches where the word begins. Few runs need more than one or two."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    @lazy
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self._pattern)

    def match(self, text: str, start: int) -> object:
        return self._compiled.match(text, start)

    def find(self, word: str, text: str, start: int, end: int) -> int:
        """The next place at which it may match."""
        return text.find(word, start, end)


class _Sought(Context):
    """For a word that is too common to be looked at in each place."""

    def find(self, word: str, text: str, start: int, end: int) -> int:
        found = self._compiled.search(text, start, end)
        return found.start() if found else -1


class _Undotted(Context):
    """For a module's name, which nearly always has a dot after it."""

    def find(self, word: str, text: str, start: int, end: int) -> int:
        found = _undotted(word).search(text, start, end) if start <= end else None
        return found.start() if found else -1


@lru_cache(maxsize=512)
def _undotted(word: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(word)}(?![\w.])")


_WORD = r"(?:(?<!\w)|(?=__))\w+"  # `_A__x` holds `__x`
_CLOSED = r"[\s)\]]*+"
_ASSIGNMENT = r"[-+*/|&^%@<>]{0,2}=(?!=)|:[ \t]*+[^\s#]|in\b|[#\\]"
_ASSIGNED = Context(
    rf"""{_WORD}(?:["']|{_CLOSED}(?:{_ASSIGNMENT})"""
    # Beside other targets:
    rf"|(?:{_CLOSED},[\s(\[*]*+(?:\w|\s*\.\s*)*+)++{_CLOSED}(?:{_ASSIGNMENT}|[\[(.]))"
)
_LISTED = Context(rf"{_WORD}{_CLOSED}[:,]")
_AS = re.compile(r"as\b(?<!\was)[^:=]*\Z")


class _Stored(Context):
    def match(self, text: str, start: int) -> object:
        if not super().match(text, start):
            return False
        if _ASSIGNED.match(text, start):
            return True
        return _LISTED.match(text, start) and _AS.search(text, max(start - _AS_WITHIN, 0), start)


WORD_START = Context(r"(?<!\w)")
NAMED = Context(  # in code, only a keyword follows a name
    r"(?<!\w)\w++(?![ \t]++(?!(?:a(?:s|nd|sync)|else|f(?:or|rom)|i[fns]|import|not|or)\b)\w)"
)
USED = Context(r"(?<!def )")
NO_ATTRIBUTE = Context(r"(?<!\.)")
QUOTED = Context(r"""(?<=["'])""")
BOUND = Context(r"(?<![\w.])\w++(?![(.])")
REBOUND = Context(  # `name = ...` or `name: kind = ...`
    r"""(?<![\w.])\w++(?:[\s)]++|#.*){,9}+(?:=(?!=)|[\s)#\\]|:[^\n=#\\(\[{"']{,200}+[^\n#])"""
)
CALLED = Context(r"\w+[\s)]*+[(#\\]")
DOTTED = Context(r"(?<![\w.])\w++[\s)]*+[.#\\]")  # as a module is
CALLED_OR_GIVEN = Context(r"(?<!\w)(?<!def )\w++[\s)]*+[(#\\=]")  # as a keyword
FILLED = Context(  # `name.field` is set or added to, unless among several targets
    r"\w++[\s)]*+(?:[#\\]|\.[\s\w]++[\s)]*+(?:[#\\]|=(?!=)|:[ \t]*+[^\s#]|\.[\s#\\ais]"
    r"|\[(?![^][\n#\"']*+\][\s)]*+[^=#\\])))"
)
RETURNED = Context(r"\w++[\s)]*+:")  # as the annotation at the end of a header
CALLED_LAST = Context(r"\w+[\s\\]*\([\s\\]*\)[\s)]*?(?:[\n;#\\]|\Z)")  # with no arguments
KEPT_WHOLE = _Undotted(  # as a value or a default, or as a branch of one
    r"(?<!\w)(?<!import )(?<!as )\w++[ \t)]*+(?:[\n;#\\,:]|->|if\b|or\b|\Z)"
)
PASSED = Context(r"(?<![\w.])\w++\s*+[,)#\\]")  # as an argument
STORED = _Stored("")
STORED_ON_OTHERS = _Stored(r"(?<![ \t]self\.)")
GROWN = Context(rf"{_WORD}[\s)]*+(?:[#\\\[+|]|\.[\s#\\aeisu])")
DECLARING = Context(r"(?<![\w.])\w+[\s\\]+\w+\s*[,;#\\\n]")  # of `global` and `nonlocal`
_NO_LOOP = r"""[^()#"'f]++|f(?!or\b)|"(?!"")[^"\\\n]*+"|'(?!'')[^'\\\n]*+'"""
BEFORE_GENERATOR = _Sought(  # of `=`: a bracket that is not seen to close without a `for`
    rf"=[\s\\]*+\((?!(?:{_NO_LOOP}|\((?:{_NO_LOOP}|\((?:{_NO_LOOP})*+\))*+\))*+\))"
)
BEFORE_STAR = Context(r"import[\s\\]*\*")


def occurs(word: str, context: Context | None, text: str, start: int, end: int) -> bool:
    """Whether the word stands between two offsets, and not as the start of a longer one."""
    return first_place(word, context, text, start, end) >= 0


def first_place(word: str, context: Context | None, text: str, start: int, end: int) -> int:
    """The offset at which it first occurs, or -1."""
    if context is None:
        return text.find(word, start, end)
    while (start := context.find(word, text, start, end)) >= 0:
        after = start + len(word)
        is_cut = f"_{word[-1:]}{text[after : after + 1] or ' '}".isidentifier()
        if not is_cut and context.match(text, start):
            break
        start += 1
    return start


def words_in(text: str) -> list[str]:
    """In code, all that lies beyond ASCII is part of a name. Four times as fast as a pattern."""
    return text.encode(errors="replace").translate(_SPACED).decode().split()
