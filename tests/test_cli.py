import json
import os
import subprocess
import sys
import time

import pytest
from driving import (
    HARMLESS_MIXIN,
    HEALTHY,
    STATE,
    STRICT,
    USES_MIXIN,
    before_each_file,
    codes,
    files,
    git,
    places,
)
from samples import MIXIN, WRAPPER, notebook

import lint_rules

COMMAND = os.path.join(os.path.dirname(sys.executable), "lintwrap")


def test_findings_go_to_stdout_and_the_summary_to_stderr(lintwrap, write):
    write({"b.py": WRAPPER, "a.py": STATE, "fine.py": HEALTHY})
    run = lintwrap("check")
    assert [(file, code) for file, _, _, code in places(run.stdout)] == [
        ("a.py", "LW401"),
        ("b.py", "LW101"),
    ]
    assert run.returncode == 1
    assert "2 findings." in run.stderr
    assert "2 findings" not in run.stdout


def test_a_healthy_project_exits_0(lintwrap, write):
    write({"a.py": HEALTHY})
    run = lintwrap("check")
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "All checks passed!\n")


def test_exit_zero_and_quiet(lintwrap, write):
    write({"a.py": WRAPPER})
    run = lintwrap("check", "--exit-zero", "--quiet")
    assert (run.returncode, codes(run), run.stderr) == (0, ["LW101"], "")


def test_no_files_is_a_warning_and_a_valid_report(lintwrap):
    run = lintwrap("check", "--output-format=json")
    assert (run.returncode, json.loads(run.stdout)) == (0, [])
    assert "no Python files" in run.stderr


def test_version_and_running_as_a_module(lintwrap, tool, write):
    write({"a.py": WRAPPER})
    assert lintwrap("--version").stdout == f"lintwrap {lint_rules.__version__}\n"
    assert codes(tool("python", "-m", "lint_rules", "check")) == ["LW101"]


def test_paths_may_stand_on_both_sides_of_an_option(lintwrap, write):
    write({"a.py": WRAPPER, "b.py": WRAPPER, "c.py": WRAPPER})
    assert files(lintwrap("check", "b.py", "--no-cache", "a.py", "./b.py")) == ["a.py", "b.py"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage: lintwrap"),
        (["check", "gone.py"], "gone.py: No such file"),
        (["check", "--stirct"], "did you mean `--strict`?"),
        (["check", "--select=LW777"], "`LW777` is not a rule's code"),
        (["check", "--select="], "at least one code"),
        (["check", "--ignore=lw101"], "did you mean `LW101`?"),
        (["check", "--extend-select=getattr-recursion"], "did you mean `LW101`?"),
        (["check", "--jobs=0"], "from 1 up"),
        (["check", "--exclude=[a"], "`[a` is not a valid pattern"),
        (["check", "--config=gone.toml"], "gone.toml: cannot read"),
        (["check", "--config=a.toml", "--isolated"], "cannot be combined"),
        (["check", "--update-baseline"], "add --baseline FILE"),
        (["check", "--update-baseline", "--fix"], "cannot be combined"),
        (["check", "--baseline=gone.json"], "gone.json"),
        (["check", "--output-file=a.py/report"], "cannot write a.py/report"),
        (["check", "-", "a.py"], "stdin cannot be checked together with a.py"),
        (["rule", "getattr-recurson"], "did you mean `getattr-recursion`?"),
        (["rule", "LW101", "LW102"], "unexpected argument `LW102`"),
    ],
)
def test_wrong_usage_exits_2_and_says_why(lintwrap, write, arguments, message):
    write({"a.py": WRAPPER})
    run = lintwrap(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


def test_rule_lists_the_rules_and_prints_a_page_by_code_or_name(lintwrap):
    listed = {line.split()[0]: line for line in lintwrap("rule").stdout.splitlines()}
    assert "getattr-recursion" in listed["LW101"]
    assert "--strict" in listed["LW901"]
    page = lintwrap("rule", "LW101").stdout
    assert "RecursionError" in page
    assert page == lintwrap("rule", "getattr-recursion").stdout == lintwrap("rule", "lw101").stdout


def test_the_summary_counts_what_strict_would_add(lintwrap, write):
    write(
        {
            "a.py": STRICT,
            "b.py": STRICT.replace("name):", "name):  # noqa").replace(
                "(name)\n", "(name)  # noqa\n"
            ),
        }
    )
    run = lintwrap("check")
    assert (run.returncode, run.stdout) == (0, "")
    assert "`--strict` would add 1 finding." in run.stderr
    strict = lintwrap("check", "--strict")
    assert codes(strict) == ["LW902"]
    assert "would add" not in strict.stderr


def test_statistics_and_output_file(lintwrap, write, tmp_path):
    write({"a.py": WRAPPER, "b.py": WRAPPER})
    assert lintwrap("check", "--statistics").stdout.split() == ["2", "LW101", "getattr-recursion"]
    run = lintwrap("check", "--output-format=json", "--output-file=reports/lint.json")
    assert (run.returncode, run.stdout) == (1, "")
    assert len(json.loads((tmp_path / "reports/lint.json").read_text())) == 2


def test_verbose_shows_the_settings_and_the_analyses_that_gave_up(lintwrap, write, tmp_path):
    write({"a.py": WRAPPER, "lintwrap.toml": "select = ['LW101']"})
    env = before_each_file(tmp_path, "return checker.FileResult([], ['too many steps'])")
    run = lintwrap("check", "--verbose", env=env)
    assert all(
        part in run.stderr
        for part in ("lintwrap.toml", "rules: LW001, LW101\n", "a.py: gave up: too many")
    )
    assert "too many steps" not in lintwrap("check", env=env).stderr


def test_unused_suppressions_are_reported_when_selected(lintwrap, write):
    write(
        {
            "a.py": "x = 1  # noqa: LW101\n",
            "b.py": WRAPPER.replace("name)\n", "name)  # noqa: LW101\n"),
        }
    )
    assert codes(lintwrap("check")) == []
    assert places(lintwrap("check", "--extend-select=LW002").stdout) == [("a.py", 1, 16, "LW002")]


def test_an_internal_error_costs_one_file(lintwrap, write, tmp_path):
    write({"a.py": WRAPPER, "b.py": WRAPPER, "c.py": WRAPPER})
    time.sleep(0.05)  # files newer than this are not cached
    run = lintwrap(
        "check", "--exit-zero", env=before_each_file(tmp_path, "assert path != 'b.py', 'oops'")
    )
    assert run.returncode == 2
    assert [place[0] for place in places(run.stdout)] == ["a.py", "c.py"]
    assert "error: b.py: internal error, please report it: AssertionError: oops" in run.stderr
    assert "Traceback" not in run.stderr
    assert files(lintwrap("check")) == ["a.py", "b.py", "c.py"]


def test_an_unreadable_base_is_reported_once(lintwrap, write):
    write({"a.py": USES_MIXIN, "mixins.py": MIXIN.encode("utf-16")})
    assert places(lintwrap("check").stdout) == [("mixins.py", 1, 1, "LW001")]
    assert codes(lintwrap("check", "a.py")) == ["LW001"]


def test_stdin_stands_for_the_named_file(lintwrap, write):
    write({"pkg/mixins.py": MIXIN, "pkg/a.py": HEALTHY})
    assert places(lintwrap("check", "-", stdin=WRAPPER).stdout) == [("-", 6, 24, "LW101")]
    run = lintwrap("check", "--stdin-filename", "pkg/a.py", stdin=USES_MIXIN)
    assert [(file, code) for file, _, _, code in places(run.stdout)] == [("pkg/a.py", "LW301")]
    assert codes(lintwrap("check", "pkg/a.py")) == []


def test_stdin_may_be_a_notebook(lintwrap):
    run = lintwrap(
        "check",
        "--stdin-filename=a.ipynb",
        "--output-format=json",
        stdin=notebook("1", WRAPPER).decode(),
    )
    assert [(finding["code"], finding["cell"]) for finding in json.loads(run.stdout)] == [
        ("LW101", 2)
    ]


def test_fixing_stdin_prints_the_text_and_leaves_the_file(lintwrap, write, tmp_path):
    write({"a.py": WRAPPER})
    run = lintwrap(
        "check",
        "--fix",
        "--stdin-filename=a.py",
        stdin=WRAPPER.replace("\n", "\r\n").encode(),
        text=False,
    )
    assert run.returncode == 0
    assert b"raise AttributeError(name)\r\n" in run.stdout
    assert (tmp_path / "a.py").read_text() == WRAPPER
    assert lintwrap("check", "--fix", "-", stdin=HEALTHY).stdout == HEALTHY
    assert (
        lintwrap("check", "--diff", "--stdin-filename=a.py", stdin=WRAPPER).stdout
        == lintwrap("check", "--diff").stdout
    )


def test_stdin_that_is_excluded_or_broken_comes_back_unchanged(lintwrap):
    run = lintwrap("check", "--fix", "--force-exclude", "--stdin-filename=dist/a.py", stdin=WRAPPER)
    assert (run.returncode, run.stdout) == (0, WRAPPER)
    broken = WRAPPER.replace("name)\n", "name\n")
    run = lintwrap("check", "--fix", "-", stdin=broken)
    assert (run.returncode, run.stdout) == (1, broken)
    assert "LW001" in run.stderr


def test_only_the_files_asked_for_are_fixed(lintwrap, write, tmp_path):
    child = "from base import Wrapper\n\nclass Child(Wrapper):\n    pass\n"
    write({"base.py": WRAPPER, "a.py": child + STATE})
    run = lintwrap("check", "--fix", "a.py")
    assert (run.returncode, run.stdout) == (0, "")
    assert "1 fixed, 0 remaining" in run.stderr
    assert (tmp_path / "base.py").read_text() == WRAPPER
    assert files(lintwrap("check")) == ["base.py"]


def test_unsafe_fixes_need_their_flag(lintwrap, write):
    write({"mixins.py": MIXIN, "a.py": USES_MIXIN})
    assert codes(lintwrap("check", "--fix")) == ["LW301"]
    assert codes(lintwrap("check", "--unsafe-fixes")) == ["LW301"]
    assert codes(lintwrap("check", "--fix", "--unsafe-fixes")) == []


def test_diff_is_a_patch_and_writes_nothing(lintwrap, write, tmp_path):
    write({"a.py": WRAPPER, "pkg/b.py": STATE})
    git(tmp_path, "init")
    run = lintwrap("check", "--diff", "--fix")
    assert (run.returncode, (tmp_path / "a.py").read_text()) == (1, WRAPPER)
    write({"fixes.patch": run.stdout.encode()})
    git(tmp_path, "apply", "fixes.patch")
    assert codes(lintwrap("check")) == []
    assert lintwrap("check", "--diff").returncode == 0


def test_a_file_that_cannot_be_fixed_is_named_and_the_others_are_fixed(lintwrap, write, tmp_path):
    write({"a.py": WRAPPER, "b.py": WRAPPER})
    (tmp_path / "a.py").chmod(0o444)
    run = lintwrap("check", "--fix")
    assert run.returncode == 2
    assert "a.py was not fixed: it is read-only" in run.stderr
    assert [place[0] for place in places(run.stdout)] == ["a.py"]


def test_the_baseline_in_the_settings_hides_old_findings_from_reports_and_fixes(
    lintwrap, write, tmp_path
):
    write({"pkg/a.py": WRAPPER, "lintwrap.toml": "baseline = 'known.json'"})
    run = lintwrap("check", "--update-baseline", cwd="pkg")
    assert (run.returncode, run.stdout, (tmp_path / "known.json").exists()) == (0, "", True)
    write({"pkg/a.py": WRAPPER + STATE})
    assert codes(lintwrap("check")) == ["LW401"]
    assert lintwrap("check", "--fix").returncode == 0
    assert codes(lintwrap("check", "--isolated")) == ["LW101"]


def test_the_cache_spares_the_work_until_a_file_or_a_setting_changes(
    lintwrap, tool, write, tmp_path
):
    write({"mixins.py": MIXIN, "a.py": USES_MIXIN})
    time.sleep(0.05)
    assert lintwrap("check", "--no-cache").returncode == 1
    assert not (tmp_path / ".lintwrap_cache").exists()
    first = tool("lintwrap", "check", "a.py")
    assert (
        lintwrap("check", "a.py", env=before_each_file(tmp_path, "raise ValueError")).stdout
        == first.stdout
    )
    write({"lintwrap.toml": "per-file-ignores = {'a.py' = ['LW3']}"})
    assert codes(lintwrap("check", "a.py")) == []
    write({"lintwrap.toml": "", "mixins.py": HARMLESS_MIXIN})
    assert codes(lintwrap("check", "a.py")) == []


@pytest.mark.parametrize(
    "arguments", [["check", "--quiet"], ["check", "--quiet", "--diff"], ["rule"]]
)
def test_a_closed_pipe_ends_quietly(write, tmp_path, arguments):
    write({"a.py": WRAPPER})
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([COMMAND, *arguments], cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (int("check" in arguments), b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_report_that_cannot_be_written_is_an_error(write, tmp_path):
    write({"a.py": WRAPPER})
    with open("/dev/full", "w") as full:
        run = subprocess.run(
            [COMMAND, "check"], cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (run.returncode, run.stderr) == (
        2,
        "error: cannot write the output: No space left on device\n",
    )


def test_a_plain_check_imports_nothing_heavy(lintwrap, tool, write):
    def imported(run):
        return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}

    write({"a.py": WRAPPER, "pyproject.toml": "[project]\nname = 'a'\n"})
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    ours = imported(lintwrap("check", "a.py", env=env)) - imported(
        tool("python", "-c", "import _colorize", env=env)  # which argparse needs from Python 3.14
    )
    assert "lint_rules.frontends.cli.main" in ours
    heavy = """astroid dataclasses difflib hashlib inspect libcst logging multiprocessing pathlib
        pathspec rich shutil subprocess tempfile"""
    assert ours.isdisjoint(heavy.split())
