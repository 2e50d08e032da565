"""Which classes may be expected to survive, though nothing says that they must. Text tells.

`pickling/_expecting.py` then tells for sure, so each of its reasons needs a sign here.
"""

import os
from collections.abc import Iterator, Set
from typing import NamedTuple

from lint_rules.models.value_models import ARRAY_PACKAGES
from lint_rules.rules.survival import bases_in, place_in_project
from lint_rules.semantic import conventions
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.origins import Digest, Homes, Origins
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.text import Source


class Signs(NamedTuple):
    """What the text of a file, and of its bases and neighbours, says of its classes."""

    is_passed_around: bool = False  # one may be a value, a function or a part of numerical code
    sent: Set[str] = frozenset()  # these may send themselves, or have a neighbour with a hook


def may_be_expected(cls: SourceClass) -> bool:
    """And keeps something that pickle refuses."""
    return keeps_needless(cls) or keeps_any(cls)


@memoised
def keeps_needless(cls: SourceClass) -> bool:
    module = cls.module
    is_likely = (
        not module.takes_shortcuts or signs_in(module.origins, module.source).is_passed_around
    )
    return is_likely and _keeps(cls, only_needless=True)


@memoised
def keeps_any(cls: SourceClass) -> bool:
    module = cls.module
    is_likely = (
        not module.takes_shortcuts or cls.name in signs_in(module.origins, module.source).sent
    )
    return is_likely and _keeps(cls, only_needless=False)


def _keeps(cls: SourceClass, *, only_needless: bool) -> bool:
    from lint_rules.dataflow import makers

    if cls.is_local or cls.module.is_library or makers.may_make(cls, only_needless) is None:
        return False
    keepers = (makers.keeps_unpicklable(method, only_needless) for method in cls.methods)
    return makers.declares_lambda(cls) or any(keepers)


def may_hold_expected(origins: Origins, source: Source) -> bool:
    return any(signs_in(origins, source))


def signs_in(origins: Origins, source: Source) -> Signs:
    if not source.entry.classes:
        return Signs()
    key = origins.key(digest := origins.digest(source), source.path)
    if signs_in not in digest.memo:
        place = place_in_project(source.path, origins.name_of(source), origins.environment)
        is_apart = conventions.is_sidelined(place)
        digest.memo[signs_in] = Signs() if is_apart else _signs(origins, source, digest, key)
    signs: Signs = digest.memo[signs_in]
    return signs


def _signs(origins: Origins, source: Source, digest: Digest, key: str) -> Signs:
    from lint_rules.dataflow import makers

    is_needless = makers.may_make_needless(source)
    homes = _homes_of_bases(origins, source, digest)
    is_numerical = not ARRAY_PACKAGES.isdisjoint(source.entry.imported_words)
    is_value = any(home.may_define_value for home in (digest, *homes))
    sent = _senders(origins, digest, key)
    for home, names in homes.items():
        senders = _senders(origins, home, key)
        sent.update(bound for bound, name in names if name in senders or (senders and not name))
    if is_needless or makers.may_make_handle(source):
        # Only now, as the file then rests on all that its folder holds.
        named = {(name, name) for name in digest.classes}.union(*homes.values())
        for other in neighbours(origins, [source.path, *(home.path for home in homes)], key):
            sent.update(bound for bound, name in named if not name or other.entry.may_name(name))
    return Signs(is_needless and (is_numerical or is_value), _with_subclasses(source, sent))


def _homes_of_bases(origins: Origins, source: Source, digest: Digest) -> Homes:
    bases = {base.partition(".")[0] for base in bases_in(digest)}
    is_untold = any(None in headers for headers in digest.classes.values())
    return {
        home: named
        for home, names in (origins.homes(digest, source) if bases or is_untold else {}).items()
        if (named := [(bound, name) for bound, name in names if is_untold or bound in bases])
    }


def _with_subclasses(source: Source, names: set[str]) -> set[str]:
    """The file's classes that have one of the names, or may derive from what has."""
    for _, name, bases in source.entry.headers if names else ():
        if bases is None or any(base.partition(".")[0] in names for base in bases):
            names.add(name)
    return names & source.entry.classes.keys()


def _senders(origins: Origins, digest: Digest, asker: str) -> set[str]:
    """The classes of a file that have a method which sends `self`."""
    if not digest.classes or digest.sink_words <= {"copy"}:
        return set()
    from lint_rules.dataflow import sent

    module = origins.load(digest.path, asker)
    calls = sent.calls_on_self(module) if isinstance(module, Module) else ()
    return {owner.name for method, _ in calls if (owner := method.scope.owner)}


def neighbours(origins: Origins, paths: list[str], asker: str) -> Iterator[Source]:
    """The files in the folders of these, in which a class may have a pickle hook."""
    for folder in dict.fromkeys(map(os.path.dirname, paths)):
        yield from origins.with_hooks(folder, asker)
