"""`lintwrap explain` where no rule has a finding, and what it must not blame."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import witnesses
from driving import parsed
from in_process import inherited_environment, run_main

from benchmarks import tracebacks
from lint_rules.output.explain.leads import MAX_NEAR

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
FIXTURES = Path(__file__).parent / "fixtures"
MISSED = {"bad_parsed_arguments_hold_a_file": "nothing", "bad_request_kept_in_a_session": "guess"}
# Only the notes of Python 3.14 lead to these.
NEED_NOTES = {
    "bad_plugin_loaded_by_name": "nothing",
    "bad_slots_in_a_package": "nothing",
    "bad_submitted_and_read_elsewhere": "guess",
    "bad_worker_class_keeps_its_supervisor": "nothing",
}
HAS_NOTES = sys.version_info >= (3, 14)


@pytest.fixture(params=["this"] if HAS_NOTES else ["this", "3.14"])
def python(request):
    return sys.executable if request.param == "this" else request.getfixturevalue("new_python")


def needs_torch(program):
    return any("# needs: torch" in text for text in tracebacks.files_of(program).values())


def without_notes(traceback):
    return traceback.partition("when serializing")[0]


def printed(root, *arguments, python=sys.executable):
    command = [python, "-B", *arguments]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=100)
    assert run.returncode
    return run.stderr


@pytest.fixture
def explained(tmp_path):
    """Runs the command in this process."""

    def explain(traceback, *options):
        (tmp_path / "error.txt").write_text(traceback, encoding="utf-8")
        words = ["explain", "error.txt", *options]
        return run_main(words, None, tmp_path, inherited_environment(), text=True)

    return explain


@pytest.fixture
def told(explained):
    """The exit status, and the file, row and code of each answer."""

    def explain(traceback):
        run = explained(traceback, "--output-format=json")
        found = ((one["filename"], one["location"]["row"], one["code"]) for one in parsed(run))
        return run.returncode, *found

    return explain


@pytest.mark.parametrize(
    "program", sorted(tracebacks.PROGRAMS.glob("bad_*")), ids=lambda path: path.stem
)
def test_programs_beside_their_decoys(tmp_path, explained, program, python):
    tracebacks.stage(files := tracebacks.files_of(program), tmp_path)
    run = explained(tracebacks.traceback_of(tmp_path, python), "--output-format=json")
    is_untold = program.stem in NEED_NOTES and python == sys.executable and not HAS_NOTES
    wanted = NEED_NOTES[program.stem] if is_untold else MISSED.get(program.stem, "cause")
    assert tracebacks.marks(files) and tracebacks.judged(files, run) == [wanted]


WORK_UNDER_SPAWN = {"bad_set_up_only_under_spawn"}  # and fail only under forkserver


@pytest.mark.parametrize(
    "program",
    [
        pytest.param(path, marks=[pytest.mark.long] if needs_torch(path) else [])
        for path in sorted(FIXTURES.glob("LW60[23]/bad_*"))
        if path.suffix in ("", ".py") and path.stem not in WORK_UNDER_SPAWN
    ],
    ids=lambda path: path.stem,
)
def test_the_rules_about_a_child(write, told, program):
    """Where only the parent fails, on a wrong result, the finding is a guess."""
    if needs_torch(program):
        pytest.importorskip("torch")
    root = write(tracebacks.files_of(program))
    spawning = os.environ | witnesses.starting_by("spawn")
    traceback = tracebacks.traceback_of(root, sys.executable, spawning)
    status, *answers = told(traceback)
    assert {code for *_, code in answers} == {program.parent.name}
    assert status == (traceback.count("Traceback") > 1)


def test_state_is_not_blamed_for_an_error_that_the_parent_has_alone(write, told):
    program = FIXTURES / "LW602" / "bad_global_set_before_the_pool.py"
    root = write({"run.py": program.read_text() + "look_up('a')\n"})
    assert told(printed(root, "run.py")) == (0,)


def test_the_module_whose_function_is_called_is_not_blamed(write, told):
    run = "import pickle\npickle._dumps(eval('pickle'))\n"
    assert told(printed(write({"run.py": run}), "run.py")) == (0,)


def test_a_generator_that_is_used_up_is_not_blamed(write, told):
    code = """
        import pickle

        rows = eval("(row for row in 'ab')")
        pickle.dumps([all(row for row in "ab"), "".join(row for row in "ab"), rows])
    """
    assert told(printed(write({"run.py": code}), "run.py")) == (0,)


def test_a_process_is_not_blamed_for_what_it_sends(write, told):
    code = """
        import multiprocessing, threading

        if __name__ == "__main__":
            multiprocessing.set_start_method("spawn")
            child = multiprocessing.Process(target=print, args=[getattr(threading, "Lock")()])
            child.start()
    """
    assert told(printed(write({"run.py": code}), "run.py")) == (0,)


@pytest.mark.parametrize(("annotation", "wanted"), [(": Box", (1, "cause")), ("", (0, "guess"))])
def test_a_field_that_is_filled_from_outside(write, told, annotation, wanted):
    box = "class Box:\n    def __init__(self):\n        self.extras = {}\n"
    hook = f"from box import Box\ndef fill(box{annotation}):\n    box.extras[0] = memoryview(b'')\n"
    run = "import pickle, hook\nbox = hook.Box()\nvars(hook)['fill'](box)\npickle.dumps(box)\n"
    root = write({"box.py": box, "hook.py": hook, "unused.py": hook, "run.py": run})
    assert told(without_notes(printed(root, "run.py"))) == (wanted[0], ("hook.py", 3, wanted[1]))


def test_many_imports_are_followed_for_a_name(write, told):
    many = {f"part{number}.py": "" for number in range(MAX_NEAR)}
    hub = "".join(f"import {name.removesuffix('.py')}\n" for name in (*many, "errors.py"))
    errors = "class Late(Exception):\n    def __init__(self, days, fee):\n"
    errors += "        super().__init__(days)\nerror = Late(1, 2)\n"
    run = "import copy, hub\ncopy.copy(hub.errors.error)\n"
    root = write(many | {"hub.py": hub, "errors.py": errors, "unused.py": errors, "run.py": run})
    status, (file, _, code) = told(printed(root, "run.py"))
    assert (status, file, code) == (1, "errors.py", "LW403")


def test_a_qualified_name_is_a_cause(write, lintwrap, told, python):
    root = write({"store.py": STORE, "unused.py": STORE, "run.py": PICKED.format("vocab")})
    assert lintwrap("check").returncode == 0
    assert told(printed(root, "run.py", python=python)) == (1, ("store.py", 12, "cause"))


def test_only_the_notes_lead_to_the_field(write, told, new_python):
    root = write({"store.py": STORE, "unused.py": STORE, "run.py": PICKED.format("store")})
    traceback = printed(root, "run.py", python=new_python)
    assert told(traceback) == (1, ("store.py", 7, "cause"))
    assert told(without_notes(traceback)) == (0,)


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


@pytest.mark.parametrize("form", ["full", "concise", "json"])
def test_text_stays_text(write, explained, form):
    root = write({"store.py": STORE.replace("Lock()", "Lock()  # \x1b[2J"), "run.py": SENT})
    traceback = without_notes(printed(root, "run.py")).rstrip() + " \x1b]0;title\x07"
    run = explained(traceback, f"--output-format={form}")
    spelled = {"full": ["\\x1b[2J", "\\x07"], "concise": ["store.py:7"], "json": ["\\u0007"]}
    assert run.returncode == 1 and all(text in run.stdout for text in spelled[form])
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
    assert told(log(printed(root, "run.py"))) == (1, ("store.py", 7, "cause"))
