"""The findings in the open files, worked out again only when what they depend on changes."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from lint_rules.finding import UNREADABLE, Finding
from lint_rules.frontends.lsp.documents import OpenFile
from lint_rules.semantic.files import upwards
from lint_rules.semantic.project import MAX_LINES
from lint_rules.syntax.text import encoding_of
from lint_rules.syntax.trees import MAX_PARSED_CHARACTERS
from lint_rules.workspace.check import Check
from lint_rules.workspace.checker import Task
from lint_rules.workspace.files.discovery import is_excluded
from lint_rules.workspace.scheduling import task_for
from lint_rules.workspace.settings.errors import UsageError, describe_failure
from lint_rules.workspace.settings.options import Options
from lint_rules.workspace.workspace import Outcome, Workspace

if TYPE_CHECKING:
    from lint_rules.workspace.users import Users


class Report(NamedTuple):
    """What there is to say of one state of a file."""

    file: OpenFile
    findings: list[Finding]
    bad_settings: str = ""
    failure: str = ""


class _Known(NamedTuple):
    task: Task
    outcome: Outcome
    fixes: dict[Finding | None, str]


class Session:
    def __init__(self, log: Callable[[str], None]) -> None:
        self.files: dict[str, OpenFile] = {}  # by path, the last to be edited first
        self._log = log
        self._workspace = Workspace()
        self._known: dict[str, _Known] = {}
        self._checks: dict[str, Check] = {}  # by folder

    def update(self, open_files: Iterable[OpenFile]) -> None:
        """Takes in what the editor has open now. Settings are read afresh after it."""
        files = {file.path: file for file in open_files}
        edited = {path: file for path, file in files.items() if file != self.files.get(path)}
        for path in [*edited, *self.files.keys() - files.keys()]:
            for stale in path, *self._workspace.dependents(path):
                self._known.pop(stale, None)
            if path in files:
                self._workspace.set_text(path, files[path].content)
            else:
                self._workspace.close(path)
        self.files = edited | {path: files[path] for path in self.files if path in files}
        self._checks.clear()

    def report(self, file: OpenFile) -> Report:
        try:
            _enter(file.folder)
            if file.folder not in self._checks:
                self._checks[file.folder] = Check(Options())
            return self._report(file, self._checks[file.folder])
        except UsageError as error:
            return Report(file, [], bad_settings=f"in {file.folder}: {error}")
        except Exception as error:
            return Report(file, [], failure=f"{file.path}: {describe_failure(error)}")

    def fixed(self, file: OpenFile, finding: Finding | None) -> str:
        """The content after the fix of one reported finding, or else after all the safe fixes."""
        fixes = self._known[file.path].fixes
        # Which fixes are wanted and safe hangs on the settings, the baseline and other files.
        if finding is None or finding not in fixes:
            try:
                fixes[finding] = self._fix(file, finding)
            except (UnicodeError, LookupError, SyntaxError) as error:  # from its coding line
                self._log(f"{file.path} cannot be fixed: {error}")
                fixes[finding] = file.content
        return fixes[finding]

    def users(self, file: OpenFile) -> "Users":
        """The project around the file. It reads each file once, so keep it for one request."""
        from lint_rules.workspace.users import Users

        return Users(self._fork(file))

    def _report(self, file: OpenFile, check: Check) -> Report:
        if is_excluded(file.path, check.finder):
            return Report(file, [])
        outcome = self._outcome(
            task_for(file.path, check.finder.for_file(file.path), check.options)
        )
        if outcome.error:
            return Report(file, [], failure=f"{file.path}: {outcome.error}")
        if not outcome.result.findings:
            return Report(file, [])  # before the baseline is read
        check.add_file(file.path)
        findings = check.conclude([outcome]).findings
        return Report(file, [finding for finding in findings if not self._is_half_typed(finding)])

    def _outcome(self, task: Task) -> Outcome:
        known = self._known.get(task.path)
        changed = self._workspace.changed_under(task.path)
        for path in changed:
            if "\0" not in path and not os.path.lexists(path):
                self._log(f"{path} was deleted")
        if changed or not known or known.task != task:
            known = self._known[task.path] = _Known(task, self._workspace.check(task), {})
        return known.outcome

    def _is_half_typed(self, finding: Finding) -> bool:
        """An LW001 for an open file, this one or a base's, which no limit on size explains."""
        culprit = (finding.steps and finding.steps[0].span) or finding.span
        if finding.code != UNREADABLE or culprit.path not in self.files:
            return False
        text = self.files[culprit.path].content
        return len(text) <= MAX_PARSED_CHARACTERS and text.count("\n") <= MAX_LINES

    def _fork(self, file: OpenFile) -> Check:
        """A check of the file in which changes can be tried."""
        _enter(file.folder)
        check = Check(Options(), workspace=self._workspace.fork())
        check.add_file(file.path)
        return check

    def _fix(self, file: OpenFile, finding: Finding | None) -> str:
        from lint_rules.workspace.repair import Repair

        check = self._fork(file)
        encoding = encoding_of(file.content.encode()).removesuffix("-sig")
        before = file.content.encode(encoding)
        repair = Repair(check, unsafe=finding is not None, only=finding)
        after, result = repair.fix(check.conclude([self._known[file.path].outcome]), before)
        for error in result.errors:
            self._log(error)
        return (after or before).decode(encoding)


def _enter(folder: str) -> None:
    """Paths in messages start from the working folder, as for the command."""
    os.chdir(next(above for above in upwards(folder) if os.path.isdir(above)))
