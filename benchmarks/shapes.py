"""Inputs of many shapes, each at one size and at ten times that."""

import functools
import json
from collections.abc import Callable
from pathlib import Path

from benchmarks.fronts import FRONTS
from benchmarks.timing import Command
from benchmarks.workloads import PROXY, Comparison, flake8, lay_out, lintwrap, pins_of

SHAPES: list[Callable[..., Comparison]] = []
_MIXIN = "class Mixin{}:\n    def setUp(self):\n        super().setUp()\n        self.ready = 1\n"
_USER = "from unittest import TestCase\nfrom {} import {}\nclass Test(TestCase, {}): ...\n"
_HELPER = "def helper{0}(value):\n    return value + {0}\n"
_STATEFUL = """\
class Wide:
    def __getstate__(self):
        return {{key: value for key, value in vars(self).items() if key != "f0"}}
    def __setstate__(self, state):
        for key, value in state.items():
            setattr(self, key, value)
    def __getattr__(self, name):
        return getattr(self.f1, name)
    def __init__(self):
{stores}"""
_SENDER = "from multiprocessing import Pool\ndef send(task):\n    Pool().apply(task)\n"
Fill = Callable[[Path, int], Command | None]


def shape(size: int) -> Callable[[Fill], Fill]:
    """Declares a function that fills a folder, and may say which command checks it."""

    def declare(fill: Fill) -> Fill:
        @functools.wraps(fill)
        def compare(folder: Path, front: str = "check") -> Comparison:
            commands = []
            for count in size, 10 * size:
                (home := folder / str(count)).mkdir()
                command = fill(home, count) or FRONTS[front](home)
                commands.append(command._replace(label=f"{count:,}"))
            return Comparison(str(fill.__doc__), commands, 3, {commands[1].label: 12}, 200, "cpu")

        SHAPES.append(compare)
        return fill

    return declare


def _each(template: str, count: int) -> str:
    return "".join(template.format(number, "") for number in range(count))


@shape(1)
def files(home: Path, count: int) -> None:
    """Copies of Django."""
    for number in range(count):
        lay_out(pins_of("django"), home / str(number))


@shape(6)
def projects(home: Path, count: int) -> Command:
    """Projects in one repository, each a copy of Werkzeug."""
    for number in range(count):
        lay_out(pins_of("werkzeug"), home / str(number))
        (root,) = (home / str(number)).iterdir()
        (root / "pyproject.toml").write_text(f'[project]\nname = "p{number}"\n')
    return lintwrap("", home, isolated=False)


@shape(1000)
def classes(home: Path, count: int) -> None:
    """Classes in one file, each with a finding."""
    (home / "a.py").write_text(_each(PROXY, count))


@shape(200)
def errors(home: Path, count: int) -> None:
    """Exceptions in one file, each with a finding."""
    error = "class E{0}(Exception):\n    def __init__(self, a, b):\n        super().__init__(a)\n"
    (home / "a.py").write_text(_each(error, count))


@shape(500)
def members(home: Path, count: int) -> None:
    """Properties in one class with a hook."""
    getter = "    @property\n    def p{0}(self):\n        return self.wrapped.p{0}\n"
    (home / "a.py").write_text(PROXY.format("", "") + _each(getter, count))


@shape(200)
def fields(home: Path, count: int) -> None:
    """Fields of one class with hooks, each with a method that reads it."""
    stores = _each("        self.f{0} = {0}\n", count)
    readers = _each("    def get{0}(self):\n        return self.f{0}.real\n", count)
    (home / "a.py").write_text(_STATEFUL.format(stores=stores) + readers)


@shape(100)
def tasks(home: Path, count: int) -> None:
    """Tasks that one function sends to a pool, each with a finding."""
    task = "        job{0} = lambda: {0}\n        if rows:\n            pool.apply(job{0})\n"
    head = "from multiprocessing import Pool\ndef run(rows):\n    with Pool() as pool:\n"
    (home / "a.py").write_text(head + _each(task, count))


@shape(100)
def pools(home: Path, count: int) -> None:
    """Functions that set a global and start a pool whose task reads it, each with a finding."""
    task = "rate{0} = 1\ndef taxed{0}(price):\n    return price * rate{0}\n"
    start = "def run{0}():\n    global rate{0}\n    rate{0} = 2\n    Pool().map(taxed{0}, [1])\n"
    (home / "a.py").write_text("from multiprocessing import Pool\n" + _each(task + start, count))


def _link(number: int) -> str:
    """A helper that calls the one before it, and a call of it that fails."""
    inner = f"send{number - 1}" if number else "send"
    return f"def send{number}(task):\n    {inner}(task)\n{_caller(number, f'send{number}')}"


def _caller(number: int, helper: str = "send") -> str:
    return f"def run{number}():\n    {helper}(lambda: {number})\n"


@shape(200)
def chain(home: Path, count: int) -> None:
    """Helpers in one file, each of which calls the last. Those near the pool have findings."""
    (home / "a.py").write_text(_SENDER + "".join(map(_link, range(count))))


@shape(100)
def relay(home: Path, count: int) -> None:
    """The same, with a file for each helper."""
    (home / "m.py").write_text(_SENDER)
    for number in range(count):
        last = number - 1 if number else ""
        (home / f"m{number}.py").write_text(f"from m{last} import send{last}\n{_link(number)}")


@shape(100)
def callers(home: Path, count: int) -> None:
    """Callers of one helper in its own file, each with a finding."""
    (home / "a.py").write_text(_SENDER + "".join(map(_caller, range(count))))


@shape(100)
def importers(home: Path, count: int) -> None:
    """The same, with a file for each caller."""
    (home / "m.py").write_text(_SENDER)
    for number in range(count):
        (home / f"m{number}.py").write_text(f"from m import send\n{_caller(number)}")


@shape(50)
def nesting(home: Path, count: int) -> None:
    """Classes that each hold the last, and are each sent. Those near the lock have findings."""
    holder = "class Holder{0}:\n    def __init__(self):\n        self.part = {1}()\n"
    parts = ["Lock", *(f"Holder{number}" for number in range(count - 1))]
    holders = (holder.format(number, part) for number, part in enumerate(parts))
    runs = _each("def run{0}():\n    send(Holder{0}())\n", count)
    (home / "a.py").write_text(f"from threading import Lock\n{_SENDER}{''.join(holders)}{runs}")


@shape(100)
def wrapping(home: Path, count: int) -> None:
    """Containers in one function that each hold the last twice, and are each sent."""
    level = "    box{1} = [box{0}, {{'again': box{0}}}]\n    send(box{1})\n"
    levels = "".join(level.format(number, number + 1) for number in range(count))
    head = f"from threading import Lock\n{_SENDER}def run():\n    box0 = Lock()\n"
    (home / "a.py").write_text(head + levels)


@shape(15)
def mixins(home: Path, count: int) -> None:
    """Mixins of one class, each with an `__init__` and a hook that are lost."""
    init = "    def __init__(self):\n        super().__init__()\n        self.f{0} = 1\n"
    bases = ", ".join(f"Mixin{number}" for number in range(count))
    user = f"from unittest import TestCase\nclass Test(TestCase, {bases}): ...\n"
    (home / "a.py").write_text(_each(_MIXIN.replace("{}", "{0}") + init, count) + user)


@shape(100)
def stars(home: Path, count: int) -> None:
    """Modules that a package star-imports, and as many files that use it."""
    (package := home / "package").mkdir()
    (package / "__init__.py").write_text(_each("from .m{} import *\n", count))
    for number in range(count):
        (package / f"m{number}.py").write_text(_MIXIN.format(number))
        (home / f"u{number}.py").write_text(_USER.format("package", *[f"Mixin{number}"] * 2))


@shape(200)
def bases(home: Path, count: int) -> None:
    """A chain of plain bases that a package re-exports, and as many files that derive from one."""
    (package := home / "package").mkdir()
    (package / "__init__.py").write_text(_each("from .m{0} import Base{0}\n", count))
    derived = "from package import Base{0}\nclass {1}(Base{0}): ...\n"
    for number in range(count):
        base = derived.format(number - 1, f"Base{number}") if number else "class Base0: ...\n"
        (package / f"m{number}.py").write_text(base)
        (home / f"u{number}.py").write_text(derived.format(number, "User"))


@shape(100)
def broken(home: Path, count: int) -> None:
    """Users of a base in a file with a syntax error, which is as long as they are many."""
    mixin = _MIXIN.format("").replace("= 1", "= = 1")
    (home / "base.py").write_text(_each(_HELPER, count) + mixin)
    for number in range(count):
        (home / f"u{number}.py").write_text(_USER.format("base", "Mixin", "Mixin"))


@shape(100)
def baseline(home: Path, count: int) -> Command:
    """Files under flake8, each with a finding that a baseline holds."""
    known = {"code": "LW101", "symbol": "Proxy", "subject": "wrapped", "count": 1}
    entries = [{"file": f"p{number}.py", **known} for number in range(count)]
    (home / "known.json").write_text(json.dumps({"version": 1, "findings": entries}))
    (home / "lintwrap.toml").write_text('baseline = "known.json"')
    for number in range(count):
        (home / f"p{number}.py").write_text(PROXY.format("", ""))
    return flake8(home, plugin=True)


@shape(100)
def cells(home: Path, count: int) -> None:
    """Cells in a notebook, each with a finding."""
    code = [{"cell_type": "code", "source": PROXY.format(number, "")} for number in range(count)]
    (home / "a.ipynb").write_text(json.dumps({"cells": code}))
