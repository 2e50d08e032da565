"""Searching a project for code that a safe fix would break."""

import os
from functools import cached_property, lru_cache

from lint_rules.finding import Finding, Premise
from lint_rules.fixes.premises import Code, words_of
from lint_rules.semantic.index import ProjectIndex
from lint_rules.syntax.text import Unreadable
from lint_rules.syntax.trees import parse_source
from lint_rules.workspace.check import Check
from lint_rules.workspace.settings.folders import shown
from lint_rules.workspace.withdrawal import files_within


class Users:
    """The code around a check's files, as it is before any fix."""

    def __init__(self, check: Check) -> None:
        self._check = check
        self._texts = check.workspace.texts | check.contents
        self._code = lru_cache(maxsize=64)(self._parse)
        self._reach = lru_cache(maxsize=64)(self._meeting)

    def objection(self, finding: Finding) -> str:
        """Why its fix is not safe after all. Empty if it is."""
        premises, home = finding.fix.premises if finding.fix else (), finding.span.path
        classes = tuple(premise.name for premise in premises if premise.kind == "class")
        near = {path for word in words_of(premises) for path in self._index.naming(word)}
        for path in (home, *sorted(near - {home})) if premises else ():
            words = self._objection_in(path, premises, home)
            if words and (path == home or path in self._reach(home, classes)):
                return words
        return ""

    def _objection_in(self, path: str, premises: tuple[Premise, ...], home: str) -> str:
        try:
            code = self._code(path)
        except Unreadable as error:
            return f"{shown(path)} may use it, and cannot be read: {error.cause}"
        found = code.objection(premises, is_home=os.path.realpath(path) == os.path.realpath(home))
        if found is None:
            return ""
        row = "" if path.endswith(".ipynb") else f":{found.row}"
        return f"{shown(path)}{row} {found.words}"

    def _meeting(self, home: str, classes: tuple[str, ...]) -> set[str]:
        """The files that can come by an instance. One that names the class may load it any way."""
        naming = (path for name in classes for path in self._index.naming(name))
        return self._index.meeting([home, *naming])

    @cached_property
    def _index(self) -> ProjectIndex:
        roots = {settings.extent(path) for path, settings in self._check.files.items()}
        return ProjectIndex([*files_within(tuple(roots)), *self._check.files], self._texts)

    def _parse(self, path: str) -> Code:
        return Code(parse_source(self._index.source(path)))
