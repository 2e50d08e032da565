"""What the printed tests call. This file is never imported: its definitions are copied as text.

It has to run on every Python that checked code may target.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import pickle
import sys
import traceback
import types
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from lint_rules.output.proof.guard import Guard

START = os.getcwd()


def proof(checksums: dict[str, int]) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Runs a test under a guard. `checksums` are of the files in which the bug was found."""

    def decorate(test: Callable[[], None]) -> Callable[[], None]:
        @functools.wraps(test)
        def guarded() -> None:
            if outcome := guarded_outcome(test, checksums):
                raise outcome

        return guarded

    return decorate


def guarded_outcome(test: Callable[[], None], checksums: dict[str, int]) -> BaseException | None:
    guard = Guard()
    with guard.holding():
        outcome = outcome_of(test)
    if guard.refused:
        return pytest.skip.Exception(f"the guard refused {guard.refused[0]}")
    if not outcome and all(is_unchanged(*pair) for pair in checksums.items()):
        return pytest.skip.Exception("this object does not show the failure: give it real data")
    return outcome


def outcome_of(test: Callable[[], None]) -> BaseException | None:
    """Its error as plain text, since pytest would look into a real one outside the guard."""
    try:
        test()
    except pytest.skip.Exception as skipped:
        return pytest.skip.Exception(skipped.msg)
    except Exception as error:
        kind = type(type(error).__name__, (Exception,), {"__module__": "builtins"})
        frames = "".join(traceback.format_tb(error.__traceback__, limit=-6))
        failure: Exception = kind(f"{error}\n{frames}")
        return failure
    return None


def is_unchanged(file: str, checksum: int) -> bool:
    path = Path(START, file)
    return path.is_file() and zlib.crc32(path.read_bytes()) == checksum


@contextlib.contextmanager
def importing(*folders: str) -> Iterator[None]:
    for folder in folders:
        import_from(os.path.normpath(os.path.join(START, folder)))
    with setting_up():
        yield
    Guard.disarm_finalizers()


@contextlib.contextmanager
def setting_up() -> Iterator[None]:
    """Whatever fails here skips the test, and says why."""
    try:
        yield
    except (Exception, SystemExit) as error:
        pytest.skip(f"it could not be set up: {type(error).__name__}: {error}")


def import_from(folder: str) -> None:
    """Two folders may each have a module of the same name."""
    for entry in os.listdir(folder) if os.path.isdir(folder) else ():
        top = entry.partition(".")[0]
        loaded = getattr(sys.modules.get(top), "__file__", None)
        kept = os.path.join(folder, top), sys.prefix, sys.base_prefix
        if loaded and not os.path.normpath(loaded).startswith(kept):
            for name in [name for name in sys.modules if name.partition(".")[0] == top]:
                del sys.modules[name]
    sys.path.insert(0, folder)


@contextlib.contextmanager
def failing_only_on(kind: str, text: str = "") -> Iterator[None]:
    """The finding's error fails the test. Any other skips it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if kind in (base.__name__ for base in type(error).__mro__) and text in str(error):
            raise
        pytest.skip(f"something else is in the way: {type(error).__name__}: {error}")


class StandIn:
    """An argument of which nothing is known. It has every ordinary name but `unknown_name`."""

    __name__ = "stand_in"

    def __getattr__(self, name: str) -> Any:
        if name[0] == name[-1] == "_" or "unknown_name" in name:  # ctypes would follow it for ever
            raise AttributeError(name)
        return StandIn()

    def __getitem__(self, key: object) -> Any:
        if str(key).startswith("__") or "unknown_name" in str(key):
            raise KeyError(key)
        return StandIn()

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return StandIn()

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __len__(self) -> int:
        return 1

    def __index__(self) -> int:
        return 1

    def __add__(self, other: object) -> object:
        return other

    __radd__ = __add__

    def __repr__(self) -> str:
        return "StandIn()"


def blank(cls: Any, fields: dict[str, object]) -> Any:
    """An instance with these fields. Its constructor is not run, not even for a copy."""

    def refusing(init: Callable[..., None]) -> Callable[..., None]:
        def __init__(self: object, /, *args: object, **kwargs: object) -> None:
            if Guard.active and type(self) is cls:
                Guard.active.refuse("a call of the constructor")
            init(self, *args, **kwargs)

        return __init__

    for owner in cls.__mro__:
        if Guard.active and inspect.isfunction(init := vars(owner).get("__init__")):
            Guard.active.patch(owner, "__init__", refusing(init))
    makers = (vars(owner).get("__new__") for owner in cls.__mro__)
    made = next(filter(inspect.isbuiltin, makers))(cls)
    for name, value in fields.items():
        descriptor = inspect.getattr_static(cls, name, None)
        if inspect.ismemberdescriptor(descriptor) or not inspect.isdatadescriptor(descriptor):
            object.__setattr__(made, name, value)
    return made


def unpickled(original: Any) -> Any:
    with setting_up():
        saved = pickle.dumps(original)
    return pickle.loads(saved)


def error_of(function: Callable[..., object], /, *args: Any, **kwargs: Any) -> Exception | None:
    try:
        function(*args, **kwargs)
    except Exception as error:
        return error
    return None


def finished(result: Any) -> Any:
    """A coroutine or a generator does nothing until it is started."""
    if isinstance(result, (types.CoroutineType, types.GeneratorType)):
        with contextlib.suppress(StopIteration):
            return result.send(None)
    return result


def reaches(cls: type, mixin: type, name: str) -> bool:
    """Whether a call would get as far as the mixin's method. It reads their code, and runs none."""

    def code_of(method: Any) -> Any:
        method = getattr(method, "__func__", None) or getattr(method, "fget", method)
        return getattr(inspect.unwrap(getattr(method, "func", method)), "__code__", None)

    with setting_up():
        wanted = code_of(vars(mixin)[name])
        for owner in (base for base in cls.__mro__ if name in vars(base)):
            code = code_of(vars(owner)[name])
            used = {*code.co_names} if code else set()
            if owner is mixin or (code and code is wanted) or {name, mixin.__name__} <= used:
                return True
            if not {name, "super"} <= used:
                break
    return False


def stored_names(made: object) -> list[str]:
    """Its names but those of properties and the like, which would run when they are read."""
    found = {name: inspect.getattr_static(type(made), name, None) for name in object.__dir__(made)}
    return [
        name
        for name, member in found.items()
        if inspect.isfunction(member) or not hasattr(member, "__get__")
    ]


def give_an_item(container: Any) -> None:
    """Past the class's own methods, which may refuse it."""
    owners = (owner for owner in type(container).__mro__ if owner.__module__ in BUILT_IN)
    base: Any = next(owner for owner in owners if "__setitem__" in vars(owner))
    if not base.__len__(container) and isinstance(container, dict):
        base.__setitem__(container, "key", 1)
    elif not base.__len__(container):
        base.append(container, 1)


BUILT_IN = ("builtins", "collections")


def give_a_value(original: Any, field: str, key: object = None) -> None:
    """So that there is something to lose."""
    held = vars(original).get(field)
    if held is None:
        vars(original)[field] = held = StandIn() if key is None else {}
    if isinstance(held, dict) and (key is not None or not held):
        held.setdefault("key" if key is None else key, StandIn())
    elif isinstance(held, list) and not held:
        held.append(StandIn())


def contents(holder: Any, depth: int = 3) -> Any:
    """What it holds, as something that later changes to it leave alone."""
    if depth and isinstance(holder, dict):
        return {key: contents(value, depth - 1) for key, value in holder.items()}
    if depth and isinstance(holder, (list, set)):
        return [contents(item, depth - 1) for item in holder]
    is_plain = isinstance(holder, (str, bytes, int, float, type, types.ModuleType))
    fields = None if is_plain or not depth else inspect.getattr_static(holder, "__dict__", None)
    return (id(holder), contents(vars(holder), depth - 1)) if fields else id(holder)


@contextlib.contextmanager
def passing_through() -> Iterator[None]:
    yield
