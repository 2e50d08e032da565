"""The files and definitions that a traceback's frames and names lead to. No other is blamed."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import TypeVar

from lint_rules.output.explain import clues, qualnames
from lint_rules.output.explain.files import Files, is_library
from lint_rules.output.explain.traceback import Error, Frame
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.finder import Finder
from lint_rules.semantic.graph import reachable
from lint_rules.semantic.index import ProjectIndex
from lint_rules.semantic.layout import Layout
from lint_rules.semantic.project import Project
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.text import Unreadable

T = TypeVar("T")
MAX_NAMES = 20
MAX_CANDIDATES = 500  # files that are outlined in search of one name


class Leads:
    def __init__(
        self,
        errors: list[Error],
        index: ProjectIndex,
        root: str,
        environment: Environment,
        plain: bool = False,
    ) -> None:
        self.errors, self.index = errors, index
        self.locate = cache(Files(index, root, environment).locate)
        self._layout = Layout(environment)
        self._project = Project(environment, plain, self._layout)
        self._ours = set(index.paths)

    def frames(self, error: Error) -> list[Frame]:
        """Those whose file is on this machine, installed packages included."""
        return list(filter(None, map(self.locate, error.frames)))

    def own_frames(self, error: Error) -> list[Frame]:
        return [frame for frame in self.frames(error) if self.is_ours(frame.path)]

    def is_ours(self, path: str) -> bool:
        return path in self._ours or not is_library(Frame(path, 0, ""))

    def module(self, path: str) -> Module | None:
        with suppress(Unreadable):
            if path.endswith(".ipynb"):
                self._project.overlay[path] = self.index.source(path)
            module = self._project.origins.load(path, path)
            return module if isinstance(module, Module) else None
        return None

    # Files.

    @cached_property
    def in_frames(self) -> list[str]:
        frames = (frame for error in self.errors for frame in self.frames(error))
        return list(dict.fromkeys(frame.path for frame in frames))

    @cached_property
    def running(self) -> list[str]:
        """The project's own among those."""
        return list(filter(self.is_ours, self.in_frames))

    @cached_property
    def imported(self) -> list[str]:
        """The project's files that those import, directly or not."""
        return sorted(reachable(self.running, self._imports) - {*self.running})

    def _imports(self, path: str) -> Iterator[str]:
        finder = Finder(self._layout, path)
        with suppress(Unreadable):
            for imported in self.index.source(path).entry.imports():
                parts, level = imported.parts, imported.level
                names = (".".join(parts[:end]) for end in range(not level, len(parts) + 1))
                found = (finder.module(name, level) for name in names)
                yield from (file for file in found if file in self._ours and file)

    # Names.

    @cached_property
    def classes(self) -> list[SourceClass]:
        """Those that the errors name. One that pickle fails to rebuild has no frame of its own."""
        names = sorted({name for error in self.errors for name in clues.classes_in(error)})
        found = [cls for name in names[:MAX_NAMES] for cls in self._spelled(name)]
        if not self.running:  # code that is in no file, as at a prompt, still names what it uses
            frames = (frame for error in self.errors for frame in error.frames)
            typed = " ".join(frame.code for frame in frames if not is_library(frame))
            names += re.findall(r"(?<![\w.])(?:\w++\.)*[A-Z]\w*+(?=\()", typed)
        known = {cls.name for cls in found}
        scopes = (self.scope_named(name) for name in names[:MAX_NAMES] if name not in known)
        owners = (scope.owner for scope in scopes if scope)
        return [*found, *(cls for cls in owners if isinstance(cls, SourceClass))]

    def _spelled(self, name: str) -> Iterator[SourceClass]:
        """What the files of the frames mean by it."""
        for module in filter(None, map(self.module, self.running)):
            spellings = re.findall(rf"(?<![\w.])(?:\w++\.)*?{name}\b", module.source.text)
            for dotted in dict.fromkeys(spellings):
                cls = module.settle(module.scope.resolve_name(dotted))
                if isinstance(cls, SourceClass):
                    yield cls

    def scope_named(self, qualified: str) -> Scope | None:
        """The name may lack that of its module."""
        *outer, last = qualified.removesuffix(".<locals>.<lambda>").split(".")
        word = last.strip("<>")

        def look(path: str) -> Scope | None:
            module = self.module(path) if self.holds(path, word) else None
            return qualnames.scope_in(module, qualified) if module else None

        def homes() -> Iterator[str]:
            """The module that the name begins with, as the running code would import it."""
            names = [".".join(outer[:end]) for end in range(1, len(outer) + 1)]
            finders = (Finder(self._layout, path) for path in self.running)
            found = {finder.module(name) for finder in finders for name in names}
            yield from self._ours & found

        # A bare name, such as `main`, says too little to lead to a file that nothing imports.
        is_telling = bool(outer) or not self.running
        return self.sole(look, word if is_telling else "", homes()) if qualified else None

    def holds(self, path: str, word: str) -> bool:
        with suppress(Unreadable):
            return word in self.index.source(path).text
        return False

    def sole(
        self, look: Callable[[str], T | None], word: str, homes: Iterable[str] = ()
    ) -> T | None:
        """What one file gives, if no other that is as near to the traceback does.

        The last resort is any file with the word, as code may be imported by a computed name.
        """

        def rings() -> Iterator[Iterable[str]]:
            yield self.running
            yield homes
            yield self.imported
            if word and len(anywhere := self.index.naming(word)) <= MAX_CANDIDATES:
                yield anywhere

        for ring in rings():
            if found := list(filter(None, map(look, ring))):
                return found[0] if len(found) == 1 else None
        return None
