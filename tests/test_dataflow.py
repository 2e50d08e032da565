"""The ways from a value to a sink. CPython judges each."""

import multiprocessing
import re
import subprocess
import sys
import textwrap

import pytest
from rewrites import PADDING

from lint_rules import check_source
from lint_rules.dataflow import imported
from lint_rules.dataflow.suspects import Question
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.symbolic.payload import Payload
from lint_rules.syntax.text import read_source

HEAD = """\
import copy, dataclasses, functools, multiprocessing, multiprocessing.pool, pickle, threading

def work(*given, **named):
    return 1

class Cache:
    def __init__(self, is_shared=True):
        self.lock = threading.Lock() if is_shared else None

class Job:
    def __init__(self, task=None, unused=None):
        self.task = task

def pool():
    return multiprocessing.get_context("fork").Pool(1)
"""
APPLY = "def send(task):\n    pool().apply(task)\n"
PROGRAMS = {
    "a parameter that is returned": "def same(x): return x\npool().apply(same(lambda: 1))",
    "another one is returned": "def last(x, y): return y\npool().apply(last(lambda: 1, work))",
    "a default that is returned": "def pick(x=lambda: 1): return x\npool().apply(pick())",
    "a default that is replaced": "def pick(x=lambda: 1): return x\npool().apply(pick(work))",
    "a default that options may replace": """
        def pick(x=lambda: 1): return x
        pool().apply(pick(**dict([("x", work)])))
        """,
    "a parameter in a returned partial": """
        def tied(*given): return functools.partial(work, *given)
        pool().apply(tied(1, lambda: 1))
        """,
    "a parameter that the callee chooses against": """
        def pick(x, is_local):
            if is_local:
                return x
            return work
        pool().apply(pick(lambda: 1, False))
        """,
    "a factory of a factory": """
        def job(task): return Job(task)
        def jobs(task): return [job(task)]
        pool().map(work, jobs(lambda: 1))
        """,
    "a recursive factory": """
        def nest(n): return nest(n - 1) if n else work
        pool().apply(nest(3))
        """,
    "a field of a new instance": "pool().apply(Job(lambda: 1).task)",
    "an argument that is not kept": "pool().apply(work, (Job(work, lambda: 1),))",
    "a field that is set anew": "job = Job(lambda: 1)\njob.task = work\npool().apply(job.task)",
    "a dataclass field": """
        @dataclasses.dataclass
        class Order:
            task: object
        pool().apply(work, (Order(lambda: 1),))
        """,
    "a dataclass field that is replaced": """
        @dataclasses.dataclass
        class Order:
            task: object
            def __post_init__(self): self.task = self.task()
        pool().apply(work, (Order(lambda: 1),))
        """,
    "a constructor within a constructor": """
        class Client:
            def __init__(self): self.cache = Cache()
        pool().apply(work, (Client(),))
        """,
    "an inner constructor that is told not to": """
        class Client:
            def __init__(self, is_shared): self.cache = Cache(is_shared)
        pool().apply(work, (Client(False),))
        """,
    "an inner field that is cleared": """
        class Client:
            def __init__(self):
                self.cache = Cache()
                self.cache.lock = None
        pool().apply(work, (Client(),))
        """,
    "an inner instance that a hook drops": """
        class Client:
            def __init__(self): self.cache = Cache()
            def __getstate__(self): return {}
        pool().apply(work, (Client(),))
        """,
    "an argument that an inner constructor keeps": """
        class Client:
            def __init__(self, task): self.job = Job(task)
        pool().apply(work, (Client(lambda: 1),))
        """,
    "instances that hold each other": """
        class Node:
            def __init__(self, depth): self.next = Node(depth - 1) if depth else None
        pool().apply(work, (Node(3),))
        """,
    "an appended item": "tasks = []\ntasks.append(lambda: 1)\npool().map(work, tasks)",
    "an item appended later": "tasks = [1]\npool().map(work, tasks)\ntasks.append(lambda: 1)",
    "an item that is taken out": """
        tasks = [1]
        tasks.append(lambda: 1)
        tasks.pop()
        pool().map(work, tasks)
        """,
    "an item for the other branch": """
        tasks = [1]
        if not tasks:
            tasks.append(lambda: 1)
        else:
            pool().map(work, tasks)
        """,
    "an entry": 'table = {"a": work, "b": lambda: 1}\npool().apply(table["b"])',
    "another entry": 'table = {"a": work, "b": lambda: 1}\npool().apply(table["a"])',
    "spread arguments": "given = (work, (lambda: 1,))\npool().apply(*given)",
    "a generator function": "def rows(): yield 1\npool().apply(work, (rows(),))",
    "the items of a generator function": "def rows(): yield 1\npool().map(work, rows())",
    "a decorator that wraps": """
        def timed(function):
            def wrapper(): return function()
            return wrapper
        @timed
        def task(): return 1
        pool().apply(task)
        """,
    "a decorator with arguments": """
        def retried(times):
            def decorate(function):
                return lambda: function()
            return decorate
        def timed(function):
            def wrapper(): return function()
            return wrapper
        @timed
        @retried(2)
        def task(): return 1
        pool().apply(task)
        """,
    "a decorator that keeps the name": """
        def timed(function):
            @functools.wraps(function)
            def wrapper(): return function()
            return wrapper
        @timed
        def task(): return 1
        pool().apply(task)
        """,
    "a decorator that only registers": """
        def listed(function): return function
        @listed
        def task(): return 1
        pool().apply(task)
        """,
    "a helper": APPLY + "send(lambda: 1)",
    "a helper of a helper": APPLY + "def run(n, task): send(task)\nrun(1, task=lambda: 1)",
    "a helper that loops": """
        def send(rows):
            for row in rows:
                pool().apply(work, (row,))
        send([lambda: 1])
        """,
    "a helper that keeps it": "def send(task, key): pool().apply(task)\nsend(work, lambda: 1)",
    "a helper that tests": """
        def send(task, jobs):
            if jobs == 1:
                return task()
            return pool().apply(task)
        send(lambda: 1, 1)
        """,
    "a helper that falls back": """
        def send(task):
            try:
                pool().apply(task)
            except Exception:
                task()
        send(lambda: 1)
        """,
    "a helper that suppresses": """
        import contextlib
        def send(task):
            with contextlib.suppress(Exception):
                pool().apply(task)
        send(lambda: 1)
        """,
    "a helper that tests in an expression": """
        def send(task, jobs):
            pool().apply(task) if jobs > 1 else task()
            jobs > 1 and pool().apply(task)
        send(lambda: 1, 1)
        """,
    "a helper that replaces it": """
        def send(task):
            if task.__name__ == "<lambda>":
                task = work
            pool().apply(task)
        send(lambda: 1)
        """,
    "a helper that takes it out": """
        def send(**options):
            options.pop("key")
            pool().apply(work, (), options)
        send(key=lambda: 1)
        """,
    "a helper that clears a field": """
        def send(cache):
            delattr(cache, "lock")
            pool().apply(work, (cache,))
        send(Cache())
        """,
    "a helper that is told to fork": """
        def start(task, method=None):
            multiprocessing.get_context(method).Process(target=task).start()
        start(lambda: 1, "fork")
        """,
    "a method as a helper": """
        class Runner:
            def send(self, task): pool().apply(task)
        Runner().send(lambda: 1)
        """,
    "a subclass of the pool of threads": """
        class Threads(multiprocessing.pool.ThreadPool): pass
        Threads(1).apply(lambda: 1)
        """,
    "dead code": "def run():\n    return\n    pool().apply(lambda: 1)\nrun()",
    "a factory's instance is pickled": "def make(): return Cache()\npickle.dumps(make())",
    "a factory clears the field": """
        def make():
            cache = Cache()
            cache.lock = None
            return cache
        pickle.dumps(make())
        """,
    "an instance in a dict is pickled": 'pickle.dumps(obj={"cache": [Cache()]})',
    "a helper pickles an instance": "def save(x): pickle.dumps(x)\nsave(Cache())",
    "a field of an instance is pickled": "pickle.dumps(Cache(False).lock)",
    "a method that is private": """
        class Runner:
            def __work(self): return 1
            def task(self): return self.__work
        pickle.loads(pickle.dumps(Runner().task()))
        """,
    "a method that a decorator renames": """
        def timed(method):
            def wrapper(self): return method(self)
            return wrapper
        class Runner:
            @timed
            def work(self): return 1
        pickle.loads(pickle.dumps(Runner().work))
        """,
    "a wrapped method takes its object along": """
        def timed(method):
            @functools.wraps(method)
            def wrapper(self): return method(self)
            return wrapper
        class Runner(Cache):
            @timed
            def work(self): return 1
        pool().apply(Runner().work)
        """,
    "a function from `exec`": """
        def made():
            table = {}
            exec("def add(a): return a", table)
            return table["add"]
        pickle.dumps(made())
        """,
    "data from `exec`": """
        def made():
            table = {}
            exec("size = 2", table)
            return table["size"]
        pickle.dumps(made())
        """,
    "a class under another name": 'Row = type("Line", (), {})\npickle.dumps(Row())',
    "a class under its own name": 'Row = type("Row", (), {})\npickle.dumps(Row())',
    "a member under another name": 'import enum\nHue = enum.Enum("Kind", "a")\npickle.dumps(Hue.a)',
    "a cache that keeps the name": "work = functools.lru_cache()(work)\npickle.dumps(work)",
    "a module under another name": "from os import path as where\npickle.dumps([where])",
    "a function of a module": "from os import path\npickle.dumps([path.join])",
    "a traceback": """
        import sys
        try:
            work(1 / 0)
        except ZeroDivisionError:
            pickle.dumps(sys.exc_info())
        """,
    "no traceback": "import sys\npickle.dumps(sys.exc_info())",
    "a named tuple's field": """
        import typing
        class Pair(typing.NamedTuple):
            first: object
        pickle.dumps(Pair(lambda: 1))
        """,
    "a setter that converts": """
        class Box:
            def __init__(self, task): self.task = task
            task = property(lambda self: self._name, lambda self, task: setattr(self, "_name", 1))
        pickle.dumps(Box(lambda: 1))
        """,
    "a fallback that is not needed": """
        import io, sys
        class Log:
            def __init__(self, stream=None): self.stream = stream or sys.stderr
        pickle.dumps(Log(io.StringIO()))
        """,
    "a fallback that is needed": """
        import sys
        class Log:
            def __init__(self, stream=None): self.stream = stream or sys.stderr
        pickle.dumps(Log())
        """,
    "a field that `asdict` copies past the hook": """
        @dataclasses.dataclass
        class Order:
            guard: object
            def __getstate__(self): return {}
        dataclasses.asdict(Order(threading.Lock()))
        """,
    "an attribute that `asdict` leaves": """
        @dataclasses.dataclass
        class Order:
            size: int
            def __post_init__(self): self.guard = threading.Lock()
        dataclasses.asdict(Order(1))
        """,
    "a hook for deep copies": """
        class Shared(Cache):
            def __deepcopy__(self, memo): return self
        copy.deepcopy(Shared())
        """,
    "a handler that raises again": """
        try:
            copy.deepcopy(Cache())
        except TypeError:
            raise
        """,
    "a handler for something else": """
        try:
            copy.deepcopy(Cache())
        except KeyError:
            pass
        """,
    "a result": "def make(): return lambda: 1\npool().apply(make)",
    "a result that stays in the worker": "def make(): return (lambda: 1)()\npool().apply(make)",
    "a pool that a parameter is said to be": """
        def send(workers: multiprocessing.pool.Pool): workers.apply(lambda: 1)
        send(pool())
        """,
    "an instance that a loop passes over": """
        for thing in Cache(), Job():
            if isinstance(thing, Job):
                pickle.dumps(thing)
        """,
}


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_has_a_finding_if_and_only_if_it_raises(tmp_path, name):
    text = HEAD + textwrap.dedent(PROGRAMS[name])
    run = subprocess.run([sys.executable, "-c", text], capture_output=True, text=True, timeout=20)
    assert not run.returncode or re.search("t pickle |object has no attribute", run.stderr)
    findings = check_source(text, tmp_path / "a.py", isolated=True)
    assert len(findings) == bool(run.returncode), run.stderr


@pytest.fixture
def opened(write):
    def open_module(text):
        root = write({"a.py": text})
        return Project(Environment((str(root),), ())).open(read_source(str(root / "a.py")))

    return open_module


def payloads(module):
    for call in (call for call in imported.sink_calls(module) if call.sent):
        payload = Payload(Question(call.sink.by), call)
        yield call.sink.title, payload.walk(call.sent[-1]), list(payload.unknowns)


def test_every_sink_sees_the_same_value_and_has_its_own_taste(opened):
    calls = "pickle.dumps({0})\ncopy.deepcopy({0})\ncopy.copy({0})\npool().apply(print, ({0},))\n"
    makers = "def hook(): return lambda: 1\ndef cache(): return Job(Cache())\n"
    module = opened(HEAD + makers + calls.format("hook()") + calls.format("cache()"))
    refused = [(title, failure.model.noun) for title, failure, _ in payloads(module) if failure]
    assert refused == [
        *((title, "a lambda") for title in ("dumps", "Pool.apply")),
        *((title, "a lock") for title in ("dumps", "deepcopy", "Pool.apply")),
    ]


@pytest.mark.parametrize(
    ("value", "reason"),
    [("[1, 'a', work]", ""), ("given", "parameter"), ("dir()", "call")],
)
def test_an_unknown_keeps_its_reason(opened, value, reason):
    [(_, _, unknowns)] = payloads(opened(f"{HEAD}def save(given): pickle.dumps({value})"))
    assert [reason in unknown for unknown in unknowns] == ([True] if reason else [])


def test_a_summary_does_not_depend_on_who_asked_first(tmp_path):
    chain = "".join(f"def make_{n + 1}(): return make_{n}()\n" for n in range(12))
    calls = [f"def send_{n}(): pool().apply(make_{n}())\n" for n in range(12)]

    def reported(order):
        text = f"{HEAD}def make_0(): return lambda: 1\n{chain}{''.join(order)}"
        return {found.symbol for found in check_source(text, tmp_path / "a.py", isolated=True)}

    assert reported(calls) == reported(reversed(calls)) > {"send_0", "send_1"}


@pytest.mark.parametrize("padding", ["", PADDING * 10], ids=["parsed", "outlined"])
@pytest.mark.parametrize(
    "code",
    [
        "def opened(name):\n    return Job(open(name)){remark}\n",
        "def inner():\n    return lambda: 1\ndef outer():\n    return inner(){remark}\n"
        "class Held:\n    def first(self):\n        return self.fill()[0]\n"
        "    def fill(self):\n        self.task = outer()\n        return [1]\n",
    ],
    ids=["handed out", "from a factory"],
)
def test_neither_a_comment_nor_the_size_of_a_file_makes_a_closure(tmp_path, code, padding):
    def reported(remark, padding):
        text = HEAD + code.format(remark=remark) + padding
        findings = check_source(text, tmp_path / "a.py", isolated=True, select=["LW904"])
        return [finding.message for finding in findings]

    assert reported("  # lambda", padding) == reported("", PADDING * 10) != []


def test_state_that_a_function_sets_for_its_child_is_not_told_again_at_callers(tmp_path):
    (tmp_path / "jobs.py").write_text(
        "import multiprocessing\n"
        "def task(key):\n    return rows[key]\n"
        "def run(given):\n    global rows\n    rows = given\n"
        "    multiprocessing.Pool().map(task, [0])\n"
    )
    caller = "from jobs import run\ndef main():\n    run([1])\n"
    assert check_source(caller, str(tmp_path / "caller.py")) == []
    own = check_source((tmp_path / "jobs.py").read_text(), str(tmp_path / "jobs.py"))
    assert [found.code for found in own] == ["LW602"]
