"""The entries of `frameworks`, `picklable` and `sinks` that do nothing, as a misspelt one does."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from lint_rules.dataflow.sinks import direct_calls
from lint_rules.semantic.classes import classes_in
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.semantic.scope import Module
from lint_rules.syntax.notebook import read_code
from lint_rules.syntax.text import Unreadable
from lint_rules.workspace.settings.errors import suggestion
from lint_rules.workspace.settings.finder import Settings


class _Seen:
    """Qualified names."""

    def __init__(self) -> None:
        self.classes: set[str] = set()
        self.bases: set[str] = set()
        self.sinks: set[str] = set()

    def take_in(self, module: Module) -> None:
        for cls in classes_in(module):
            self.classes.add(cls.qualified_name)
            self.bases.update(base.qualified_name for base in cls.mro[1:])
        if module.environment.sinks:
            self.sinks.update(call.sink.name for call in direct_calls(module))


def unused_declarations(files: Mapping[str, Settings]) -> Iterator[str]:
    """A line for each entry that nothing in the files matches."""
    declared: dict[Environment, list[str]] = {}
    for path, settings in files.items():
        if settings.environment.has_declarations:
            declared.setdefault(settings.environment, []).append(path)
    seen = _Seen()
    for environment, paths in declared.items():
        project = Project(environment)
        for path in paths:
            with suppress(Unreadable, RecursionError):  # the check has told of these
                project.examine(read_code(path), seen.take_in)
    for name, base in {base.name: base for one in declared for base in one.frameworks}.items():
        if seen.bases.isdisjoint([name, *base.aliases]):
            hint = suggestion(name, seen.bases)
            yield f"frameworks: no checked class derives from `{name}`{hint}"
    classes = seen.classes | seen.bases
    for name in dict.fromkeys(name for one in declared for name in one.picklable):
        if not any(f"{cls}.".startswith(f"{name}.") for cls in classes):
            yield f"picklable: no checked class is, or is in, `{name}`{suggestion(name, classes)}"
    for name in dict.fromkeys(sink.name for one in declared for sink in one.sinks):
        if name not in seen.sinks:
            yield f"sinks: no checked file calls `{name}`"
