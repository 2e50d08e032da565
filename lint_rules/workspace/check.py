"""A whole check, as the command, the Python API and the flake8 plugin all make it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING

from lint_rules.finding import UNREADABLE, Finding
from lint_rules.workspace.checker import Examine
from lint_rules.workspace.dependents.relevance import Relevance
from lint_rules.workspace.files.discovery import discover, is_excluded
from lint_rules.workspace.scheduling import Progress, check_files, task_for
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.finder import Settings, SettingsFinder
from lint_rules.workspace.settings.folders import shown
from lint_rules.workspace.settings.options import Options
from lint_rules.workspace.workspace import Outcome, Workspace

if TYPE_CHECKING:
    from lint_rules.workspace.baseline import Baseline, Checked, Entry


class Result:
    def __init__(self) -> None:
        self.findings: list[Finding] = []  # in the order of files and places
        self.patched: list[Finding] = []  # those that a patch was made for
        self.errors: list[str] = []  # each names a file that could not be checked or fixed
        self.gave_up: dict[str, list[str]] = {}  # for a file, a line for each path
        self.warnings: list[str] = []
        self.strict_extra = self.hidden = self.tolerated = self.fixed = self.silenced = 0
        self.baselined = self.stale = self.pruned = 0


class Check:
    """The files to check. Settings and baselines are read once, so an editor makes many checks."""

    examine: Examine | None = None  # what is done with each file, if not the rules

    def __init__(
        self, options: Options, progress: Progress | None = None, workspace: Workspace | None = None
    ) -> None:
        self.options = options
        self.finder = SettingsFinder(options)
        self.files: dict[str, Settings] = {}
        self.dependents: dict[str, Settings] = {}  # of those files
        self._relevance = Relevance(self.files)
        self.refused: list[str] = []  # the errors in settings that kept files out
        self._progress = progress
        self.workspace = workspace or Workspace()
        self._baselines: dict[str, Baseline] = {}
        self.contents: dict[str, bytes | str] = {}  # what `run_on` was given

    def add_paths(self, paths: Iterable[str]) -> None:
        """Bad settings leave out only the files that they apply to, unless that is all of them."""
        for path in discover(paths, self.finder, self.refused):
            if settings := self._sound_settings(path):
                self._add(path, settings)
        if self.refused and not self.files:
            raise UsageError(self.refused[0])

    def _sound_settings(self, path: str) -> Settings | None:
        try:
            (settings := self.finder.for_file(path)).environment  # noqa: B018
        except UsageError as error:
            self.refused.append(str(error))
            return None
        return settings

    def add_file(self, path: str) -> None:
        self._add(path, self.finder.for_file(path))

    def _add(self, path: str, settings: Settings) -> None:
        """Reads its baseline now, so that a damaged one is refused before any work."""
        self.files[path] = settings
        baseline, updating = self._baseline_of(path), self.options.update_baseline
        if (updating or self.options.prune_baseline) and not baseline:
            flag, file = "--update-baseline" if updating else "--prune-baseline", settings.file
            where = f"{shown(file)} has no `baseline`" if file else "no settings name one"
            raise UsageError(f"{flag} needs a file, and {where}: add --baseline FILE")

    def _baseline_of(self, path: str) -> str | None:
        """Its file, which has then been read."""
        baseline = None if self.options.no_baseline else self.settings_of(path).baseline
        if baseline and baseline not in self._baselines:
            from lint_rules.workspace.baseline import Baseline

            is_new = self.options.update_baseline and not os.path.lexists(baseline)
            self._baselines[baseline] = Baseline(baseline) if is_new else Baseline.load(baseline)
        return baseline

    def settings_of(self, path: str) -> Settings:
        return self.files.get(path) or self.dependents[path]

    def fails(self, finding: Finding) -> bool:
        """Whether it makes the command exit 1."""
        return self.settings_of(finding.span.path).fail_on in ("warning", finding.severity)

    def run(self) -> Result:
        """Checks the files as they are on disk now."""
        return self.conclude(self.outcomes())

    def outcomes(self) -> list[Outcome]:
        files = self.files | self._find_dependents()
        return check_files(files, self.options, self._progress, self.examine)

    def _find_dependents(self) -> dict[str, Settings]:
        if not self.options.with_dependents:
            return {}
        from lint_rules.workspace.dependents.index import dependents_of

        self.dependents = {}
        for path in dependents_of(self.files, self.options, self.contents):
            with suppress(UsageError):  # which the next question meets again
                if is_excluded(path, self.finder):
                    continue
            if settings := self._sound_settings(path):
                self.dependents[path] = settings
        return self.dependents

    def run_on(self, path: str, content: bytes | str) -> Result:
        """Checks one of the files as if it held `content`."""
        self.contents[path] = content
        return self.conclude(self._outcomes_on(path, content, self._find_dependents()))

    def outcome(self, path: str, content: bytes | str | None) -> Outcome:
        return self._outcomes_on(path, content, ())[0]

    def _outcomes_on(
        self, path: str, content: bytes | str | None, others: Iterable[str]
    ) -> list[Outcome]:
        """No later check sees `content`, which may never be saved."""
        tasks = [
            task_for(file, self.finder.for_file(file), self.options, self.examine)
            for file in (path, *others)
        ]
        self.workspace.set_text(path, content)
        try:
            return list(map(self.workspace.check, tasks))
        finally:
            self.workspace.set_text(path, None)

    def conclude(self, outcomes: Iterable[Outcome]) -> Result:
        result = Result()
        result.errors += sorted(set(self.refused))
        by_baseline: dict[str | None, dict[str, list[Finding]]] = {}
        found: dict[str, list[Finding]] = {}
        for path, (findings, gave_up), _, error in sorted(outcomes, key=attrgetter("path")):
            if gave_up:
                result.gave_up[path] = gave_up
            if error:
                result.errors.append(f"{shown(path)}: {error}")
            else:
                found[path] = findings if path in self.files else self._relevance.narrowed(findings)
        for path, findings in self._revised(found).items():
            if path not in self.files and not (findings := self._relevance.narrowed(findings)):
                continue  # before its baseline is read
            if (baseline := self._baseline_of(path)) or findings:
                by_baseline.setdefault(baseline, {})[path] = findings
        for baseline, sharing in by_baseline.items():
            self._gather(sharing, baseline, result)
        result.findings.sort(key=_place)
        result.tolerated = sum(not self.fails(finding) for finding in result.findings)
        return result

    def _revised(self, found: dict[str, list[Finding]]) -> dict[str, list[Finding]]:
        """As the rest of the project and the settings have them."""
        answered = self._answered(found)

        def revise(path: str, findings: list[Finding]) -> list[Finding]:
            revised = (answered.get(finding, finding) for finding in findings)
            return [self.settings_of(path).rated(finding) for finding in revised if finding.message]

        return {path: findings and revise(path, findings) for path, findings in found.items()}

    def _answered(self, found: dict[str, list[Finding]]) -> dict[Finding, Finding]:
        """What other files make of the tentative findings. One without a message is withdrawn."""
        tentative: dict[str, list[Finding]] = {}
        for finding in chain(*found.values()):
            is_importable = finding.span.cell is None  # nothing imports a notebook
            if is_importable and (finding.is_tentative or finding.unless_forked):
                tentative.setdefault(finding.span.path, []).append(finding)
        if not tentative:
            return {}
        from lint_rules.workspace.withdrawal import answered

        files, texts = self.files | self.dependents, self.workspace.texts | self.contents
        return answered(tentative, files, self.options, texts)

    def _gather(self, found: dict[str, list[Finding]], file: str | None, result: Result) -> None:
        codes = {path: self.settings_of(path).codes_for(path)[0] for path in found}
        findings = []
        for finding in chain(*found.values()):
            if finding.code in codes[finding.span.path]:
                findings.append(finding)
            else:
                result.strict_extra += self._is_shown(finding) and self._relevance.holds(finding)
        findings = _one_for_each_unreadable_file(findings)
        options = self.options
        if file and (options.count_stale or options.update_baseline or options.prune_baseline):
            checked = {path: codes[path] for path in found if path in self.files}
            self._review_baseline(file, findings, checked, result)
        new = self._baselines[file].new_among(findings) if file else findings
        new = list(filter(self._relevance.holds, new))
        result.baselined += sum(map(self._relevance.holds, findings)) - len(new)
        result.findings += filter(self._is_shown, new)
        result.hidden += sum(not self._is_shown(finding) for finding in new)

    def _is_shown(self, finding: Finding) -> bool:
        return finding.severity == "error" or not self.settings_of(finding.span.path).hides_warnings

    def _review_baseline(
        self, file: str, findings: list[Finding], checked: "Checked", result: Result
    ) -> None:
        """Counts the entries whose findings are surely gone, or drops them."""
        baseline = self._baselines[file]
        unmatched = baseline.unmatched(findings, checked)
        kept = set(self._maybe_unfixed(baseline, unmatched, result)) if unmatched else set()
        stale = sum(count for entry, count in unmatched.items() if entry not in kept)
        if self.options.update_baseline:
            self._baselines[file] = baseline.rewrite(
                lambda now: now.updated(findings, checked, kept)
            )
        elif self.options.prune_baseline and stale:
            self._baselines[file] = baseline.rewrite(
                lambda now: now.pruned(findings, checked, kept)
            )
            result.pruned += stale
        else:
            result.stale += stale

    def _maybe_unfixed(
        self, baseline: "Baseline", entries: Iterable["Entry"], result: Result
    ) -> Iterator["Entry"]:
        """Those whose finding may be there still, though it is not reported."""
        from lint_rules.workspace.stale import StaleCheck

        stale_check = StaleCheck(self.contents)
        paths = {baseline.name_of(path): path for path in self.files}
        warnings = {}
        for entry in sorted(listed for listed in entries if listed.file in paths):
            path = paths[entry.file]
            task = task_for(path, self.files[path], self.options)
            if obstacle := stale_check.obstacle(task, entry.code, entry.symbol):
                kept = f"{shown(path)} was not fully checked, and keeps its baseline entries"
                warnings[path] = f"{kept}: {obstacle}"
                yield entry
        result.warnings += warnings.values()


def _one_for_each_unreadable_file(findings: list[Finding]) -> list[Finding]:
    """An LW001 that points to a base's unreadable file adds nothing to that file's own."""
    own = (
        finding
        for finding in findings
        if finding.code == UNREADABLE and not finding.unreadable_import
    )
    told = {finding.span.path for finding in own}
    return [finding for finding in findings if finding.unreadable_import not in told]


def _place(finding: Finding) -> tuple[str, int, int, int, str, str]:
    span = finding.span
    return span.path, span.cell or 0, span.row, span.column, finding.code, finding.message
