"""The few traits that decide, cheaply, which rules a class is handed to."""

from lint_rules.dataflow.places import sinks_in_reach
from lint_rules.models import value_models
from lint_rules.models.estimators import ESTIMATORS
from lint_rules.models.libraries import SAVED_IN_PART
from lint_rules.models.rebuilders import DROPS_SUBCLASS, REPLAYING
from lint_rules.models.sink_models import sent_whole
from lint_rules.rules.candidates import (
    BASE_EXCEPTION,
    DICT,
    INHERITED,
    LIST,
    NDARRAY,
    PROPERTY_WORDS,
    may_be_given_hook,
    may_cache_hash,
    may_call_helper,
    may_copy_closure,
    may_hand_out,
    may_hold_sentinel,
    may_load_checkpoint,
    may_load_pickle,
    may_start_through_helper,
)
from lint_rules.rules.catalogue import HOOKS
from lint_rules.rules.expected import may_be_expected
from lint_rules.rules.rule import (
    ARRAY,
    CALLED_TO_REBUILD,
    COPIED,
    ESTIMATOR,
    EVERY_FILE,
    EXCEPTION,
    EXPECTED,
    FROZEN,
    HANDS_OUT,
    HASHED,
    IDENTITY,
    ITEM_HOOK,
    LOADS_CHECKPOINT,
    LOADS_PICKLE,
    METACLASS_HOOK,
    NEEDS_INIT,
    NEW_FIELD,
    PICKLED,
    PROPERTY,
    RECORD,
    SEVERAL_BASES,
    SHALLOW_COPY,
    SINK,
    START,
    UNREADABLE_BASE,
)
from lint_rules.rules.survival import declaration_of, why_pickled
from lint_rules.semantic import hooks, patches, table
from lint_rules.semantic.classes import Class, SourceClass, UnknownClass
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.symbols import INSTALLED_HOOKS
from lint_rules.syntax import search
from lint_rules.syntax.copies import rows_to_check
from lint_rules.syntax.memo import memoised

_ITEM_HOOKS = {"__setitem__": DICT, "extend": LIST, "append": LIST}
_TELLING_BASES = {
    DICT: DICT,
    LIST: LIST,
    BASE_EXCEPTION: EXCEPTION,
    NDARRAY: ARRAY,
    **dict.fromkeys(value_models.REBUILT_WITH, CALLED_TO_REBUILD),
    **dict.fromkeys(SAVED_IN_PART, NEW_FIELD),
    **dict.fromkeys((*DROPS_SUBCLASS, *REPLAYING), COPIED),
    **dict.fromkeys(sent_whole(), PICKLED),
}
_COPY_HOOKS = {*hooks.SAVERS, *hooks.REBUILDERS, "__getinitargs__"}
_ALTERABLE = HOOKS - {"__new__", "__init_subclass__"}  # those use nothing that a subclass changes


@memoised
def triggers(cls: SourceClass) -> frozenset[str]:
    found = _of_own_body(cls)
    if len(cls.bases) > 1:
        found.add(SEVERAL_BASES)
    if traits := _traits(cls):
        found |= _of_bases(cls, traits)
    if not (PICKLED in found and why_pickled(cls)) and may_be_expected(cls):
        found.add(EXPECTED)
    return frozenset(found)


def module_triggers(module: Module) -> set[str]:
    hands_out = may_hand_out(module.origins, module.source)
    marks = {EVERY_FILE: True, SINK: may_call_sink(module), HANDS_OUT: hands_out}
    starts = any(sink.has_child for sink in sinks_in_reach(module))
    marks[START] = starts or may_start_through_helper(module.origins, module.source)
    marks[LOADS_PICKLE] = not module.takes_shortcuts or may_load_pickle(module.source.entry)
    marks[LOADS_CHECKPOINT] = not module.takes_shortcuts or may_load_checkpoint(module.source.entry)
    marks[SHALLOW_COPY] = not module.takes_shortcuts or bool(rows_to_check(module.source))
    return {mark for mark, holds in marks.items() if holds}


def may_call_sink(module: Module) -> bool:
    return bool(sinks_in_reach(module)) or may_call_helper(module.origins, module.source)


def _of_own_body(cls: SourceClass) -> set[str]:
    found = set(own_hooks(cls))
    if any(map(cls.block.mentions, PROPERTY_WORDS)):
        found.add(PROPERTY)  # which the rule then makes sure of
    if may_cache_hash(cls):
        found.add(HASHED)
    if may_hold_sentinel(cls) or may_copy_closure(cls):
        found.add(IDENTITY)
    is_decorated = bool(cls.block.decorator_names)
    if is_decorated and cls.is_frozen:
        found.add(FROZEN)
    may_be_record = is_decorated or RECORD in _traits(cls)
    if may_be_record and any(map(_may_lose_init, cls.mro[1:])) and cls.is_record:
        found.add(RECORD)
    if (meta := patches.metaclass(cls)) and meta.find_source("__getattr__"):
        found.add(METACLASS_HOOK)
    if declaration_of(cls) or _is_pickled_in_own_file(cls):
        found.add(PICKLED)
    return found


def _of_bases(cls: SourceClass, traits: frozenset[str]) -> set[str]:
    found = {ESTIMATOR, PICKLED, UNREADABLE_BASE} & traits
    if not traits.isdisjoint(hooks.PICKLE_HOOKS):
        found.add(PICKLED)
    if not traits.isdisjoint((COPIED, *hooks.SAVERS)):
        found.add(COPIED)
    if ARRAY in traits and cls.own("__new__"):
        found.add(ARRAY)
    if NEW_FIELD in traits and _has_constructor(cls):
        found.add(NEW_FIELD)
    is_joined = len(cls.bases) > 1
    if EXCEPTION in traits and (is_joined or _has_constructor(cls)):
        found.add(EXCEPTION)
    is_rebuilt = CALLED_TO_REBUILD in traits or not traits.isdisjoint(hooks.REBUILDERS)
    is_rebuilt |= COPIED in traits and cls.derives_from(*REPLAYING)
    if is_rebuilt and (is_joined or own_hooks(cls) or _has_constructor(cls)):
        found.add(CALLED_TO_REBUILD)
    if "__new__" in traits and (is_joined or _is_copied_anew(cls)):
        found.add("__new__")
    found.update(hook for hook in traits & _ALTERABLE if _is_new(cls, hook))
    if any(hooks.adds_fields(cls, hook) for hook in traits & hooks.SAVERS):
        found.add(NEW_FIELD)
    for hook, container in _ITEM_HOOKS.items():
        if container in traits and cls.find_source(hook) and _is_new(cls, hook):
            found.add(ITEM_HOOK)
    return found


def _is_new(cls: SourceClass, hook: str) -> bool:
    """Whether a hook may fare otherwise here than in the class that defines it."""
    is_reached = hook not in hooks.SAVERS and bool(own_hooks(cls) & _ALTERABLE)  # from its own
    return is_reached or _is_copied_anew(cls) or hooks.changes(cls, hook)


@memoised
def _is_copied_anew(cls: SourceClass) -> bool:
    """Whether it has its own say in how it is copied, or one function makes one and copies it."""
    if not own_hooks(cls).isdisjoint(_COPY_HOOKS):
        return True
    if not sinks_in_reach(cls.module):
        return False
    made = table.references(cls.module.scope, "call", cls.name)
    if not any(_may_copy(scope) for scope, _ in made):
        return False
    from lint_rules.dataflow import sent  # which few files need

    return cls in sent.calls_by_class(cls.module)


@memoised
def _may_copy(scope: Scope) -> bool:
    """Whether it is a module, or calls something with the name of a sink."""
    words = {sink.called for sink in sinks_in_reach(scope.module)}
    return scope.owner is None or any(any(table.references(scope, "call", word)) for word in words)


@memoised
def _traits(cls: Class) -> frozenset[str]:
    """The hooks in source along its MRO, and what its other bases tell."""
    own = set(own_hooks(cls)) if isinstance(cls, SourceClass) else set()
    if cls.qualified_name in _TELLING_BASES:
        own.add(_TELLING_BASES[cls.qualified_name])
    if cls.qualified_name in ESTIMATORS:
        own.add(ESTIMATOR)
    if INHERITED.trait in cls.model.traits:
        own.add(RECORD)
    if isinstance(cls, UnknownClass) and cls.error:
        own.add(UNREADABLE_BASE)
    if not own and len(cls.bases) == 1:
        return _traits(cls.bases[0])
    return frozenset(own.union(*map(_traits, cls.bases)))


@memoised
def own_hooks(cls: SourceClass) -> frozenset[str]:
    spelled = _hooks_in(cls.module)
    defined = (hook for hook in spelled if cls.block.mentions(hook, search.NO_ATTRIBUTE))
    if cls.block.decorator_names and _may_be_given_hook(cls.module):
        return frozenset(filter(cls.own, (*defined, *INSTALLED_HOOKS)))
    return frozenset(filter(cls.own, defined)) if spelled else spelled


@memoised
def _may_be_given_hook(module: Module) -> bool:
    return not module.takes_shortcuts or may_be_given_hook(module.origins, module.source)


@memoised
def _hooks_in(module: Module) -> frozenset[str]:
    known = INHERITED.hooks
    return known & module.source.entry.dunders if module.takes_shortcuts else known


def _has_constructor(cls: SourceClass) -> bool:
    return bool(cls.own("__init__") or cls.generates_init)


def _may_lose_init(cls: Class) -> bool:
    if not isinstance(cls, SourceClass):
        return NEEDS_INIT in cls.model.traits
    return (cls.is_plain or cls.is_mixin_by_name) and cls.own("__init__") is not None


def _is_pickled_in_own_file(cls: SourceClass) -> bool:
    if not any(sink.pickles for sink in sinks_in_reach(cls.module)):
        return False
    from lint_rules.dataflow import sent  # which few files need

    return any(call.sink.pickles for call in sent.calls_by_class(cls.module).get(cls, ()))
