"""What a base class may bring, told from the entries of the files on the way. None is outlined.

Every binding that text shows is followed, whether or not it runs. Only "no" is sure: for anything
but a class header or a plain import the answer is "maybe", and the real resolver has to tell.
"""

import builtins
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lint_rules.semantic.finder import Finder
from lint_rules.semantic.layout import Layout
from lint_rules.semantic.modelled import ModelledClasses
from lint_rules.semantic.symbols import Sought
from lint_rules.syntax.headers import Import
from lint_rules.syntax.text import Source, Unreadable

_MAX_CHARACTERS = 100_000  # each name costs a pass over the text, which the outline does without
_MAX_DOTS = 8  # a ring of imports can lengthen a name for ever


class _Name(NamedTuple):
    """A dotted name, in any scope of a file."""

    source: Source
    dotted: str


Leads = Iterator[_Name | None]  # None: it may bring what is sought


class Inheritance:
    def __init__(
        self,
        sought: Sought,
        layout: Layout,
        described: ModelledClasses,
        read: Callable[[str, str], Source | Unreadable],
    ) -> None:
        self._sought = sought
        self._layout = layout
        self._described = described
        self._read = read  # a file, on behalf of another
        self._answers: WeakKeyDictionary[Source, dict[str, bool]] = WeakKeyDictionary()

    def may_bring(self, source: Source, base: str) -> bool:
        """False if no class in the MRO of a base, as the file spells it, has what is sought."""
        if (known := self._known(source, base)) is not None:
            return known
        start = _Name(source, base)
        way, reached = [(start, self._leads(*start))], {start}
        while way:
            for lead in way[-1][1]:
                if lead is None or (known := self._known(*lead)):
                    return self._record((name for name, _ in way), answer=True)
                if known is None and lead not in reached:
                    reached.add(lead)
                    way.append((lead, self._leads(*lead)))
                    break
            else:
                way.pop()
        return self._record(reached, answer=False)

    def _known(self, source: Source, dotted: str) -> bool | None:
        return self._answers.get(source, {}).get(dotted)

    def _record(self, names: Iterable[_Name], *, answer: bool) -> bool:
        for source, dotted in names:
            self._answers.setdefault(source, {})[dotted] = answer
        return answer

    def _leads(self, source: Source, dotted: str) -> Leads:
        """Where each binding of the name leads. What searches the whole text comes last."""
        first, dot, rest = dotted.partition(".")
        entry, is_bound = source.entry, False
        if len(source.text) > _MAX_CHARACTERS:
            yield None
        if first in entry.classes:
            is_bound = True
            yield from self._of_class(source, dotted)
        if hasattr(builtins, first):
            is_bound = True
            yield from self._of_external(source, f"builtins.{dotted}")
        for found in (found for found in entry.imports(first) if found.bound == first):
            is_bound = True
            yield from self._of_import(source, found, f"{dot}{rest}")
        if submodule := Finder(self._layout, source.path).submodule(first):
            is_bound = True
            yield self._within(submodule, rest, source)
        if not is_bound or entry.has_star_import or entry.has_conflict or entry.may_assign(first):
            yield None

    def _of_class(self, source: Source, dotted: str) -> Leads:
        if "." in dotted or source.entry.may_define(self._sought.hooks):
            yield None
        qualified = f"{self._layout.locate(source.path)[1]}.{dotted}"
        if qualified in self._sought.bases or self._described.frameworks.class_name(qualified):
            yield None  # a framework that is itself being checked
        for bases in source.entry.classes.get(dotted, ()):
            yield from [None] if bases is None else (_Name(source, base) for base in bases)

    def _of_import(self, source: Source, found: Import, attributes: str) -> Leads:
        module = (found.module if found.name or found.alias else found.bound).lstrip(".")
        within = f"{found.name}{attributes}".removeprefix(".")
        finder = Finder(self._layout, source.path)
        if path := finder.module(module, found.level):
            yield self._within(path, within, source)
        else:
            yield from self._of_external(source, f"{finder.absolute(module, found.level)}.{within}")

    def _of_external(self, source: Source, qualified: str) -> Leads:
        _, bases, trait = self._sought
        cls, frameworks = self._described.get(qualified, source.path), self._described.frameworks
        if qualified in bases or (cls and (cls.derives_from(*bases) or cls.has_trait(trait))):
            yield None
        if not frameworks.is_shipped(frameworks.class_name(qualified)):
            top, _, within = qualified.partition(".")
            if path := Finder(self._layout, source.path).library(top):
                yield self._within(path, within, source)

    def _within(self, path: str, dotted: str, importer: Source) -> _Name | None:
        source = self._read(path, importer.path)
        is_name = dotted and dotted.count(".") < _MAX_DOTS
        return _Name(source, dotted) if is_name and isinstance(source, Source) else None
