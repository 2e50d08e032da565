"""Where the names that a file imports are defined, told from entries. No file is outlined.

What is consulted is recorded apart from the files' own dependencies. Or else every file would rest
on all that its imports lead to, and one edit would empty the cache.
"""

import os
import sys
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from typing import Any, NamedTuple

from lint_rules.semantic.files import text_key
from lint_rules.semantic.finder import Finder
from lint_rules.semantic.layout import Layout
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.headers import Import
from lint_rules.syntax.text import Source, Unreadable

MAX_STAR_IMPORTS = 8  # in a file through which a name is followed
_MAX_HOPS = 6
_INIT = f"{os.sep}__init__.py"
_SCRATCH = "\0scratch\0"


class Origin(NamedTuple):
    """A file of the project that defines what is imported, or a base class of it."""

    source: Source
    name: str  # empty for the module itself


class _Answer(NamedTuple):
    origins: tuple[Origin, ...] = ()
    keys: frozenset[str] = frozenset()  # on which it rests


class Origins:
    def __init__(
        self,
        layout: Layout,
        read: Callable[[str], Source | Unreadable],
        load: Callable[[str, str], Symbol],
    ) -> None:
        self.environment = layout.environment
        self.load = load  # a file, on behalf of a key
        self.memo: dict[Any, Any] = {}  # what has been worked out from origins
        self._layout = layout
        self._read = read
        self._paths: dict[Hashable, tuple[str | None, set[str]]] = {}
        self._answers: dict[Hashable, _Answer] = {}

    def forget(self) -> None:
        self.memo, self._paths, self._answers = {}, {}, {}

    def key(self, source: Source, asker: str) -> str:
        """The key that stands for a file's origins, on which the asker rests from now on."""
        self._layout.note(asker, key := f"\0origins\0{source.path}")
        return key

    def of(self, source: Source) -> Mapping[str, Collection[Origin]]:
        """By the name that the file binds. Ask for its `key` as well."""
        if (known := self.memo.get(source)) is not None:
            return known  # type: ignore[no-any-return]
        found: dict[str, dict[Origin, None]] = {}
        keys = self._layout.dependencies.setdefault(f"\0origins\0{source.path}", set())
        for bound, imports in source.entry.bindings.items():
            for imported in imports:
                origins = self._of_import(source, imported, "", keys, _MAX_HOPS)
                if not origins:
                    continue
                known = found.setdefault(bound, {})
                known.update(dict.fromkeys(origins))
                is_package = not origins[0].name and origins[0].source.path.endswith(_INIT)
                for within in source.entry.called_within(bound) if is_package else ():
                    known.update(
                        dict.fromkeys(self._of_import(source, imported, within, keys, _MAX_HOPS))
                    )
        self.memo[source] = found
        return found

    def _of_import(
        self, source: Source, imported: Import, within: str, keys: set[str], hops: int
    ) -> tuple[Origin, ...]:
        module, name, alias = imported
        if module.partition(".")[0] in sys.stdlib_module_names:
            return ()
        if not (name or alias) and within:
            module = imported.bound
        if (path := self._path(source, module, keys)) is None:
            return ()
        dotted = f"{name.strip('*')}.{within}".strip(".")
        if (answer := self._answers.get((path, dotted, hops))) is None:
            consulted: set[str] = set()
            origins = tuple(dict.fromkeys(self._follow(path, dotted, consulted, hops)))
            answer = self._answers[path, dotted, hops] = _Answer(origins, frozenset(consulted))
        keys |= answer.keys
        return answer.origins

    def _path(self, source: Source, module: str, keys: set[str]) -> str | None:
        """Neighbours import the same modules."""
        question = os.path.dirname(source.path), module
        if question not in self._paths:
            dotted = module.lstrip(".")
            finder = Finder(self._layout, source.path, _SCRATCH)
            path = finder.module(dotted, len(module) - len(dotted))
            self._paths[question] = path, self._layout.dependencies.pop(_SCRATCH, set())
        path, consulted = self._paths[question]
        keys |= consulted
        return path

    def _follow(self, path: str, dotted: str, keys: set[str], hops: int) -> Iterator[Origin]:
        self._layout.watch(path)
        keys.add(text_key(path))
        if not hops or isinstance(source := self._read(path), Unreadable):
            return
        first, _, rest = dotted.partition(".")
        entry = source.entry
        stars = entry.bindings.get("*", ())
        imports = entry.bindings.get(first, []) if first else []
        imports = [found for found in imports if found != Import(".", first, "")]
        if first and not imports and path.endswith(_INIT):
            is_module = self._path(source, f".{first}", keys)
            imports = [Import(f".{first}", "", first)] if is_module else []
        elif first and not imports and first in entry.bindings:
            imports = entry.bindings[first]
        if not imports and (not first or not stars or entry.may_name(first)):
            yield Origin(source, first)
        elif not imports and len(stars) <= MAX_STAR_IMPORTS:
            imports = [star._replace(name=first) for star in stars]
        for imported in imports:
            yield from self._of_import(source, imported, rest, keys, hops - 1)
        for base in (base for bases in entry.classes.get(first, ()) for base in bases or ()):
            yield from self._follow(path, base, keys, hops - 1)
