"""Keeps a process that builds objects from guessed arguments from doing harm by accident."""

import _posixsubprocess
import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from lint_rules.output.proof.guard import is_harmful


class TooSlow(BaseException):
    """No Exception, so that the code under test does not swallow it."""


def refuse(*_: object) -> NoReturn:
    raise PermissionError("no new process")


def confine(folder: Path) -> None:
    """From now on: no socket, no new process, and no writing outside the folder."""
    home = os.path.realpath(folder)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if is_harmful(event, arguments, home):
            raise PermissionError(event)

    _posixsubprocess.fork_exec = refuse  # multiprocessing calls it without an audit event
    sys.addaudithook(audit)


@contextlib.contextmanager
def time_limit(seconds: int) -> Iterator[None]:
    """Leaves the block when the time is up."""

    def interrupt(*_: object) -> NoReturn:
        raise TooSlow

    signal.signal(signal.SIGALRM, interrupt)
    signal.alarm(seconds)
    try:
        with contextlib.suppress(TooSlow):
            yield
    finally:
        signal.alarm(0)
