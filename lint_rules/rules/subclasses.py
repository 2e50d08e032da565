"""Whether subclasses in other files answer a finding on their base class."""

import ast
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from lint_rules.finding import Finding
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.problems import problems
from lint_rules.semantic import table
from lint_rules.semantic.classes import SourceClass, classes_in
from lint_rules.semantic.index import ProjectIndex
from lint_rules.semantic.project import Project
from lint_rules.semantic.scope import Module
from lint_rules.syntax.text import Unreadable


class _Name(NamedTuple):
    """A class, in a form that outlives the modules which a project forgets."""

    path: str
    symbol: str


class _Uses(NamedTuple):
    is_called: bool
    subclasses: dict[_Name, bool]  # the direct ones, and whether each still has the problem


def is_answered(finding: Finding, project: Project, index: ProjectIndex) -> bool:
    """Whether its class is only used through subclasses, and none in use has the problem."""
    home = _Name(os.path.realpath(finding.span.path), finding.symbol)
    seen = {home}
    pending, is_used_elsewhere = [home], False
    for base in pending:  # which grows, by the subclasses that leave it to their own
        found = list(_uses_of(base, home, finding, project, index))
        subclasses = {name: fails for uses in found for name, fails in uses.subclasses.items()}
        if not subclasses or any(uses.is_called for uses in found):
            return False
        is_used_elsewhere |= any(name.path != home.path for name in subclasses)
        pending += (name for name, fails in subclasses.items() if fails and name not in seen)
        seen.update(subclasses)
    return is_used_elsewhere


def _uses_of(
    base: _Name, home: _Name, finding: Finding, project: Project, index: ProjectIndex
) -> Iterator[_Uses]:
    word = base.symbol.rpartition(".")[2]

    def uses_in(module: Module) -> _Uses:
        spellings = module.spellings(word)
        calls = chain(*(table.references(module.scope, "call", name) for name in spellings))
        called = (scope.resolve(call.func) for scope, call in calls if isinstance(call, ast.Call))
        direct = (cls for cls in classes_in(module) if base in map(_name_of, cls.bases))
        return _Uses(
            base in map(_name_of, called),
            {_name_of(cls): _persists(finding, home, cls) for cls in direct},
        )

    for path in index.naming(word):
        with suppress(Unreadable, RecursionError):  # its own check tells of that
            yield project.examine(index.source(path), uses_in)


def _persists(finding: Finding, home: _Name, subclass: SourceClass) -> bool:
    bases = (base for base in subclass.lineage if _name_of(base) == home)
    found = (problem for base in bases for problem in problems(RULES[finding.code], base))
    same = [problem for problem in found if problem.subject == finding.subject]
    return not same or any(not one.persists_in or one.persists_in(subclass) for one in same)


def _name_of(symbol: object) -> _Name:
    if not isinstance(symbol, SourceClass):
        return _Name("", "")
    return _Name(os.path.realpath(symbol.module.source.path), symbol.symbol)
