"""The findings that a project has accepted for now, recorded without their places."""

import json
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from functools import lru_cache
from typing import Any, NamedTuple, Self

from lint_rules.finding import UNREADABLE, Finding
from lint_rules.syntax.text import Unreadable, read_bytes
from lint_rules.workspace.files.locking import locked
from lint_rules.workspace.files.writing import replace_file
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.folders import with_slashes

VERSION = 2  # version 1 is the same without `severity`

Checked = Mapping[str, frozenset[str]]  # the codes that were looked for in each file


class Entry(NamedTuple):
    file: str  # from the baseline's folder, with forward slashes
    code: str
    symbol: str
    subject: str
    severity: str = ""  # without one, it hides both

    @property
    def unrated(self) -> "Entry":
        return self._replace(severity="")


# The entries that can hide a finding of each severity, the closest first.
_HIDDEN_BY = {"error": ("error", ""), "warning": ("warning", "", "error")}


class Baseline:
    def __init__(self, path: str, counts: Counter[Entry] | None = None) -> None:
        self.path = os.path.abspath(path)
        self.counts = counts or Counter()
        self._folder = os.path.join(os.path.dirname(self.path), "")

    @classmethod
    def load(cls, path: str) -> Self:
        if not os.path.lexists(path):
            advice = "create it with `--update-baseline`"
            raise UsageError(f"{path}: there is no such baseline: {advice}")
        try:
            return cls(path, _parse(read_bytes(path)))
        except Unreadable as error:
            raise UsageError(f"{path}: cannot use this baseline: {error.cause}") from error
        except (ValueError, RecursionError) as error:
            advice = "Restore it, or delete it and run `--update-baseline`"
            raise UsageError(f"{path}: this baseline is damaged: {error}. {advice}") from error

    def new_among(self, findings: Sequence[Finding]) -> list[Finding]:
        """It takes no longer for a larger baseline, as flake8 asks once for each file."""
        return self._match(findings)[1]

    def _match(self, findings: Sequence[Finding]) -> tuple[Counter[Entry], list[Finding]]:
        """The entries that hide a finding, and the findings that none hides."""
        used: Counter[Entry] = Counter()
        new = []
        for index, finding in sorted(enumerate(findings), key=lambda pair: pair[1].severity):
            own = self._entry(finding)  # errors come first, as fewer entries can hide them
            hiders = (own._replace(severity=severity) for severity in _HIDDEN_BY[own.severity])
            if hider := next((entry for entry in hiders if used[entry] < self.counts[entry]), None):
                used[hider] += 1
            elif not self._knows_cause(finding):
                new.append(index)
        return used, [findings[index] for index in sorted(new)]

    def unmatched(self, findings: Sequence[Finding], checked: Checked) -> Counter[Entry]:
        """The recorded findings that this run has looked for and not met, with any severity."""
        recorded: Counter[Entry] = Counter()
        for entry in self._judged(findings, checked):
            recorded[entry.unrated] += self.counts[entry]
        return recorded - Counter(self._entry(finding).unrated for finding in findings)

    def rewrite(self, change: Callable[[Self], Self]) -> Self:
        """Changes the file as it is by now: other runs may have, since this one read it."""
        try:
            os.makedirs(self._folder, exist_ok=True)
            with locked(self.path):
                latest = self.load(self.path) if os.path.lexists(self.path) else self
                latest = change(latest)
                latest.save()
        except FileExistsError as error:
            advice = f"if no other update is running, delete {error.filename}"
            raise UsageError(f"{self.path}: cannot write the baseline: {advice}") from error
        except OSError as error:
            raise UsageError(f"{self.path}: cannot write the baseline: {error.strerror}") from error
        return latest

    def updated(
        self, findings: Sequence[Finding], checked: Checked, kept: Set[Entry] = frozenset()
    ) -> Self:
        """With these findings, the entries that this run did not judge, and those to be `kept`."""
        judged = {entry for entry in self._judged(findings, checked) if entry.unrated not in kept}
        old = Counter({entry: count for entry, count in self.counts.items() if entry not in judged})
        new = type(self)(self.path, old).new_among(findings)
        return type(self)(self.path, old + Counter(map(self._entry, new)))

    def pruned(
        self, findings: Sequence[Finding], checked: Checked, kept: Set[Entry] = frozenset()
    ) -> Self:
        """Without what is `unmatched`, unless it is to be `kept`. No severity changes."""
        stale, counts = self.unmatched(findings, checked), self.counts.copy()
        for entry, unused in sorted((counts - self._match(findings)[0]).items()):
            dropped = 0 if entry.unrated in kept else min(unused, stale[entry.unrated])
            counts[entry] -= dropped
            stale[entry.unrated] -= dropped
        return type(self)(self.path, +counts)

    def save(self) -> None:
        """One entry a line, sorted, so that diffs stay small."""
        records = [_record(entry, count) for entry, count in sorted(self.counts.items())]
        lines = ",".join(f"\n    {json.dumps(record, ensure_ascii=False)}" for record in records)
        listing = f"[{lines}\n  ]" if records else "[]"
        text = f'{{\n  "version": {VERSION},\n  "findings": {listing}\n}}\n'
        try:
            # An undecodable byte of a name becomes the JSON escape that reads back as the same.
            replace_file(self.path, text.encode(errors="backslashreplace"), precious=True)
        except OSError as error:
            raise UsageError(f"{self.path}: cannot write the baseline: {error.strerror}") from error

    def _judged(self, findings: Sequence[Finding], checked: Checked) -> set[Entry]:
        """The entries that this run would have met if they held, and those of deleted files."""
        codes = {self.name_of(path): checked[path] for path in checked}
        for finding in findings:
            # The file's other findings may well be there still.
            if finding.code == UNREADABLE and finding.span.path in checked:
                codes[self.name_of(finding.span.path)] = frozenset([UNREADABLE])
        unchecked = {entry.file for entry in self.counts} - codes.keys()
        gone = {file for file in unchecked if _is_gone(os.path.join(self._folder, file))}
        return {
            entry
            for entry in self.counts
            if entry.file in gone or entry.code in codes.get(entry.file, ())
        }

    def _entry(self, finding: Finding) -> Entry:
        return Entry(self.name_of(finding.span.path), *finding.identity, finding.severity)

    def _knows_cause(self, finding: Finding) -> bool:
        """An LW001 for a base's file is left out beside that file's own, and so never recorded."""
        if not (path := finding.unreadable_import):
            return False
        entry = Entry(self.name_of(path), UNREADABLE, "", "")
        severities = _HIDDEN_BY[finding.severity]
        return any(self.counts[entry._replace(severity=severity)] for severity in severities)

    def name_of(self, path: str) -> str:
        if path.startswith(self._folder):
            return with_slashes(path.removeprefix(self._folder))
        folder, name = os.path.split(path)  # either path may have come through a symbolic link
        real = os.path.join(os.path.realpath(folder), name)
        try:
            return with_slashes(os.path.relpath(real, os.path.realpath(self._folder)))
        except ValueError as error:
            problem = f"a baseline must be on the same drive as {path}"
            raise UsageError(f"{self.path}: {problem}") from error


def _record(entry: Entry, count: int) -> dict[str, str | int]:
    record = {**entry._asdict(), "count": count}
    if not entry.severity:
        del record["severity"]
    return record


def _is_gone(path: str) -> bool:
    """A file in a folder that may not be entered can still be there."""
    try:
        os.lstat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError | ValueError)
    return False


@lru_cache(maxsize=4)
def _parse(content: bytes) -> Counter[Entry]:
    return _counts(_document(content))


def _document(content: bytes) -> Any:
    if b"\n<<<<<<< " in b"\n" + content:
        raise ValueError("it holds an unresolved merge conflict")
    if not content.strip():
        raise ValueError("it is empty")
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON ({error})") from error
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError(f"it needs a `version`, which is a number from 1 to {VERSION}")
    if version > VERSION:
        ours = f"this lintwrap reads version {VERSION}"
        raise Unreadable("", f"it has version {version}, and {ours}: upgrade lintwrap")
    return document


def _counts(document: Any) -> Counter[Entry]:
    _check_fields(document, {"version": int, "findings": list}, "it")
    counts: Counter[Entry] = Counter()
    for number, record in enumerate(document["findings"], 1):
        if isinstance(record, dict):
            record.setdefault("severity", "")
        _check_fields(record, dict.fromkeys(Entry._fields, str) | {"count": int}, f"entry {number}")
        if record["severity"] not in _HIDDEN_BY["warning"]:
            raise ValueError(f'entry {number} has a `severity` other than "error" or "warning"')
        if record["count"] < 1:
            raise ValueError(f"entry {number} has a `count` below 1")
        entry = Entry(*(record[field] for field in Entry._fields))
        counts[entry] = max(counts[entry], record["count"])  # a merge may have kept two lines
    return counts


def _check_fields(record: Any, fields: Mapping[str, type], owner: str) -> None:
    for field, kind in fields.items():
        if not isinstance(record, dict) or type(record.get(field)) is not kind:
            described = {int: "a whole number", str: "a string", list: "a list"}[kind]
            raise ValueError(f"{owner} needs `{field}`, as {described}")
    if unknown := record.keys() - fields.keys():  # an update would lose it
        raise ValueError(f"{owner} has the unknown key `{min(unknown)}`")
