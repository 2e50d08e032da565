"""The calls that copy, pickle or send their arguments, and the bases whose framework does.

They are the rows of `sinks.json`. That is no TOML because every run asks for `sink_words`, and
importing tomllib would cost a small file's check more than all of this module.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lint_rules.models.value_models import Transport, read_rows
from lint_rules.syntax.entry import Entry
from lint_rules.syntax.memo import memoised

_PICKLERS = ("pickle", "multiprocessing", "spawn")  # those that store functions by name


class SinkModel(NamedTuple):
    """A row of "calls". A method's name is its class's and its own, and it takes `self`."""

    name: str
    by: Transport
    signature: str = "*args, **kwargs"
    arguments: Sequence[str | int] = ()  # the parameters, or positions, whose value travels
    items: Sequence[str | int] = ()  # those that are iterated over, so that only the items do
    aliases: Sequence[str] = ()
    to_process: bool = False
    fails_at: str = "the call"
    context: str = ""  # the parameter that chooses the start method
    only_with: str = ""  # a parameter without a true value for which nothing travels
    unless_overridden: Sequence[str] = ()  # by which a subclass sends things in its own way

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    @property
    def is_method(self) -> bool:
        return self.signature.partition(",")[0] == "self"

    @property
    def title(self) -> str:
        """Such as `Pool.map` or `dumps`."""
        return ".".join(self.name.split(".")[-2 if self.is_method else -1 :])

    @property
    def word(self) -> str:
        """What a file has to name for a call to count: the function, or the method's class."""
        return self.title.partition(".")[0]

    @property
    def pickles(self) -> bool:
        return self.by in _PICKLERS


class SentBase(NamedTuple):
    """A row of "bases"."""

    by: Transport
    why: str
    built_by: str = ""  # a method that completes an instance, as the constructor does


_ROWS = read_rows("sinks.json")
SINKS = [SinkModel(name, **row) for name, row in _ROWS["calls"].items()]
SENT_BASES = {name: SentBase(**row) for name, row in _ROWS["bases"].items()}


@cache
def sinks_by_name() -> dict[str, SinkModel]:
    """Under every spelling. A class stands under its `__init__` too."""
    table = {name: sink for sink in SINKS for name in sink.names}
    for sink in SINKS:
        owner, _, method = sink.name.rpartition(".")
        if not sink.is_method:
            table |= {f"{name}.__init__": sink for name in sink.names}
        elif owner in table:
            table |= {f"{name}.{method}": sink for name in table[owner].names}
    return table


@cache
def sink_words(*, pickles: bool | None = None, to_process: bool | None = None) -> tuple[str, ...]:
    """A file that holds none of these has no such sink call. None asks for both kinds."""
    chosen = (
        sink
        for sink in SINKS
        if pickles in (None, sink.pickles) and to_process in (None, sink.to_process)
    )
    return tuple(dict.fromkeys(sink.word for sink in chosen))


@cache
def sent_whole() -> tuple[str, ...]:
    """The bases whose instances their framework pickles."""
    return tuple(name for name, base in SENT_BASES.items() if base.by in _PICKLERS)


@cache
def packages_of(word: str) -> tuple[str, ...]:
    """A function's name, such as `save`, says little unless the file imports one of these."""
    sinks = (sink for sink in SINKS if sink.word == word and word.islower())
    return tuple(dict.fromkeys(name.partition(".")[0] for sink in sinks for name in sink.names))


@memoised
def may_call(entry: Entry, word: str) -> bool:
    """False if the file surely calls no sink with that word."""
    packages = packages_of(word)
    return entry.may_hold(word) and (not packages or any(map(entry.may_import, packages)))
