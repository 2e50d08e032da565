"""The ways in which a class's instances are copied, each with the hooks that have a say in it."""

from typing import NamedTuple

from lint_rules.finding import Span
from lint_rules.models.rebuilders import REPLAYING
from lint_rules.rules.rule import COPIED, Proof, SourceClass
from lint_rules.rules.triggers import triggers
from lint_rules.semantic.classes import Member
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import REBUILDERS
from lint_rules.symbolic.scenarios import BUILT, Kept, always, compare, mark, rebuilding_routes
from lint_rules.syntax.memo import memoised

NO_TEST = Proof("", skips="only arguments that the class accepts would show it")
PICKLERS = "pickle", "cloudpickle", "dill", "multiprocessing", "spawn"
COPIERS = {"__copy__": "copy", "__deepcopy__": "deepcopy"}
_PICKLE_HOOKS = (*REBUILDERS, "__getstate__", "__setstate__")


class Route(NamedTuple):
    cls: SourceClass
    copier: str = ""  # `__copy__`, `__deepcopy__`, or none for the protocol of pickle

    @property
    def hooks(self) -> list[Member]:
        """Those in source, and those of a base that calls the constructor again."""
        return _hooks(self.cls, self.copier)

    @property
    def functions(self) -> list[Function]:
        """Its hooks, those that they override, and the methods that any of them uses."""
        defined = (base.own(hook.name) for hook in self.hooks for base in self.cls.lineage)
        hooks = [member.function for member in defined if member and member.function]
        used = (self.cls.find(name) for hook in hooks for name in hook.own_attributes)
        helpers = (member.function for member in used if member and member.name != "__init__")
        return [*hooks, *filter(None, helpers)]

    @property
    def transports(self) -> list[str]:
        if self.copier:
            return [COPIERS[self.copier]]
        return [*PICKLERS, *(by for hook, by in COPIERS.items() if not self.cls.find(hook))]

    @property
    def copy(self) -> str:
        """What it gives, as a message begins."""
        if self.copier:
            return f"`copy.{COPIERS[self.copier]}` of {instance_of(self.cls)}"
        copied = "copied or " if len(self.transports) > len(PICKLERS) else ""
        return f"a{'' if copied else 'n'} {copied}unpickled `{self.cls.name}`"


@memoised
def _hooks(cls: SourceClass, copier: str) -> list[Member]:
    found = filter(None, map(cls.find, [copier] if copier else _PICKLE_HOOKS))
    return [hook for hook in found if hook.function or hook.owner.qualified_name in REPLAYING]


def routes(cls: SourceClass) -> list[Route]:
    """Those in which it has a say."""
    copiers = ("", *COPIERS) if COPIED in triggers(cls) else ()
    return [Route(cls, copier) for copier in copiers if _hooks(cls, copier)]


def is_pickled_as_it_is(cls: SourceClass, field: str) -> bool:
    """Whether an instance can be pickled, and its copy is given what the field held."""
    return "pickle" in rebuilding_routes(cls) and always(
        cls, lambda path: Kept(field) in path.events_of(Kept), BUILT, mark(field), compare()
    )


def instance_of(cls: SourceClass) -> str:
    return f"{'an' if cls.name.lstrip('_').startswith(tuple('AEIO')) else 'a'} `{cls.name}`"


def header(function: Function | None) -> Span | None:
    return function.module.header(function.node) if function else None
