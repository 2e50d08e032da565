"""The `frameworks` entries that do nothing, as a misspelt one does."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from lint_rules.rules.candidates import may_be_candidate
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.semantic.scope import Module
from lint_rules.syntax.notebook import read_code
from lint_rules.syntax.text import Unreadable
from lint_rules.workspace.settings.errors import suggestion
from lint_rules.workspace.settings.finder import Settings


def unused_declarations(files: Mapping[str, Settings]) -> Iterator[str]:
    """A line for each entry that no class in the files derives from."""
    declared: dict[Environment, list[str]] = {}
    for path, settings in files.items():
        if settings.environment.frameworks:
            declared.setdefault(settings.environment, []).append(path)
    entries = {base.name: base for environment in declared for base in environment.frameworks}
    bases: set[str] = set()
    for environment, paths in declared.items():
        project = Project(environment)
        for path in paths:
            with suppress(Unreadable, RecursionError):  # the check has told of these
                bases |= _bases_in(path, project)
    for name, base in entries.items():
        if bases.isdisjoint([name, *base.aliases]):
            yield f"frameworks: no checked class derives from `{name}`{suggestion(name, bases)}"


def _bases_in(path: str, project: Project) -> set[str]:
    source = read_code(path)
    return project.examine(source, _bases) if may_be_candidate(source.entry) else set()


def _bases(module: Module) -> set[str]:
    return {base.qualified_name for cls in classes_in(module) for base in cls.mro[1:]}
