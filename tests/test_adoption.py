"""`severity`, `fail-on`, and the flags that look past a baseline or prune it."""

import json
from xml.etree import ElementTree

import pytest
from driving import HEALTHY, STATE, USES_MIXIN, before_each_file, codes, files, parsed
from samples import LOCKED_JOB, MIXIN, WRAPPER, notebook, valid_sarif

from lint_rules import UsageError, check_paths, check_source

RAISED = 'severity = { LW101 = "error" }\n'
LOWERED = 'severity = { LW401 = "warning" }\n'
BASELINE = 'baseline = "known.json"\n'


@pytest.fixture
def project(write):
    """A warning, LW101, and an error, LW401. Both have a safe fix."""
    return write({"wrapper.py": WRAPPER, "state.py": STATE, "lintwrap.toml": ""})


@pytest.fixture
def severities(lintwrap):
    def run(*arguments, **options):
        found = parsed(lintwrap("check", "--output-format=json", *arguments, **options))
        return {finding["filename"]: finding["severity"] for finding in found}

    return run


def entries(root):
    listed = json.loads((root / "known.json").read_bytes())["findings"]
    return [(entry["file"], entry.get("severity"), entry["count"]) for entry in listed]


@pytest.mark.parametrize(
    ("table", "of_wrapper", "of_state"),
    [
        ("", "warning", "error"),
        ('LW101 = "error"', "error", "error"),
        ('LW4 = "warning"', "warning", "warning"),
        ('LW101 = "error", LW = "warning"', "error", "warning"),
        ('LW = "warning", LW101 = "error"', "error", "warning"),
        ('LW = "error", ALL = "warning", LW40 = "warning"', "error", "warning"),
    ],
)
def test_the_longer_selector_gives_the_severity(
    severities, project, write, table, of_wrapper, of_state
):
    write({"lintwrap.toml": f"severity = {{ {table} }}"})
    assert severities() == {"wrapper.py": of_wrapper, "state.py": of_state}


def test_the_last_step_names_the_setting_and_keeps_the_reason(project, write):
    error, warning = check_paths(project)
    write({"lintwrap.toml": 'severity = { LW1 = "error", LW401 = "error" }'})
    unchanged, raised = check_paths(project)
    assert unchanged == error
    assert raised.steps[:-1] == warning.steps[:-1]
    assert raised.steps[-1].message == (
        "error: the `severity` setting says so for LW1; by default it is a warning, as "
        "it fails only if someone else copies it"
    )
    assert check_source(WRAPPER, project / "wrapper.py") == [raised]


def test_a_finding_without_steps_gets_one(write):
    settings = 'severity = { LW001 = "warning" }'
    [finding] = check_paths(write({"a.py": b"\xff", "lintwrap.toml": settings}))
    assert [step.message for step in finding.steps] == [
        "warning: the `severity` setting says so for LW001"
    ]


def test_every_format_has_the_severity_that_was_set(lintwrap, project, write):
    write({"lintwrap.toml": LOWERED})

    def report(name):
        return lintwrap("check", "state.py", f"--output-format={name}").stdout

    assert "= warning: the `severity` setting" in report("full")
    assert "= error" not in report("full")
    assert report("github").startswith("::warning ")
    assert json.loads(report("gitlab"))[0]["severity"] == "minor"
    assert valid_sarif(report("sarif"))["results"][0]["level"] == "warning"
    assert "= warning: " in ElementTree.fromstring(report("junit")).find(".//failure").text
    assert "def test_" in report("pytest")


def test_severity_holds_for_stdin_and_notebooks(severities, write):
    write({"lintwrap.toml": RAISED, "study.ipynb": notebook(WRAPPER)})
    assert severities() == {"study.ipynb": "error"}
    assert severities("--stdin-filename=new.py", stdin=WRAPPER) == {"new.py": "error"}


def test_settings_amend_the_severities_that_they_extend_and_no_others(severities, write):
    base = 'severity = { LW101 = "error", LW401 = "warning" }'
    write({"lintwrap.toml": base, "own/lintwrap.toml": ""})
    write({"more/lintwrap.toml": 'extend = "../lintwrap.toml"\nseverity = { LW4 = "error" }'})
    for folder in ".", "own", "more":
        write({f"{folder}/wrapper.py": WRAPPER, f"{folder}/state.py": STATE})
    errors = {file for file, severity in severities().items() if severity == "error"}
    assert errors == {"wrapper.py", "own/state.py", "more/wrapper.py", "more/state.py"}


def test_a_new_severity_holds_for_cached_results(severities, project, write):
    assert severities()["wrapper.py"] == "warning"
    write({"lintwrap.toml": RAISED})
    assert severities()["wrapper.py"] == "error"
    write({"lintwrap.toml": ""})
    assert severities()["wrapper.py"] == "warning"


@pytest.mark.parametrize("flag", ["--fix", "--add-noqa"])
def test_min_severity_goes_by_the_severity_that_was_set(lintwrap, tool, project, write, flag):
    table = 'severity = { LW101 = "error", LW401 = "warning" }'
    write({"lintwrap.toml": f'{table}\nmin-severity = "error"\nfail-on = "error"'})
    assert codes(lintwrap("check")) == codes(tool("flake8", "--select=LW")) == ["LW101"]
    assert lintwrap("check", flag).returncode == 0
    assert (project / "wrapper.py").read_text() != WRAPPER
    assert (project / "state.py").read_text() == STATE


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ('fail-on = "errors"', '`fail-on` must be "warning" or "error", not \'errors\''),
        ("fail-on = true", '`fail-on` must be "warning" or "error"'),
        ('severity = "error"', 'such as { LW403 = "error" }'),
        ('severity = { LW101 = "fatal" }', '`severity.LW101` must be "warning" or "error"'),
        ('severity = { LW101 = ["error"] }', '`severity.LW101` must be "warning" or "error"'),
        ('severity = { LW101 = "off" }', "list them under `ignore`"),
        ('severity = { lw101 = "error" }', "did you mean `LW101`?"),
        ('severity = { getattr-recursion = "error" }', "did you mean `LW101`?"),
        ('fail_on = "error"', "did you mean `fail-on`?"),
    ],
)
def test_a_wrong_value_is_an_error_that_names_the_right_ones(
    lintwrap, project, write, setting, words
):
    write({"lintwrap.toml": setting})
    run = lintwrap("check")
    assert (run.returncode, run.stdout) == (2, "")
    assert words in run.stderr
    with pytest.raises(UsageError):
        check_paths(project)


def test_verbose_names_a_severity_for_no_selected_rule(lintwrap, project, write):
    write({"lintwrap.toml": 'severity = { LW9 = "error", LW101 = "error" }\nfail-on = "error"'})
    told = lintwrap("check", "--verbose").stderr
    assert "  severity: LW101 = error\n" in told
    assert "  fail on: error\n" in told
    assert told.count("no selected rule") == told.count("no selected rule matches `LW9`") == 1
    assert "no selected rule" not in lintwrap("check", "--verbose", "--strict").stderr


@pytest.mark.parametrize(
    ("settings", "flags", "status"),
    [
        ("", [], 1),
        ("", ["--fail-on=error"], 0),
        ('fail-on = "error"', [], 0),
        ('fail-on = "error"', ["--fail-on=warning"], 1),
        ('extend = "base.toml"', [], 0),
        (RAISED, ["--fail-on=error"], 1),
    ],
)
def test_fail_on_decides_the_status_and_hides_nothing(lintwrap, write, settings, flags, status):
    write({"a.py": WRAPPER, "lintwrap.toml": settings, "base.toml": 'fail-on = "error"'})
    for run in lintwrap("check", *flags), lintwrap("check", "-", *flags, stdin=WRAPPER):
        assert (run.returncode, codes(run)) == (status, ["LW101"])
        assert ("`fail-on` lets 1 warning pass" in run.stderr) == (status == 0)
    patch = lintwrap("check", "--diff", *flags)
    assert (patch.returncode, "+++ " in patch.stdout) == (status, True)


def test_fail_on_error_fails_on_an_error_and_on_an_unreadable_file(lintwrap, project, write):
    write({"broken.py": b"\xff"})
    for path in ".", "state.py", "broken.py":
        assert lintwrap("check", "--fail-on=error", path).returncode == 1


def test_each_file_fails_by_its_own_settings(lintwrap, write):
    write({"old/lintwrap.toml": 'fail-on = "error"', "old/a.py": WRAPPER, "new/a.py": HEALTHY})
    assert lintwrap("check").returncode == 0
    write({"new/a.py": WRAPPER})
    assert lintwrap("check").returncode == 1


def test_a_patch_for_warnings_alone_passes_beside_an_error_that_it_leaves(lintwrap, write):
    write({"a.py": WRAPPER, "b.py": USES_MIXIN, "mixins.py": MIXIN})
    assert lintwrap("check", "--diff", "--fail-on=error").returncode == 0
    assert lintwrap("check", "--diff", "--fail-on=error", "--unsafe-fixes").returncode == 1


def test_warnings_that_pass_are_still_fixed(lintwrap, project):
    assert lintwrap("check", "--fix", "--fail-on=error").returncode == 0
    assert codes(lintwrap("check")) == []


@pytest.fixture
def known(lintwrap, project, write):
    write({"lintwrap.toml": BASELINE})
    assert lintwrap("check", "--update-baseline").returncode == 0
    return project


def test_a_baseline_goes_by_the_severity_that_was_set(lintwrap, known, write):
    write({"lintwrap.toml": BASELINE + RAISED})
    run = lintwrap("check")
    assert (codes(run), "stale" in run.stderr) == (["LW101"], False)
    assert codes(lintwrap("check", "--prune-baseline")) == ["LW101"]
    assert entries(known) == [("state.py", "error", 1), ("wrapper.py", "warning", 1)]
    assert lintwrap("check", "--update-baseline").returncode == 0
    assert entries(known) == [("state.py", "error", 1), ("wrapper.py", "error", 1)]
    write({"lintwrap.toml": BASELINE + LOWERED})
    assert codes(lintwrap("check")) == []


def test_no_baseline_shows_everything_and_reads_none(lintwrap, known, write):
    assert codes(lintwrap("check")) == check_paths(known) == []
    write({"known.json": "damaged"})
    for flags in [], ["--baseline=known.json"]:
        run = lintwrap("check", "--no-baseline", *flags)
        assert (codes(run), "baseline" in run.stderr) == (["LW401", "LW101"], False)
    assert len(check_paths(known, no_baseline=True)) == 2
    assert len(check_source(STATE, known / "state.py", no_baseline=True)) == 1
    assert lintwrap("check", "--no-baseline", "-o", "known.json").returncode == 2


def test_no_baseline_lets_known_findings_be_fixed(lintwrap, known):
    assert "2 fixed" in lintwrap("check", "--no-baseline", "--fix").stderr
    assert "2 stale" in lintwrap("check").stderr


def test_pruning_drops_stale_entries_and_reports_new_findings(lintwrap, known, write):
    write({"wrapper.py": HEALTHY, "new.py": WRAPPER})
    run = lintwrap("check", "--prune-baseline")
    assert (run.returncode, files(run)) == (1, ["new.py"])
    assert "Dropped 1 stale finding from the baseline." in run.stderr
    assert entries(known) == [("state.py", "error", 1)]
    (known / "state.py").unlink()
    assert lintwrap("check", "--prune-baseline", "--quiet", "wrapper.py").returncode == 0
    assert entries(known) == []


def test_pruning_lowers_a_count_and_keeps_the_entry_that_is_in_use(lintwrap, known, write):
    stored = json.loads((known / "known.json").read_bytes())
    error = stored["findings"][0]
    stored["findings"] = [error | {"count": 3}, error | {"severity": "warning"}]
    write({"known.json": json.dumps(stored)})
    assert "Dropped 3 stale" in lintwrap("check", "--prune-baseline", "state.py").stderr
    assert entries(known) == [("state.py", "error", 1)]


@pytest.mark.parametrize(
    "flags", [["state.py"], ["--ignore=LW101"], ["--exclude=wrapper.py"]], ids=str
)
def test_pruning_leaves_what_the_run_leaves_out(lintwrap, known, write, flags):
    stored = json.dumps(json.loads((known / "known.json").read_bytes()))
    write({"wrapper.py": HEALTHY, "known.json": stored})
    assert "Dropped 0 stale" in lintwrap("check", "--prune-baseline", *flags).stderr
    assert (known / "known.json").read_text() == stored


def test_pruning_keeps_the_entries_that_may_still_hold(lintwrap, known, write, tmp_path):
    before = entries(known)
    assert lintwrap("check", "--prune-baseline", "--min-severity=error").returncode == 0
    failing = before_each_file(tmp_path, "assert path != 'wrapper.py'")
    assert lintwrap("check", "--prune-baseline", "--no-cache", env=failing).returncode == 2
    write({"wrapper.py": HEALTHY + "def (:\n"})
    assert "keeps its baseline entries" in lintwrap("check", "--prune-baseline").stderr
    assert entries(known) == before


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--prune-baseline"], "--prune-baseline needs a file"),
        (["--prune-baseline", "--baseline=none.json"], "there is no such baseline"),
        (["--prune-baseline", "--update-baseline"], "cannot be combined"),
        (["--prune-baseline", "--diff"], "cannot be combined"),
        (["--no-baseline", "--update-baseline"], "cannot be combined"),
        (["--fail-on=never"], "choose from"),
    ],
)
def test_wrong_usage(lintwrap, project, flags, words):
    run = lintwrap("check", *flags)
    assert (run.returncode, words in run.stderr) == (2, True)


def test_what_the_settings_declare_holds_under_flake8(lintwrap, tool, write):
    code = """
        from multiprocessing import Process
        from acme.jobs import enqueue

        def run():
            enqueue(payload=lambda: 1)
            Process(target=lambda: 1).start()
    """
    write({"run.py": code, "model.py": LOCKED_JOB})
    assert codes(tool("flake8", "--select=LW")) == ["LW601"]
    sinks = 'sinks = { "acme.jobs.enqueue" = { arguments = ["payload", 1], by = "pickle" } }'
    write({"lintwrap.toml": f'start-method = "fork"\npicklable = ["model"]\n{sinks}'})
    assert codes(tool("flake8", "--select=LW")) == codes(lintwrap("check")) == ["LW411", "LW414"]
