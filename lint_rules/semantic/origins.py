"""Where the names that a file imports are defined, told from entries. No file is outlined.

What is consulted is recorded apart from the files' own dependencies. Or else every file would rest
on all that its imports lead to, and one edit would empty the cache.
"""

import os
import sys
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from lint_rules.models.sink_models import SinkTable, sink_table
from lint_rules.semantic.files import origins_key, text_key
from lint_rules.semantic.finder import Finder
from lint_rules.semantic.layout import Layout
from lint_rules.semantic.symbols import INSTALLED_HOOKS, Symbol
from lint_rules.syntax.headers import Import
from lint_rules.syntax.text import Source, Unreadable

MAX_STAR_IMPORTS = 8  # in a file through which a name is followed
_MAX_HOPS = 6
_INIT = f"{os.sep}__init__.py"
_SCRATCH = "\0scratch\0"
_HOOK_SIGNS = ("__getstate__", "__setstate__", "__reduce")
VALUE_METHODS = frozenset(
    ("__eq__", "__getitem__", "__len__", "__iter__", "__call__", "__deepcopy__")
)
"""Those of an object that is passed around as data or as a function is."""


class Digest:
    """What is kept of a file's entry. To keep the texts would soon fill the memory."""

    def __init__(self, source: Source, sinks: SinkTable) -> None:
        entry = source.entry
        self.path = source.path
        self.checksum = hash(source.text)
        self.bindings = entry.bindings
        self.classes = entry.classes
        self.redefined = entry.redefined
        self.sink_words = sinks.words_in(entry)
        self.may_install_hook = any(map(entry.may_store, INSTALLED_HOOKS))
        self.may_have_getattr = bool(entry.classes) and entry.may_hold("__getattr__")
        self.may_have_hook = _may_have_hook(source)
        self.may_define_value = bool(entry.classes) and (
            entry.may_define(VALUE_METHODS)
            or entry.has_decorated_class
            or entry.may_hold("get_params")
        )
        self.memo: dict[Any, Any] = {}


def _may_have_hook(source: Source) -> bool:
    return any(map(source.entry.may_hold, _HOOK_SIGNS)) and bool(source.entry.classes)


Names = list[tuple[str, str]]
Homes = dict[Digest, Names]
"""The files that define what a file imports, or a base class of it. Each comes with the names that
the importer binds, and those under which it has them itself: empty for the module as a whole."""
_Found = tuple[tuple[Digest, str], ...]


class Origins:
    def __init__(
        self,
        layout: Layout,
        read: Callable[[str], Source | Unreadable],
        load: Callable[[str, str], Symbol],
    ) -> None:
        self.environment = layout.environment
        self.sinks = sink_table(layout.environment.sinks)
        self.read = read
        self.load = load  # a file, on behalf of a key
        self._layout = layout
        self._digests: dict[str, Digest | None] = {}
        self._paths: dict[Hashable, tuple[str | None, set[str]]] = {}
        self._answers: dict[Hashable, tuple[_Found, set[str]]] = {}
        self._hooked: dict[str, list[Source]] = {}

    def forget(self, path: str | None = None) -> None:
        """All that was worked out, and the digest of one file or of all."""
        self._paths, self._answers, self._hooked = {}, {}, {}
        self._digests = {
            key: kept for key, kept in self._digests.items() if path not in (key, None)
        }
        for digest in filter(None, self._digests.values()):
            digest.memo = {}

    def digest(self, source: Source) -> Digest:
        """That of a text which is being checked."""
        known = self._digests.get(source.path)
        if known and known.checksum == hash(source.text):
            return known
        digest = Digest(source, self.sinks)
        if not source.path.endswith(".ipynb"):
            self._layout.watch(source.path)
            self._digests.setdefault(source.path, digest)
        return digest

    def key(self, digest: Digest, asker: str) -> str:
        """The key that stands for a file's `homes`, on which the asker rests from now on."""
        self._layout.note(asker, key := origins_key(digest.path))
        return key

    def homes(self, digest: Digest, source: Source | None = None) -> Homes:
        """Ask for their `key` as well.

        With the text, `package.name` is followed too. Without, only what may be a function is.
        """
        if (question := (Origins.homes, source is None)) in digest.memo:
            known: Homes = digest.memo[question]
            return known
        keys = self._layout.dependencies.setdefault(origins_key(digest.path), set())
        homes: Homes = {}
        for bound, imports in digest.bindings.items():
            for imported in imports if source or not bound[:1].isupper() else ():
                found = self._of_import(digest, imported, "", keys, _MAX_HOPS)
                if source and found and not found[0][1] and found[0][0].path.endswith(_INIT):
                    for within in source.entry.called_within(bound):
                        found += self._of_import(digest, imported, within, keys, _MAX_HOPS)
                for home, name in found:
                    homes.setdefault(home, []).append((bound, name))
        homes.pop(digest, None)
        digest.memo[question] = homes
        return homes

    def name_of(self, source: Source) -> str:
        """That of its module."""
        return self._layout.locate(source.path)[1]

    def with_hooks(self, folder: str, asker: str) -> list[Source]:
        """The files of a folder in which a class may have a pickle hook."""
        self._layout.note(asker, key := origins_key(folder))
        if folder not in self._hooked:
            paths = self._layout.modules(folder, key)
            for path in paths:
                self._layout.watch(path)
                self._layout.note(key, text_key(path))
            sources = (source for source in map(self.read, paths) if isinstance(source, Source))
            self._hooked[folder] = list(filter(_may_have_hook, sources))
        return self._hooked[folder]

    def _of_import(
        self, importer: Digest, imported: Import, within: str, keys: set[str], hops: int
    ) -> _Found:
        module, name, alias = imported
        if module in sys.stdlib_module_names:
            return ()
        is_dotted_down = within and not (name or alias)  # `import a.b` binds `a`
        path = self._path(importer, imported.bound if is_dotted_down else module, keys)
        if path is None:
            return ()
        question = path, name, within, hops
        if question not in self._answers:
            dotted, consulted = f"{name.strip('*')}.{within}".strip("."), set[str]()
            found = tuple(dict.fromkeys(self._follow(path, dotted, consulted, hops)))
            self._answers[question] = found, consulted
        found, consulted = self._answers[question]
        keys |= consulted
        return found

    def _path(self, importer: Digest, module: str, keys: set[str]) -> str | None:
        """Neighbours import the same modules."""
        question = importer.path.rpartition(os.sep)[0], module
        if question not in self._paths:
            dotted, top = module.lstrip("."), module.partition(".")[0]
            is_foreign = top in sys.stdlib_module_names or (
                top not in ("", module) and not self._path(importer, top, keys)
            )
            finder = Finder(self._layout, importer.path, _SCRATCH)
            path = None if is_foreign else finder.module(dotted, len(module) - len(dotted))
            consulted = self._layout.dependencies.pop(_SCRATCH, set())
            if is_foreign and (question[0], top) in self._paths:
                consulted = self._paths[question[0], top][1]
            self._paths[question] = path, consulted
        path, consulted = self._paths[question]
        keys |= consulted
        return path

    def _follow(
        self, path: str, dotted: str, keys: set[str], hops: int
    ) -> Iterator[tuple[Digest, str]]:
        keys.add(text_key(path))
        if not hops or (digest := self._digest_at(path)) is None:
            return
        first, _, rest = dotted.partition(".")
        imports = [
            found for found in digest.bindings.get(first, ()) if found != Import(".", first, "")
        ]
        if first and not imports:
            is_module = path.endswith(_INIT) and self._path(digest, f".{first}", keys)
            imports = (
                [Import(f".{first}", "", first)] if is_module else digest.bindings.get(first, [])
            )
        if not imports or first in digest.redefined:
            yield digest, first
        if not imports:
            stars = digest.bindings.get("*", []) if first and first not in digest.classes else []
            imports = [
                star._replace(name=first) for star in stars if len(stars) <= MAX_STAR_IMPORTS
            ]
        for imported in imports:
            yield from self._of_import(digest, imported, rest, keys, hops - 1)
        for base in (base for bases in digest.classes.get(first, ()) for base in bases or ()):
            yield from self._follow(path, base, keys, hops - 1)

    def _digest_at(self, path: str) -> Digest | None:
        if path not in self._digests:
            self._layout.watch(path)
            source = self.read(path)
            self._digests[path] = Digest(source, self.sinks) if isinstance(source, Source) else None
        return self._digests[path]
