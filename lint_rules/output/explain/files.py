"""Which file on this machine a frame stands for. The traceback may come from another."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from operator import eq

from lint_rules.output.explain.traceback import Frame
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.index import ProjectIndex
from lint_rules.syntax.text import Source, Unreadable

_INSTALLED = re.compile(r".*/(?:site|dist)-packages/(.*)")
_STANDARD = re.compile(r"/lib(?:64)?/python3[\d.]*t?/|/Lib/|^<frozen ")
_CELL = re.compile(r"^Cell In|^<ipython-input-|/ipykernel_\d+/")


def is_library(frame: Frame) -> bool:
    written = _written(frame)
    return bool(_INSTALLED.match(written) or _STANDARD.search(written))


class Files:
    def __init__(self, index: ProjectIndex, root: str, environment: Environment) -> None:
        self._index, self._root, self._environment = index, root, environment
        self._by_name: dict[str, list[str]] = {}
        for path in index.paths:
            self._by_name.setdefault(os.path.basename(path), []).append(path)

    def locate(self, frame: Frame) -> Frame | None:
        """The frame with this machine's path and row. The row is 0 if its line is gone."""
        written = _written(frame)
        if _CELL.search(written):
            return self._in_notebook(frame)
        installed = _INSTALLED.match(written)
        if not installed and _STANDARD.search(written):
            return None
        here = os.path.abspath(os.path.expanduser(frame.path))
        alike = self._by_name.get(written.rpartition("/")[2], [])
        if here in alike:
            return self._moved(frame, here)
        if installed:  # the project itself may have been installed there
            inside = os.path.join(*installed[1].split("/"))
            alike = [path for path in alike if self._is_imported_as(path, inside)]
            others = [os.path.join(folder, inside) for folder in self._environment.site_packages]
        else:
            others = []
        if closest := self._closest(frame, alike):
            return closest
        found = (path for path in (here, *others) if path.endswith(".py") and os.path.isfile(path))
        return next((self._moved(frame, path) for path in found), None)

    def _is_imported_as(self, path: str, inside: str) -> bool:
        folder = path.removesuffix(os.sep + inside)
        return folder != path and not os.path.isfile(os.path.join(folder, "__init__.py"))

    def _closest(self, frame: Frame, paths: list[str]) -> Frame | None:
        """The one that has the frame's line, and whose path ends most like the frame's."""
        written = _written(frame).split("/")[::-1]
        ranked: dict[tuple[int, int], list[Frame]] = {}
        for path in paths:
            parts = os.path.relpath(path, self._root).split(os.sep)[::-1]
            common = sum(takewhile(bool, map(eq, parts, written)))
            is_likely = frame.code or common == len(parts) or common > 1
            if is_likely and (moved := self._moved(frame, path)).row:
                ranked.setdefault((common, common - len(parts)), []).append(moved)
        best = ranked[max(ranked)] if ranked else []
        return best[0] if len(best) == 1 else None

    def _in_notebook(self, frame: Frame) -> Frame | None:
        """A cell's number counts runs, so only its line tells the notebook."""
        notebooks = (path for path in self._index.paths if frame.code and path.endswith(".ipynb"))
        found = [moved for path in notebooks if (moved := self._moved(frame, path)).row]
        return found[0] if len(found) == 1 else None

    def _moved(self, frame: Frame, path: str) -> Frame:
        row = 0
        with suppress(Unreadable):
            rows = _rows(self._index.source(path), frame.code) if frame.code else [frame.row]
            row = min(rows, key=lambda row: abs(row - frame.row), default=0)
        return frame._replace(path=path, row=row)


def _written(frame: Frame) -> str:
    return re.sub(r"\\+", "/", frame.path)


def _rows(source: Source, code: str) -> Iterator[int]:
    lines = source.text.split("\n") if code in source.text else ()
    return (row for row, line in enumerate(lines, 1) if line.strip() == code)
