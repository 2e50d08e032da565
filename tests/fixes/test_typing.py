"""Code that passes `mypy --strict` still does once it is fixed, and keeps its comments."""

import re
import subprocess
import sys

import pytest

TYPED = """\
from typing import Any


class Wrapper:
    def __init__(self, wrapped: object) -> None:
        self.wrapped = wrapped

    def __getattr__(self, name: str) -> Any:
        return getattr(self.wrapped, name)


class Options(dict[str, int]):
    def __getattr__(self, name: str) -> int:
        return self[name]  # by key


def level(options: Options) -> int:
    try:
        return options.level
    except KeyError:
        return 0


class Blank:
    def __init__(self) -> None:
        self.key = 1

    def __getattr__(self, name: str) -> None:
        return None


class Preferences:
    def __init__(self) -> None:
        self._store: dict[str, object] = {}

    def __setattr__(self, name: str, value: object) -> None:
        self._store[name] = value


class Status:
    def __getattr__(self, name: str) -> Any:
        return super(  # type: ignore[misc]
            Status,  # the class
            self,
        ).__getattr__(name)


class Folded:
    def __getattribute__(self, name: str) -> Any:
        if name.lower() in self.__dict__:  # whatever the case
            name = name.lower()
        return super().__getattribute__(name)


class Job:
    def __init__(self) -> None:
        self.log = print
        self.options = {"token": "secret"}

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__
        del state["log"]
        del state["options"]["token"]  # never saved
        return state


class Style:
    def __init__(self) -> None:
        self.width = 1

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state
        state.setdefault("width", 2)


class Quota(Exception):
    def __init__(self, used: int, allowed: int) -> None:
        super().__init__(f"{used} of {allowed}")


class Full(OSError):
    __slots__ = ("volume",)

    def __init__(self, volume: str, needed: int) -> None:
        super().__init__(f"{volume} needs {needed}")


class Shelf(dict[str, int]):
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity

    def __setitem__(self, slot: str, item: int) -> None:
        super().__setitem__(slot, min(item, self.capacity))
"""


def complaints(folder):
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "typed.py"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return run.stdout + run.stderr


def test_fixed_code_is_as_well_typed_and_commented(write, lintwrap):
    pytest.importorskip("mypy")
    folder = write({"typed.py": TYPED})
    assert complaints(folder) == ""
    codes = {f"LW{number}" for number in (*range(101, 106), 202, *range(401, 405))}
    assert codes <= set(re.findall(r"LW\d+", lintwrap("check").stdout))

    run = lintwrap("check", "--fix", "--unsafe-fixes", f"--select={','.join(codes)}")
    assert run.returncode == 0, run.stdout
    fixed = (folder / "typed.py").read_text()
    assert complaints(folder) == "", fixed
    assert set(re.findall("#.*", fixed)) >= set(re.findall("#.*", TYPED))
