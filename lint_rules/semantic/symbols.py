"""What a name can stand for."""

from collections.abc import Hashable
from typing import NamedTuple, Protocol

from lint_rules.syntax.text import Unreadable

INSTALLED_HOOKS = ("__getattr__", "__getattribute__")  # followed into a class's decorators


class Named(Hashable, Protocol):
    """A class, a function, a module, a variable, or something outside the project."""

    @property
    def qualified_name(self) -> str: ...

    def attribute(self, name: str) -> "Symbol": ...


Symbol = Named | None  # None: bound, but to who knows what


class External(NamedTuple):
    """Something outside the project, known by its name alone until `Module.settle` finds it."""

    qualified_name: str
    error: Unreadable | None = None  # why a file of the project had to count as outside

    def attribute(self, name: str) -> Symbol:
        return External(f"{self.qualified_name}.{name}", self.error)


def attribute_of(symbol: Symbol, *names: str) -> Symbol:
    for name in names:
        symbol = symbol and symbol.attribute(name)
    return symbol


def name_of(symbol: Symbol) -> str:
    return symbol.qualified_name if symbol else ""


class Sought(NamedTuple):
    """What a class may get from its bases."""

    hooks: frozenset[str]
    bases: frozenset[str]  # qualified names
    trait: str  # of a library's model
