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
MAX_NEAR = 100  # files that are checked only because they are imported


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
    def near(self) -> list[str]:
        """Those, and what they import for as many steps as stay within the limit."""
        near, last = set(self.running), set(self.running)
        while last:
            last = {file for path in last for file in self._imports(path)} - near
            if len(near) + len(last) > MAX_NEAR + len(self.running):
                break
            near |= last
        return sorted(near)

    @cached_property
    def _imported(self) -> set[str]:
        return reachable(self.running, self._imports)

    def _imports(self, path: str) -> set[str]:
        finder = Finder(self._layout, path)
        with suppress(Unreadable):
            names = {
                (".".join(imported.parts[:end]), imported.level)
                for imported in self.index.source(path).entry.imports()
                for end in range(not imported.level, len(imported.parts) + 1)
            }
            return self._ours.intersection(finder.module(*name) for name in names)
        return set()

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
        header = word if word == "lambda" else rf"(?:class|def)[\s\\]+{re.escape(word)}\b"

        def look(path: str) -> Scope | None:
            module = self.module(path) if self.holds(path, header) else None
            return qualnames.scope_in(module, qualified) if module else None

        def homes() -> Iterator[str]:
            """The module that the name begins with, as the running code would import it."""
            names = [".".join(outer[:end]) for end in range(1, len(outer) + 1)]
            finders = (Finder(self._layout, path) for path in self.running)
            found = {finder.module(name) for finder in finders for name in names}
            yield from self._ours & found

        # A bare name, such as `main`, says too little to lead to a file that nothing imports.
        is_telling = bool(outer) or not self.running
        return self.sole(look, word, is_telling, homes()) if word else None

    def holds(self, path: str, pattern: str) -> bool:
        with suppress(Unreadable):
            return bool(re.search(pattern, self.index.source(path).text))
        return False

    def sole(
        self,
        look: Callable[[str], T | None],
        word: str,
        is_telling: bool = True,
        homes: Iterable[str] = (),
    ) -> T | None:
        """What one file gives, if no other that is as near to the traceback does.

        A telling word may lead to any file, as code may be imported by a computed name.
        """
        for ring in self.running, homes:
            if found := list(filter(None, map(look, ring))):
                return found[0] if len(found) == 1 else None
        paths = self.index.naming(word)
        givers = list(filter(look, paths if len(paths) <= MAX_CANDIDATES else self.near))
        if len(givers) > 1 or not is_telling:
            givers = [path for path in givers if path in self.near or path in self._imported]
        return look(givers[0]) if len(givers) == 1 else None
