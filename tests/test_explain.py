"""`lintwrap explain`, on tracebacks that CPython, pytest, IPython and a pool really print."""

import subprocess
import sys

import pytest
from driving import codes, files, parsed
from samples import MIXIN, WRAPPER

ERRORS = """\
class Late(Exception):
    def __init__(self, days, fee):
        super().__init__(f"{days} days cost {fee}")


class Lost(Exception):
    def __init__(self, title, shelf):
        super().__init__(f"{title} is not on {shelf}")


def borrow():
    raise Late(1, 2)
"""
HOLDERS = """\
import threading


class Meter:
    def __init__(self):
        self.lock = threading.Lock()
        self.count = 0

    def __getstate__(self):
        return dict(self.__dict__)


class Gauge:
    def __init__(self):
        self.log = []

    def __getstate__(self):
        state = self.__dict__
        del state["log"]
        return state

    def __setstate__(self, state):
        self.log = []


class Row(dict):
    __getattr__ = dict.get

    def __init__(self):
        self.number = 0
"""
USER = """\
from unittest import TestCase

from shop.mixins import Mixin


class Check(TestCase, Mixin):
    pass
"""
IMPORTS = "import copy, pickle\nfrom shop import checks, errors, holders, other, relay\n"
SAVED = "gauge = holders.Gauge(); copy.copy(gauge); gauge.log"
POOL = """\
from concurrent.futures import ProcessPoolExecutor
from shop.errors import borrow

if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        pool.submit(borrow).result()
"""


@pytest.fixture
def shop(write):
    named = {"relay": WRAPPER, "other": WRAPPER, "errors": ERRORS, "holders": HOLDERS}
    named |= {"mixins": MIXIN, "checks": USER, "__init__": ""}
    return write({f"shop/{name}.py": text for name, text in named.items()})


def printed(root, *arguments):
    run = subprocess.run([sys.executable, *arguments], cwd=root, capture_output=True, text=True)
    assert run.returncode
    return run.stdout + run.stderr


@pytest.mark.parametrize("runner", ["python", "pytest", "pytest --tb=short", "ipython"])
@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("copy.copy(relay.Wrapper([]))", ("shop/relay.py", "LW101")),
        ("pickle.loads(pickle.dumps(errors.Late(1, 2)))", ("shop/errors.py", "LW403")),
        ("pickle.dumps(holders.Meter())", ("shop/holders.py", "LW411")),
    ],
    ids=["recursion", "no frame", "no class"],
)
def test_each_runner(shop, write, lintwrap, runner, code, wanted):
    write({"run.py": IMPORTS + code, "test_run.py": f"{IMPORTS}def test_it():\n    {code}\n"})
    arguments = {
        "python": ["run.py"],
        "ipython": [
            "-m",
            "IPython",
            f"--ipython-dir={shop}",
            "--colors=linux",
            "-c",
            IMPORTS + code,
        ],
    }.get(runner) or ["-m", *runner.split(), "--disable-plugin-autoload", "test_run.py"]
    run = lintwrap("explain", stdin=printed(shop, *arguments))
    assert (run.returncode, *files(run), *codes(run)) == (1, *wanted)


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        (SAVED, "LW401"),
        ("check = checks.Check(); check.setUp(); check.ready", "LW301"),
        ("pickle.loads(pickle.dumps(holders.Row()))", "LW103"),
    ],
)
def test_errors_far_from_their_cause(shop, write, lintwrap, code, wanted):
    write({"run.py": IMPORTS + code})
    assert codes(lintwrap("explain", stdin=printed(shop, "run.py"))) == [wanted]


def test_a_broken_pool(shop, write, lintwrap):
    write({"run.py": POOL})
    write({"error.txt": printed(shop, "run.py")})
    [finding] = parsed(lintwrap("explain", "error.txt", "--output-format=json"))
    assert finding["message"].startswith("`Late` cannot")


def test_as_it_is_pasted_from_a_log_of_another_machine(shop, write, lintwrap):
    write({"run.py": IMPORTS + "copy.copy(relay.Wrapper([]))"})
    lines = printed(shop, "run.py").replace(str(shop), "C:\\app").replace("/", "\\").splitlines()
    log = "\ufeff" + "".join(f"2026-01-02T03:04:05Z {line}\r\n" for line in lines)
    write({"lintwrap.toml": 'ignore = ["LW101"]\nmin-severity = "error"'})
    assert files(lintwrap("explain", stdin=log)) == ["shop/relay.py"]


def test_a_class_in_an_installed_package(write, lintwrap):
    code = "import pickle, library\npickle.loads(pickle.dumps(library.Late(1, 2)))\n"
    packages = "venv/lib/python3.11/site-packages"
    root = write({"run.py": code, f"{packages}/library.py": ERRORS, "venv/pyvenv.cfg": ""})
    program = f"import runpy, sys; sys.path.append({packages!r}); runpy.run_path('run.py')"
    run = lintwrap("explain", stdin=printed(root, "-c", program))
    assert files(run) == [f"{packages}/library.py"]


@pytest.mark.parametrize(
    ("code", "rules"),
    [("def f(): f()\nf()", 3), ("relay.Wrapper([]).nothing", 3), ("1 / 0", 0)],
)
def test_an_error_that_no_finding_explains(shop, write, lintwrap, code, rules):
    write({"run.py": IMPORTS + code})
    run = lintwrap("explain", stdin=printed(shop, "run.py"))
    assert (run.returncode, len(run.stdout.splitlines())) == (0, rules)
    assert "No finding explains" in run.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no traceback"),
        (WRAPPER.encode(), "no traceback"),
        (b"a.A" * 1_000_000, "no traceback"),
        (b"x" * 5_000_001, "limit of 5 MB"),
        ("Traceback".encode("utf-16"), "UTF-16"),
    ],
    ids=range(5),
)
def test_what_is_no_traceback_is_refused(write, lintwrap, content, cause):
    write({"error.txt": content})
    run = lintwrap("explain", "error.txt")
    assert (run.returncode, run.stdout) == (2, "")
    assert "error.txt" in run.stderr and cause in run.stderr


def test_rules_by_their_symptom(lintwrap):
    listed = [line.split()[0] for line in lintwrap("rule", "RecursionError").stdout.splitlines()]
    assert {"LW101", "LW107", "LW202"} <= set(listed) and "LW403" not in listed
    assert "LW413" in lintwrap("rule", "dataclasses.FrozenInstanceError").stdout
    misspelt = lintwrap("rule", "RecursionErorr")
    assert misspelt.returncode == 2 and "RecursionError" in misspelt.stderr


def test_a_finding_that_has_no_proof_test_still_explains(write, lintwrap):
    pool = "from multiprocessing import Pool\n\nif __name__ == '__main__':\n"
    pool += "    Pool(1).map(lambda row: row, [1])\n"
    log = "class Log:\n    def __init__(self):\n        self.file = open('missing')\n\n"
    log += "    def __del__(self):\n        self.file.close()\n"
    root = write({"send.py": pool, "log.py": log})
    assert codes(lintwrap("explain", stdin=printed(root, "send.py"))) == ["LW601"]
    dropped = printed(root, "-c", "import log; log.Log()")
    assert codes(lintwrap("explain", stdin=dropped)) == ["LW108"]
