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
_LAYOUT_WORDS = b"module-root", b"package-dir", b"packages", b"python-source"
_PATH_WORDS = b"uv.sources", b"tool.poetry", b"file:", b"root:uri"


class Neighbours:
    """Remembers what it has read, for the length of one run."""

    def __init__(self) -> None:
        self._manifests: dict[str, bytes] = {}
        self._roots: dict[str, list[str]] = {}
        self._members: dict[str, list[str]] = {}
        self._names: dict[str, dict[str, list[str]]] = {}

    def of(self, project: str) -> list[str]:
        """The project, then those that it depends on, then the rest of its workspace."""
        if not self._manifest(project):
            return []
        projects = [project]
        for each in projects:  # which grows
            projects += [other for other in self._needed_by(each) if other not in projects]
        if workspace := self.workspace_of(project):
            projects += [workspace, *self._members[workspace]]
        return list(dict.fromkeys(projects))

    def import_roots(self, project: str) -> list[str]:
        if project not in self._roots:
            declared = []
            if any(word in self._manifest(project) for word in _LAYOUT_WORDS):
                declared = self._texts(project, *_IMPORT_ROOTS)
                declared += map(os.path.dirname, self._texts(project, _PACKAGES))
            has_src = holds(project, "src") and not holds(project, "src/__init__.py")
            roots = declared or ["src" if has_src else "."]
            self._roots[project] = [_join(project, root) for root in roots]
        return self._roots[project]

    def workspace_of(self, project: str) -> str | None:
        """The root of the uv workspace that the project is the root or a member of."""
        for folder in upwards(project):
            if b"workspace" in self._manifest(folder) and self._values(folder, "tool.uv.workspace"):
                if folder not in self._members:
                    members = self._matching(folder, "members") - self._matching(folder, "exclude")
                    self._members[folder] = sorted(filter(self._manifest, members))
                return folder if project in (folder, *self._members[folder]) else None
        return None

    def _matching(self, workspace: str, key: str) -> set[str]:
        from glob import glob

        patterns = self._texts(workspace, f"tool.uv.workspace.{key}.*")
        found = (
            path for each in patterns for path in glob(each, root_dir=workspace, recursive=True)
        )
        return {_join(workspace, path) for path in found}

    def _needed_by(self, project: str) -> list[str]:
        manifest, siblings = self._manifest(project), self._siblings(project)
        if not (siblings or any(word in manifest for word in _PATH_WORDS)):
            return []  # spares importing and running the parser
        paths = self._texts(project, *_PATHS)
        for requirement in self._texts(project, *_REQUIREMENTS):
            place = r"(?:file:(?:/*\$\{PROJECT_ROOT\}/|//)?|\{root:uri\}/)([^\s;#]+)"
            if found := re.search(place, requirement):
                paths.append(found[1].replace("%20", " "))
            name = _normal(re.split(r"[^\w.-]", requirement.strip())[0])
            paths += [each for each in siblings.get(name, ()) if self._name(each) == name]
        folders = dict.fromkeys(_join(project, path) for path in paths)
        return [each for each in folders if self._manifest(each) or holds(each, "setup.py")]

    def _siblings(self, project: str) -> dict[str, list[str]]:
        """The projects beside it, by the names that they may have. A repository stands alone."""
        parent = os.path.dirname(project)
        if b"dependenc" not in self._manifest(project) or holds(project, ".git"):
            return {}
        if parent not in self._names:
            names = self._names[parent] = {}
            for folder in _folders_in(parent):
                for name in re.findall(rb"""name\s*=\s*["']([\w.-]+)""", self._manifest(folder)):
                    names.setdefault(_normal(name.decode()), []).append(folder)
        return {k: v for k, v in self._names[parent].items() if v != [project]}

    def _name(self, project: str) -> str:
        return _normal(next(iter(self._texts(project, "project.name", "tool.poetry.name")), ""))

    def _manifest(self, project: str) -> bytes:
        if project not in self._manifests:
            file = os.path.join(project, "pyproject.toml")
            self._manifests[project] = _read(file, seen) if (seen := stamp(file)) else b""
        return self._manifests[project]

    def _texts(self, project: str, *places: str) -> list[str]:
        found = (value for place in places for value in self._values(project, place))
        return [each for each in found if isinstance(each, str) and "\0" not in each]

    def _values(self, project: str, place: str) -> list[Any]:
        values = [_parse(self._manifest(project))]
        for key in place.split("."):
            values = [inner for value in values for inner in _inside(value, key)]
        return values


def _inside(value: Any, key: str) -> Iterator[Any]:
    if key == "*" and isinstance(value, dict | list):
        yield from value.values() if isinstance(value, dict) else value
    elif isinstance(value, dict) and key in value:
        yield value[key]


@functools.lru_cache(maxsize=1024)  # flake8 and editors ask again for each file
def _read(file: str, _stamp: str) -> bytes:
    try:
        return read_bytes(file) or b"\n"
    except Unreadable:
        return b""


@functools.lru_cache(maxsize=1024)
def _parse(content: bytes) -> dict[str, Any]:
    from lint_rules.workspace.settings.table import parse_toml

    try:
        return parse_toml(content)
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
