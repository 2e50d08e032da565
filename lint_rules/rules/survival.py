"""Which classes must survive a copy or a pickle, and what says so."""

import os

from lint_rules.finding import Step
from lint_rules.models.sink_models import SENT_BASES, SentBase
from lint_rules.semantic import conventions
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.hooks import PICKLE_HOOKS
from lint_rules.semantic.origins import Origins
from lint_rules.semantic.scope import Module
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.text import Source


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


def is_singled_out(cls: SourceClass) -> bool:
    """Whether there is more to its need to survive than a hook that it inherits."""
    base = sent_base(cls)
    is_sent = base and not base.built_by
    return bool(is_sent or any(map(cls.own, PICKLE_HOOKS)) or declaration_of(cls))


def lies_aside(origins: Origins, source: Source) -> bool:
    """Whether it is test or vendored code.

    A folder without `__init__.py` is no part of a module's name, and tells as much.
    """
    path, folder = source.path, os.path.basename(os.path.dirname(source.path))
    roots = (os.path.join(root, "") for root in origins.environment.src)
    inner = [path.removeprefix(root) for root in roots if path.startswith(root)]
    if inner:
        return conventions.is_sidelined(min(inner, key=len))
    name = origins.name_of(source)  # with its folder, all that tells for a file in no project
    return conventions.is_sidelined(f"{folder}/{name}" if folder.isalpha() else name)


@memoised
def is_sidelined(module: Module) -> bool:
    return lies_aside(module.origins, module.source)
