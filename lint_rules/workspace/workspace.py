"""What a process remembers between the files that it checks, and when it forgets."""

import gc
from collections.abc import Iterable
from contextlib import suppress
from os.path import split, splitext
from typing import TYPE_CHECKING, NamedTuple

from lint_rules.rules.checking import FileResult
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.files import Disk, probe_key, stamp, text_key
from lint_rules.semantic.graph import reachable
from lint_rules.syntax.text import Source, Unreadable, read_source
from lint_rules.workspace.checker import Task, check_file
from lint_rules.workspace.settings.errors import describe_failure

if TYPE_CHECKING:
    from lint_rules.semantic.project import Project

_LIVE_PROJECTS = 3  # each holds many modules, and a monorepo may have hundreds of environments


class Outcome(NamedTuple):
    """What became of one file."""

    path: str
    result: FileResult = FileResult([], [])
    stamp: str | None = None  # the file's, before it was read; None if it may not be cached
    error: str | None = None


class Trace(NamedTuple):
    """What one `Project` consulted."""

    environment: Environment
    dependencies: dict[str, set[str]]
    stamps: dict[str, str]

    def dependencies_of(self, path: str) -> set[str]:
        """The keys on which the result on a file rests."""
        return reachable([path], lambda key: self.dependencies.get(key, ()))


class Workspace:
    """Checks files, by their absolute paths, as they are now.

    Without `watching` it takes the disk to stand still, which is quicker for a single pass.
    """

    def __init__(self, *, watching: bool = True) -> None:
        self.texts: dict[str, bytes | str] = {}
        self._overlay: dict[str, Source] = {}
        self._disk = _WatchedDisk(self._overlay) if watching else None
        self._projects: dict[Environment, Project] = {}  # the most recently used last
        self._traces: dict[str, Trace] = {}  # behind each checked file's latest result

    def set_text(self, path: str, text: bytes | str | None) -> None:
        """Lets `text` stand for the file, also for those that import it. None withdraws it."""
        old = self.texts.pop(path, None)
        if old != text:
            self._overlay.pop(path, None)
            for project in self._projects.values():
                for name in project.names_of(path):
                    project.forget_file(name)
        if self._disk and (old is None) != (text is None):
            self._disk.forget()
        if text is not None:
            self.texts[path] = text
            with suppress(Unreadable):  # its own check reports that
                self._overlay[path] = read_source(path, text)

    def close(self, path: str) -> None:
        """Withdraws the file's text, and forgets what its result rested on."""
        self.set_text(path, None)
        self._traces.pop(path, None)

    def fork(self) -> "Workspace":
        """Another with the same texts, in which to try a change."""
        other = Workspace()
        other.texts |= self.texts
        other._overlay |= self._overlay
        return other

    def check(self, task: Task) -> Outcome:
        """An internal error is an outcome too."""
        if project := self._projects.get(task.environment):
            # What a result rests on is known only once it has been reached.
            outcome = self._check(project, task)
            if not self.changed_under(task.path):
                return outcome
        from lint_rules.semantic.project import Project  # a run that the cache answers needs none

        return self._check(Project(task.environment, overlay=self._overlay), task)

    def dependents(self, path: str) -> set[str]:
        """The other checked files whose latest result rests on the file, or on its absence."""
        folder, name = split(splitext(path)[0])
        keys = {path, probe_key(*split(folder) if name == "__init__" else (folder, name))}
        links = {link for project in self._projects.values() for link in project.names_of(path)}
        keys.update(links, map(text_key, {path, *links}))
        traces = self._traces.items()
        return {file for file, trace in traces if keys & trace.dependencies_of(file)} - {path}

    def changed_under(self, path: str) -> list[str]:
        """The keys on which the file's latest result rests that have since changed on disk."""
        if not (self._disk and (trace := self._traces.get(path))):
            return []
        keys = trace.dependencies_of(path) & trace.stamps.keys()
        return [key for key in keys if trace.stamps[key] != stamp(key, self._disk)]

    def missing_packages(self, environment: Environment) -> set[str]:
        """Those that checks have looked for in vain."""
        project = self._projects.get(environment)
        return project.missing_packages if project else set()

    @property
    def is_full(self) -> bool:
        return any(project.is_full for project in self._projects.values())

    def traces(self) -> list[Trace]:
        return list({id(trace.stamps): trace for trace in self._traces.values()}.values())

    def _check(self, project: "Project", task: Task) -> Outcome:
        path, environment = task.path, task.environment
        self._projects.pop(environment, None)
        self._traces[path] = Trace(environment, project.dependencies, project.stamps)
        project.stamps.setdefault(path, own_stamp := stamp(path))
        try:
            result = check_file(project, task, self.texts.get(path))
        except Exception as error:  # the project is dropped: it may hold a half-built module
            return Outcome(path, error=describe_failure(error))
        self._projects[environment] = project
        if len(self._projects) > _LIVE_PROJECTS:
            self._projects.pop(next(iter(self._projects))).forget()
        return Outcome(path, result, own_stamp)


class _WatchedDisk(Disk):
    """Lists a folder again only once it has changed."""

    def __init__(self, unsaved: Iterable[str]) -> None:
        super().__init__(unsaved)
        self._stamps: dict[str, str] = {}

    def forget(self) -> None:
        self._listings.clear()

    def _listing(self, folder: str) -> dict[str, str]:
        if (now := stamp(folder)) != self._stamps.get(folder):
            self._stamps[folder] = now
            self._listings.pop(folder, None)
        return super()._listing(folder)


def tune_collector() -> None:
    """For a process that is ours alone: collecting while syntax trees grow is waste."""
    gc.freeze()
    gc.enable()
    gc.set_threshold(1_000_000, 0, 0)  # more objects than a `Project` holds before it forgets
