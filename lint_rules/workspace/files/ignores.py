"""Git's ignore files. pathspec reads the patterns; this says which ones hold where."""

import os
import re
import warnings
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lint_rules.semantic.files import upwards
from lint_rules.syntax.text import read_lines
from lint_rules.workspace.settings.folders import holds, with_slashes
from lint_rules.workspace.settings.globs import CLASSES

MARKERS = frozenset({".git", ".gitignore", ".ignore"})  # a folder without these adds no rules

# For pathspec, a pattern that matches a folder matches all below it, even if another pattern has
# let that folder in. So a path and a pattern both end in a mark, which no folder above has.
_FILE, _FOLDER, _EITHER = "\0f", "\0d", "\0?"


class _Rule(NamedTuple):
    expression: re.Pattern[str]
    start: int | None  # of the part of a path that it is for, or None for the name alone
    is_ignored: bool


class Ignores:
    """The rules in force inside one folder."""

    def __init__(self, *rules: _Rule) -> None:
        self._rules = rules  # the first that matches decides

    def inside(self, folder: str) -> "Ignores":
        inherited = () if holds(folder, ".git") else self._rules
        files = _exclude_file(folder), ".gitignore", ".ignore"  # each overrules those before it
        lines = [line for name in files for line in read_lines(os.path.join(folder, name))]
        lines = [line for line in reversed(lines) if line.strip() and not line.startswith("#")]
        with warnings.catch_warnings(action="ignore"):  # `re` warns of `[[`
            return Ignores(*_rules(lines, len(os.path.join(folder, ""))), *inherited)

    def match(self, path: str, *, is_folder: bool) -> bool:
        marked = with_slashes(path) + (_FOLDER if is_folder else _FILE)
        name = marked.rpartition("/")[2]
        for expression, start, is_ignored in self._rules:
            if expression.match(name if start is None else marked[start:]):
                return is_ignored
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


def _rules(lines: list[str], start: int) -> Iterator[_Rule]:
    """Neighbouring lines of one kind share an expression, as it is tried on every file."""
    for (is_ignored, is_path), alike in groupby(lines, _kind):
        if expressions := list(filter(None, map(_expression, alike))):
            yield _Rule(re.compile("|".join(expressions)), start if is_path else None, is_ignored)


def _kind(line: str) -> tuple[bool, bool]:
    return not line.startswith("!"), "/" in line.rstrip(" ").removesuffix("/")


def _expression(line: str) -> str | None:
    """None for a malformed pattern, which for git matches nothing."""
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    try:
        expression: str | None = GitIgnoreBasicPattern.pattern_to_regex(_marked(line))[0]
        if expression and "[" in line:
            re.compile(expression)
    except (ValueError, re.error):
        return None
    return expression


def _marked(line: str) -> str:
    line = re.sub(r"\[:(\w+):\]", lambda name: CLASSES.get(name[1], ""), line)  # new to pathspec
    line = re.sub(r"(?<!\\) +$", "", line)
    bare = line.removesuffix("/")
    if bare.replace("\\\\", "").endswith("\\"):
        raise ValueError("a backslash escapes nothing")
    rest = "/*" if bare.endswith("/**") else ""  # with a mark behind it, `**` would be a `*`
    return bare + rest + (_EITHER if bare == line else _FOLDER)
