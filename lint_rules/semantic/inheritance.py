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

_MAX_DOTS = 8  # a ring of imports can lengthen a name for ever


class _Name(NamedTuple):
    """A dotted name, in any scope of a file."""

    source: Source
    dotted: str


Leads = Iterator[_Name | None]  # None: it may bring what is sought


class Inheritance:
    def __init__(
        self,
        layout: Layout,
        described: ModelledClasses,
        read: Callable[[str, str], Source | Unreadable],
    ) -> None:
        self._layout = layout
        self._described = described
        self._read = read  # a file, on behalf of another
        self._answers: WeakKeyDictionary[Source, dict[tuple[str, Sought], bool]]
        self.forget()

    def forget(self) -> None:
        self._answers = WeakKeyDictionary()

    def may_bring(self, source: Source, base: str, sought: Sought) -> bool:
        """False if no class in the MRO of a base, as the file spells it, has what is sought."""
        if (known := self._answers_in(source).get((base, sought))) is not None:
            return known
        start = _Name(source, base)
        way, reached = [(start, self._leads(start, sought))], {start}
        while way:
            for lead in way[-1][1]:
                known = lead is None or self._answers_in(lead.source).get((lead.dotted, sought))
                if known:
                    return self._record((name for name, _ in way), sought, answer=True)
                if lead and known is None and lead not in reached:
                    reached.add(lead)
                    way.append((lead, self._leads(lead, sought)))
                    break
            else:
                way.pop()
        return self._record(reached, sought, answer=False)

    def _record(self, names: Iterable[_Name], sought: Sought, *, answer: bool) -> bool:
        for name in names:
            self._answers_in(name.source)[name.dotted, sought] = answer
        return answer

    def _answers_in(self, source: Source) -> dict[tuple[str, Sought], bool]:
        return self._answers.setdefault(source, {})

    def _leads(self, name: _Name, sought: Sought) -> Leads:
        """Where each binding of the name leads. The cheapest reasons for "maybe" come first."""
        source, dotted = name
        first, dot, rest = dotted.partition(".")
        entry, finder = source.entry, Finder(self._layout, source.path)
        if headers := entry.classes.get(first):
            yield from self._of_class(name, sought)
        is_imported = False
        for found in entry.imports(first):
            if found.bound == first:
                is_imported = True
                yield from self._of_import(source, found, f"{dot}{rest}", sought)
        if is_builtin := hasattr(builtins, first):
            yield from self._of_external(source, f"builtins.{dotted}", sought)
        if submodule := finder.submodule(first):
            yield self._within(submodule, rest, source)
        is_bound = headers or is_imported or is_builtin or submodule
        if not is_bound or entry.has_star_import or entry.has_conflict or entry.may_assign(first):
            yield None

    def _of_class(self, name: _Name, sought: Sought) -> Leads:
        source, dotted = name
        qualified = f"{self._layout.locate(source.path)[1]}.{dotted}"
        is_special = qualified in sought.bases or self._described.frameworks.class_name(qualified)
        if "." in dotted or is_special or source.entry.may_define(sought.hooks):
            yield None
        for bases in source.entry.classes.get(dotted, ()):
            yield from [None] if bases is None else (_Name(source, base) for base in bases)

    def _of_import(self, source: Source, found: Import, attributes: str, sought: Sought) -> Leads:
        module = found.module if found.name or found.alias else found.bound
        within = f"{found.name}{attributes}".removeprefix(".")
        dotted, finder = module.lstrip("."), Finder(self._layout, source.path)
        level = len(module) - len(dotted)
        if path := finder.module(dotted, level):
            yield self._within(path, within, source)
        else:
            yield from self._of_external(
                source, f"{finder.absolute(dotted, level)}.{within}", sought
            )

    def _of_external(self, source: Source, qualified: str, sought: Sought) -> Leads:
        frameworks = self._described.frameworks
        cls = self._described.get(qualified, source.path)
        is_sought = cls and (cls.derives_from(*sought.bases) or cls.has_trait(sought.trait))
        if is_sought or qualified in sought.bases:
            yield None
        if not frameworks.is_shipped(frameworks.class_name(qualified)):
            top, _, within = qualified.partition(".")
            if path := Finder(self._layout, source.path).library(top):
                yield self._within(path, within, source)

    def _within(self, path: str, dotted: str, importer: Source) -> _Name | None:
        source = self._read(path, importer.path)
        is_name = dotted and dotted.count(".") < _MAX_DOTS
        return _Name(source, dotted) if is_name and isinstance(source, Source) else None
