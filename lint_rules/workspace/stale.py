"""Whether a finding that is no longer reported is really gone.

A check parses only what its rules need, so a syntax error can hide a class without a word. So can
a package that is not installed.
"""

import os
from collections.abc import Iterator, Mapping
from itertools import chain

from lint_rules.rules.catalogue import RULES
from lint_rules.rules.dispatch import review
from lint_rules.semantic.project import Project
from lint_rules.syntax.notebook import parse_notebook, read_code
from lint_rules.syntax.text import Unreadable, read_source
from lint_rules.syntax.trees import parse_source
from lint_rules.workspace.checker import Task
from lint_rules.workspace.settings.folders import shown
from lint_rules.workspace.workspace import Workspace


class StaleCheck:
    """`contents` stand for files, as stdin does."""

    def __init__(self, contents: Mapping[str, bytes | str]) -> None:
        self._contents = contents
        self._workspace = Workspace(watching=False)
        self._flaws: dict[str, str] = {}  # in a file itself
        self._results: dict[str, str] = {}  # in it or in what its result rests on
        for path, content in contents.items():
            self._workspace.set_text(path, content)

    def obstacle(self, task: Task, code: str, symbol: str) -> str:
        """Why a finding on that class or function may have been missed. Empty if it is gone."""
        if task.path not in self._results:
            flaws = chain([self._flaw(task.path)], self._in_dependencies(task))
            self._results[task.path] = next(filter(None, flaws), "")
        return self._results[task.path] or self._missing_package(task, code, symbol)

    def _missing_package(self, task: Task, code: str, symbol: str) -> str:
        if code not in RULES or not self._workspace.missing_packages(task.environment):
            return ""
        project = Project(task.environment)  # a new one, which has looked for nothing else
        source = read_code(task.path, self._contents.get(task.path))
        review(project, source, frozenset([code]), lambda case: None, only=symbol)
        for package in sorted(project.missing_packages):
            return f"`{symbol}` rests on `{package}`, which cannot be found"
        return ""

    def _in_dependencies(self, task: Task) -> Iterator[str]:
        yield self._workspace.check(task).error or ""
        installed = (os.path.dirname(os.__file__), *task.environment.site_packages)
        libraries = tuple(os.path.join(folder, "") for folder in installed)
        keys = {
            key for trace in self._workspace.traces() for key in trace.dependencies_of(task.path)
        }
        for key in sorted(keys - {task.path}):
            if "\0" not in key and not key.startswith(libraries) and os.path.lexists(key):
                yield self._flaw(key)

    def _flaw(self, path: str) -> str:
        if path not in self._flaws:
            self._flaws[path] = _flaw(path, self._contents.get(path))
        return self._flaws[path]


def _flaw(path: str, content: bytes | str | None) -> str:
    try:
        if path.endswith(".ipynb"):
            broken = parse_notebook(path, content).broken_cells
            return f"a cell of {shown(path)} does not parse" if broken else ""
        parse_source(read_source(path, content))
    except Unreadable as error:
        return f"{shown(path)}:{error.row}: {error.cause}"
    return ""
