"""Which files and classes a rule can have something to say about, told from the index.

Only such a file is outlined, and only such a class has its bases resolved. `triggers.py` then
tells for sure, so each of its triggers needs a sign here.
"""

from typing import TYPE_CHECKING

from lint_rules.models.estimators import ESTIMATORS
from lint_rules.models.libraries import SAVED_IN_PART
from lint_rules.models.rebuilders import DROPS_SUBCLASS, REPLAYING
from lint_rules.models.sink_models import SENT_BASES, sent_whole, sink_table
from lint_rules.models.value_models import REBUILT_WITH
from lint_rules.rules.catalogue import EAGER, HOOKS, RULES
from lint_rules.rules.expected import may_be_expected, may_hold_expected
from lint_rules.rules.survival import lies_aside
from lint_rules.semantic import conventions
from lint_rules.semantic.origins import Origins
from lint_rules.semantic.symbols import Sought
from lint_rules.syntax.blocks import OutlineError
from lint_rules.syntax.entry import Entry
from lint_rules.syntax.headers import Bases
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import NO_ATTRIBUTE
from lint_rules.syntax.text import Source

if TYPE_CHECKING:
    from lint_rules.semantic.classes import SourceClass
    from lint_rules.semantic.project import Project

ALL_HOOKS = frozenset((*HOOKS, "__setitem__"))
MODULE_WORDS = frozenset(word for rule in RULES.values() for word in rule.words if " " not in word)
_PATCHED = {base.called_through for base in SENT_BASES.values()} - {""}
PROPERTY_WORDS = ("property", "setter")
DICT, LIST = "builtins.dict", "builtins.list"
BASE_EXCEPTION, NDARRAY = "builtins.BaseException", "numpy.ndarray"
INHERITED = Sought(
    hooks=ALL_HOOKS | {"__getnewargs__", "__getnewargs_ex__", "__getinitargs__"},
    bases=frozenset((DICT, LIST, BASE_EXCEPTION, NDARRAY)).union(
        REBUILT_WITH, SAVED_IN_PART, DROPS_SUBCLASS, REPLAYING, ESTIMATORS, sent_whole()
    ),
    trait="dataclass-subclasses",
)


def may_be_candidate(entry: Entry) -> bool:
    """False if no default rule can find anything in the file by itself, or through its bases."""
    return bool(entry.base_lists) or _shows_trigger(entry) or bool(sink_table(()).words_in(entry))


def is_candidate(project: "Project", source: Source, codes: frozenset[str] = frozenset()) -> bool:
    entry, environment = source.entry, project.origins.environment
    is_eager = not EAGER.isdisjoint(codes) and (entry.headers or entry.bindings)
    if project.plain or is_eager or _shows_trigger(entry):
        return True
    if project.origins.digest(source).sink_words or (environment.picklable and entry.headers):
        return True
    if entry.base_lists and entry.has_decorated_class:  # a generated `__init__` may skip the base's
        return True
    if any(_may_inherit(project, source, bases) for bases in entry.base_lists):
        return True
    from lint_rules.syntax.copies import rows_to_check  # which a cached run never needs

    if rows_to_check(source):
        return True
    signs = (
        may_hand_out,
        may_call_helper,
        may_start_through_helper,
        may_be_given_hook,
        may_hold_expected,
    )
    return any(sign(project.origins, source) for sign in signs)


def may_load_checkpoint(entry: Entry) -> bool:
    if not (entry.may_hold("torch") and entry.may_name("load")):
        return False
    imports = (found for listed in entry.bindings.values() for found in listed)
    ways = (found for found in imports if found.module in ("torch", "torch.serialization"))
    is_imported = "torch" in entry.bindings or any(ways)
    return is_imported and (entry.may_call("load") or "load" in entry.renamed)


def may_load_pickle(entry: Entry) -> bool:
    may_load = entry.may_hold("pickle") and (entry.may_name("load") or entry.may_name("Unpickler"))
    return may_load and "pickle" in entry.imported_words


def may_call_helper(origins: Origins, source: Source) -> bool:
    """One of another file, which leads to a sink."""
    if not origins.homes_near_sinks(source):
        return False
    from lint_rules.dataflow.imported import imported_words

    try:
        return bool(imported_words(origins, source))
    except (OutlineError, RecursionError):  # which the real check deals with
        return True


def may_start_through_helper(origins: Origins, source: Source) -> bool:
    """One of another file, which leads to the start of a process."""
    if not origins.homes_near_sinks(source):
        return False
    from lint_rules.dataflow.processes.starts import starting_words

    try:
        return bool(starting_words(origins, source))
    except (OutlineError, RecursionError):
        return True


def may_be_given_hook(origins: Origins, source: Source) -> bool:
    """By a decorator or the metaclass of one of its classes."""
    entry = source.entry
    if not entry.headers or not (entry.may_hold("metaclass") or entry.has_decorated_class):
        return False
    homes = (digest := origins.digest(source)), *origins.homes(digest, source)
    if entry.may_hold("metaclass") and any(home.may_have_getattr for home in homes):
        return True
    return any(home.may_install_hook for home in homes)


def may_hand_out(origins: Origins, source: Source) -> bool:
    """An instance with a closure in it, or a patched one of a framework's."""
    entry = source.entry
    is_likely = entry.may_make_closure or any(map(entry.may_store, _PATCHED))
    return is_likely and not lies_aside(origins, source)


def is_candidate_class(project: "Project", cls: "SourceClass") -> bool:
    block, source = cls.block, cls.module.source
    hooks = source.entry.dunders & INHERITED.hooks
    return (
        not cls.module.takes_shortcuts
        or bool(block.decorator_names)
        or any(map(block.mentions, (*PROPERTY_WORDS, "metaclass")))
        or any(block.mentions(hook, NO_ATTRIBUTE) for hook in hooks)
        or may_cache_hash(cls)
        or may_hold_sentinel(cls)
        or may_copy_closure(cls)
        or _may_inherit(project, source, block.plain_bases)
        or bool(cls.module.environment.picklable)
        or project.origins.digest(source).may_pickle
        or may_be_expected(cls)
    )


def may_cache_hash(cls: "SourceClass") -> bool:
    block, entry = cls.block, cls.module.source.entry
    return "__hash__" in entry.dunders and block.mentions("__hash__", NO_ATTRIBUTE)


@memoised
def may_have_sentinel(entry: Entry) -> bool:
    """A bare `object()`, or a class or an import that is named as a sentinel is."""
    names = " ".join((*entry.classes, *entry.bindings))
    return conventions.may_name_sentinel(names) or entry.may_call("object")


def may_hold_sentinel(cls: "SourceClass") -> bool:
    is_built = cls.block.decorator_names or cls.block.mentions("__init__", NO_ATTRIBUTE)
    return may_have_sentinel(cls.module.source.entry) and bool(is_built)


def may_copy_closure(cls: "SourceClass") -> bool:
    """Whether its file may deep-copy an instance that holds a lambda."""
    words = cls.module.origins.digest(cls.module.source).sink_words
    return "deepcopy" in words and cls.block.mentions("lambda")


def _shows_trigger(entry: Entry) -> bool:
    """Whether the file's own text does."""
    if may_load_checkpoint(entry) or may_load_pickle(entry):
        return True
    if not entry.headers:  # or their headers are broken
        return bool(entry.named(MODULE_WORDS) or entry.definitions(ALL_HOOKS))
    return (
        entry.may_define(INHERITED.hooks)
        or any(map(entry.may_hold, PROPERTY_WORDS))
        or bool(entry.named(MODULE_WORDS))
        or (entry.may_hold("frozen") and entry.has_decorated_class)
        or ("__hash__" in entry.dunders and (entry.may_call("hash") or entry.may_call("super")))
        or may_have_sentinel(entry)
        or entry.has_conflict
    )


def _may_inherit(project: "Project", source: Source, bases: Bases) -> bool:
    if bases is None or len(bases) > 1:
        return True
    return any(project.inheritance(INHERITED).may_bring(source, base) for base in bases)
