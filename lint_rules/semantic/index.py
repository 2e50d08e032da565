"""The project's index: the entries of all its files, for the questions that imports cannot answer.

Who derives from this class, and who imports this module? To ask means to read every file, so it is
done late and seldom: to withdraw a finding, and to judge a fix.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import product

from lint_rules.semantic.graph import leading_to, reachable
from lint_rules.syntax.entry import Entry
from lint_rules.syntax.notebook import MAX_NOTEBOOK_BYTES, read_code
from lint_rules.syntax.text import Source, Unreadable, read_bytes

_INIT = f"{os.sep}__init__.py"
_MAX_KEPT_BYTES = 60_000_000  # past it, files are read again for each question


class ProjectIndex:
    """`texts` stand for files, as an editor's do. `manifests` list what the project requires."""

    def __init__(
        self, paths: Iterable[str], texts: Mapping[str, bytes | str], manifests: Iterable[str] = ()
    ) -> None:
        self._manifests = list(manifests)
        self.paths = sorted({*paths, *texts})
        self._texts = texts
        self._kept: dict[str, bytes] = {}
        self._room = _MAX_KEPT_BYTES
        self._naming: dict[str, list[str]] = {}

    def source(self, path: str) -> Source:
        """Raises Unreadable."""
        return read_code(path, self._texts.get(path) or self._kept.get(path))

    def naming(self, word: str) -> list[str]:
        """Files among which are all whose code holds the word."""
        if word not in self._naming:
            spelled = word.encode()
            self._naming[word] = [path for path in self.paths if spelled in self._bytes(path)]
        return self._naming[word]

    def keeps_below(self, distribution: str, version: tuple[int, int]) -> bool:
        """Whether it requires the distribution, and nowhere allows that version or a later one."""
        from lint_rules.semantic.requirements import keeps_below

        texts = (self._bytes(path).decode(errors="replace") for path in self._manifests)
        return keeps_below(texts, distribution, version)

    def meeting(self, paths: Iterable[str]) -> set[str]:
        """The files that can run in one program with any of these, as their imports tell."""
        return self.imported_by(leading_to(paths, self._imports.items()))

    def imported_by(self, paths: Iterable[str]) -> set[str]:
        """These files, and all that their imports lead to."""
        return reachable(paths, lambda path: self._imports.get(path, ()))

    @cached_property
    def _imports(self) -> dict[str, set[str]]:
        """What each file may import. Any folder that is no package may be on `sys.path`."""
        packages = {os.path.dirname(path) for path in self.paths if path.endswith(_INIT)}
        by_name: dict[str, list[str]] = {}
        for path in self.paths:
            parts = path.removesuffix(_INIT).removesuffix(".py").split(os.sep)
            for start in range(len(parts)):
                if os.sep.join(parts[:start]) not in packages:
                    by_name.setdefault(".".join(parts[start:]), []).append(path)
        return {
            path: {file for name in self._imported(path) for file in by_name.get(name, ())}
            for path in self.paths
        }

    def _imported(self, path: str) -> Iterator[str]:
        """The names of what runs before a file: its imports, its packages and each conftest."""
        folders = os.path.dirname(path).split(os.sep)
        for depth in range(1, len(folders) + 1):
            yield from (".".join([*folders[:depth], *last]) for last in ((), ("conftest",)))
        try:
            entry = self.source(path).entry
        except Unreadable:
            entry = Entry(self._bytes(path).decode(errors="replace"))
        for found in entry.imports():
            level, parts = found.level, found.parts
            # Run as a script, a file imports its neighbours by their bare names.
            packages = [folders[: len(folders) - level + 1]] if level else [[], folders]
            for package, end in product(packages, range(len(parts))):
                yield ".".join([*package, *parts[: end + 1]])

    def _bytes(self, path: str) -> bytes:
        try:
            content = self._texts.get(path) or self._kept.get(path)
            if content is None:
                content = read_bytes(path, MAX_NOTEBOOK_BYTES)
                if len(content) <= self._room:
                    self._kept[path], self._room = content, self._room - len(content)
        except Unreadable:
            return b""
        return content.encode(errors="replace") if isinstance(content, str) else content
