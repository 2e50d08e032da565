"""The few traits that decide, cheaply, which rules a class is handed to."""

from lint_rules.dataflow import sinks
from lint_rules.models import value_models
from lint_rules.rules.catalogue import HOOKS
from lint_rules.rules.rule import (
    CALLED_TO_REBUILD,
    EXCEPTION,
    FROZEN,
    ITEM_HOOK,
    PICKLED,
    PROPERTY,
    RECORD,
    SEVERAL_BASES,
    UNREADABLE_BASE,
)
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.memo import memoised
from lint_rules.semantic.scope import Module

ITEM_HOOKS = {"__setitem__": "builtins.dict", "extend": "builtins.list", "append": "builtins.list"}


@memoised
def triggers(cls: SourceClass) -> set[str]:
    found = set(_hooks(cls))
    is_joined = len(cls.bases) > 1
    if is_joined:
        found.add(SEVERAL_BASES)
    may_be_record = cls.block.decorator_names or cls.has_trait("dataclass-subclasses")
    if may_be_record and any(map(_may_lose_init, cls.lineage[1:])) and cls.is_record:
        found.add(RECORD)
    is_exception = cls.derives_from("builtins.BaseException")
    if is_exception and (is_joined or cls.own("__init__") or cls.generates_init):
        found.add(EXCEPTION)
    for hook, container in ITEM_HOOKS.items():
        if cls.derives_from(container) and any(each.own(hook) for each in cls.lineage):
            found.add(ITEM_HOOK)
    if cls.block.mentions("property") or cls.block.mentions("setter"):
        found.add(PROPERTY)  # which the rule then makes sure of
    if cls.block.decorator_names and cls.is_frozen:
        found.add(FROZEN)
    if cls.derives_from(*value_models.REBUILT_WITH):
        found.add(CALLED_TO_REBUILD)
    if cls.derives_from(*value_models.SENT_WHOLE) or sinks.is_pickled_in_own_file(cls):
        found.add(PICKLED)
    if any(base.error for base in cls.unknown_bases):
        found.add(UNREADABLE_BASE)
    return found


@memoised
def _hooks(cls: SourceClass) -> set[str]:
    own = set(filter(cls.own, _hooks_in(cls.module)))
    return own.union(*(_hooks(base) for base in cls.bases if isinstance(base, SourceClass)))


@memoised
def _hooks_in(module: Module) -> list[str]:
    return list(filter(module.may_hold, HOOKS))


def _may_lose_init(cls: SourceClass) -> bool:
    return (cls.is_plain or cls.is_mixin_by_name) and cls.own("__init__") is not None
