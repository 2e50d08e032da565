"""`lintwrap audit`: what it prints, which files it reads, and that it has one answer."""

import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from driving import codes, parsed

JOBS = """\
import multiprocessing
import pickle
import sqlite3


def work(n):
    return n


def start():
    multiprocessing.Process(target=work, args=(sqlite3.connect(""),)).start()
    with multiprocessing.Pool() as pool:
        pool.map(work, [1, 2])


def save(value):
    return pickle.dumps(value), pickle.dumps(lambda: 1)
"""
LISTING = """\
jobs.py:11  multiprocessing.Process(...)  needs-fork  it gets a connection (LW601)
jobs.py:13  pool.map(...)                 ok
jobs.py:17  pickle.dumps(...)             unknown     `value` is a parameter of a public function
jobs.py:17  pickle.dumps(...)             fails       it gets a lambda (LW414)
"""
SAFE = "import pickle\n\npickle.dumps([1])\n"
READS_GLOBAL = """\
from multiprocessing import Pool

SCALE = 1


def work(n):
    return int(n * SCALE)


def main():
    global SCALE
    SCALE = 2
    with Pool() as pool:
        pool.map(work, [1])
"""
UNGUARDED = """\
from multiprocessing import Pool

with Pool() as pool:
    pool.map(len, ["a"])
"""
PRIVATE = """\
import pickle


def _save(value):
    return pickle.dumps(value)


_save(1)
"""


@pytest.fixture
def audit(lintwrap):
    return lambda *words, **more: parsed(lintwrap("audit", "--output-format=json", *words, **more))


def verdicts(calls):
    return [call["verdict"] for call in calls]


def notebook(*cells):
    listed = [{"cell_type": "code", "source": cell, "metadata": {}} for cell in cells]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def test_it_lists_each_call_and_exits_0(write, lintwrap):
    write({"jobs.py": JOBS})
    run = lintwrap("audit")
    assert (run.stdout, run.returncode) == (LISTING, 0)
    assert run.stderr == "4 calls: 1 ok, 1 fails, 1 needs fork, 1 unknown.\n"
    assert lintwrap("audit", "--quiet").stderr == ""


def test_json_has_the_documented_fields(write, audit):
    write({"jobs.py": JOBS})
    assert audit()[:2] == [
        {
            "filename": "jobs.py",
            "location": {"row": 11, "column": 5},
            "call": "multiprocessing.Process(...)",
            "by": "spawn",
            "verdict": "needs-fork",
            "reason": "it gets a connection",
            "code": "LW601",
        },
        {
            "filename": "jobs.py",
            "location": {"row": 13, "column": 9},
            "call": "pool.map(...)",
            "by": "multiprocessing",
            "verdict": "ok",
            "reason": None,
            "code": None,
        },
    ]


def test_only_filters_the_list_and_not_the_summary(write, audit, lintwrap):
    write({"jobs.py": JOBS})
    for verdict in "fails", "needs-fork", "ok", "unknown":
        assert verdicts(audit("--only", verdict)) == [verdict]
    assert verdicts(audit("--only=ok", "--only=fails")) == ["ok", "fails"]
    assert lintwrap("audit", "--only=ok").stderr.startswith("4 calls: ")


def test_a_project_without_calls_has_an_empty_list(write, audit, lintwrap):
    assert "no Python files" in lintwrap("audit").stderr
    write({"a.py": "size = 1\n"})
    assert (audit(), lintwrap("audit").stderr) == ([], "0 calls.\n")


@pytest.mark.parametrize(
    ("word", "told"),
    [
        ("--only=fine", "needs-fork"),
        ("--output-format=sarif", "json"),
        ("--start-method=thread", "forkserver"),
        ("--fix", "--fix"),
        ("missing.py", "missing.py"),
    ],
)
def test_a_wrong_argument_exits_2(word, told, lintwrap):
    run = lintwrap("audit", word)
    assert (run.returncode, run.stdout) == (2, "")
    assert told in run.stderr


def test_it_chooses_files_as_check_does(write, audit):
    settings = '[tool.lintwrap]\nexclude = ["old"]\n'
    write({"pyproject.toml": settings, "a.py": SAFE, "b.py": SAFE, "old/c.py": SAFE})

    def files(*words, **more):
        return [Path(call["filename"]).name for call in audit(*words, **more)]

    assert files() == ["a.py", "b.py"]
    assert files("b.py", "old/c.py") == ["b.py", "c.py"]
    assert files("--force-exclude", "b.py", "old/c.py") == ["b.py"]
    assert files("--extend-exclude=a.py") == ["b.py"]
    assert files("--exclude=a.py") == ["b.py", "c.py"]
    assert files("--isolated") == ["a.py", "b.py", "c.py"]
    assert files("--stdin-filename=new.py", stdin=PRIVATE) == ["new.py"]


def test_stdin_is_audited_as_a_file_is(audit):
    assert verdicts(audit("-", stdin=PRIVATE)) == ["ok"]
    assert verdicts(audit("-", stdin=JOBS)) == ["needs-fork", "ok", "unknown", "fails"]


def test_the_list_can_go_to_a_file_but_not_over_an_input(write, lintwrap):
    home = write({"jobs.py": JOBS})
    assert lintwrap("audit", "-o", "calls.txt").stdout == ""
    assert (home / "calls.txt").read_text() == LISTING
    assert lintwrap("audit", "-o", "jobs.py").returncode == 2
    assert (home / "jobs.py").read_text() == JOBS


@pytest.mark.parametrize(("text", "code"), [(READS_GLOBAL, "LW602"), (UNGUARDED, "LW603")])
def test_what_the_child_lacks_needs_a_fork(text, code, write, audit, lintwrap):
    write({"jobs.py": text})
    [finding] = parsed(lintwrap("check", "--output-format=json"))
    [call] = audit("--only=needs-fork")
    assert (call["code"], call["location"]) == (code, finding["location"])
    assert "ok" not in verdicts(audit())


def test_a_caller_in_another_file_is_listed_with_its_finding(write, audit):
    helper = READS_GLOBAL.replace("    global SCALE\n    SCALE = 2\n", "")
    write({"jobs.py": helper, "script.py": "import jobs\n\njobs.main()\n"})
    assert [(call["filename"], call["verdict"], call["code"]) for call in audit()] == [
        ("jobs.py", "unknown", None),
        ("script.py", "needs-fork", "LW603"),
    ]


@pytest.mark.parametrize(
    ("text", "forked"),
    [(JOBS, ["ok", "ok", "unknown", "fails"]), (READS_GLOBAL, ["ok"]), (UNGUARDED, ["ok"])],
)
def test_nothing_needs_a_fork_where_the_start_method_is_fork(text, forked, write, audit):
    write({"jobs.py": text})
    assert "needs-fork" in verdicts(audit())
    assert verdicts(audit("--start-method=fork")) == forked
    write({"pyproject.toml": '[tool.lintwrap]\nstart-method = "fork"\n'})
    assert verdicts(audit()) == forked
    assert "needs-fork" in verdicts(audit("--start-method=spawn"))


def test_a_context_of_its_own_overrules_the_start_method(write, audit):
    spawning = 'import multiprocessing\nPool = multiprocessing.get_context("spawn").Pool'
    write({"jobs.py": READS_GLOBAL.replace("from multiprocessing import Pool", spawning)})
    assert verdicts(audit("--start-method=fork")) == ["needs-fork"]


def test_nothing_that_hides_a_finding_hides_a_verdict(write, lintwrap):
    silenced = JOBS.replace("start()\n", "start()  # noqa\n")
    settings = '[tool.lintwrap]\nbaseline = "known.json"\n'
    write({"jobs.py": silenced, "pyproject.toml": settings})
    lintwrap("check", "--update-baseline")
    assert codes(lintwrap("check", "--output-format=concise")) == []
    assert lintwrap("audit").stdout == LISTING
    write({"pyproject.toml": f'{settings}ignore = ["LW601", "LW414"]\n', "known.json": "damaged"})
    assert lintwrap("audit").stdout == LISTING


def test_a_call_in_a_notebook_has_its_cell(write, audit, lintwrap):
    task = "from multiprocessing import Pool\ndef work(n):\n    return n"
    cells = "%time size = 1", SAFE, task, "with Pool() as pool:\n    pool.map(work, [1])"
    write({"study.ipynb": notebook(*cells)})
    assert [(call["cell"], call["location"]["row"], call["verdict"]) for call in audit()] == [
        (2, 3, "ok"),
        (4, 2, "needs-fork"),
    ]
    assert lintwrap("audit").stdout.startswith("study.ipynb:cell 2:3 ")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("broken.py", b"import pickle\npickle.dumps(\n"),
        ("broken.py", b"import pickle\npickle.dumps('\xff')\n"),
        ("broken.py", b"import pickle\0\n"),
        ("broken.ipynb", b"{"),
        ("broken.ipynb", notebook("import pickle\npickle.dumps(1 1)").encode()),
    ],
)
def test_an_unreadable_file_is_an_error_and_the_others_are_audited(name, content, write, lintwrap):
    write({name: content, "jobs.py": JOBS})
    for _ in "cold", "cached":
        run = lintwrap("audit")
        assert (run.returncode, run.stdout) == (2, LISTING)
        assert run.stderr.startswith(f"error: {name}:") and "cannot be checked" in run.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such file names")
def test_text_from_a_checked_file_stays_text(write, lintwrap):
    text = "import pickle\ndef save(rows):\n    pickle.dumps(load['\x1b[2J\u202e']())\n"
    text += "load = {}.get\n"
    write({"a\x1b[2J\n::error::b.py": text, "::notice::c.py": SAFE, "d\x1b.py": "import pickle\0"})
    run = lintwrap("audit")
    assert len(run.stdout.splitlines()) == 2 and "[2J" in run.stdout.split("unknown")[1]
    lines = (run.stdout + run.stderr).split("\n")
    assert all(line.isprintable() and not line.startswith("::") for line in lines)


def test_the_cache_and_the_workers_change_nothing(write, lintwrap):
    padding = "size = 1\n" * 15_000  # enough for two workers
    texts = JOBS, READS_GLOBAL, UNGUARDED, PRIVATE
    write({f"m{number}.py": text + padding for number, text in enumerate(texts * 2)})
    plain = lintwrap("audit", "--no-cache", "-j1").stdout
    assert len(plain.splitlines()) == 16
    assert [lintwrap("audit", "--jobs=2").stdout for _ in ("cold", "cached")] == [plain, plain]
    assert lintwrap("audit", *(f"m{number}.py" for number in range(7, -1, -1))).stdout == plain


def test_check_and_audit_keep_their_results_apart(write, lintwrap):
    write({"jobs.py": JOBS, "pyproject.toml": "[tool.lintwrap]\n"})
    for _ in "cold", "cached":
        assert codes(lintwrap("check", "--output-format=concise")) == ["LW601", "LW414"]
        assert lintwrap("audit").stdout == LISTING


def test_a_cached_ok_follows_the_other_files(write, audit):
    uses = "import pickle\nfrom values import make\npickle.dumps(make())\n"
    write({"pyproject.toml": "[tool.lintwrap]\n", "a.py": PRIVATE, "b.py": uses})
    write({"values.py": "def make():\n    return 1\n"})
    assert verdicts(audit("a.py", "b.py")) == ["ok", "ok"]
    write({"values.py": "def make():\n    return lambda: 1\n", "c.py": "# a._save\n"})
    assert verdicts(audit("a.py", "b.py")) == ["ok", "fails"]
    write({"c.py": "import a\nsave = a._save\n"})
    assert [call["reason"] for call in audit("a.py")] == ["`c` uses `_save` too"]


def test_where_the_rules_give_up_the_calls_are_still_judged(write, audit, monkeypatch):
    monkeypatch.setattr("lint_rules.rules._calls.failing_calls", Mock(side_effect=RecursionError))
    write({"jobs.py": JOBS})
    assert verdicts(audit()) == ["unknown", "ok", "unknown", "unknown"]


def test_check_does_not_import_the_prover(write):
    code = "import sys, lint_rules.frontends.cli.main as cli; cli.main(); print(*sys.modules)"

    def imported(command):
        words = [sys.executable, "-c", code, command, "--no-cache", "-o", "out.txt"]
        run = subprocess.run(words, cwd=write({"jobs.py": JOBS}), capture_output=True, text=True)
        return [name for name in run.stdout.split() if ".proving" in name or ".audit" in name]

    assert imported("audit") and not imported("check")
