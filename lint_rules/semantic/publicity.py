"""Whether a project offers a class to its users."""

import ast

from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.symbols import attribute_of


def is_public(cls: SourceClass) -> bool:
    """Its name has no private part, or else a package around it hands it on."""
    if cls.is_local or _is_private(cls.symbol):
        return False
    parts = cls.module.qualified_name.split(".")
    if not _is_private(".".join(parts)):
        return True
    for level in range(1, len(parts)):
        if not _is_private(".".join(parts[:-level])):
            first, *inner = cls.symbol.split(".")
            statement = ast.ImportFrom(None, [alias := ast.alias(first)], level)
            if attribute_of(cls.module.imported(statement, alias), *inner) is cls:
                return True
    return False


def _is_private(dotted: str) -> bool:
    return any(name.startswith("_") for name in dotted.split("."))
