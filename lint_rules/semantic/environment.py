"""Where imports are looked for, and what a team has declared about its own frameworks."""

from typing import NamedTuple

from lint_rules.models.libraries import DeclaredBase

Version = tuple[int, int]
OLDEST_TARGET: Version = (3, 9)
DEFAULT_TARGET: Version = (3, 11)


class Environment(NamedTuple):
    """Absolute folders, in the order in which they are searched."""

    src: tuple[str, ...] = ()
    site_packages: tuple[str, ...] = ()
    frameworks: tuple[DeclaredBase, ...] = ()
    target: Version = DEFAULT_TARGET  # the oldest Python that the checked code supports
    is_loose: bool = False  # its files are in no project, so any folder above may be their root
