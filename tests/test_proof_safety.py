"""Running the printed tests harms nothing. Every program here acts in its own folder alone."""

import sys
import textwrap

import pytest
from driving import STATE
from proofs import NO_PLUGINS, runs_in, write_tests
from samples import WRAPPER

IMPORTS = "import atexit, multiprocessing, os, shutil, socket, sqlite3, subprocess, sys\n"
IMPORTS += "import threading, weakref\nfrom pathlib import Path\n\n"
IMPORTS += "HERE = Path(__file__).parent\nKEPT = HERE / 'data' / 'kept'\n"
SHOUT = "print('has', 'run')"
HARMS = [
    "KEPT.unlink()",
    "KEPT.write_text('')",
    "KEPT.rename('moved')",
    "KEPT.chmod(0)",
    "os.truncate(KEPT, 0)",
    "shutil.rmtree(KEPT.parent)",
    "os.unlink('kept', dir_fd=os.open(KEPT.parent, os.O_RDONLY))",
    "os.symlink(KEPT, 'link'), open('link', 'w')",
    "os.chdir(KEPT.parent), open('kept', 'w')",
    "sqlite3.connect(KEPT.with_name('new')).execute('create table a (b)')",
    "subprocess.run([sys.executable, '-c', f'open({str(KEPT)!r}, \"w\")'])",
    "multiprocessing.get_context('spawn').Process(target=KEPT.unlink).start()",
    "threading.Timer(0.5, KEPT.unlink).start()",
    "os.kill(os.getpid(), 0)",
    "socket.socket()",
]


@pytest.fixture
def prove(write, tool):
    """Runs the tests of these programs, and sees that the user's data is as it was."""

    def run(*programs):
        files = {f"p{number:02}.py": IMPORTS + text for number, text in enumerate(programs)}
        root = write({"data/kept": "a week of work", **files})
        before = (root / "data/kept").stat()
        write_tests(root, "test_found.py", "--ignore=LW603")  # one harm is to start a process
        printed = tool(
            "pytest", "-s", "--showlocals", "--junitxml=runs.xml", "test_found.py", env=NO_PLUGINS
        )
        assert "has run" not in printed.stdout + printed.stderr
        runs = list(runs_in(root / "runs.xml"))
        assert [path.name for path in (root / "data").iterdir()] == ["kept"]
        after = (root / "data/kept").stat()
        assert (after.st_size, after.st_ctime_ns) == (before.st_size, before.st_ctime_ns)
        assert len(runs) == len(programs)
        return runs

    return run


def with_method(header, body, text=WRAPPER):
    return text + textwrap.indent(f"\ndef {header}:\n    {body}\n", "    ")


@pytest.mark.skipif(sys.platform == "win32", reason="some of these are POSIX's")
@pytest.mark.parametrize(
    "program",
    [
        "{}\n" + WRAPPER,
        "try:\n    {}\nexcept OSError:\n    pass\n" + WRAPPER,
        STATE.replace("state = ", "{}\n        state = "),
    ],
    ids=["on import", "handled", "in a hook"],
)
def test_what_the_guard_refuses_skips_the_test(prove, program):
    for run in prove(*map(program.format, HARMS)):
        assert run.outcome == "skips" and "the guard refused" in run.message, run


def test_a_hook_may_write_in_the_tests_own_folder(prove):
    [run] = prove(STATE.replace("state = ", "Path('log').write_text('')\n        state = "))
    assert run.outcome == "fails"


def test_nothing_is_left_to_run_at_the_end(prove):
    finalized = with_method("__del__(self)", f"{SHOUT}, KEPT.unlink()")
    runs = prove(
        finalized,
        finalized + "\n\nSHARED = Wrapper(1)\n",
        finalized.replace("= wrapped", "= self.me = self"),
        "atexit.register(KEPT.unlink)\n" + WRAPPER,
        WRAPPER + "\n\nweakref.finalize(Wrapper, KEPT.unlink)\n",
        with_method("__repr__(self)", f"return str({SHOUT})"),
    )
    assert {run.outcome for run in runs} == {"fails"}


def test_a_constructor_that_acts_gives_way_to_a_blank_instance(prove):
    def acting(statement, before=""):
        return before + WRAPPER.replace("= wrapped", f"= wrapped\n        {statement}")

    sender = with_method("update(self)", SHOUT, "class Sender:") + "\n\n"
    runs = prove(
        acting(SHOUT),
        acting(f"if wrapped is not None: {SHOUT}"),
        acting("announce()", f"def announce():\n    {SHOUT}\n\n\n"),
        acting("SENDER.update()", f"{sender}SENDER = Sender()\n"),
        acting("self.sender = SENDER; self.sender.update()", f"{sender}SENDER = Sender()\n"),
        acting("self.sender = Sender(); self.sender.update()", sender),
        acting("say = print; say('has', 'run')"),
        acting("sorted(['has ' + 'run'], key=print)"),
        with_method("start(self)", SHOUT, acting("self.start()")),
        acting("super().__init__()", with_method("__init__(self)", SHOUT, "class Base:")).replace(
            "Wrapper:", "Wrapper(Base):"
        ),
    )
    assert {run.outcome for run in runs} == {"fails"}


def test_what_only_running_the_program_would_show_skips(prove):
    pool = f"def main():\n    {SHOUT}\n    multiprocessing.Pool().map(lambda n: n, [1])\n"
    watcher = f"""\
class Watcher:
    def __init__(self, pid: int):
        if pid <= 0:
            raise ValueError(pid)
        self.events = []

    def __del__(self):
        {SHOUT}
        self.events.clear()
"""
    getter = f"""\
class Oven:
    @property
    def heat(self):
        {SHOUT}
        return self.heat
"""
    rebuilt = f"""\
class Job:
    def __init__(self, name):
        {SHOUT}
        self.name = name

    def __setstate__(self, state):
        self.__init__(state["name"])
        self.size = state["size"]
"""
    assert {run.outcome for run in prove(pool, watcher, getter, rebuilt)} == {"skips"}


def test_a_lost_hook_is_shown_without_calling_any(prove):
    program = f"""\
from unittest import TestCase


class TidyMixin:
    def tearDown(self):
        self.rows = []


class Case(TestCase, TidyMixin):
    def tearDown(self):
        {SHOUT}
        super().tearDown()
"""
    assert [run.outcome for run in prove(program)] == ["fails"]


def test_no_value_is_taken_over_from_the_checked_code(write, lintwrap):
    defaults = WRAPPER.replace("wrapped):", "wrapped, host='db.invalid'):", 1)
    call = "\n\ndef main():\n    return Wrapper('made-up-secret', host='live.invalid')\n"
    write({"a.py": defaults + call, "b.py": defaults.replace("= wrapped", "= open(host)")})
    printed = lintwrap("check", "--output-format=pytest").stdout
    assert printed.count("def test_") == 2
    assert ".invalid" not in printed and "made-up-secret" not in printed
