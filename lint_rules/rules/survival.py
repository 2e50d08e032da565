"""Which classes must survive a copy or a pickle, and what says so."""

import os
from collections.abc import Iterator

from lint_rules.finding import Step
from lint_rules.models.sink_models import SENT_BASES, SentBase
from lint_rules.models.value_models import sent_holders
from lint_rules.semantic import conventions
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.origins import Digest, Origins
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.text import Source

_SIGNS = {"Dataset", "IterableDataset", "Sampler", "BaseEstimator"}


def declaration_of(cls: SourceClass) -> str:
    """The entry of the `picklable` setting that covers it, if any."""
    entries = cls.module.environment.picklable
    return next((entry for entry in entries if any(covers(entry, base) for base in cls.mro)), "")


def covers(entry: str, cls: Class) -> bool:
    return f"{cls.qualified_name}.".startswith(f"{entry}.")


def sent_base(cls: SourceClass) -> SentBase | None:
    """What its framework does with it."""
    base = next((SENT_BASES[name] for name in SENT_BASES if cls.derives_from(name)), None)
    if base and base.by == "spawn":
        from lint_rules.dataflow.start_methods import may_force_fork

        has_own_start = any(map(cls.find_source, ("start", "_Popen")))
        return None if has_own_start or may_force_fork([cls.module]) else base
    is_forked = base and base.is_inherited and cls.module.environment.start_method == "fork"
    return None if is_forked else base


def why_pickled(cls: SourceClass) -> Step | None:
    if entry := declaration_of(cls):
        return Step(f"the `picklable` setting names `{entry}`")
    if (base := sent_base(cls)) and base.pickles:
        return Step(base.why)
    hook = next(filter(None, map(cls.find_source, PICKLE_HOOKS)), None)
    return Step(f"its `{hook.name}` shows that it is meant to be pickled") if hook else None


def likely_survivors(origins: Origins, source: Source) -> set[str]:
    """Names in a file among which are the classes that must survive, told from text.

    A torch module is left out: there are too many, and few are pickled.
    """
    origins.key(digest := origins.digest(source), source.path)
    is_declared = bool(origins.environment.picklable)
    imported = {
        bound
        for home, names in origins.homes(digest, source).items()
        if is_declared or _may_define_survivor(home)
        for bound, name in names
        if name in home.classes
    }
    bases = {base.partition(".")[0] for base in bases_in(digest)}
    is_near = is_declared or _may_define_survivor(digest) or not bases.isdisjoint(imported)
    return imported.union(digest.classes if is_near else (), sent_holders(source.entry))


@memoised
def _may_define_survivor(digest: Digest) -> bool:
    bases = set(bases_in(digest))
    names = {base.rpartition(".")[2] for base in bases}
    is_untold = any(None in headers for headers in digest.classes.values())
    for bound in digest.bindings if is_untold else bases & digest.bindings.keys():
        names.update(found.name for found in digest.bindings[bound])
    return digest.may_have_hook or digest.may_define_value or not _SIGNS.isdisjoint(names)


def bases_in(digest: Digest) -> Iterator[str]:
    return (
        base for headers in digest.classes.values() for bases in headers for base in bases or ()
    )


def lies_aside(origins: Origins, source: Source) -> bool:
    """Whether it is test or vendored code. It need not be outlined."""
    place = place_in_project(source.path, origins.name_of(source), origins.environment)
    return conventions.is_sidelined(place)


def is_sidelined(module: Module) -> bool:
    """Whether it is test or vendored code."""
    place = place_in_project(module.source.path, module.qualified_name, module.environment)
    return conventions.is_sidelined(place)


def place_in_project(path: str, name: str, environment: Environment) -> str:
    """A folder without `__init__.py` is no part of a module's name, and tells as much."""
    folders = (os.path.join(root, "") for root in environment.src)
    inner = (path.removeprefix(root) for root in folders if path.startswith(root))
    folder = os.path.basename(os.path.dirname(path))  # all that tells, for a file in no project
    return min(inner, key=len, default=f"{folder}/{name}" if folder.isalpha() else name)
