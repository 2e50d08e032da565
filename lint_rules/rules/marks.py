"""The few traits that decide, cheaply, which rules a class is handed to."""

import re

from lint_rules.model.classes import Class, SourceClass
from lint_rules.rules.catalogue import EXCEPTION, ITEM_HOOK, RECORD, RULES, SEVERAL_BASES

HOOKS = frozenset(need for rule in RULES.values() for need in rule.needs if need.startswith("__"))
_HOOK = re.compile("|".join(sorted(HOOKS)))
INHERITED = HOOKS | {ITEM_HOOK}


def marks(cls: Class) -> frozenset[str]:
    if not isinstance(cls, SourceClass):
        return frozenset()
    if "marks" not in cls.notes:
        cls.notes["marks"] = frozenset()  # where a cycle of bases ends
        cls.notes["marks"] = frozenset(_marks(cls))
    found: frozenset[str] = cls.notes["marks"]
    return found


def _marks(cls: SourceClass) -> set[str]:
    found = set(filter(cls.own, HOOKS)) if cls.project.plain or _HOOK.search(cls.block.text) else set()
    ancestors = cls.lineage[1:]
    for base in cls.bases if ancestors else ():
        found |= marks(base) & INHERITED
    if len(cls.bases) > 1:
        found.add(SEVERAL_BASES)
    may_be_record = ancestors and (cls.block.decorator_names or cls.has_trait("dataclass-subclasses"))
    if may_be_record and any(map(_may_lose_init, ancestors)) and cls.is_record:
        found.add(RECORD)
    if len(cls.mro) == len(cls.lineage) + 1:  # nothing but `object` is built in
        return found
    if cls.derives_from("builtins.BaseException") and (len(cls.bases) > 1 or cls.own("__init__") or cls.generates_init):
        found.add(EXCEPTION)
    for container, hook in ("builtins.dict", "__setitem__"), ("builtins.list", "extend"):
        if cls.derives_from(container) and any(each.own(hook) for each in cls.lineage):
            found.add(ITEM_HOOK)
    return found


def _may_lose_init(cls: SourceClass) -> bool:
    return (cls.is_plain or cls.is_mixin_by_name) and cls.own("__init__") is not None
