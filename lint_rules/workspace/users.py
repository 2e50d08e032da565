"""Searching a project for code that a safe fix would break."""

import os
from functools import cached_property, lru_cache

from lint_rules.finding import Finding
from lint_rules.fixes.premises import Code, words_of
from lint_rules.syntax.notebook import MAX_NOTEBOOK_BYTES, read_code
from lint_rules.syntax.text import Unreadable, read_bytes
from lint_rules.syntax.trees import parse_source
from lint_rules.workspace.check import Check
from lint_rules.workspace.files.discovery import discover
from lint_rules.workspace.settings.finder import SettingsFinder
from lint_rules.workspace.settings.folders import shown
from lint_rules.workspace.settings.options import Options


class Users:
    """The code around a check's files, as it is before any fix. Excluded files count too."""

    def __init__(self, check: Check) -> None:
        self._check = check
        self._texts = check.workspace.texts | check.contents
        self._code = lru_cache(maxsize=64)(self._parse)
        self._having: dict[str, set[str]] = {}

    def objection(self, finding: Finding) -> str:
        """Why its fix is not safe after all. Empty if it is."""
        premises, home = finding.fix.premises if finding.fix else (), finding.span.path
        near = {path for word in words_of(premises) for path in self._with_word(word)}
        for path in (home, *sorted(near - {home})) if premises else ():
            try:
                code = self._code(path)
            except Unreadable as error:
                return f"{shown(path)} may use it, and cannot be read: {error.cause}"
            is_home = os.path.realpath(path) == os.path.realpath(home)
            if found := code.objection(premises, is_home=is_home):
                row = "" if path.endswith(".ipynb") else f":{found.row}"
                return f"{shown(path)}{row} {found.words}"
        return ""

    def _with_word(self, word: str) -> set[str]:
        if word not in self._having:
            spelled = word.encode()
            self._having[word] = {path for path, text in self._files.items() if spelled in text}
        return self._having[word]

    @cached_property
    def _files(self) -> dict[str, bytes]:
        roots = {settings.extent(path) for path, settings in self._check.files.items()}
        found = discover(filter(os.path.isdir, roots), SettingsFinder(Options(isolated=True)), [])
        return {path: self._bytes(path) for path in {*found, *self._check.files, *self._texts}}

    def _bytes(self, path: str) -> bytes:
        try:
            content = self._texts.get(path) or read_bytes(path, MAX_NOTEBOOK_BYTES)
        except Unreadable:
            return b""
        return content.encode(errors="replace") if isinstance(content, str) else content

    def _parse(self, path: str) -> Code:
        return Code(parse_source(read_code(path, self._texts.get(path))))
