"""Following names backwards, from the definitions of some files to those that use them.

The files whose imports lead to a given one are often most of a project. But only the values that a
call sends are followed far: any other finding has its steps close by.
"""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Literal, NamedTuple, Self

from lint_rules.semantic.graph import reachable

Users = dict[str, list[str]]  # for a name, dotted if it is imported, the definitions that have it
Definition = tuple[str, str]  # a path, and a name at the top level of that file
_Table = Literal["imports", "heirs", "holders", "classes", "users"]


class Mentions(NamedTuple):
    """What the index holds of one file. It may say too much."""

    names: list[str]  # those that it defines
    imports: Users  # the names that it binds, which others may import in turn
    heirs: Users  # the subclasses of an imported name, and the users of one of its own
    holders: Users  # the classes that have it in a constructor, a hook or a declaration
    classes: Users  # those that have it anywhere
    users: Users  # the functions and other statements that have it
    senders: list[str]  # the definitions that may call a sink
    helpers: list[str]  # those of them whose callers may then send something too
    may_load: bool = False  # a checkpoint, which any file may have saved

    @classmethod
    def of(cls, names: Iterable[str]) -> Self:
        return cls(list(names), {}, {}, {}, {}, {}, [], [])


class Graph:
    def __init__(self, files: Mapping[str, Mentions]) -> None:
        self._files = files
        self._mentioning: dict[str, list[str]] = {}
        for path, file in files.items():
            for dotted in {*file.imports, *file.classes, *file.users}:
                self._mentioning.setdefault(dotted, []).append(path)
        imported = {dotted.rpartition(".")[0] for dotted in self._mentioning}
        self._imported_as = cache(lambda path: imported.intersection(_spellings(path)))
        self._heirs = cache(self._find_heirs)
        self._aliases = cache(self._find_aliases)
        self._modules = set(map(_dotted, files))

    def dependents(self, paths: Collection[str]) -> set[str]:
        """The files that use these, or hold what holds them, or may send what leads to them."""
        own = self._spread({(path, name) for path in paths for name in self._files[path].names})
        holders = self._spread(self._having(own, "holders"))
        near = self._homes(self._users(own) | holders | self._having(holders, "holders"))
        far = self._users(self._spread(self._users(own), "holders", "users"))
        loading = {path for path, file in self._files.items() if file.may_load}
        if near >= self._homes(far) | loading:  # to find the senders takes the whole project
            return near
        sending = self._homes(far & self._senders())
        return near | sending | loading if sending else near

    def _homes(self, definitions: set[Definition]) -> set[str]:
        """A file that only imports a name has no finding by it."""
        return {path for path, name in definitions if name in self._files[path].names}

    def _senders(self) -> set[Definition]:
        """What may call a sink, itself or through the helpers of up to two other files."""
        senders = {(path, name) for path, file in self._files.items() for name in file.senders}
        helpers = {(path, name) for path, file in self._files.items() for name in file.helpers}
        helpers |= self._having(self._spread(helpers), "users")
        return senders | self._users(self._spread(helpers))

    def _spread(self, definitions: set[Definition], *tables: _Table) -> set[Definition]:
        """These, their heirs, and what has any of them in those tables, however far."""
        return reachable(definitions, lambda one: self._heirs(one) | self._having([one], *tables))

    def _users(self, definitions: set[Definition]) -> set[Definition]:
        """These, and what has them in any way, or has that within its own file."""
        return reachable(definitions | self._having(definitions, "classes", "users"), self._beside)

    def _beside(self, definition: Definition) -> set[Definition]:
        path, name = definition
        return {(path, user) for user in self._files[path].heirs.get(name, ())}

    def _having(self, definitions: Iterable[Definition], *tables: _Table) -> set[Definition]:
        spellings = (
            f"{module}.{name}" for path, name in definitions for module in self._imported_as(path)
        )
        return self._listed(spellings, *tables) if tables else set()

    def _listed(self, spellings: Iterable[str], *tables: _Table) -> set[Definition]:
        return {
            (path, name)
            for dotted in spellings
            for path in self._mentioning.get(dotted, ())
            for table in tables
            for name in getattr(self._files[path], table).get(dotted, ())
        }

    def _find_heirs(self, definition: Definition) -> set[Definition]:
        """Its subclasses, its other names, and its users within its file."""
        path, name = definition
        starred = {(other, name) for other, _ in self._having([(path, "*")], "imports")}
        inheriting = self._having([definition], "heirs", "imports")
        return self._beside(definition).union(inheriting, starred, self._aliases(path))

    def _find_aliases(self, path: str) -> set[Definition]:
        """The names that files bind to its module, but for a package's own submodules."""
        bound = self._listed(_spellings(path)[:-1], "imports")  # a bare name would match too much
        return {
            (file, name) for file, name in bound if f"{_dotted(file)}.{name}" not in self._modules
        }


def _dotted(path: str) -> str:
    return path.removesuffix(".py").replace(os.sep, ".").removesuffix(".__init__")


def _spellings(path: str) -> list[str]:
    """The names of its module, the longest first. Any folder above it may be on `sys.path`."""
    parts = _dotted(path).split(".")
    return [".".join(parts[start:]) for start in range(len(parts))]
