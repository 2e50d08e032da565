"""Whether any of the project's files goes against what an `ok` takes for granted."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeVar

from lint_rules.dataflow.places import imports
from lint_rules.dataflow.proving import premises
from lint_rules.dataflow.proving.premises import Premise
from lint_rules.rules.audit.verdicts import Premises
from lint_rules.semantic.index import ProjectIndex
from lint_rules.semantic.project import Project
from lint_rules.semantic.scope import Module
from lint_rules.syntax.text import Unreadable

T = TypeVar("T")


class Objections:
    def __init__(self, project: Project, index: ProjectIndex) -> None:
        self._project, self._index = project, index
        self._known: dict[tuple[Premise, str], str] = {}

    def to_any(self, taken: Premises, path: str) -> str:
        """Such as "`tests.conftest` may set `LIMIT`". The index may lack the call's own file."""
        for premise in map(Premise._make, taken):
            if premise.kind == "guarded":
                found = self._unguarded(premise)
            else:
                paths = path, premise.home, *self._index.naming(premise.word)
                found = (self._objection(premise, other) for other in paths if other)
            try:
                if reason := next(filter(None, found), ""):
                    return reason
            except RecursionError:
                return f"the code that uses `{premise.word}` is nested too deeply"
        return ""

    def _in(self, paths: list[str], work: Callable[[Module], T]) -> Iterator[T]:
        for path in paths:
            with suppress(Unreadable):  # which Python does not run either
                yield self._project.examine(self._index.source(path), work)

    def _objection(self, premise: Premise, path: str) -> str:
        def objection(module: Module) -> str:
            does = premises.objection(premise, module)
            return does and f"`{module.qualified_name}` {does}"

        if (premise, path) not in self._known:
            self._known[premise, path] = next(self._in([path], objection), "")
        return self._known[premise, path]

    def _unguarded(self, premise: Premise) -> Iterator[str]:
        """From its file to those that import it, and so on."""

        def leading(via: str, words: set[str], module: Module) -> tuple[str, set[str], bool]:
            if via and not imports(module, via):
                return "", set(), False
            return module.qualified_name, *premises.leading_to(module, words)

        pending, seen = [("", {premise.word})], dict[str, set[str]]()
        for via, words in pending:  # which grows
            paths = self._index.naming(via) if via else [premise.home]
            for name, found, is_called in self._in(paths, partial(leading, via, words)):
                if is_called:
                    yield f"`{name}` may get here with no main guard"
                if not found <= seen.setdefault(name, set()):
                    seen[name] |= found
                    pending.append((name.rpartition(".")[2], found))
