import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest
from driving import HARMLESS_MIXIN, USES_MIXIN, before_each_file, files, places
from samples import MIXIN

from lint_rules.workspace.check import Check
from lint_rules.workspace.settings.options import Options

NAMES = [f"m{number:02}.py" for number in range(40)]
LOG = "print(os.getpid(), path, file=open('log', 'a'), flush=True)"
START_METHODS = pytest.mark.parametrize("start_method", [None, "spawn"])


@pytest.fixture
def large_project(write):
    write(dict.fromkeys(NAMES, USES_MIXIN + "# padding\n" * 4000) | {"mixins.py": MIXIN})
    time.sleep(0.05)  # files newer than this are not cached


def logged(tmp_path):
    by_process = {}
    for line in (tmp_path / "log").read_text().splitlines():
        process, name = line.split()
        by_process.setdefault(int(process), []).append(name)
    return by_process


@START_METHODS
def test_the_report_does_not_depend_on_jobs(lintwrap, large_project, tmp_path, start_method):
    alone = lintwrap("check", "--no-cache", "--jobs=1")
    shared = lintwrap(
        "check", "--no-cache", "--jobs=3", env=before_each_file(tmp_path, LOG, start_method)
    )
    assert files(alone) == NAMES
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)
    assert sorted(name for names in logged(tmp_path).values() for name in names) == [
        *NAMES,
        "mixins.py",
    ]


@START_METHODS
def test_checked_files_do_not_stand_in_for_the_standard_library(
    tool, large_project, write, tmp_path, start_method
):
    write(
        {
            f"{name}.py": "open('mark', 'w')"
            for name in ("argparse", "ast", "json", "pickle", "socket", "typing")
        }
    )
    run = tool(
        "python",
        "-m",
        "lint_rules",
        "check",
        "--jobs=2",
        env=before_each_file(tmp_path, "pass", start_method),
    )
    assert files(run) == NAMES
    assert not (tmp_path / "mark").exists()


def test_little_work_starts_no_process(lintwrap, write, tmp_path):
    write(dict.fromkeys(NAMES, USES_MIXIN) | {"mixins.py": MIXIN})
    env = before_each_file(tmp_path, "assert multiprocessing.parent_process() is None")
    assert files(lintwrap("check", "--jobs=4", env=env)) == NAMES


def test_an_idle_worker_takes_over_the_files_of_a_busy_one(lintwrap, large_project, tmp_path):
    wait = "while path == 'm00.py' and 'm10.py' not in open('log').read(): time.sleep(0.01)"
    assert (
        files(lintwrap("check", "--jobs=2", env=before_each_file(tmp_path, f"{LOG}\n{wait}")))
        == NAMES
    )
    assert sorted(logged(tmp_path).values())[0][:3] == NAMES[:3]


@START_METHODS
def test_a_worker_that_dies_costs_one_file(lintwrap, large_project, write, tmp_path, start_method):
    env = before_each_file(
        tmp_path, "if path == 'm07.py': os.kill(os.getpid(), signal.SIGKILL)", start_method
    )
    run = lintwrap("check", "--jobs=2", env=env)
    assert run.returncode == 2
    assert [place[0] for place in places(run.stdout)] == [
        name for name in NAMES if name != "m07.py"
    ]
    assert "error: m07.py: the process that was checking it died: Killed" in run.stderr
    write({"mixins.py": HARMLESS_MIXIN})  # the dead worker never said what its verdicts rested on
    assert files(lintwrap("check")) == []


def test_the_cache_learns_what_the_workers_read(lintwrap, large_project, write, tmp_path):
    assert files(lintwrap("check", "--jobs=2")) == NAMES
    assert (
        files(lintwrap("check", "--jobs=2", env=before_each_file(tmp_path, "raise ValueError")))
        == NAMES
    )
    write({"mixins.py": HARMLESS_MIXIN})
    assert files(lintwrap("check", "--jobs=2")) == []


def test_the_check_goes_on_where_no_process_can_be_started(large_project, tmp_path, monkeypatch):
    def refuse(process):
        raise BlockingIOError

    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", refuse)
    check = Check(Options(jobs=2))
    check.add_paths([str(tmp_path)])
    assert len(check.run().findings) == len(NAMES)


@START_METHODS
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_quietly_and_leaves_no_worker(large_project, tmp_path, jobs, start_method):
    (tmp_path / "log").touch()
    command = subprocess.Popen(
        [os.path.join(os.path.dirname(sys.executable), "lintwrap"), "check", f"--jobs={jobs}"],
        cwd=tmp_path,
        env=os.environ | before_each_file(tmp_path, f"{LOG}\ntime.sleep(100)", start_method),
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job inherits "ignore"
    )
    while (tmp_path / "log").read_text().count("\n") < jobs and command.poll() is None:
        time.sleep(0.01)
    os.killpg(command.pid, signal.SIGINT)
    assert (command.communicate(timeout=60)[1], command.returncode) == (b"", 130)
    for process in logged(tmp_path):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)
