"""The flake8 plugin. flake8 applies its own `select`, `ignore` and `# noqa` to what it yields."""

import ast
import gc
import os
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar

from lint_rules.finding import UNREADABLE, Finding, Span
from lint_rules.syntax.text import Source, Unreadable, read_source
from lint_rules.workspace.settings.errors import UsageError, describe_failure

if TYPE_CHECKING:
    from lint_rules.workspace.workspace import Workspace


class Plugin:
    _named: ClassVar[tuple[str, ...]] = ()  # flake8's LW selectors, "LW" itself aside
    _comments: ClassVar[bool] = True
    _workspace: ClassVar["Workspace | None"] = None

    def __init__(self, tree: ast.AST, filename: str, lines: list[str]) -> None:
        # Asking for `tree` has flake8 call this once a file. `lines` may be an unsaved text.
        self._filename = filename
        self._lines = lines

    @classmethod
    def parse_options(cls, options: Namespace) -> None:
        chosen = [*(options.select or ()), *(options.extend_select or ())]
        cls._named = tuple(
            selector for selector in chosen if selector.startswith("LW") and selector != "LW"
        )
        cls._comments = not options.disable_noqa
        # As for the command, a choice of rules keeps the one sign that a file was not checked.
        ignored = (*(options.ignore or ()), *(options.extend_ignore or ()))
        if cls._named and not UNREADABLE.startswith(ignored):
            options.extend_select = [*(options.extend_select or ()), UNREADABLE]

    def run(self) -> Iterator[tuple[int, int, str, type]]:
        was_collecting = gc.isenabled()
        gc.disable()  # a check keeps nearly all that it makes, so collecting meanwhile is waste
        try:
            findings = self._check(Source(os.path.abspath(self._filename), "".join(self._lines)))
        except Exception as error:  # it would end flake8's whole run
            cause = error if isinstance(error, UsageError | _Failed) else describe_failure(error)
            message = f"lintwrap could not check this file: {cause}"
            findings = [Finding(UNREADABLE, "", message, Span(self._filename, 1, 1, 1, 1))]
        finally:
            if was_collecting:
                gc.enable()
        for finding in findings:
            yield self._line(
                finding.span.row, finding.span.column, f"{finding.code} {finding.message}"
            )

    def _line(self, row: int, column: int, text: str) -> tuple[int, int, str, type]:
        from lint_rules.output.formats.terminal import printable

        # python-lsp-server would take a `file:line:column: ` in the message for the place.
        return row, column - 1, re.sub(r"(:\d*:\d*): ", r"\1 - ", printable(text)), type(self)

    @classmethod
    def _check(cls, source: Source) -> list[Finding]:
        # With neither, no rule finds anything. A comment with `LW` may be an LW002.
        if not any(word in source.text for word in ("import", "class", "def", "LW")):
            return []
        from lint_rules.rules.catalogue import RULES
        from lint_rules.workspace.check import Check
        from lint_rules.workspace.files.discovery import is_excluded
        from lint_rules.workspace.settings.options import Options, Selection
        from lint_rules.workspace.workspace import Workspace

        # flake8's way to keep a code off by default fails once the user sets `ignore`.
        named = (code for code in RULES if code.startswith(cls._named))
        added = tuple(code for code in named if not RULES[code].default)
        cls._workspace = cls._workspace or Workspace()
        options = Options(Selection(extend_select=added), comments=cls._comments)
        check, is_saved = Check(options, workspace=cls._workspace), _is_saved(source)
        if is_excluded(source.path, check.finder) or (is_saved and source.path.endswith(".ipynb")):
            return []  # flake8 has no way to name a cell
        if source.path.endswith(".ipynb"):  # VS Code sends one cell under its notebook's name
            source = Source(f"{source.path}.py", source.text)
        outcome = check.outcome(source.path, None if is_saved else source.text)
        if outcome.error:
            raise _Failed(outcome.error)
        if not outcome.result.findings:
            return []  # before the baseline is read
        check.add_file(source.path)
        return check.conclude([outcome]).findings


class _Failed(Exception):
    pass


def _is_saved(source: Source) -> bool:
    with suppress(Unreadable):
        return read_source(source.path).text == source.text
    return False
