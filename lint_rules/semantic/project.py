"""The modules that one run has read, and when they are forgotten."""

import contextlib
import gc
import os
import sys
from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

from lint_rules.semantic.environment import Environment
from lint_rules.semantic.files import text_key
from lint_rules.semantic.graph import leading_to
from lint_rules.semantic.inheritance import Inheritance
from lint_rules.semantic.layout import Layout
from lint_rules.semantic.module import LoadedModule, World
from lint_rules.semantic.origins import Origins
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import External, Sought, Symbol
from lint_rules.syntax.blocks import Block, OutlineError, parsed_blocks
from lint_rules.syntax.text import Source, Unreadable, read_source

T = TypeVar("T")
MIN_OUTLINED_CHARACTERS = 1_200
MAX_LINES = 100_000
MAX_KEPT_BYTES = 135_000_000  # roughly; past it the modules are forgotten
_WEIGHED_EVERY = 400_000  # characters checked
_BYTES_PER_OBJECT = 100
_KEPT_NEIGHBOURS = 5
_KEPT_REPARSED = 4
_RECENT_CHARACTERS = 8_000_000


class _RecentSources:
    """A file is often read for its importers shortly before or after it is checked."""

    def __init__(self) -> None:
        self._sources: OrderedDict[str, Source] = OrderedDict()
        self._characters = 0

    def share(self, source: Source) -> Source:
        """The one that has the same path and text, or else this one from now on."""
        if known := self._sources.pop(source.path, None):
            self._characters -= len(known.text)
            source = known if known.text == source.text else source
        self._sources[source.path] = source
        self._characters += len(source.text)
        while self._characters > _RECENT_CHARACTERS:
            self._characters -= len(self._sources.popitem(last=False)[1].text)
        return source


class Project:
    """Modules are read once and kept, so a project must not outlive a change to a file.

    With `plain`, every file is parsed whole and no shortcut is taken: the fast path's reference.
    """

    def __init__(
        self,
        environment: Environment,
        plain: bool = False,
        layout: Layout | None = None,
        overlay: dict[str, Source] | None = None,
    ) -> None:
        self.plain = plain
        self.is_full = False  # it is going to forget, before it opens another file
        self.overlay = {} if overlay is None else overlay  # texts that stand for files
        self._unoutlined: frozenset[str] = frozenset()  # the files that have to be parsed whole
        self._reparsing: dict[str, Project] = {}
        self._layout = layout or Layout(environment, self.overlay)
        self.dependencies = self._layout.dependencies
        self.stamps = self._layout.stamps
        self.missing_packages = self._layout.missing_packages
        self.origins = Origins(self._layout, self._glance, self._load)
        self._world = World(self._layout, plain, self._load, self.origins)
        self._inheritance: dict[Sought, Inheritance] = {}
        self._sources: dict[str, Source | Unreadable] = {}  # the files that others import
        self._lately_read = _RecentSources()
        self._modules: dict[str, LoadedModule | External] = {}
        self._recent: list[LoadedModule] = []
        self._package: tuple[str, ...] = ()  # the folder of the one in hand, once there is one
        self._unweighed = self._kept_characters = 0
        self._objects_before = sys.getallocatedblocks()

    def examine(self, source: Source, work: Callable[[Module], T]) -> T:
        """What `work` makes of a text's module. It starts over if an outline proves wrong."""
        project = self
        while True:
            try:
                return work(project.open(source))
            except OutlineError as error:
                project = project._with_parsed(error.path)

    def _with_parsed(self, path: str) -> "Project":
        """Another, in which the file is parsed whole.

        This one stays as it is, so that what a file is told does not depend on the files before it.
        """
        if path not in self._reparsing:
            if len(self._reparsing) == _KEPT_REPARSED:
                self._reparsing.pop(next(iter(self._reparsing))).forget()
            other = Project(self._layout.environment, layout=self._layout, overlay=self.overlay)
            other._unoutlined, self._reparsing[path] = self._unoutlined | {path}, other
        return self._reparsing[path]

    def forget(self) -> None:
        self._forget_modules()
        self.origins.forget()

    def _forget_modules(self) -> None:
        self._forget_reparsed()
        for module in self._modules.values():
            if isinstance(module, LoadedModule):
                module.dispose()
        self._modules, self._sources, self._recent, self._kept_characters = {}, {}, [], 0
        self._lately_read = _RecentSources()
        self._inheritance.clear()

    def _forget_reparsed(self) -> None:
        while self._reparsing:
            self._reparsing.popitem()[1].forget()

    def names_of(self, path: str) -> list[str]:
        """Those under which it has read a file: its own, and links to it."""
        real = self._layout.real
        return [key for key in self.stamps if "\0" not in key and real(key) == real(path)]

    def forget_file(self, path: str) -> None:
        """Forgets one file and those that rest on it, and keeps the others."""
        self.origins.forget(path)
        gone = leading_to([path, text_key(path)], self.dependencies.items())
        self._recent = [module for module in self._recent if module.path not in gone]
        for key in gone:
            if isinstance(source := self._sources.pop(key, None), Source):
                self._kept_characters -= len(source.text)
            if isinstance(module := self._modules.pop(key, None), LoadedModule):
                module.dispose()
        self._inheritance.clear()
        self._layout.forget(path)
        self._forget_reparsed()

    def kept(self, source: Source) -> Source:
        """The same text as it was imported or lately read, so that its entry is made once."""
        known = self._sources.get(source.path)
        if isinstance(known, Source) and known.text == source.text:
            return known
        is_notebook = source.path.endswith(".ipynb")  # whose text is not all that it holds
        return source if is_notebook else self._lately_read.share(source)

    def inheritance(self, sought: Sought) -> Inheritance:
        if sought not in self._inheritance:
            described = self._world.described
            self._inheritance[sought] = Inheritance(sought, self._layout, described, self._imported)
        return self._inheritance[sought]

    def open(self, source: Source) -> Module:
        """The module for a text that is to be checked."""
        if len(source.text) > MAX_LINES and source.text.count("\n") > MAX_LINES:
            raise Unreadable(source.path, f"it is longer than the limit of {MAX_LINES:,} lines")
        self._bound_memory(source)
        known = self._modules.get(source.path)
        if isinstance(known, LoadedModule) and known.source.text == source.text:
            return known
        imported = self._sources.get(source.path, source)
        was_imported_otherwise = isinstance(imported, Unreadable) or imported.text != source.text
        if known is not None or was_imported_otherwise:
            self.forget()
        module = self._modules[source.path] = self._read(source)
        self._keep_awhile(module)
        return module

    def note_unreadable(self, error: Unreadable) -> None:
        """No result that rests on a passing error is kept."""
        if error.may_pass:
            self.stamps[error.path] = self.stamps[text_key(error.path)] = "unread"

    def _bound_memory(self, source: Source) -> None:
        if self.is_full:
            self.forget()
            gc.collect()
            self._objects_before, self.is_full = sys.getallocatedblocks(), False
        self._unweighed += len(source.text)
        root, name = self._layout.locate(source.path)
        if is_next := "." in name and not source.path.startswith(self._package):
            self._package = (os.path.join(root, name.partition(".")[0], ""),)
        if is_next or self._unweighed > _WEIGHED_EVERY:
            self._unweighed = 0
            # Between two packages, little of what is forgotten has to be read again. Within one,
            # the digests are worth keeping: they are small, and any file may lead to them all.
            if is_crowded := not is_next and self._weight() > MAX_KEPT_BYTES:
                self._forget_modules()
            share = 1 / 2 if is_next else 2 / 3
            self.is_full = (is_next or is_crowded) and self._weight() > MAX_KEPT_BYTES * share

    def _weight(self) -> int:
        objects = sys.getallocatedblocks() - self._objects_before
        return _BYTES_PER_OBJECT * objects + 3 * self._kept_characters

    def _keep_awhile(self, module: LoadedModule) -> None:
        """A checked module is kept only a little while, in case its neighbours import it."""
        self._recent.append(module)
        if len(self._recent) > _KEPT_NEIGHBOURS:
            oldest = self._recent.pop(0)
            if oldest.path not in self._sources and self._modules.get(oldest.path) is oldest:
                del self._modules[oldest.path]
                oldest.dispose()

    def _imported(self, path: str, importer: str) -> Source | Unreadable:
        self._layout.note(importer, path)
        if path not in self._sources:
            try:
                source = self._sources[path] = self._text_of(path)
                self._kept_characters += len(source.text)
            except Unreadable as error:
                self.note_unreadable(error)
                self._sources[path] = error
        return self._sources[path]

    def _glance(self, path: str) -> Source | Unreadable:
        """A text that is kept only awhile."""
        try:
            return self._sources.get(path) or self._text_of(path)
        except Unreadable as error:
            self.note_unreadable(error)
            return error

    def _text_of(self, path: str) -> Source:
        if isinstance(module := self._modules.get(path), LoadedModule):
            return module.source
        is_namespace = path.endswith(f"{os.sep}__init__.py") and not os.path.lexists(path)
        source = self._unsaved(path) or (Source(path, "") if is_namespace else read_source(path))
        return self._lately_read.share(source)

    def _load(self, path: str, importer: str) -> Symbol:
        source = self._imported(path, importer)
        if path not in self._modules:
            try:
                if isinstance(source, Unreadable):
                    raise source
                self._modules[path] = self._read(source)
            except Unreadable as error:
                root, name = self._layout.locate(path)
                is_ours = root not in self._layout.libraries
                self._modules[path] = External(name, error if is_ours else None)
        return self._modules[path]

    def _unsaved(self, path: str) -> Source | None:
        """The text that stands for the file, under this name or through a link."""
        if not self.overlay or path in self.overlay:
            return self.overlay.get(path)
        real = self._layout.real(path)
        linked = (text for name, text in self.overlay.items() if self._layout.real(name) == real)
        return next((Source(path, source.text) for source in linked), None)

    def _read(self, source: Source) -> LoadedModule:
        try:
            return LoadedModule(self._world, source, self._blocks(source))
        except OutlineError:
            return LoadedModule(self._world, source, parsed_blocks(source))

    def _blocks(self, source: Source) -> list[Block]:
        if self.plain or source.path in self._unoutlined:
            return parsed_blocks(source, self.plain)
        if len(source.text) < MIN_OUTLINED_CHARACTERS:
            with contextlib.suppress(Unreadable):  # the outline may get past what does not matter
                return parsed_blocks(source)
        # Its patterns take longer to compile than a short file does to parse.
        from lint_rules.syntax.outline import Outline

        return Outline(source).blocks()
