"""Where a path lies, and how it is spelt."""

import os

from lint_rules.semantic.files import upwards


def holds(folder: str, name: str) -> bool:
    return os.path.exists(os.path.join(folder, name))


def repository_of(folder: str) -> str | None:
    return next((above for above in upwards(folder) if holds(above, ".git")), None)


def shown(path: str, root: str | None = None) -> str:
    """The path from `root`, or from the working folder, if it lies below that."""
    try:
        return path.removeprefix(os.path.join(os.path.abspath(root or os.curdir), ""))
    except OSError:  # the working folder was deleted
        return path


def with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")
