"""Lets one process at a time change a file."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

PATIENCE = 30  # seconds, of which a change takes a thousandth
_PAUSE = 0.01


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Holds `path.lock`, as git does, which works on any file system. Raises OSError.

    A lock that stays is a FileExistsError. It is never broken: its holder may only be slow.
    """
    lock = f"{os.path.realpath(path)}.lock"
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            open(lock, "xb").close()
            break
        except FileExistsError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_PAUSE)
    try:
        yield
    finally:
        with suppress(OSError):
            os.remove(lock)
