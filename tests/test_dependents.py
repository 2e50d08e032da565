"""`--with-dependents`: the findings of other files that have a step in a named one."""

import json
import os
from pathlib import Path

import pytest
from driving import STATE, USES_MIXIN, before_each_file, codes, files, git, parsed
from hostile import READABLE, UNREADABLE
from samples import JOB, LOCKED_JOB, MIXIN, SENDS, WAYS_TO_A_JOB, WRAPPER, notebook

from lint_rules import check_paths, check_source

FIXTURES = Path(__file__).parent / "fixtures"
SENDER = SENDS.format("from app.model import Job", "Job()")
FLAGS = ("check", "--with-dependents", "--output-format=concise")
LAMBDA = (
    "\n\ndef other(pool: Pool):\n    with Pool() as pool:\n        pool.map(lambda n: n, [1])\n"
)


@pytest.fixture(autouse=True)
def settled(monkeypatch):
    """So that the cache trusts files which have just been written."""
    monkeypatch.setattr("lint_rules.workspace.cache._FINE_TICK", 0)


@pytest.fixture
def project(write):
    sources = {"app/__init__.py": "", "app/model.py": LOCKED_JOB, "app/run.py": SENDER}
    return write(sources | {"lintwrap.toml": ""})


@pytest.mark.parametrize("way", WAYS_TO_A_JOB)
def test_a_new_lock_is_reported_where_it_is_sent_whatever_the_cache_holds(
    lintwrap, project, write, way
):
    write(WAYS_TO_A_JOB[way] | {"app/model.py": JOB})
    assert files(lintwrap("check")) == files(lintwrap(*FLAGS, "app/model.py")) == []
    write({"app/model.py": LOCKED_JOB})
    assert files(lintwrap("check", "app/model.py")) == []
    edited, again = lintwrap(*FLAGS, "app/model.py"), lintwrap(*FLAGS, "app/model.py")
    assert (edited.returncode, files(edited), codes(edited)) == (1, ["app/run.py"], ["LW601"])
    assert edited.stdout == again.stdout == lintwrap(*FLAGS, "--no-cache", "app/model.py").stdout
    for cached in (project / ".lintwrap_cache").iterdir():
        cached.write_text("damaged")
    assert lintwrap(*FLAGS, "app/model.py").stdout == edited.stdout


def test_the_index_follows_files_that_are_edited_added_and_deleted(lintwrap, project, write):
    write({"app/run.py": SENDS.format("", "1")})
    assert files(lintwrap(*FLAGS, "app/model.py")) == []
    write({"app/run.py": SENDER, "more.py": SENDER})
    assert files(lintwrap(*FLAGS, "app/model.py")) == ["app/run.py", "more.py"]
    (project / "app/run.py").unlink()
    assert files(lintwrap(*FLAGS, "app/model.py")) == ["more.py"]


def test_only_findings_with_a_step_in_a_named_file_are_reported(lintwrap, project, write):
    write({"app/run.py": SENDER + LAMBDA + WRAPPER, "app/other.py": STATE})
    assert len(files(lintwrap("check"))) == 4
    run = lintwrap(*FLAGS, "app/model.py")
    assert (codes(run), "job.lock" in run.stdout) == (["LW601"], True)


def test_files_that_do_not_use_the_named_ones_are_not_checked(lintwrap, project, write, tmp_path):
    write({"app/imports.py": "from app.model import Job\n"})
    write({"app/unrelated.py": SENDS.format("", "1")})
    env = before_each_file(tmp_path, "assert path in ('model.py', 'run.py'), path")
    run = lintwrap(*FLAGS, "--verbose", "app/model.py", env=env)
    assert files(run) == ["app/run.py"]
    assert "1 other file may depend on them" in run.stderr


def test_a_file_that_is_named_too_is_reported_once(lintwrap, project):
    assert files(lintwrap(*FLAGS, "app/model.py", "app/run.py")) == ["app/run.py"]
    assert files(lintwrap(*FLAGS)) == ["app/run.py"]


def test_the_working_folder_and_links_do_not_matter(lintwrap, project):
    assert files(lintwrap(*FLAGS, "model.py", cwd="app")) == ["run.py"]
    (project / "link.py").symlink_to(project / "app/run.py")
    assert files(lintwrap(*FLAGS, "app/model.py", "app/run.py")) == ["app/run.py"]


@pytest.mark.parametrize(
    "change",
    [
        {"lintwrap.toml": 'extend-exclude = ["run.py"]'},
        {"lintwrap.toml": 'per-file-ignores = { "run.py" = ["LW6"] }'},
        {"lintwrap.toml": 'severity = { LW6 = "warning" }\nmin-severity = "error"'},
        {".gitignore": "run.py"},
        {"app/run.py": "# lintwrap: ignore-file[LW601]\n" + SENDER},
        {"app/run.py": SENDER.replace("def run():", "def run(:")},
        {"app/run.py": SENDER.encode("utf-16")},
    ],
    ids=["excluded", "ignored", "hidden", "untracked", "comment", "syntax error", "unreadable"],
)
def test_a_dependent_that_a_whole_check_would_not_blame_passes(lintwrap, project, write, change):
    write(change)
    run = lintwrap(*FLAGS, "app/model.py")
    assert (run.returncode, run.stdout) == (0, "")


def test_a_name_is_followed_through_an_excluded_file(lintwrap, project, write):
    write(WAYS_TO_A_JOB["subclass"] | {"lintwrap.toml": 'extend-exclude = ["between.py"]'})
    assert files(lintwrap(*FLAGS, "--force-exclude", "app/model.py")) == ["app/run.py"]


def test_each_project_of_a_repository_is_a_dependent_under_its_own_settings(
    lintwrap, write, tmp_path
):
    git(tmp_path, "init")
    write({"core/lintwrap.toml": "", "core/app/__init__.py": "", "core/app/model.py": LOCKED_JOB})
    settings = 'src = ["../core"]\nseverity = { LW601 = "warning" }\nfail-on = "error"'
    write({"tool/lintwrap.toml": settings, "tool/run.py": SENDER})
    write({"template/lintwrap.toml": "{{ broken", "template/a.py": STATE})
    run = lintwrap(*FLAGS, "core/app/model.py")
    assert (run.returncode, files(run)) == (0, ["tool/run.py"])
    write({"tool/lintwrap.toml": "stirct = true"})
    run = lintwrap(*FLAGS, "core/app/model.py")
    assert (run.returncode, "tool/lintwrap.toml: unknown key" in run.stderr) == (2, True)


@pytest.mark.parametrize("flags", [[], ["--isolated"]])
def test_files_in_no_project(lintwrap, project, flags):
    (project / "lintwrap.toml").unlink()
    assert files(lintwrap(*FLAGS, *flags, "app/model.py")) == ["app/run.py"]


def test_a_declared_sink_far_from_the_value(lintwrap, project, write):
    sinks = 'sinks = { "queues.enqueue" = { arguments = [0], by = "pickle" } }'
    call = "from queues import enqueue\nfrom app.between import make\n\nenqueue(make())\n"
    write(WAYS_TO_A_JOB["factory"] | {"app/run.py": call})
    assert files(lintwrap(*FLAGS, "app/model.py")) == []
    write({"lintwrap.toml": sinks})
    assert files(lintwrap(*FLAGS, "app/model.py")) == ["app/run.py"]


def test_a_notebook_is_a_dependent(lintwrap, project, write):
    write({"study.ipynb": notebook("%time 1", SENDER), "app/run.py": ""})
    [finding] = parsed(lintwrap(*FLAGS, "--output-format=json", "app/model.py"))
    assert (finding["filename"], finding["cell"]) == ("study.ipynb", 2)


def test_an_unsaved_text_stands_for_the_named_file(lintwrap, project, write):
    path = write({"app/model.py": JOB}) / "app/model.py"
    run = lintwrap(*FLAGS, "--stdin-filename", path, stdin=LOCKED_JOB)
    assert files(run) == ["app/run.py"]
    [finding] = check_source(LOCKED_JOB, path, with_dependents=True)
    assert finding.span.path == str(project / "app/run.py")
    assert check_paths(path, with_dependents=True) == files(lintwrap(*FLAGS, path)) == []


def test_proof_tests_and_statistics_take_in_dependents(lintwrap, write):
    write({"mixins.py": MIXIN, "uses.py": USES_MIXIN, "lintwrap.toml": ""})
    assert "def test_" in lintwrap(*FLAGS, "--output-format=pytest", "mixins.py").stdout
    assert "LW301" in lintwrap(*FLAGS, "--statistics", "mixins.py").stdout


@pytest.mark.parametrize("flag", ["--fix", "--add-noqa", "--diff"])
def test_only_named_files_are_changed(lintwrap, write, flag):
    root = write({"mixins.py": MIXIN + STATE, "uses.py": USES_MIXIN + STATE, "lintwrap.toml": ""})
    run = lintwrap(*FLAGS, "--unsafe-fixes", flag, "mixins.py")
    assert run.returncode == 1
    assert (root / "uses.py").read_text() == USES_MIXIN + STATE
    if flag == "--diff":
        assert ("mixins.py" in run.stdout, "uses.py" in run.stdout) == (True, False)
    else:
        assert (codes(run), "fixable" in run.stderr) == (["LW301"], False)
        assert (root / "mixins.py").read_text() != MIXIN + STATE


def test_a_baseline_hides_a_dependents_finding_and_keeps_its_other_entries(
    lintwrap, project, write
):
    write({"lintwrap.toml": 'baseline = "known.json"', "app/run.py": SENDER + WRAPPER})
    lintwrap("check", "--update-baseline")
    stored = (project / "known.json").read_bytes()
    for flags in [], ["--prune-baseline"], ["--update-baseline"]:
        run = lintwrap(*FLAGS, *flags, "app/model.py")
        assert (run.returncode, "lists" in run.stderr) == (0, False)
        assert (project / "known.json").read_bytes() == stored
    assert "hides 1 known finding" in lintwrap(*FLAGS, "app/model.py").stderr
    assert codes(lintwrap(*FLAGS, "--no-baseline", "app/model.py")) == ["LW601"]


def test_an_entry_for_another_cause_in_the_same_function_hides_no_new_one(lintwrap, project, write):
    twins = SENDER + "        pool.map(print, [lambda: 1])\n"
    write({"lintwrap.toml": 'baseline = "known.json"', "app/run.py": twins, "app/model.py": JOB})
    lintwrap("check", "--update-baseline")
    write({"app/model.py": LOCKED_JOB})
    assert "job.lock" in lintwrap(*FLAGS, "app/model.py").stdout
    assert lintwrap(*FLAGS, "--update-baseline", "app/model.py").returncode == 0
    [entry] = json.loads((project / "known.json").read_bytes())["findings"]
    assert (entry["count"], lintwrap("check").returncode) == (2, 0)


@pytest.mark.parametrize(
    "folder",
    [path for path in sorted(FIXTURES.glob("*/bad_*")) if path.is_dir()],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_it_gives_what_a_whole_check_gives_with_a_step_in_the_file(folder, monkeypatch):
    monkeypatch.chdir(folder)
    whole = check_paths(".", isolated=True)
    # Such a step shows another class's hook, as a reason to expect a copy. It is no cause.
    whole = [f for f in whole if not (f.code == "LW411" and "_a_hook" in folder.name)]
    causes = {(f.span, step.span.path) for f in whole for step in f.steps if step.span}
    for named in {path for span, path in causes if path != span.path}:
        if os.path.commonpath([named, folder]) == str(folder):
            found = check_paths(named, isolated=True, with_dependents=True)
            expected = {span for span, path in causes if path == named}
            expected |= {finding.span for finding in whole if finding.span.path == named}
            assert {finding.span for finding in found} == expected


@pytest.mark.parametrize("case", [*UNREADABLE, *READABLE])
def test_no_other_file_of_the_project_keeps_the_index_from_being_made(
    lintwrap, project, write, case
):
    write({f"other/{name}": text for name, text in (UNREADABLE | READABLE)[case].items()})
    assert files(lintwrap(*FLAGS, "--no-cache", "app/model.py")) == ["app/run.py"]
