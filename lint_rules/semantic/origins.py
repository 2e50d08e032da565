"""Where the names that a file imports are defined, told from entries. No file is outlined.

What is consulted is recorded apart from the files' own dependencies. Or else every file would rest
on all that its imports lead to, and one edit would empty the cache.
"""

import os
import sys
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

from lint_rules.models.sink_models import SinkTable, sink_table
from lint_rules.semantic.files import origins_key, text_key
from lint_rules.semantic.finder import Finder
from lint_rules.semantic.layout import Layout
from lint_rules.semantic.symbols import INSTALLED_HOOKS, Symbol
from lint_rules.syntax.headers import Import
from lint_rules.syntax.text import Source, Unreadable

T = TypeVar("T")
MAX_STAR_IMPORTS = 8  # in a file through which a name is followed
SHALLOW = {"copy"}  # few things mind a shallow copy, so that is left to its own file
_MAX_HOPS = 6
_INIT = f"{os.sep}__init__.py"
_SCRATCH = "\0scratch\0"
_HOOK_SIGNS = ("__getstate__", "__setstate__", "__reduce")


class Digest:
    """What is kept of a file's entry. To keep the texts would soon fill the memory."""

    def __init__(self, source: Source, sinks: SinkTable) -> None:
        entry = source.entry
        self.path = source.path
        self.folder = source.path.rpartition(os.sep)[0]
        self.checksum = hash(source.text)
        self.bindings = entry.bindings
        self.classes = entry.classes
        self.sink_words = sinks.words_in(entry)
        self.may_pickle = not sinks.pickling_words.isdisjoint(self.sink_words)
        self.may_start = not sinks.starting_words.isdisjoint(self.sink_words)
        self.may_install_hook = any(map(entry.may_store, INSTALLED_HOOKS))
        self.may_have_getattr = bool(entry.classes) and entry.may_hold("__getattr__")
        self.memo: dict[Any, Any] = {}


def _may_have_hook(source: Source) -> bool:
    return any(map(source.entry.may_hold, _HOOK_SIGNS)) and bool(source.entry.classes)


Names = list[tuple[str, str]]
Homes = dict[Digest, Names]
"""The files that define what a file imports, or a base class of it. Each comes with the names that
the importer binds, and those under which it has them itself: empty for the module as a whole."""
_Found = tuple[tuple[Digest, str], ...]
_Sieve = Callable[[Digest, str, set[str]], object]
"""Whether a name in a home is wanted. It adds what it consults to the keys."""


def _may_send(home: Digest, name: str, keys: set[str]) -> bool:
    return home.may_pickle or home.may_start


def _is_package(home: Digest, name: str) -> bool:
    return not name and home.path.endswith(_INIT)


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

    def homes(self, digest: Digest, source: Source) -> Homes:
        """All of them, on which the file rests from now on. `package.name` is followed too."""
        return self._homes(digest, source, None)

    def homes_near_sinks(self, source: Source) -> Homes:
        """Among these are all that have a sink, or have `sending_homes` of their own."""
        return self._homes(self.digest(source), source, self._is_near_sink)

    def sending_homes(self, digest: Digest) -> Homes:
        """Those of its functions that may pickle or start a process. Ask for their `key` too."""
        return self._homes(digest, None, _may_send)

    def key(self, digest: Digest, asker: str) -> str:
        """That for a file's `sending_homes` and what is made of them, on which the asker rests."""
        self._layout.note(asker, key := origins_key(digest.path))
        return key

    def ask(self, home: Digest, asker: str, work: Callable[..., T], *subject: Hashable) -> T:
        """What `work` makes of a file's module. It stays with the digest, which outlives that."""
        self._layout.note(asker, home.path)
        if (question := (work, *subject)) not in home.memo:
            home.memo[question] = work(self.load(home.path, asker), *subject)
        answer: T = home.memo[question]
        return answer

    def _is_near_sink(self, home: Digest, name: str, keys: set[str]) -> object:
        self.key(home, _SCRATCH)
        keys |= self._layout.dependencies.pop(_SCRATCH)
        return self.sending_homes(home) or home.sink_words - SHALLOW or _is_package(home, name)

    def _homes(self, digest: Digest, source: Source | None, sieve: _Sieve | None) -> Homes:
        homes: Homes | None = digest.memo.get(question := (Origins.homes, sieve))
        if homes is not None:
            return homes
        asker = digest.path if source else origins_key(digest.path)
        keys = self._layout.dependencies.setdefault(asker, set())
        homes = {}
        for bound, imports in digest.bindings.items():
            for imported in imports if source or not bound[:1].isupper() else ():
                found = self._of_import(digest, imported, "", keys, _MAX_HOPS, sieve)
                if source and found and _is_package(*found[0]):
                    for within in source.entry.called_within(bound):
                        found += self._of_import(digest, imported, within, keys, _MAX_HOPS, sieve)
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
        self,
        importer: Digest,
        imported: Import,
        within: str,
        keys: set[str],
        hops: int,
        sieve: _Sieve | None = None,
    ) -> _Found:
        module, name, alias = imported
        if module in sys.stdlib_module_names:
            return ()
        is_dotted_down = within and not (name or alias)  # `import a.b` binds `a`
        path = self._path(importer.folder, imported.bound if is_dotted_down else module, keys)
        if path is None:
            return ()
        if (known := self._answers.get(question := (path, name, within, hops, sieve))) is None:
            consulted: set[str] = set()
            if sieve:
                every = self._of_import(importer, imported, within, consulted, hops)
                found = tuple(one for one in every if sieve(*one, consulted))
            else:
                dotted = f"{name.strip('*')}.{within}".strip(".")
                found = tuple(dict.fromkeys(self._follow(path, dotted, consulted, hops)))
            known = self._answers[question] = found, consulted
        keys |= known[1]
        return known[0]

    def _path(self, folder: str, module: str, keys: set[str]) -> str | None:
        """That of a module which a file in the folder imports."""
        if (known := self._paths.get((folder, module))) is None:
            consulted: set[str] = set()
            known = self._paths[folder, module] = self._find(folder, module, consulted), consulted
        keys |= known[1]
        return known[0]

    def _find(self, folder: str, module: str, keys: set[str]) -> str | None:
        """It is asked of the package that holds the module, so that all importers share that."""
        dotted, (top, _, rest) = module.lstrip("."), module.partition(".")
        if (level := len(module) - len(dotted)) > 1:
            return self._path(folder.rsplit(os.sep, level - 1)[0], f".{dotted}", keys)
        if top in sys.stdlib_module_names:
            return None
        if top and rest:
            if (path := self._path(folder, top, keys)) is None:
                return None
            above, name = os.path.split(package := path.removesuffix(_INIT))
            if self._layout.disk.probe(above, name) == "package":
                return self._path(package, f".{rest}", keys)
        path = Finder(self._layout, f"{folder}{_INIT}", _SCRATCH).module(dotted, level)
        keys |= self._layout.dependencies.pop(_SCRATCH, set())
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
            is_module = path.endswith(_INIT) and self._path(digest.folder, f".{first}", keys)
            imports = (
                [Import(f".{first}", "", first)] if is_module else digest.bindings.get(first, [])
            )
        if not imports or (first in digest.bindings and first in self._redefined(digest)):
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

    def _redefined(self, digest: Digest) -> set[str]:
        """Few files hand on what they import, so the digest goes without this."""
        if Origins._redefined not in digest.memo:
            source = self.read(digest.path)
            names = source.entry.redefined if isinstance(source, Source) else set()
            digest.memo[Origins._redefined] = names
        redefined: set[str] = digest.memo[Origins._redefined]
        return redefined

    def _digest_at(self, path: str) -> Digest | None:
        if path not in self._digests:
            self._layout.watch(path)
            source = self.read(path)
            self._digests[path] = Digest(source, self.sinks) if isinstance(source, Source) else None
        return self._digests[path]
