"""Which file an import leads to. Nothing is read here."""

import os
import sys

from lint_rules.semantic.layout import Layout

_INIT = "__init__.py"


class Finder:
    """For the imports of one file. Each look at the disk is recorded for it, or for `asker`."""

    def __init__(self, layout: Layout, importer: str, asker: str = "") -> None:
        self._layout = layout
        self._importer = importer
        self._asker = asker or importer
        self.is_package = os.path.basename(importer) == _INIT

    def module(self, dotted: str, level: int = 0) -> str | None:
        """The project's module of that name, after so many dots. Libraries are not searched."""
        first, *rest = dotted.split(".")
        if not level:
            return self._find(self._layout.roots(self._importer, first, self._asker), first, rest)
        folder = os.path.normpath(os.path.join(self._importer, *[os.pardir] * level))
        return self._find((folder,), first, rest) if dotted else os.path.join(folder, _INIT)

    def absolute(self, dotted: str, level: int = 0) -> str:
        parts = self._layout.locate(self._importer)[1].split(".") if level else []
        return ".".join([*parts[: len(parts) - level + self.is_package], dotted])

    def library(self, top: str) -> str | None:
        path = self._find(self._layout.libraries, top, [])
        if path is None and top not in sys.stdlib_module_names:
            self._layout.missing_packages.add(top)
        return path

    def submodule(self, name: str) -> str | None:
        return self._child(os.path.dirname(self._importer), name) if self.is_package else None

    def _find(self, folders: tuple[str, ...], first: str, rest: list[str]) -> str | None:
        """As in Python, a package or module anywhere beats the portions of a namespace package."""
        kinds = {folder: self._layout.probe(folder, first, self._asker) for folder in folders}
        regular = [folder for folder, kind in kinds.items() if kind not in ("", "namespace")]
        homes = regular[:1] or [folder for folder, kind in kinds.items() if kind]
        if homes and rest:
            return self._find(tuple(os.path.join(home, first) for home in homes), rest[0], rest[1:])
        return self._child(homes[0], first) if homes else None

    def _child(self, folder: str, name: str) -> str | None:
        kind, path = self._layout.probe(folder, name, self._asker), os.path.join(folder, name)
        if kind == "module":
            return f"{path}.py"
        return os.path.join(path, _INIT) if kind in ("package", "namespace") else None
