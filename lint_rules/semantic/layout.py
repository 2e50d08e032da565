"""Which folders are packages and where imports are looked for, with a record of all that asked."""

import os
import sys
from collections.abc import Iterable
from functools import cache

from lint_rules.semantic.environment import Environment
from lint_rules.semantic.files import (
    Disk,
    modules_key,
    origins_key,
    probe_key,
    stamp,
    text_key,
    upwards,
)

_STANDARD_LIBRARY = os.path.dirname(os.__file__)


class Layout:
    def __init__(self, environment: Environment, unsaved: Iterable[str] = ()) -> None:
        self.environment = environment
        self.libraries = (_STANDARD_LIBRARY, *environment.site_packages)
        self.disk = Disk(unsaved)
        self.real = cache(os.path.realpath)
        self._folders_above = cache(self._find_folders_above)
        self.dependencies: dict[str, set[str]] = {}  # the keys consulted on each file's behalf
        self.stamps: dict[str, str] = {}
        self.missing_packages: set[str] = set()  # looked for in the environment, in vain
        self._places: dict[str, tuple[str, str]] = {}
        self._found_above: dict[str, dict[str, str]] = {}
        self._packages: dict[str, tuple[str, str]] = {}

    def note(self, asker: str, key: str) -> None:
        self.dependencies.setdefault(asker, set()).add(key)
        if key not in self.stamps:
            self.stamps[key] = stamp(key, self.disk)

    def watch(self, path: str) -> None:
        """Stamps a file before its text is read."""
        if (key := text_key(path)) not in self.stamps:
            self.stamps[key] = self.stamps.setdefault(path, stamp(path))

    def forget(self, path: str) -> None:
        """Drops the record of what was consulted on a file's behalf."""
        self.dependencies.pop(path, None)
        self.dependencies.pop(origins_key(path), None)
        self._places.pop(path, None)

    def probe(self, folder: str, name: str, asker: str) -> str:
        self.note(asker, probe_key(folder, name))
        return self.disk.probe(folder, name)

    def modules(self, folder: str, asker: str) -> list[str]:
        """The paths of the Python files in a folder."""
        self.note(asker, modules_key(folder))
        return [os.path.join(folder, name) for name in self.disk.modules(folder)]

    def roots(self, importer: str, top: str, asker: str) -> tuple[str, ...]:
        """The project's folders in which a file's absolute import is looked for."""
        root, name = self.locate(importer)
        if root in self.libraries:
            return (root,) if name.partition(".")[0] == top else ()
        self.note(asker, _package_key(os.path.dirname(importer)))
        folders = [root, *self.environment.src]
        above, inside, _ = f"{root}{os.sep}".rpartition(f"{os.sep}{top}{os.sep}")
        if inside:  # the importer may be within a namespace package of that name
            folders.append(above or os.sep)
        kinds = {folder: self.probe(folder, top, asker) for folder in folders}
        if set(kinds.values()) <= {"", "namespace"} and self._folders_above(root):
            self.note(asker, key := f"\0above\0{root}{os.sep}{top}")
            kinds |= self._above(root, top, key)
        if set(kinds.values()) - {""} == {"namespace"}:
            installed = {self.probe(folder, top, asker) for folder in self.libraries}
            if top in sys.stdlib_module_names or installed - {"", "namespace"}:
                return ()
        return tuple(folder for folder, kind in kinds.items() if kind)

    def _above(self, root: str, top: str, key: str) -> dict[str, str]:
        """What the folders above hold of a name that no library has."""
        if key not in self._found_above:
            is_installed = top in sys.stdlib_module_names or any(
                self.probe(folder, top, key) for folder in self.libraries
            )
            folders = () if is_installed else self._folders_above(root)
            kinds = {place: self.probe(place, top, key) for place in folders}
            self._found_above[key] = {folder: kind for folder, kind in kinds.items() if kind}
        return self._found_above[key]

    def _find_folders_above(self, root: str) -> list[str]:
        """In a project, those from which a script may have imported a file of no package."""
        places, src = list(upwards(root)), self.environment.src
        if self.environment.is_loose:
            return [os.path.join(place, *inner) for place in places for inner in ((), ("src",))]
        end = next((number for number, place in enumerate(places) if place in src), 0)
        return places[1:end]

    def locate(self, path: str) -> tuple[str, str]:
        """The folder above a file's top package, and the file's dotted name."""
        if path not in self._places:
            self._places[path] = self._locate(path)
        return self._places[path]

    def _locate(self, path: str) -> tuple[str, str]:
        folder, file = os.path.split(path)
        self.note(path, _package_key(folder))
        root, package = self._package(folder)
        stem = os.path.splitext(file)[0]
        return root, package if stem == "__init__" and package else f"{package}.{stem}".lstrip(".")

    def _package(self, folder: str) -> tuple[str, str]:
        if folder not in self._packages:
            above, name = os.path.split(folder)
            self._packages[folder] = folder, ""
            if name and folder not in self.libraries:
                root, outer = self._package(above)
                is_package = self.probe(above, name, _package_key(folder)) == "package"
                # In a library, a folder without `__init__.py` is a namespace package.
                if is_package or (above in self.libraries and name.isidentifier()):
                    self._packages[folder] = root, f"{outer}.{name}".lstrip(".")
                    self.note(_package_key(folder), _package_key(above))
        return self._packages[folder]


def _package_key(folder: str) -> str:
    """A node of the dependency graph that stands for a folder's place among packages."""
    return f"\0package\0{folder}"
