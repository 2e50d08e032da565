"""Keeps a process that builds objects from guessed arguments from doing harm by accident."""

import _posixsubprocess
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from lint_rules.output.proof.guard import is_harmful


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
