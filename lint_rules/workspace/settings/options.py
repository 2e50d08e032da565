"""What the caller asks for, over and above the settings files."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

VERSION = 'a version such as "py39" or "py312"'
SEVERITIES = ("warning", "error")
SEVERITY = '"warning" or "error"'
START_METHOD = '"any", "fork", "forkserver" or "spawn"'


class Selection(NamedTuple):
    """The rules that one place asks for: a settings file, or the command line."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool = False

    @classmethod
    def parse(
        cls, select: Iterable[str] | None, more: Iterable[str], ignore: Iterable[str], strict: bool
    ) -> Self:
        """Takes codes and prefixes however they are spread over strings and commas."""
        return cls(None if select is None else _split(select), _split(more), _split(ignore), strict)


class Options(NamedTuple):
    """Paths and patterns here start from the working folder."""

    selection: Selection = Selection()
    config: str | None = None
    isolated: bool = False
    exclude: tuple[str, ...] | None = None
    extend_exclude: tuple[str, ...] = ()
    force_exclude: bool | None = None  # None: as the settings say
    with_dependents: bool = False
    python: str | None = None
    baseline: str | None = None
    no_baseline: bool = False
    update_baseline: bool = False
    prune_baseline: bool = False
    comments: bool = True  # whether comments silence findings
    count_strict: bool = False  # run the strict rules that are off, to count their findings
    count_stale: bool = False  # make sure of the baseline's findings that seem gone, to count them
    cache: bool = False
    jobs: int | None = 1  # None: one for each core
    target_version: str | None = None
    min_severity: str | None = None
    fail_on: str | None = None
    start_method: str | None = None


def is_version(name: object) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r"py[23][0-9]{1,2}", name))


def _split(written: Iterable[str]) -> tuple[str, ...]:
    text = written if isinstance(written, str) else ",".join(written)
    return tuple(text.replace(",", " ").split())
