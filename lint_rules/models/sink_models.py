"""The calls that copy, pickle or send their arguments, and the bases whose framework does.

They are the rows of `sinks.json`. That is no TOML because every run reads it, and importing tomllib
would cost a small file's check more than all of this module.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from lint_rules.models.value_models import Transport, read_rows
from lint_rules.syntax.entry import Entry

PICKLERS = ("pickle", "multiprocessing", "spawn")  # those that store functions by name
Choices = Mapping[str, Sequence[object]]
"""For a parameter: constants, or the names of what it is or is made by. None if it is left out."""


class DeclaredSink(NamedTuple):
    """An entry of the `sinks` setting."""

    name: str
    arguments: tuple[str | int, ...]
    by: Transport


class SinkModel(NamedTuple):
    """A row of "calls". A method stands after what makes its object, and takes `self`."""

    name: str
    by: Transport
    signature: str = "*args, **kwargs"  # as far as it matters
    made_with: str = ""  # that of the call which made the object. Its parameters count too
    aliases: Sequence[str] = ()
    real: str | None = None  # where it is defined, if not under its name. Empty if nowhere

    # What travels.
    arguments: Sequence[str | int] = ()  # the parameters, or positions, whose value does
    items: Sequence[str | int] = ()  # those that are iterated over, so that only the items do
    task: str = ""  # a function whose result or exception comes back
    takes_apart: Literal["", "fields", "parameters"] = ""  # it copies these, and runs no hook
    takes_parameters: str = ""  # those of its caller do, but for the ones that this one names
    converts: Sequence[str] = ()  # methods by which an instance is turned into something else

    # When.
    only_if: Choices = MappingProxyType({})
    unless: Choices = MappingProxyType({})
    only_with: str = ""  # a parameter without a true value for which nothing travels
    only_on_subclass: bool = False
    unless_named: Sequence[str] = ()  # words with which a file changes how things travel
    unless_overridden: Sequence[str] = ()  # by which a subclass sends things in its own way
    context: str = ""  # the parameter that chooses the start method
    start_method: str = ""  # its own default
    spawns_with: str = ""  # a parameter that makes spawn its default

    # The processes that it starts.
    starts: bool = False
    started_by: Sequence[str] = ()  # methods of its result, if it does not start them at once
    initializer: str = ""  # the parameter for a function that each of them runs first
    runs: Sequence[str] = ("__call__",)  # the methods that they call on what is sent
    pool: str = "self"  # the parameter for the pool that runs a task

    # How a call is found.
    word: str = ""  # what a file has to name. By default the function, or the method's class
    needs_no_import: bool = False  # the word is enough, as in `context.Pool()`
    any_receiver: bool = False  # the method's name is enough

    # What a finding says.
    to_process: bool = False
    fails_at: str = "the call"
    raises: str = ""  # in place of the pickler's own error

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    @property
    def is_method(self) -> bool:
        return self.signature.partition(",")[0] == "self"

    @property
    def title(self) -> str:
        """Such as `Pool.map` or `dumps`."""
        parts = self.name.removesuffix(".__call__").split(".")
        is_short = not self.is_method or self.any_receiver or self.called == "__call__"
        return ".".join(parts[-1 if is_short else -2 :])

    @property
    def called(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_spelled(self) -> bool:
        """Whether any call of it holds its word, unless an import has renamed that."""
        return self.word == self.called and self.word.islower()

    @property
    def packages(self) -> set[str]:
        return {name.partition(".")[0] for name in self.names}

    @property
    def pickles(self) -> bool:
        return self.by in PICKLERS

    @property
    def is_of_pool(self) -> bool:
        """Whether it is a method of a pool, a queue or a process, which files pass around."""
        return self.is_method and self.by in ("multiprocessing", "spawn") and self.word != "Manager"

    @property
    def has_child(self) -> bool:
        """Whether it starts a process of `multiprocessing`, or hands one a task."""
        return self.starts or (self.is_of_pool and bool(self.task))

    @property
    def is_deferred(self) -> bool:
        return self.fails_at != "the call"

    @property
    def minds_start_method(self) -> bool:
        return self.by == "spawn" or bool(self.context)


class SentBase(NamedTuple):
    """A row of "bases"."""

    by: Transport
    why: str
    built_by: str = ""  # a method that completes an instance, as the constructor does
    called_through: str = ""  # the method that runs when an instance is called
    run_in_child: Sequence[str] = ()  # methods that only the copy runs
    is_rare: bool = False  # the framework itself leaves it at home
    is_inherited: bool = False  # by a forked process, which then needs no pickle

    @property
    def pickles(self) -> bool:
        return self.by in PICKLERS


def _models(name: str, row: dict[str, Any]) -> Iterator[SinkModel]:
    """`likewise` names callables with the same row, and `otherwise` amends it for other calls."""
    row = dict(row)
    others, otherwise = row.pop("likewise", ()), row.pop("otherwise", None)
    for each in name, *others:
        called = each.rpartition(".")[2]
        aliases = row.get("aliases", ())
        if each != name:
            aliases = [f"{alias.rpartition('.')[0]}.{called}" for alias in aliases]
        sink = SinkModel(each, **row | {"aliases": aliases})
        parts = each.split(".")
        sink = sink._replace(word=sink.word or parts[-2 if sink.is_method else -1])
        yield from (sink, sink._replace(**otherwise)) if otherwise else [sink]


_ROWS = read_rows("sinks.json")
SINKS = [sink for name, row in _ROWS["calls"].items() for sink in _models(name, row)]
POOL_METHODS = {sink.called for sink in SINKS if sink.is_of_pool}
SENT_BASES = {name: SentBase(**row) for name, row in _ROWS["bases"].items()}


class SinkTable:
    """The shipped rows, with a project's own."""

    def __init__(self, declared: tuple[DeclaredSink, ...]) -> None:
        own = (
            SinkModel(name, by, arguments=arguments, word=name.rpartition(".")[2])
            for name, arguments, by in declared
        )
        self.declared = [sink._replace(needs_no_import=True) for sink in own]
        self.rows = [*self.declared, *SINKS]
        self.pickling_words = {sink.word for sink in self.rows if sink.pickles}
        self.starting_words = {sink.word for sink in self.rows if sink.has_child}
        self._anywhere = frozenset(sink.word for sink in self.rows if sink.needs_no_import)
        self._uncalled = {sink.word for sink in self.rows if not sink.is_spelled}
        self._by_package: dict[str, set[str]] = {}
        for sink in self.rows:
            for package in () if sink.needs_no_import else sink.packages:
                self._by_package.setdefault(package, set()).add(sink.word)
        self.by_name: dict[str, list[SinkModel]] = {}
        """Under every spelling. A class stands under its `__init__` too."""
        for sink in self.rows:
            for name in self._spellings(sink):
                self.by_name.setdefault(name, []).append(sink)

    def _spellings(self, sink: SinkModel) -> list[str]:
        if sink.any_receiver:
            return [f".{sink.called}"]
        if not sink.is_method:
            return [*sink.names, *(f"{name}.__init__" for name in sink.names)]
        owners = self.by_name.get(sink.name.rpartition(".")[0], ())
        return [*sink.names, *(f"{name}.{sink.called}" for row in owners for name in row.aliases)]

    def words_in(self, entry: Entry) -> frozenset[str]:
        """Among these are the `word`s of all the sinks that the file can call."""
        by_package = self._by_package
        packages = (
            filter(entry.may_hold, by_package)
            if entry.has_star_import
            else by_package.keys() & entry.imported_words
        )
        words = {word for package in packages for word in by_package[package]}
        held = (
            word
            for word in filter(entry.may_name, words)
            if word in self._uncalled or word in entry.renamed or entry.may_call(word)
        )
        return frozenset(entry.named(self._anywhere).union(held))


sink_table = cache(SinkTable)


@cache
def sent_whole() -> tuple[str, ...]:
    """The bases whose instances their framework pickles."""
    return tuple(name for name, base in SENT_BASES.items() if base.pickles)
