"""Class headers and import statements, as text shows them. A comment or a string may add some."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

Bases = tuple[str, ...] | None  # None where they are not all dotted names

# No code stands before `class` on its line. The groups: name, plain bases, any other opening.
_HEADER = re.compile(
    r"class(?<!\Sclass)(?<!\S class)[ \t\\][\s\\]*+([^\s(:\[\\]++)[ \t]*+"
    r"(?:\(([\w\s.,=\[\]]*+)\)|:|([(\[\\]))"
)
_SUBSCRIPT = r"\[[^][]*\]"
_MAX_SUBSCRIPTS = 5  # within each other
_NAME = r"(?:\w++|[^\0-\x7f])++"
# No list runs over the keyword, so that a comment cannot swallow the statement after it.
_WORD = r"(?!import\b)[^\s()#;:,\\\"']++"
_IMPORT = (
    r"import\b(?<!\wimport)(?:[ \t]|\\\n)*+"
    rf"(?:\(((?:[\s,\\]++|#.*|{_WORD})*+)|((?:[ \t,]++|\\\n|{_WORD})*+))"
)
_FROM = rf"from\b(?<!\wfrom)((?:[. \t]++|\\\n|(?!from\b){_NAME})++)\Z"
_FROM_WITHIN = 300  # characters before `import`


class Header(NamedTuple):
    start: int
    name: str
    bases: Bases


class Import(NamedTuple):
    """`from module import name as alias`, or `import module as alias`."""

    module: str  # a relative one keeps its dots
    name: str
    alias: str

    @property
    def level(self) -> int:
        return len(self.module) - len(self.module.lstrip("."))

    @property
    def parts(self) -> list[str]:
        return list(filter(None, [*self.module.split("."), self.name]))

    @property
    def bound(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]


class ImportList(NamedTuple):
    """The text around the keyword of an import statement."""

    before: str
    names: str

    @property
    def is_star(self) -> bool:
        return self.names.startswith("*")

    def imports(self) -> tuple[Import, ...]:
        line = self.before.rpartition("\n")[2]
        is_continued = self.before.endswith(f"\\\n{line}")
        return _imports(self.before if is_continued else line, self.names)


@lru_cache(maxsize=2048)  # neighbouring files import the same things
def _imports(before: str, names: str) -> tuple[Import, ...]:
    found = re.search(_FROM, before)
    origin = re.sub(r"[\s\\]", "", found[1]) if found else ""
    may_stand_alone = not found or "\\" in found[1]  # that backslash may end a comment
    imports = []
    for item in re.sub(r"#.*|\\", "", names).split(","):
        spaced, _, alias = " ".join(item.split()).partition(" as ")
        name = spaced.replace(" ", "")
        if name and found:
            imports.append(Import(origin, name, alias))
        if name and may_stand_alone:
            imports.append(Import(name, "", alias))
    return tuple(imports)


def class_headers(text: str) -> Iterator[Header]:
    for found in _HEADER.finditer(text):
        name, arguments, other_opening = found.groups("")
        yield Header(found.start(), name, None if other_opening else bases_in(arguments))


def bases_in(arguments: str) -> Bases:
    for _ in range(_MAX_SUBSCRIPTS):
        if "[" not in arguments:
            listed = "".join(arguments.split()).split(",")
            return tuple(base for base in listed if base and "=" not in base)
        arguments = re.sub(_SUBSCRIPT, "", arguments)
    return None


def import_lists(text: str) -> Iterator[ImportList]:
    for found in re.finditer(_IMPORT, text):
        start = found.start()
        yield ImportList(text[max(start - _FROM_WITHIN, 0) : start], found[1] or found[2] or "")
