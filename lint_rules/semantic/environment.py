"""Where imports are looked for, and what a team has declared about its own code."""

from typing import NamedTuple

from lint_rules.models.libraries import DeclaredBase
from lint_rules.models.sink_models import DeclaredSink

Version = tuple[int, int]
OLDEST_TARGET: Version = (3, 9)
DEFAULT_TARGET: Version = (3, 11)
START_METHODS = ("any", "fork", "forkserver", "spawn")


class Environment(NamedTuple):
    """Absolute folders, in the order in which they are searched."""

    src: tuple[str, ...] = ()
    site_packages: tuple[str, ...] = ()
    frameworks: tuple[DeclaredBase, ...] = ()
    target: Version = DEFAULT_TARGET  # the oldest Python that the checked code supports
    sinks: tuple[DeclaredSink, ...] = ()
    picklable: tuple[str, ...] = ()  # classes and modules, by their qualified names
    start_method: str = "any"  # that of the default context, where the code sets none
    is_loose: bool = False  # its files are in no project, so any folder above may be their root

    @property
    def has_declarations(self) -> bool:
        return bool(self.frameworks or self.sinks or self.picklable)
