"""All that some code reads, sets and calls, through the project's functions that it runs."""

from collections.abc import Iterable
from typing import NamedTuple

from lint_rules.dataflow.processes import effects
from lint_rules.dataflow.processes.effects import Effect
from lint_rules.dataflow.processes.state import ANY_FIELD, Arguments, State
from lint_rules.semantic.functions import Function
from lint_rules.syntax.lazy import lazy

MAX_SURE = 80  # functions in which a finding is sought, the nearest first
MAX_POSSIBLE = 600  # in which one looks for what would answer it


class Reached(NamedTuple):
    effect: Effect  # whose state starts from a global
    runs: tuple[Effect, ...]  # those that lead to it, from the outside in
    order: tuple[int, ...]

    @property
    def state(self) -> State:
        assert self.effect.state
        return self.effect.state

    @property
    def called(self) -> str:
        return self.effect.called

    @property
    def first(self) -> Effect:
        return self.runs[0] if self.runs else self.effect


class Reach:
    def __init__(self, found: list[Reached], functions: set[Function], is_cut: bool) -> None:
        self.found = found  # the nearest first
        self.functions = functions
        self.is_cut = is_cut

    def writes_to(self, state: State) -> list[Reached]:
        """Those that may be of it, of a part of it, or of what holds it."""
        roots = self._writes.get(state.home, {})
        names = roots if state.path[0] == ANY_FIELD else (state.path[0], ANY_FIELD)
        near = (write for name in names for write in roots.get(name, ()))
        return [write for write in near if write.state.overlaps(state)]

    @lazy
    def _writes(self) -> dict[object, dict[str, list[Reached]]]:
        found: dict[object, dict[str, list[Reached]]] = {}
        for write in self.of("write"):
            found.setdefault(write.state.home, {}).setdefault(write.state.path[0], []).append(write)
        return found

    def of(self, *kinds: str) -> list[Reached]:
        return [reached for reached in self.found if reached.effect.kind in kinds]


def reach(roots: Iterable[Effect], *, only_sure: bool) -> Reach:
    found: list[Reached] = []
    seen: set[tuple[Function, tuple[tuple[str, State], ...]]] = set()
    most, is_cut = MAX_SURE if only_sure else MAX_POSSIBLE, False
    pending: list[tuple[Iterable[Effect], Arguments, tuple[Effect, ...], tuple[int, ...]]]
    pending = [(roots, {}, (), ())]
    for listed, arguments, runs, order in pending:  # which grows
        for number, effect in enumerate(listed):
            if only_sure and not effect.is_sure:
                continue
            if function := effect.function:
                given = ((name, state.given(arguments)) for name, state in effect.arguments)
                frame = function, tuple((name, state) for name, state in given if state)
                if frame not in seen and not (is_cut := is_cut or len(seen) >= most):
                    seen.add(frame)
                    inner = effects.of_function(function)
                    pending.append((inner, dict(frame[1]), (*runs, effect), (*order, number)))
            elif effect.state is None:
                found.append(Reached(effect, runs, (*order, number)))
            elif state := effect.state.given(arguments):
                found.append(Reached(effect._replace(state=state), runs, (*order, number)))
    return Reach(found, {function for function, _ in seen}, is_cut)
