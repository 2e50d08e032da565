"""Fixing the files of a check: which ones, in what order, and what is left afterwards."""

import os
from collections.abc import Iterator

from lint_rules.finding import Finding
from lint_rules.fixes import FixError
from lint_rules.fixes.patch import diff
from lint_rules.fixes.verification import Fixed, fix_file
from lint_rules.rules.catalogue import RULES
from lint_rules.syntax.text import Unreadable, read_bytes
from lint_rules.workspace.check import Check, Result
from lint_rules.workspace.checker import Task
from lint_rules.workspace.files.writing import replace_file
from lint_rules.workspace.scheduling import task_for
from lint_rules.workspace.settings.errors import describe_failure
from lint_rules.workspace.settings.folders import shown
from lint_rules.workspace.users import Users
from lint_rules.workspace.workspace import Outcome

_ROUNDS = 10  # a fixed base may uncover a finding in its subclass's file
_FAILURES = frozenset(code for code, rule in RULES.items() if rule.default)  # strict ones are risks


class Repair:
    """Starts from a check's result, which is about its files or else about one `content`."""

    def __init__(self, check: Check, *, unsafe: bool, only: Finding | None = None) -> None:
        self._check = check
        self._unsafe = unsafe
        self._only = only  # the one finding to fix
        self._auditor = check.workspace.fork()
        self._fixed = 0
        self._errors: dict[str, str] = {}
        self._users = Users(check)
        self._refused: dict[tuple[str, ...], str] = {}  # with the reason
        self._objections: dict[tuple[str, ...], str] = {}  # to fixes that were taken for safe

    def fix(self, result: Result, content: bytes | None) -> tuple[bytes | None, Result]:
        """Writes the files, or returns the new content."""
        if content is not None:
            for path, _, fixed in self._attempts(result, content):
                content, self._fixed = fixed.content, fixed.fixed
                result = self._check.run_on(path, content)
            return content, self._account(result)
        for _round in range(_ROUNDS):
            fixed_before = self._fixed
            for path, before, fixed in self._attempts(result):
                try:
                    write_fixed(path, before, fixed.content)
                    self._fixed += fixed.fixed
                except FixError as error:
                    self._errors[path] = str(error)
            if self._fixed == fixed_before:
                break
            result = self._check.run()
        return None, self._account(result)

    def diff(self, result: Result, content: bytes | None) -> tuple[bytes, Result]:
        patches: dict[str, bytes] = {}
        for path, before, fixed in self._attempts(result, content):
            if (real := os.path.realpath(path)) not in patches:  # a link and its target are one
                patches[real] = diff(path, before, fixed.content)
                self._fixed += fixed.fixed
                own = (finding for finding in result.findings if finding.span.path == path)
                fixable = filter(self._has_fix, own)
                result.patched += (finding for finding in fixable if finding not in fixed.refused)
        return b"".join(patches.values()), self._account(result)

    def _attempts(
        self, result: Result, content: bytes | None = None
    ) -> Iterator[tuple[str, bytes, Fixed]]:
        """Each file that can be changed, with what it held before."""
        for path in dict.fromkeys(f.span.path for f in result.findings if self._is_fixable(f)):
            if path not in self._check.files or path in self._errors:
                continue
            try:
                before = read_bytes(path) if content is None else content
                fixed = self._fix(path, before)
            except Unreadable as error:
                self._errors[path] = error.cause
            except Exception as error:
                is_expected = isinstance(error, FixError)
                self._errors[path] = str(error) if is_expected else describe_failure(error)
            else:
                if fixed.error:
                    self._errors[path] = fixed.error
                self._refused |= {_key(finding): why for finding, why in fixed.refused.items()}
                if fixed.content != before:
                    yield path, before, fixed

    def _fix(self, path: str, content: bytes) -> Fixed:
        def recheck(candidate: bytes) -> list[Finding]:
            found = self._check.conclude([_sound(self._check.outcome(path, candidate))]).findings
            return [
                self._vetted(f) if self._only in (None, f) else f._replace(fix=None) for f in found
            ]

        def audit(candidate: bytes) -> list[Finding]:
            task = task_for(path, self._check.files[path], self._check.options)
            task = Task(path, task.environment, task.codes | _FAILURES, honour_comments=False)
            self._auditor.set_text(path, candidate)
            try:
                return _sound(self._auditor.check(task)).result.findings
            finally:
                self._auditor.set_text(path, None)

        return fix_file(path, content, recheck, unsafe=self._unsafe, audit=audit)

    def _is_fixable(self, finding: Finding) -> bool:
        return self._has_fix(finding) and _key(finding) not in self._refused

    def _has_fix(self, finding: Finding) -> bool:
        return self._vetted(finding).is_fixable(self._unsafe)

    def _vetted(self, finding: Finding) -> Finding:
        """With an unsafe fix, if other code stands in the way of its safe one."""
        if self._unsafe or not (finding.fix and finding.fix.safe):
            return finding
        if (key := _key(finding)) not in self._objections:
            self._objections[key] = self._users.objection(finding)
        return finding._replace(fix=finding.fix._replace(safe=not self._objections[key]))

    def _account(self, result: Result) -> Result:
        result.fixed = self._fixed
        for path, error in self._errors.items():
            result.errors.append(f"{shown(path)} was not fixed: {error}")
        for index, finding in enumerate(result.findings):
            if why := self._refused.get(_key(finding)):
                result.findings[index] = finding._replace(fix=None)
            elif why := self._objections.get(_key(finding)):
                result.findings[index] = self._vetted(finding)
                why = f"it is unsafe here, as {why}"
            if why:
                cell = f" cell {finding.span.cell}" if finding.span.cell else ""
                place = f"{shown(finding.span.path)}{cell}:{finding.span.row}"
                result.warnings.append(f"{place}: {finding.code} was not fixed: {why}")
        return result


def write_fixed(path: str, before: bytes, after: bytes) -> None:
    """Puts `after` in the file, provided that it still holds `before`."""
    try:
        if not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):  # root has access
            raise FixError("it is read-only")
        if not replace_file(path, after, precious=True, expected=before):
            raise FixError("it changed while it was being checked")
    except OSError as error:
        raise FixError(f"it could not be written: {error.strerror or error}") from error


def _sound(outcome: Outcome) -> Outcome:
    if outcome.error:
        raise FixError(outcome.error)
    return outcome


def _key(finding: Finding) -> tuple[str, ...]:
    return finding.span.path, *finding.identity
