"""`lintwrap explain` where no rule has a finding, and what it must not blame."""

import json
import subprocess
import sys
import time

import pytest
from driving import parsed

from benchmarks import tracebacks

# No rule follows a class that is picked by name.
STORE = """\
import threading


class Store:
    def __init__(self):
        self.rows = {}
        self.guard = threading.Lock()


class Vocab:
    def __init__(self):
        self.unknown = lambda: 0
"""
PICKED = "import pickle\nimport store\n\npickle.dumps(getattr(store, {!r}.title())())\n"
SENT = """\
import pickle
from store import Store


def save(value, dump=None):
    return (dump or getattr(pickle, "dumps"))([value])


save(Store())
"""
# Under Python 3.11 their errors name nothing that tells one candidate from another.
UNTOLD = {"bad_plugin_loaded_by_name", "bad_slots_in_a_package", "bad_submitted_and_read_elsewhere"}


@pytest.fixture(params=["this", "3.14"])
def python(request):
    return sys.executable if request.param == "this" else request.getfixturevalue("new_python")


def printed(root, *arguments, python=sys.executable):
    command = [python, "-B", *arguments]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=100)
    assert run.returncode
    return run.stderr


@pytest.fixture
def told(lintwrap):
    """The exit status, and the file, row and code of each answer."""

    def explain(traceback):
        run = lintwrap("explain", "--output-format=json", stdin=traceback)
        found = ((one["filename"], one["location"]["row"], one["code"]) for one in parsed(run))
        return run.returncode, *found

    return explain


@pytest.mark.parametrize(
    "program", sorted(tracebacks.PROGRAMS.glob("bad_*")), ids=lambda path: path.stem
)
def test_programs_beside_their_decoys(tmp_path, program, python):
    tracebacks.stage(files := tracebacks.files_of(program), tmp_path)
    outcome = tracebacks.outcome(files, tmp_path, tracebacks.traceback_of(tmp_path, python))
    is_untold = program.stem in UNTOLD and python == sys.executable
    assert outcome == ["cause"] or (is_untold and outcome in (["nothing"], ["guess"]))


def test_a_qualified_name_is_a_cause(write, lintwrap, told, python):
    root = write({"store.py": STORE, "unused.py": STORE, "run.py": PICKED.format("vocab")})
    assert lintwrap("check").returncode == 0
    assert told(printed(root, "run.py", python=python)) == (1, ("store.py", 12, "cause"))


def test_only_the_notes_lead_to_the_field(write, told, new_python):
    root = write({"store.py": STORE, "unused.py": STORE, "run.py": PICKED.format("store")})
    traceback = printed(root, "run.py", python=new_python)
    assert told(traceback) == (1, ("store.py", 7, "cause"))
    assert told(traceback.partition("when serializing")[0]) == (0,)


def test_the_notes_lead_to_a_field_whose_value_is_unknown(write, told, new_python):
    store = STORE.replace("threading.Lock()", "getattr(threading, 'Lock')()")
    root = write({"store.py": store, "run.py": PICKED.format("store")})
    assert told(printed(root, "run.py", python=new_python)) == (1, ("store.py", 7, "cause"))


def test_of_two_fields_the_one_of_the_named_type(write, told):
    store = STORE.replace("self.rows = {}", "self.rows = (row for row in ())")
    root = write({"store.py": store, "run.py": SENT})
    assert told(printed(root, "run.py")) == (1, ("store.py", 6, "cause"))


def test_a_function_that_is_named_as_its_module(write, told):
    code = "import pickle\nfirst = lambda: 1\n\ndef main():\n"
    root = write({"main.py": f"{code}    eval('pickle.dumps')(lambda: 2)\nmain()\n"})
    assert told(printed(root, "main.py")) == (1, ("main.py", 5, "cause"))


@pytest.mark.parametrize("prefix", ["/srv/app/", "C:\\app\\", "/usr/lib/python3/dist-packages/"])
def test_another_machine_whose_lines_have_moved(write, told, prefix):
    root = write({"src/store.py": STORE, "src/run.py": SENT})
    traceback = printed(root, "src/run.py").replace(f"{root}/src/", prefix)
    write({"src/run.py": f"import os\nimport sys\n{SENT}", "other/run.py": "print(1)\n"})
    assert told(traceback) == (1, ("src/store.py", 7, "cause"))


def test_a_namesake_in_another_project_is_not_blamed(write, told, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "run.py").write_text("import copy, threading\ncopy.deepcopy(threading.Lock())\n")
    traceback = printed(elsewhere, "run.py").replace(str(elsewhere), "/srv/app")
    write({"run.py": "import pickle, threading\npickle.dumps(threading.Lock())\n"})
    assert told(traceback) == (0,)


def test_wording_alone_is_a_guess(write, lintwrap):
    store = STORE.replace(
        "\n\nclass Vocab",
        "\n    def __getstate__(self):\n        return vars(self).copy()\n\nclass Vocab",
    )
    run = "import copy, threading, store\ncopy.deepcopy(getattr(threading, 'Lock')())\n"
    root = write({"store.py": store, "unused.py": store, "run.py": run})
    run = lintwrap("explain", "--output-format=concise", stdin=printed(root, "run.py"))
    [line] = run.stdout.splitlines()
    assert run.returncode == 0 and line.startswith("store.py:7:") and "LW411 a guess: " in line
    assert "This is a guess" in run.stderr


def test_a_lock_that_is_only_near_the_call_is_not_blamed(write, told):
    code = """
        import pickle, threading

        class Saver:
            def __init__(self):
                self.lock = threading.Lock()
                self.state = getattr(threading, "Lock")()

            def save(self):
                return pickle.dumps(self.state)

        Saver().save()
    """
    assert told(printed(write({"run.py": code}), "run.py")) == (0,)


@pytest.mark.parametrize(
    "log",
    [
        lambda text: json.dumps({"level": "error", "exc_info": text}),
        lambda text: f"web-1 | {json.dumps({'error': {'stack': text.splitlines(True)}})}",
        lambda text: json.dumps({"log": json.dumps({"exception": text}) + "\n"}),
        lambda text: json.dumps({"exception": text}, indent=2),
        lambda text: json.dumps({"exception": text})[:-4],
        lambda text: "\n".join(json.dumps({"t": "9", "msg": line}) for line in text.splitlines()),
    ],
    ids=["one key", "list", "nested", "indented", "cut short", "line by line"],
)
def test_json_logs(write, told, log):
    root = write({"store.py": STORE, "run.py": SENT})
    assert told(log(printed(root, "run.py"))) == (1, ("store.py", 7, "cause"))


def test_a_long_result_that_cannot_be_sent_back(write, told, python):
    code = """
        import multiprocessing

        def work(size):
            return ["x" * size, [lambda: size for _ in "x"]]

        if __name__ == "__main__":
            multiprocessing.Pool(1).apply(globals()["work"], (5_000,))
    """
    traceback = printed(write({"run.py": code}), "run.py", python=python)
    assert "MaybeEncodingError" in traceback
    assert told(traceback) == (1, ("run.py", 4, "cause"))


def test_a_target_in_the_main_of_a_package(write, told, python):
    code = """
        import multiprocessing

        def work():
            pass

        if __name__ == "__main__":
            child = multiprocessing.get_context("spawn").Process(target=globals()["work"])
            child.start()
            child.join()
            raise SystemExit(child.exitcode)
    """
    root = write({"tool/__main__.py": code, "tool/__init__.py": "", "other.py": "def work(): ..."})
    assert told(printed(root, "-m", "tool", python=python)) == (1, ("tool/__main__.py", 3, "cause"))


def test_a_missing_guard_is_told_by_its_rule(write, told, python):
    code = """
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        ProcessPoolExecutor(1, get_context("spawn")).submit(print).result()
    """
    root = write({"run.py": code, "unused.py": code})
    assert told(printed(root, "run.py", python=python)) == (1, ("run.py", 4, "LW603"))


def test_a_notebook(write, lintwrap):
    cells = [
        "import pickle\nfrom store import Store",
        "store = Store()\neval('pickle.dumps')(store)",
    ]
    document = {"cells": [{"cell_type": "code", "source": cell} for cell in cells], "nbformat": 4}
    root = write({"store.py": STORE, "study.ipynb": json.dumps(document)})
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={root}", "-c", "\n".join(cells)]
    traceback = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    [found] = parsed(lintwrap("explain", "--output-format=json", stdin=traceback))
    step = found["steps"][0]
    assert (found["filename"], found["code"]) == ("store.py", "cause")
    assert (step["filename"], step["cell"], step["location"]["row"]) == ("study.ipynb", 2, 2)


def test_a_worker_that_dies_in_silence(write, lintwrap):
    code = "import os\nfrom concurrent.futures import ProcessPoolExecutor\n\n"
    code += "if __name__ == '__main__':\n    ProcessPoolExecutor(1).submit(os._exit, 1).result()\n"
    run = lintwrap("explain", stdin=printed(write({"run.py": code}), "run.py"))
    assert run.returncode == 0 and "A worker has died" in run.stderr


def test_at_most_three_rules_are_named(write, lintwrap):
    code = "import pickle, threading\npickle.dumps(getattr(threading, 'Lock')())\n"
    run = lintwrap("explain", stdin=printed(write({"run.py": code}), "run.py"))
    assert [line.split()[0] for line in run.stdout.splitlines()] == ["LW411", "LW414", "LW601"]


def test_text_stays_text(write, lintwrap):
    root = write({"store.py": STORE.replace("Lock()", "Lock()  # \x1b[2J"), "run.py": SENT})
    traceback = printed(root, "run.py").rstrip() + " \x1b]0;title\x07"
    run = lintwrap("explain", stdin=traceback)
    assert run.returncode == 1 and "\\x1b[2J" in run.stdout and "\\x07" in run.stdout
    assert "\x1b" not in run.stdout + run.stderr


@pytest.mark.parametrize(
    "log",
    [
        lambda text: text * 5_000,
        lambda text: "".join(text.replace("object", f"object {n}") for n in range(5_000)),
        lambda text: "".join(f'  File "/{n}/run.py", line 1, in f\n' for n in range(99_999)) + text,
        lambda text: text + "when serializing dict item 'a'\n" * 100_000,
        lambda text: '{"' + '\\"[' * 1_000_000 + "\n" + text,
        lambda text: ("File " * 190 + "\n") * 4_000 + text,
        lambda text: (
            "  File \"\0.py\", line 0\nTypeError: Can't pickle local object '..<'\n".rjust(200)
            + text
        ),
    ],
    ids=["repeated", "distinct", "frames", "notes", "record", "words", "odd names"],
)
def test_a_huge_or_odd_log(write, told, log):
    root = write({"store.py": STORE, "run.py": SENT})
    traceback, start = log(printed(root, "run.py")), time.monotonic()
    assert told(traceback) == (1, ("store.py", 7, "cause"))
    assert time.monotonic() - start < 20
