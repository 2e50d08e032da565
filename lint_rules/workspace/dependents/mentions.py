"""Which names the top-level definitions of a file mention. Its outline and its text tell."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from lint_rules.models.sink_models import SinkModel, SinkTable
from lint_rules.rules.candidates import may_load_checkpoint
from lint_rules.semantic.origins import SHALLOW
from lint_rules.syntax.blocks import Block, OutlineError, parsed_blocks
from lint_rules.syntax.headers import Import
from lint_rules.syntax.masking import mask_long_strings
from lint_rules.syntax.outline import Outline
from lint_rules.syntax.search import words_in
from lint_rules.syntax.text import Source, Unreadable
from lint_rules.workspace.dependents.graph import Mentions, Users

_DOT = "_0DOT0_"  # stands for a dot, so that a dotted name is one word


class _Code(NamedTuple):
    block: Block
    end: int  # the row at which the next one begins


def mentions_in(source: Source, sinks: SinkTable) -> Mentions:
    with suppress(OutlineError):
        return _Reader(source, sinks).read(Outline(source).blocks())
    with suppress(Unreadable):
        return _Reader(source, sinks).read(parsed_blocks(source))
    return Mentions.of(source.entry.classes)  # whose subclasses get an LW001


class _Reader:
    def __init__(self, source: Source, sinks: SinkTable) -> None:
        self._source = source
        lines = source.text.split("\n")
        self._lines = ["" if line.lstrip().startswith("#") else line for line in lines]
        self._bindings = source.entry.bindings
        self._origins = {  # of the names that may be the project's
            bound: [self._origin(found) for found in imports if _may_be_ours(found)]
            for bound, imports in self._bindings.items()
        }
        words = sinks.words_in(source.entry) - SHALLOW
        self._sinks = [sink for sink in sinks.rows if sink.word in words]

    def read(self, blocks: list[Block]) -> Mentions:
        placed = _placed(list(_flattened(blocks)), len(self._lines) + 1)
        statements = {code: _names(code.block) for code in placed if code.block.keyword != "import"}
        own = {name for names in statements.values() for name in names}
        mentions = Mentions.of(sorted(own))
        for bound, origins in self._origins.items():
            _note(mentions.imports, origins, [bound])
        for code, names in statements.items():
            chains, is_class = self._chains([code]), code.block.keyword == "class"
            firsts = {chain.partition(".")[0] for chain in chains}.difference(names)
            _note(mentions.heirs, firsts if self._origins.get("*") else firsts & own, names)
            if is_class:
                for bases in self._source.entry.classes.get(code.block.name, ()):
                    _note(mentions.heirs, self._imported(chains if bases is None else bases), names)
                members = filter(_shapes_state, _placed(code.block.body, code.end))
                _note(mentions.holders, self._imported(self._chains(members)), names)
            _note(mentions.classes if is_class else mentions.users, self._imported(chains), names)
            if sinks := self._sinks and self._sinks_among(chains):
                mentions.senders.extend(names)
                # Methods that copy are everywhere, and calls of them are not followed.
                if not is_class or any(sink.pickles for sink in sinks):
                    mentions.helpers.extend(names)
        return mentions._replace(may_load=may_load_checkpoint(self._source.entry))

    def _chains(self, placed: Iterable[_Code]) -> set[str]:
        """The names in the blocks, each with the attributes that follow it."""
        spans = (self._lines[block.row - 1 : max(end - 1, block.row)] for block, end in placed)
        text = "\n".join(map("\n".join, spans))
        with suppress(OutlineError):
            text = mask_long_strings(text)
        return {word.replace(_DOT, ".") for word in set(words_in(text.replace(".", _DOT)))}

    def _imported(self, chains: Iterable[str]) -> set[str]:
        """Where the module's name ends is not known, so each beginning of a chain counts."""
        return {
            dotted
            for first, *rest in (chain.split(".") for chain in chains)
            for origin in self._origins.get(first, ())
            for dotted in accumulate([origin, *rest], "{}.{}".format)
        }

    def _sinks_among(self, chains: set[str]) -> list[SinkModel]:
        imported = [
            {*found.parts, *rest}
            for first, *rest in (chain.split(".") for chain in chains)
            for found in self._bindings.get(first, ())
        ]
        words = set(".".join(chains).split(".")).union(*imported)

        def is_named(sink: SinkModel) -> bool:
            if sink.word == sink.called or sink.word[0].isupper():
                return sink.word in words
            # An object such as Django's `cache`, whose name anything may have.
            owners = ({*name.split(".")[:-1]} for name in sink.names)
            return any(owner <= parts for owner in owners for parts in imported)

        return list(filter(is_named, self._sinks))

    def _origin(self, found: Import) -> str:
        """What its bound name stands for. Two folders tell a relative import's package apart."""
        package = self._source.path.split(os.sep)[: -found.level][-2:]
        return ".".join([*package, *(found.parts if found.name or found.alias else [found.bound])])


def _may_be_ours(found: Import) -> bool:
    return found.module.partition(".")[0] not in sys.stdlib_module_names


def _flattened(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if block.keyword not in ("", "import", "def", "class"):
            yield from _flattened(block.body)


def _placed(blocks: list[Block], end: int) -> list[_Code]:
    return list(map(_Code, blocks, [*(block.row for block in blocks[1:]), end]))


def _names(block: Block) -> list[str]:
    """Those that it defines. Code that defines none goes by the empty name."""
    return [block.name] if block.name else words_in(block.targets) or [""]


def _shapes_state(member: _Code) -> bool:
    """Whether it is a constructor, a hook or a declaration."""
    return member.block.keyword != "def" or member.block.name.endswith("__")


def _note(table: Users, mentioned: Iterable[str], users: list[str]) -> None:
    for name in mentioned:
        table.setdefault(name, []).extend(users)
