"""Keeps a printed test from doing harm. Its definitions are copied into the module as text.

It has to run on every Python that checked code may target.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import itertools
import os
import re
import sys
import tempfile
import threading
import types
import weakref
from collections.abc import Callable, Iterator
from typing import Any, ClassVar
from unittest import mock

# Audit events, by how their names begin.
FORBIDDEN = re.compile(
    r"os\.(exec|fork|kill|posix_spawn|spawn|startfile|system)|pty\.|signal\.|subprocess\.|syslog\."
    r"|socket\.(?!gethostname)|webbrowser\.|_winapi\.(Create|Terminate)|winreg\.(Create|Delete|Set)"
)
CHANGING = re.compile(r"os\.(ch[fmo]|remove|rmdir|setxattr|truncate|utime)|shutil\.rmtree")


def is_harmful(event: str, arguments: tuple[Any, ...], folder: str) -> bool:
    """Whether it reaches another process or a socket, or changes a file outside the folder."""

    def is_outside(path: Any) -> bool:
        real = os.path.join(os.path.realpath(os.fsdecode(path)), "")
        return not real.startswith(os.path.join(folder, ""))

    if event == "open":
        path, _, flags = arguments
        if isinstance(path, int) or path == os.devnull:
            return False
        # An open folder would let a relative name lead out of ours.
        may_change = flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC)
        return bool(may_change or os.path.isdir(path)) and is_outside(path)
    if event == "sqlite3.connect":
        return os.fsdecode(arguments[0]).startswith("file:") or is_outside(arguments[0])
    if event == "os.mkdir":
        return not os.path.isdir(arguments[0]) and is_outside(arguments[0])
    if event in ("os.link", "os.rename", "os.symlink"):
        return any(map(is_outside, arguments[:2]))
    if CHANGING.match(event):
        return isinstance(arguments[0], int) or is_outside(arguments[0])
    return bool(FORBIDDEN.match(event))


class Guard:
    """One test's confinement. What the test leaves behind stays without a finalizer for good."""

    active: ClassVar[Guard | None] = None
    is_installed: ClassVar[bool] = False
    disarmed: ClassVar[dict[int, type]] = {}
    leftovers: ClassVar[dict[int, object]] = {}

    def __init__(self) -> None:
        self.refused: list[str] = []
        self.undoing = contextlib.ExitStack()

    @contextlib.contextmanager
    def holding(self) -> Iterator[None]:
        if not Guard.is_installed:
            sys.addaudithook(Guard.audit)
            Guard.is_installed = True
        with self.undoing as undoing:
            self.folder = os.path.realpath(undoing.enter_context(tempfile.TemporaryDirectory()))
            undoing.callback(os.chdir, os.getcwd())
            os.chdir(self.folder)
            self.patch(tempfile, "tempdir", self.folder)
            self.patch(sys, "dont_write_bytecode", True)
            self.patch(
                atexit,
                "register",
                unless_guarded(atexit.register, lambda callback, *_, **__: callback),
            )
            # These raise no audit event, and a thread would outlive the guard.
            self.forbid(threading.Thread, "start", "a new thread")
            self.forbid(sys.modules["_thread"], "start_new_thread", "a new thread")
            self.forbid(sys.modules.get("_posixsubprocess"), "fork_exec", "a new process")
            finalizers = set(vars(weakref.finalize)["_registry"])
            gc.freeze()  # so that only the test's own objects are found afterwards
            undoing.callback(gc.unfreeze)
            if gc.isenabled():  # a collection at the bottom of a recursion can end Python
                gc.disable()
                undoing.callback(gc.enable)
            Guard.active = self
            try:
                yield
            finally:
                for finalizer in set(vars(weakref.finalize)["_registry"]) - finalizers:
                    finalizer.detach()
                Guard.disarm_finalizers()
                Guard.leftovers.update(
                    (id(made), made) for made in gc.get_objects() if Guard.is_armed(made)
                )
                gc.collect()
                Guard.active = None

    def patch(self, owner: object, name: str, value: object) -> None:
        self.undoing.enter_context(mock.patch.object(owner, name, value))

    def forbid(self, owner: object, name: str, what: str) -> None:
        if owner is not None:
            refusal = unless_guarded(getattr(owner, name), lambda *_: self.refuse(what))
            self.patch(owner, name, refusal)

    def refuse(self, what: str) -> None:
        if not is_importing_library():  # which may try such things, and do without
            self.refused.append(what)
        raise PermissionError(f"the guard refused {what}")

    @staticmethod
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if Guard.active and is_harmful(event, arguments, Guard.active.folder):
            Guard.active.refuse(event)

    @staticmethod
    def disarm_finalizers() -> None:
        """No `__del__` runs during a test, nor later on an object that was made in one."""

        def disarmed(finalize: Callable[[object], object], guard: Any = Guard) -> Any:
            return lambda made, id=id: guard.active or id(made) in guard.leftovers or finalize(made)

        namespace_of = vars(type)["__dict__"].__get__  # past any hook of a metaclass
        for cls in [cls for cls in all_classes() if "__del__" in namespace_of(cls)]:
            finalize = namespace_of(cls)["__del__"]
            if type(finalize) is types.FunctionType and id(cls) not in Guard.disarmed:
                with contextlib.suppress(TypeError):
                    type.__setattr__(cls, "__del__", disarmed(finalize))
                Guard.disarmed[id(cls)] = cls

    @staticmethod
    def is_armed(made: object) -> bool:
        order = vars(type)["__mro__"].__get__(type(made))
        return not Guard.disarmed.keys().isdisjoint(map(id, order))


def all_classes() -> Iterator[Any]:
    """One with several bases may come more than once."""
    level: list[Any] = [object]
    while level:
        yield from level
        below: Iterator[Any] = itertools.chain.from_iterable(map(type.__subclasses__, level))
        level = list({id(cls): cls for cls in below}.values())


def unless_guarded(real: Callable[..., object], instead: Callable[..., object]) -> Any:
    def call(*args: object, **kwargs: object) -> object:
        return (instead if Guard.active else real)(*args, **kwargs)

    return call


def is_importing_library() -> bool:
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    file = frame.f_code.co_filename if frame else ""
    is_installed = "-packages" in file or file.startswith(os.path.dirname(os.__file__))
    return is_installed and frame.f_globals.get("__name__") != "__main__"
