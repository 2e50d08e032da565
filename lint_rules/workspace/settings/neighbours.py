"""The other projects of a repository that one imports from, as their `pyproject.toml` files say.

These files are other tools' to judge: what is wrong in one is passed over.
"""

import functools
import os
import re
from collections.abc import Iterator
from typing import Any

from lint_rules.semantic.files import stamp, upwards
from lint_rules.syntax.text import Unreadable, read_bytes
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.folders import holds

# Where each is in the document. A `*` stands for every value of a table or a list.
_REQUIREMENTS = (
    "project.dependencies.*",
    "project.optional-dependencies.*.*",
    "dependency-groups.*.*",
    "tool.uv.dev-dependencies.*",
    "tool.pdm.dev-dependencies.*.*",
)
_PATHS = (
    "tool.uv.sources.*.path",
    "tool.uv.sources.*.*.path",
    "tool.poetry.dependencies.*.path",
    "tool.poetry.dev-dependencies.*.path",
    "tool.poetry.group.*.dependencies.*.path",
)
_IMPORT_ROOTS = (
    "tool.uv.build-backend.module-root",
    "tool.setuptools.package-dir.",
    "tool.setuptools.packages.find.where.*",
    "tool.poetry.packages.*.from",
    "tool.pdm.build.package-dir",
    "tool.maturin.python-source",
)
_PACKAGES = "tool.hatch.build.targets.wheel.packages.*"


class Neighbours:
    """Remembers what it has read, for the length of one run."""

    def __init__(self) -> None:
        self._manifests: dict[str, dict[str, Any] | None] = {}
        self._roots: dict[str, list[str]] = {}
        self._members: dict[str, list[str]] = {}
        self._names: dict[str, dict[str, list[str]]] = {}

    def of(self, project: str) -> list[str]:
        """The project, then those that it depends on, then the rest of its workspace."""
        if not self._is_project(project):
            return []
        projects = [project]
        for dependent in projects:  # which grows
            projects += [other for other in self._needed_by(dependent) if other not in projects]
        if workspace := self.workspace_of(project):
            projects += [workspace, *self._members[workspace]]
        return list(dict.fromkeys(projects))

    def import_roots(self, project: str) -> list[str]:
        if project not in self._roots:
            declared = self._texts(project, *_IMPORT_ROOTS)
            declared += map(os.path.dirname, self._texts(project, _PACKAGES))
            has_src = holds(project, "src") and not holds(project, "src/__init__.py")
            roots = declared or ["src" if has_src else "."]
            self._roots[project] = [_join(project, root) for root in roots]
        return self._roots[project]

    def workspace_of(self, project: str) -> str | None:
        """The root of the uv workspace that the project is the root or a member of."""
        for folder in upwards(project):
            if self._values(folder, "tool.uv.workspace"):
                if folder not in self._members:
                    members = self._matching(folder, "members") - self._matching(folder, "exclude")
                    self._members[folder] = sorted(filter(self._is_project, members))
                return folder if project in (folder, *self._members[folder]) else None
        return None

    def _matching(self, workspace: str, key: str) -> set[str]:
        from glob import glob

        patterns = self._texts(workspace, f"tool.uv.workspace.{key}.*")
        found = (
            path
            for pattern in patterns
            for path in glob(pattern, root_dir=workspace, recursive=True)
        )
        return {_join(workspace, path) for path in found}

    def _needed_by(self, project: str) -> list[str]:
        paths = self._texts(project, *_PATHS)
        for requirement in self._texts(project, *_REQUIREMENTS):
            place = r"(?:file:(?:/*\$\{PROJECT_ROOT\}/|//)?|\{root:uri\}/)([^\s;#]+)"
            if found := re.search(place, requirement):
                paths.append(found[1].replace("%20", " "))
            name = _normal(re.split(r"[^\w.-]", requirement.strip())[0])
            paths += self._siblings(project).get(name, ())
        folders = dict.fromkeys(_join(project, path) for path in paths)
        return [
            folder for folder in folders if self._is_project(folder) or holds(folder, "setup.py")
        ]

    def _siblings(self, project: str) -> dict[str, list[str]]:
        """The projects beside it, by their names. A repository stands alone."""
        if holds(project, ".git"):
            return {}
        if (parent := os.path.dirname(project)) not in self._names:
            names = self._names[parent] = {}
            for folder in _folders_in(parent):
                if name := self._name(folder):
                    names.setdefault(name, []).append(folder)
        return self._names[parent]

    def _name(self, project: str) -> str:
        return _normal(next(iter(self._texts(project, "project.name", "tool.poetry.name")), ""))

    def _is_project(self, folder: str) -> bool:
        return self._manifest(folder) is not None

    def _manifest(self, project: str) -> dict[str, Any] | None:
        if project not in self._manifests:
            file = os.path.join(project, "pyproject.toml")
            self._manifests[project] = _read(file, seen) if (seen := stamp(file)) else None
        return self._manifests[project]

    def _texts(self, project: str, *places: str) -> list[str]:
        found = (value for place in places for value in self._values(project, place))
        return [text for text in found if isinstance(text, str) and "\0" not in text]

    def _values(self, project: str, place: str) -> list[Any]:
        values = [self._manifest(project)]
        for key in place.split("."):
            values = [inner for value in values for inner in _inside(value, key)]
        return values


def _inside(value: Any, key: str) -> Iterator[Any]:
    if key == "*" and isinstance(value, dict | list):
        yield from value.values() if isinstance(value, dict) else value
    elif isinstance(value, dict) and key in value:
        yield value[key]


@functools.lru_cache(maxsize=1024)  # flake8 and editors ask again for each file
def _read(file: str, _stamp: str) -> dict[str, Any] | None:
    from lint_rules.workspace.settings.table import parse_toml

    try:
        return parse_toml(read_bytes(file))
    except Unreadable:
        return None
    except UsageError:
        return {}


def _folders_in(parent: str) -> list[str]:
    try:
        with os.scandir(parent) as entries:
            return sorted(entry.path for entry in entries if entry.is_dir())
    except OSError:
        return []


def _join(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))


def _normal(name: str) -> str:
    """As package indexes compare names."""
    return re.sub(r"[-_.]+", "-", name).lower()
