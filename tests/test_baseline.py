import json
import os
from pathlib import Path

import pytest
from samples import finding

from lint_rules.workspace.baseline import Baseline
from lint_rules.workspace.files import locking
from lint_rules.workspace.settings.errors import UsageError

VERSION_1 = Path(__file__).parent / "data" / "baseline-v1.json"
CODES = frozenset({"LW001", "LW101", "LW401"})
ENTRY = {"file": "a.py", "code": "LW101", "symbol": "A", "subject": "x", "count": 1}


@pytest.fixture
def a(write):
    return str(write({"a.py": ""}) / "a.py")


@pytest.fixture
def b(write):
    return str(write({"b.py": ""}) / "b.py")


@pytest.fixture
def record(tmp_path):
    """A baseline of these findings, saved and loaded again."""

    def saved(*findings):
        path = str(tmp_path / "baseline.json")
        Baseline(path).updated(findings, {}).save()
        return Baseline.load(path)

    return saved


def listed(baseline):
    return sorted((entry.file, entry.code) for entry in baseline.counts.elements())


def filtered(baseline, findings, checked):
    """The new findings, the number of known ones, and the number of those that are gone."""
    new = baseline.new_among(findings)
    return new, len(findings) - len(new), baseline.unmatched(findings, checked).total()


def test_version_1_is_still_read_and_what_is_not_checked_is_written_alike(write):
    root = write({"lint/baseline.json": VERSION_1.read_bytes()})
    write({"lint/src/wrapper.py": "", "café.py": ""})
    wrapper = finding(root / "lint/src/wrapper.py", symbol="Wrapper", subject="wrapped")
    findings = [
        wrapper,
        finding(root / "café.py", code="LW401", symbol="Model", subject="lock"),
        wrapper,
    ]
    baseline = Baseline.load(str(root / "lint/baseline.json"))
    assert filtered(baseline, findings, {}) == ([], 3, 0)
    baseline.updated(findings, {}).save()
    written = (root / "lint/baseline.json").read_bytes()
    assert written == VERSION_1.read_bytes().replace(b'"version": 1', b'"version": 2')


@pytest.mark.parametrize(
    ("recorded", "found", "new"),
    [
        (["warning"], ["error"], ["error"]),
        (["error"], ["warning"], []),
        ([None], ["error"], []),
        ([None], ["warning"], []),
        (["warning", "error"], ["warning", "error"], []),
        (["error"], ["warning", "error"], ["warning"]),
        (["warning", None], ["error", "error"], ["error"]),
    ],
)
def test_an_entry_hides_nothing_more_severe_than_itself(write, a, recorded, found, new):
    entries = [ENTRY | ({"severity": each} if each else {}) for each in recorded]
    path = write({"b.json": json.dumps({"version": 2, "findings": entries})}) / "b.json"
    findings = [finding(a, symbol="A", subject="x")._replace(severity=each) for each in found]
    left, _, stale = filtered(Baseline.load(str(path)), findings, {a: CODES})
    assert ([each.severity for each in left], stale) == (new, 0)


def test_a_moved_finding_is_known_and_any_other_is_new(record, a, b):
    known = finding(a, 1, symbol="A", subject="x")
    moved = finding(a, 50, symbol="A", subject="x", message="reworded")
    others = [
        known,
        known._replace(symbol="B"),
        known._replace(subject="y"),
        known._replace(code="LW401"),
    ]
    others.append(finding(b, 1, symbol="A", subject="x"))
    assert filtered(record(known), [moved, *others], {a: CODES, b: CODES}) == (others, 1, 0)


def test_only_what_was_checked_or_is_gone_can_be_stale(record, a, b):
    baseline = record(finding(a), finding(a), finding(a, code="LW901"), finding(b))
    assert filtered(baseline, [finding(a)], {a: CODES}) == ([], 1, 1)
    os.remove(b)
    assert filtered(baseline, [finding(a)], {a: CODES}) == ([], 1, 2)


def test_a_partial_update_keeps_the_rest(record, a, b, tmp_path):
    baseline = record(
        finding(a), finding(a, code="LW901"), finding(b), finding(tmp_path / "gone.py")
    )
    updated = baseline.updated([finding(a, code="LW401")], {a: CODES})
    assert listed(updated) == [("a.py", "LW401"), ("a.py", "LW901"), ("b.py", "LW101")]


def test_a_file_that_cannot_be_read_keeps_its_entries(record, a):
    baseline, unreadable = record(finding(a)), finding(a, code="LW001")
    assert filtered(baseline, [unreadable], {a: CODES}) == ([unreadable], 0, 0)
    assert listed(baseline.updated([unreadable], {a: CODES})) == [
        ("a.py", "LW001"),
        ("a.py", "LW101"),
    ]


def test_odd_file_names_are_read_back(record, tmp_path):
    odd = finding(tmp_path / 'a "\n\udcff.py')
    assert filtered(record(odd), [odd], {})[:2] == ([], 1)


def test_a_project_reached_through_a_link(write):
    root = write({"real/a.py": ""})
    (root / "link").symlink_to("real")
    baseline = Baseline(str(root / "link/baseline.json")).updated([finding(root / "real/a.py")], {})
    assert listed(baseline) == [("a.py", "LW101")]


def test_saving_keeps_a_link_and_the_mode(write, a):
    root = write({"target.json": ""})
    (root / "target.json").chmod(0o640)
    (root / "link.json").symlink_to("target.json")
    Baseline(str(root / "link.json")).save()
    assert json.loads((root / "target.json").read_text()) == {"version": 2, "findings": []}
    assert (root / "target.json").stat().st_mode & 0o777 == 0o640


def test_a_failed_write_leaves_the_old_file(record, a, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    baseline = record(finding(a))
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(UsageError, match="No space left"):
        baseline.updated([], {a: CODES}).save()
    assert Baseline.load(baseline.path).counts == baseline.counts
    assert sorted(os.listdir(tmp_path)) == ["a.py", "baseline.json"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b'{"version": 1, "findings": [', "line 1 column 29"),
        (b"{\n<<<<<<< HEAD\n", "merge conflict"),
        (b'"\xff"', "byte 0xff"),
        ([], "needs a `version`"),
        ({"version": 3}, "upgrade lintwrap"),
        ({"version": 1}, "needs `findings`"),
        ({"version": 1, "findings": [ENTRY, 3]}, "entry 2 needs `file`"),
        ({"version": 1, "findings": [ENTRY | {"count": True}]}, "entry 1 needs `count`"),
        ({"version": 1, "findings": [ENTRY | {"count": 0}]}, "below 1"),
        ({"version": 2, "findings": [ENTRY | {"severity": "note"}]}, "has a `severity` other"),
        ({"version": 1, "findings": [ENTRY | {"why": ""}]}, "unknown key `why`"),
    ],
)
def test_a_damaged_baseline_is_an_error(write, content, cause):
    path = (
        write({"b.json": content if isinstance(content, bytes) else json.dumps(content)}) / "b.json"
    )
    with pytest.raises(UsageError, match=rf"b\.json: .*{cause}"):
        Baseline.load(str(path))


def test_a_missing_baseline_says_how_to_make_one(tmp_path):
    with pytest.raises(UsageError, match="--update-baseline"):
        Baseline.load(str(tmp_path / "missing.json"))


def test_an_update_keeps_what_another_has_recorded_meanwhile(record, a, b):
    first, second = record(), record()
    first.rewrite(lambda now: now.updated([finding(a)], {a: CODES}))
    second.rewrite(lambda now: now.updated([finding(b)], {b: CODES}))
    assert listed(Baseline.load(first.path)) == [("a.py", "LW101"), ("b.py", "LW101")]


def test_a_lock_that_stays_is_named_and_not_broken(record, a, tmp_path, monkeypatch):
    baseline, lock = record(), tmp_path / "baseline.json.lock"
    lock.touch()
    monkeypatch.setattr(locking, "PATIENCE", 0)
    with pytest.raises(UsageError, match=r"delete .*baseline\.json\.lock"):
        baseline.rewrite(lambda now: now.updated([finding(a)], {}))
    assert lock.exists() and not Baseline.load(baseline.path).counts
