import os
import random
import time
from types import SimpleNamespace

import pytest
from samples import finding

from lint_rules.finding import Edit, Fix, Span, Step
from lint_rules.rules.checking import FileResult
from lint_rules.semantic.files import probe_key, stamp
from lint_rules.workspace import cache as cache_module
from lint_rules.workspace import cache_file
from lint_rules.workspace.cache import Cache

SPAN = Span("/é\udcff.py", 1, 2, 3, 4, 5)
FIX = Fix("guard", True, (Edit("prepend", SPAN, "pass"),))
VERDICT = FileResult(
    [finding(steps=(Step("a"), Step("b", SPAN, True)), fix=FIX, excerpt=("x\n",)), finding()],
    ["limit"],
)


class Project:
    """Files named by single letters, and runs that check some of them."""

    def __init__(self, root):
        self.root = root
        self.folder = root / ".lintwrap_cache"
        for name in "abcdef":
            self.edit(name)

    def path(self, name):
        return str(self.root / f"{name}.py")

    def edit(self, name):
        with open(self.path(name), "a") as file:
            file.write("#")

    def open(self, fingerprint="settings"):
        return Cache(str(self.root), fingerprint)

    def check(self, cache, names, **needs):
        graph = {self.path(name): set(map(self.path, others)) for name, others in needs.items()}
        cache.learn(graph, {key: stamp(key) for key in set().union(*graph.values())})
        for name in names:
            cache.put(self.path(name), stamp(self.path(name)), VERDICT)
        return cache

    def run(self, names, **needs):
        self.check(self.open(), names, **needs).save()

    def cached(self, fingerprint="settings", count=0):
        (cache := self.open(fingerprint)).expect(count)
        return "".join(name for name in "abcdef" if cache.get(self.path(name)))


def set_clock(monkeypatch, nanoseconds):
    monkeypatch.setattr(cache_module, "time", SimpleNamespace(time_ns=lambda: nanoseconds))


@pytest.fixture
def project(tmp_path, monkeypatch):
    set_clock(monkeypatch, time.time_ns() + 10**15)  # so that no file counts as just written
    return Project(tmp_path)


def test_a_verdict_comes_back_whole(project):
    project.run("a")
    assert repr(project.open().get(project.path("a"))) == repr(VERDICT)


def test_an_edit_outdates_all_that_lead_to_it(project):
    project.run("abcde", a="b", b="c", c="bf", d="e", e="d")
    project.edit("f")
    assert project.cached() == "de"


def test_a_module_that_appears(project):
    cache, probe = project.open(), probe_key(str(project.root), "g")
    cache.learn({project.path("a"): {probe}}, {probe: stamp(probe)})
    project.check(cache, "ab").save()
    assert project.cached() == "ab"
    project.edit("g")
    assert project.cached() == "b"


def test_a_later_run_does_not_refresh_an_earlier_verdict(project):
    project.run("ad", a="c")
    project.edit("c")
    project.run("bc", b="c")
    assert project.cached() == "bcd"


def test_the_graphs_of_workers_are_merged(project):
    cache = project.check(project.open(), "a", a="c", c="e")
    project.check(cache, "b", b="c", c="f").save()
    project.edit("e")
    assert "a" not in project.cached()


def test_a_file_edited_between_two_workers_reads(project):
    cache = project.check(project.open(), "a", a="c")
    project.edit("c")
    project.check(cache, "bd", b="c").save()
    assert project.cached() == "d"


def test_a_dependency_without_a_stamp_is_not_trusted(project):
    cache = project.open()
    cache.learn({project.path("a"): {project.path("c")}}, {})
    project.check(cache, "ab").save()
    assert project.cached() == "b"


@pytest.mark.parametrize(
    ("written", "age", "cached"),
    [
        (10**18 + 1, 10**6, ""),
        (10**18 + 1, 10**9, "a"),
        (10**18, 10**9, ""),
        (10**18, 3 * 10**9, "a"),
    ],
)
def test_a_file_written_within_a_tick_of_the_clock_is_not_trusted(
    project, monkeypatch, written, age, cached
):
    os.utime(project.path("a"), ns=(written, written))
    set_clock(monkeypatch, written + age)
    project.run("a")
    assert project.cached() == cached


def test_other_settings_and_another_lintwrap_start_afresh(project, monkeypatch):
    project.run("a")
    assert (project.cached(), project.cached("other settings")) == ("a", "")
    monkeypatch.setattr(cache_file, "identity", lambda: "another")
    assert project.cached() == ""


def test_the_identity_follows_every_file_of_the_package(write, monkeypatch):
    root = write({"package/workspace/cache_file.py": "", "package/models/classes/flax.json": "{}"})
    monkeypatch.setattr(cache_file, "__file__", str(root / "package/workspace/cache_file.py"))
    before = cache_file.identity.__wrapped__()
    write({"package/workspace/__pycache__/cache_file.pyc": ""})
    assert cache_file.identity.__wrapped__() == before
    write({"package/models/classes/flax.json": "{ }"})
    assert cache_file.identity.__wrapped__() != before


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda old: old[:-9],
        lambda old: old.replace(b"LW101", b"LW102"),
        lambda _: b"\x80\x04\xff\n[]",
    ],
)
def test_a_damaged_cache_is_empty_and_heals(project, damage):
    project.run("a")
    [file] = project.folder.glob("*.jsonl")
    file.write_bytes(damage(file.read_bytes()))
    assert project.cached() == ""
    project.run("b")
    assert project.cached() == "b"


def test_a_folder_that_cannot_be_written(project):
    project.folder.write_text("a file is in the way")
    project.run("a")
    assert project.cached() == ""


def test_of_two_runs_at_once_the_last_to_finish_is_kept(project):
    slow = project.check(project.open(), "ad", a="c")
    project.edit("c")
    project.run("b", b="c")
    slow.save()
    assert project.cached() == "d"


def test_old_settings_are_dropped_and_other_files_are_not(project, write):
    write({".lintwrap_cache/notes.txt": ""})
    for number in range(cache_file.MAX_FILES + 5):
        project.check(project.open(str(number)), "a").save()
    assert len(list(project.folder.glob("*.jsonl"))) == cache_file.MAX_FILES
    assert project.cached(str(number)) == "a"
    assert (project.folder / "notes.txt").exists()


@pytest.mark.parametrize("counts", [[0], [6], [0, 6]], ids=["small runs", "whole runs", "both"])
def test_any_history_keeps_exactly_the_current_verdicts_in_bounded_space(
    project, monkeypatch, counts
):
    monkeypatch.setattr(cache_module, "_SLACK", 0)
    chance = random.Random(1)
    rests_on = {}
    for _ in range(200):
        edited = chance.choice("abcdef")
        project.edit(edited)
        rests_on = {name: needed for name, needed in rests_on.items() if edited not in needed}
        name, base, further = chance.sample("abcdef", 3)
        (cache := project.open()).expect(chance.choice(counts))
        project.check(cache, name, **{name: base, base: further, further: base}).save()
        rests_on[name] = {name, base, further}
        assert project.cached(count=chance.choice(counts)) == "".join(sorted(rests_on))
    [file] = project.folder.glob("*.jsonl")
    assert len(file.read_bytes().splitlines()) < 80
