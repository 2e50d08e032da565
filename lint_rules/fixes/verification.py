"""Fix and check again: a fix is kept only if it cures its finding and causes no other."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lint_rules.finding import Finding
from lint_rules.fixes import FixError, Refused, child
from lint_rules.fixes.document import Patch
from lint_rules.fixes.notebook import open_document
from lint_rules.fixes.snippets import Cutter, Snippet

Recheck = Callable[[bytes], list[Finding]]  # the file's findings, were it to hold these bytes
_Tally = Counter[tuple[str, str, str]]


class Fixed(NamedTuple):
    content: bytes
    fixed: int
    refused: dict[Finding, str]  # the remaining findings whose fix was tried, with the reason
    error: str | None = None


class _Version(NamedTuple):
    content: bytes
    findings: list[Finding]
    failures: list[Finding]  # those of every rule, whether or not the user is told of them

    def improves_on(self, old: "_Version", wanted: _Tally) -> bool:
        pairs = (old.findings, self.findings), (old.failures, self.failures)
        return all(_tally(after) + wanted <= _tally(before) for before, after in pairs)


class _Change(NamedTuple):
    finding: Finding
    patches: list[Patch]


def fix_file(
    path: str, content: bytes, recheck: Recheck, *, unsafe: bool, audit: Recheck | None = None
) -> Fixed:
    """Fixes `content` until no fix is left that would be kept.

    `audit` gives what `recheck` does, and what selection, comments and a baseline keep from it.
    """

    def examine(candidate: bytes) -> _Version:
        findings = recheck(candidate)
        return _Version(candidate, findings, audit(candidate) if audit else findings)

    first = version = examine(content)
    refused: dict[Finding, str] = {}  # in this version: the same fix may work once another is in
    once_refused: set[tuple[str, str, str]] = set()  # in any version; these are tried last
    try:
        while untried := [
            finding
            for finding in version.findings
            if finding.is_fixable(unsafe) and finding not in refused
        ]:
            attempt = _Round(path, version, examine)
            attempt.run(
                [finding for finding in untried if finding.identity not in once_refused] or untried
            )
            once_refused.update(finding.identity for finding in attempt.refused)
            refused = refused | attempt.refused if attempt.result is version else {}
            version = attempt.result
    except FixError as error:
        return Fixed(content, 0, {}, str(error))
    return Fixed(version.content, len(first.findings) - len(version.findings), refused)


class _Round:
    """Tries fixes of different statements all at once, and in halves only when that fails."""

    def __init__(self, path: str, start: _Version, examine: Callable[[bytes], _Version]) -> None:
        self.result = start
        self.refused: dict[Finding, str] = {}
        self._examine = examine
        self._kept: list[Patch] = []
        self._document = open_document(path, start.content)
        self._cutter = Cutter(self._document)

    def run(self, findings: list[Finding]) -> None:
        changes: list[_Change] = []
        taken: list[Snippet] = []
        for finding in findings:
            assert finding.fix
            try:
                snippets = self._cutter.snippets(finding.fix.edits)
                # A fix that overlaps another waits for the next round.
                if not any(snippet.overlaps(other) for snippet in snippets for other in taken):
                    changes.append(_Change(finding, list(self._patches(snippets))))
                    taken += snippets
            except Refused as refusal:
                self.refused[finding] = str(refusal)
        if changes:
            self._try(changes)

    def _patches(self, snippets: list[Snippet]) -> Iterator[Patch]:
        for snippet in snippets:
            yield from self._document.patches(snippet.indexes.start, *child.rewrite(snippet))

    def _try(self, changes: list[_Change]) -> None:
        patches = self._kept + [patch for change in changes for patch in change.patches]
        wanted, cured = _tally([change.finding for change in changes]), None
        try:
            result = self._examine(self._document.patched(patches))
        except Refused as refusal:
            why = str(refusal)
        else:
            if result.improves_on(self.result, wanted):
                self.result, self._kept = result, patches
                return
            cured = bool(wanted & (_tally(self.result.findings) - _tally(result.findings)))
            new = sorted(
                {code for code, *_ in _tally(result.failures) - _tally(self.result.failures)}
            )
            why = f"it would bring about {', '.join(new)}" if new else "it would not be cured"
        if len(changes) == 1 or cured is False:
            self.refused |= dict.fromkeys((change.finding for change in changes), why)
            return
        self._try(changes[: len(changes) // 2])
        self._try(changes[len(changes) // 2 :])


def _tally(findings: list[Finding]) -> _Tally:
    return Counter(finding.identity for finding in findings)
