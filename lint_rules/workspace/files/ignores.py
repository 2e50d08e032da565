"""Git's ignore files. pathspec reads the patterns; this says which ones hold where."""

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from lint_rules.semantic.files import upwards
from lint_rules.syntax.text import read_lines
from lint_rules.workspace.settings.folders import holds, with_slashes
from lint_rules.workspace.settings.globs import CLASSES

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MARKERS = frozenset({".git", ".gitignore", ".ignore"})  # a folder without these adds no rules


class Ignores:
    """The rules in force inside one folder."""

    def __init__(self, *rules: "tuple[str, GitIgnoreSpec, GitIgnoreSpec]") -> None:
        self._rules = rules  # a folder, and its patterns for files and for folders; nearest first

    def inside(self, folder: str) -> "Ignores":
        inherited = () if holds(folder, ".git") else self._rules
        files = _exclude_file(folder), ".gitignore", ".ignore"  # each overrules those before it
        lines = [line for name in files for line in read_lines(os.path.join(folder, name))]
        lines = [line for line in lines if line.strip() and not line.startswith("#")]
        if not lines:
            return Ignores(*inherited)
        return Ignores((os.path.join(folder, ""), *_specs(lines)), *inherited)

    def match(self, path: str, *, is_folder: bool) -> bool:
        for folder, for_files, for_folders in self._rules:
            spec, below = for_folders if is_folder else for_files, with_slashes(path[len(folder) :])
            if (index := spec.check_file(below).index) is not None:
                pattern = spec.patterns[index]
                # pathspec marks with a group a match of a folder above, which has been judged.
                if (found := pattern.match_file(below)) and not found.match.lastgroup:
                    return bool(pattern.include)
        return False


def ignores_above(top: str, limit: str) -> Ignores:
    """The rules that a folder inherits from those above it, up to `limit`."""
    folders = list(upwards(top))
    ignores = Ignores()
    for depth in range(folders.index(limit) if limit in folders else 0, 0, -1):
        ignores = ignores.inside(folders[depth])
        if ignores.match(folders[depth - 1], is_folder=True):
            ignores = Ignores()  # it was asked for all the same, so those rules are set aside
    return ignores


def _exclude_file(folder: str) -> str:
    """In a linked worktree or a submodule, `.git` is a file that names the real folder."""
    git = os.path.join(folder, ".git")
    for line in read_lines(git)[:1]:
        git = os.path.join(folder, line.removeprefix("gitdir: "))
    return os.path.join(git, *read_lines(os.path.join(git, "commondir"))[:1], "info", "exclude")


def _specs(lines: list[str]) -> "tuple[GitIgnoreSpec, GitIgnoreSpec]":
    """Folders are asked for without their slash, or `gen/**` would ignore `gen` itself."""
    import warnings

    from pathspec import GitIgnoreSpec

    for_files, for_folders = [], []
    for line in lines:
        # pathspec does not know `[[:digit:]]`.
        line = re.sub(r"\[:(\w+):\]", lambda name: CLASSES.get(name[1], ""), line)
        bare = re.sub(r"(?<=[^/])/ *$", "", line)
        # For git, a malformed pattern matches nothing.
        with suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
            patterns = list(GitIgnoreSpec.from_lines([bare], backend="simple").patterns)
            for_folders += patterns
            if bare == line:
                for_files += patterns
    return GitIgnoreSpec(for_files, backend="simple"), GitIgnoreSpec(for_folders, backend="simple")
