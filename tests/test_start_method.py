"""What is reported only without fork, and the ways to say that a program forks."""

import subprocess
import sys

import pytest
from driving import codes, parsed
from samples import notebook
from witnesses import CAN_FORK

from lint_rules import UsageError, check_paths, check_source
from lint_rules.rules.processes._missing_state import MAX_STARTS

JOBS = """\
import multiprocessing
import threading

rate = 1


class Waiter(multiprocessing.Process):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


def taxed(price):
    return price * rate


def with_tax():
    global rate
    rate = 2
    with multiprocessing.Pool(1) as pool:
        assert pool.map(taxed, [1]) == [2]


def in_the_background():
    multiprocessing.Process(target=lambda: 1).start()
"""
SCRIPT = "import multiprocessing\n\nmultiprocessing.Manager().shutdown()\n"
WITHOUT_FORK = ["LW411", "LW602", "LW601"]
ENTRY = """\
import multiprocessing

import jobs

if __name__ == "__main__":
    multiprocessing.set_start_method("{}")
    jobs.with_tax()
    jobs.in_the_background()
    jobs.Waiter().start()
"""


def test_the_setting_and_the_flag_hold_in_every_front(write, lintwrap, tool):
    root = write({"jobs.py": JOBS, "script.py": SCRIPT, "lintwrap.toml": ""})

    def found():
        told = codes(lintwrap("check"))
        assert sorted(codes(tool("flake8", "--select=LW"))) == sorted(told)
        assert [finding.code for finding in check_paths(root)] == told
        return told

    assert found() == [*WITHOUT_FORK, "LW603"]
    assert codes(lintwrap("check", "--start-method=fork")) == []
    assert check_paths(root, start_method="fork") == []
    write({"lintwrap.toml": 'start-method = "fork"'})
    assert found() == []
    assert codes(lintwrap("check", "--start-method=any")) == [*WITHOUT_FORK, "LW603"]


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_message_names_the_method_that_is_set(method):
    [finding] = check_source(SCRIPT, isolated=True, start_method=method)
    assert f"under {method} the child" in finding.message


@pytest.mark.parametrize(
    "code",
    [
        "multiprocessing.get_context('spawn').Process(target=lambda: 1).start()",
        "multiprocessing.Pool().map(lambda row: row, [1])",
    ],
)
def test_fork_excuses_no_other_context_and_no_task(code):
    text = f"import multiprocessing\ndef run():\n    {code}\n"
    [finding] = check_source(text, isolated=True, start_method="fork")
    assert finding.code == "LW601"


def test_a_wrong_value_is_refused_with_the_right_ones(write, lintwrap):
    write({"a.py": ""})
    by_flag = lintwrap("check", "--start-method=frok")
    write({"lintwrap.toml": 'start-method = "frok"'})
    for run in by_flag, lintwrap("check"):
        assert run.returncode == 2
        assert all(f'"{name}"' in run.stderr for name in ("any", "fork", "forkserver", "spawn"))
    with pytest.raises(UsageError, match="forkserver"):
        check_source("", isolated=True, start_method="frok")


@pytest.mark.skipif(not CAN_FORK, reason="needs fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_an_entry_point_chooses_for_what_it_imports(write, lintwrap, tool, method):
    root = write({"pyproject.toml": "", "jobs.py": JOBS, "main.py": ENTRY.format(method)})
    run = subprocess.run([sys.executable, "-B", "main.py"], cwd=root, capture_output=True)
    expected = WITHOUT_FORK if run.returncode else []
    assert codes(lintwrap("check", "jobs.py")) == expected
    assert codes(tool("flake8", "--select=LW", "jobs.py")) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tests/test_jobs.py", ENTRY.format("fork")),
        ("other.py", "import multiprocessing\nmultiprocessing.set_start_method('fork')\n"),
        ("main.py", "import jobs\n# multiprocessing.set_start_method('fork')\n"),
    ],
    ids=["a test", "another program", "a comment"],
)
def test_what_does_not_choose_for_a_file(write, lintwrap, name, text):
    write({"pyproject.toml": "", "jobs.py": JOBS, name: text})
    assert codes(lintwrap("check", "jobs.py")) == WITHOUT_FORK


def test_a_task_that_a_notebook_defines_is_out_of_reach(write, lintwrap):
    run = "with multiprocessing.Pool() as pool:\n    pool.map({}, [1])"
    cells = "import multiprocessing", "def half(number):\n    return number / 2"
    write({"a.ipynb": notebook(*cells, run.format("half"))})
    write({"b.ipynb": notebook(*cells, run.format("abs"))})
    [found] = parsed(lintwrap("check", "--output-format=json"))
    assert (found["filename"], found["code"], found["cell"]) == ("a.ipynb", "LW603", 3)
    assert "in a notebook" in found["message"]


UNGUARDED = '''\
import multiprocessing

SIZE = 2
with multiprocessing.Pool(SIZE) as pool:  # one for each core

    # The text must stay as it is.
    print(pool.map(len, ["""a
b"""]))
print("done")
'''
GUARDED = '''\
import multiprocessing

SIZE = 2
if __name__ == "__main__":
    with multiprocessing.Pool(SIZE) as pool:  # one for each core

        # The text must stay as it is.
        print(pool.map(len, ["""a
b"""]))
    print("done")
'''


@pytest.mark.parametrize(("indent", "end"), [("    ", "\n"), ("\t", "\r\n")])
def test_the_guard_is_an_unsafe_fix_that_keeps_comments_and_strings(write, lintwrap, indent, end):
    def saved(text):
        return text.replace("    ", indent).replace("\n", end).encode()

    file = write({"script.py": saved(UNGUARDED)}) / "script.py"
    assert codes(lintwrap("check", "--fix")) == ["LW603"]
    assert file.read_bytes() == saved(UNGUARDED)
    assert codes(lintwrap("check", "--fix", "--unsafe-fixes")) == []
    assert file.read_bytes() == saved(GUARDED)


@pytest.mark.parametrize(("level", "severity"), [("debug", "warning"), ("info", "error")])
def test_lost_debug_messages_are_only_a_warning(level, severity):
    text = (
        f"import logging, multiprocessing\ndef work():\n    logging.{level}('done')\n"
        "def run():\n    logging.basicConfig(level=logging.DEBUG)\n"
        "    multiprocessing.Process(target=work).start()\n"
    )
    [finding] = check_source(text, isolated=True)
    assert (finding.code, finding.severity) == ("LW602", severity)


def test_verbose_says_where_the_starts_of_a_function_are_given_up(write, lintwrap):
    task = "rate{0} = 1\ndef taxed{0}():\n    return rate{0}\n"
    start = "    rate{0} = 2\n    Process(target=taxed{0}).start()\n"
    tasks, starts = ("".join(map(text.format, range(MAX_STARTS + 1))) for text in (task, start))
    head = "from multiprocessing import Process\n"
    write({"a.py": f"{head}{tasks}if __name__ == '__main__':\n{starts}"})
    run = lintwrap("check", "--verbose")
    assert codes(run) == ["LW602"] * MAX_STARTS
    assert f"more than {MAX_STARTS} calls" in run.stderr
