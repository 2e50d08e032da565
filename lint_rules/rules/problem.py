"""What a rule yields, and the one way to ask a rule about a class."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from lint_rules.finding import Fix, Span, Step
from lint_rules.model import fields
from lint_rules.model.classes import COSTLY, ITSELF, Class, SourceClass
from lint_rules.rules.catalogue import RULES, Rule
from lint_rules.rules.marks import HOOKS, INHERITED, marks


class Problem(NamedTuple):
    """A finding, less what the engine knows already."""

    message: str
    span: Span
    steps: Sequence[Step]
    advice: str
    fix: Fix | None = None
    subject: str = ""
    cause: Hashable = None  # a class does not repeat a problem that an ancestor has for the same cause
    symbol: str = ""  # for a problem that is not a class's


def problems(code: str, cls: SourceClass) -> list[Problem]:
    """What a rule finds in a class, whether or not the rule is selected."""
    rule = RULES[code]
    return [] if marks(cls).isdisjoint(rule.needs) else _verdict(rule, cls)[0]


def _verdict(rule: Rule, cls: SourceClass) -> tuple[list[Problem], set[str]]:
    """Most classes that have a hook only inherit it. If they change nothing that the rule asked their base
    about, the base's verdict is theirs.
    """
    if rule.code not in cls.notes and INHERITED.issuperset(rule.needs) and (kin := _kin(cls)):
        inherited = _verdict(rule, kin.base)
        if COSTLY in inherited[1] or not (cls.project.plain or kin.changes(inherited[1])):
            cls.notes[rule.code] = inherited
    return cls.remember(cls.notes, rule.code, lambda: list(rule.module.check(cls)))


class _Kin:
    """The base from which a class has all its hooks, and the classes that it adds to that base's order."""

    def __init__(self, base: SourceClass, newcomers: list[Class]) -> None:
        self.base = base
        self._newcomers = newcomers
        self._kept: set[str] = set()

    def changes(self, names: set[str] | frozenset[str]) -> bool:
        for name in names - self._kept:
            if name == ITSELF or any(_touches(cls, name) for cls in self._newcomers):
                return True
            self._kept.add(name)
        return False


def _kin(cls: SourceClass) -> _Kin | None:
    if "kin" not in cls.notes:
        cls.notes["kin"] = None
        base = next((base for base in cls.bases if marks(base) & INHERITED), None)
        if isinstance(base, SourceClass) and marks(cls) & INHERITED <= marks(base):
            kin = _Kin(base, [each for each in cls.mro if each not in base.mro])
            cls.notes["kin"] = None if kin.changes(HOOKS) else kin
    found: _Kin | None = cls.notes["kin"]
    return found


def _touches(cls: Class, name: str) -> bool:
    if not isinstance(cls, SourceClass):
        return cls.qualified_name != "abc.ABC"
    if name == "__init__" and cls.generates_init:
        return True
    return cls.mentions(name) and bool(cls.own(name) or cls.declares(name) or fields.own_stores(cls, name))
