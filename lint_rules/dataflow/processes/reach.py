"""All that some code reads, sets and calls, through the project's functions that it runs."""

from collections.abc import Iterable
from typing import NamedTuple

from lint_rules.dataflow.processes import effects
from lint_rules.dataflow.processes.effects import Effect
from lint_rules.dataflow.processes.state import Arguments, State
from lint_rules.semantic.functions import Function
from lint_rules.syntax.trees import last_name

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
        """The last name of what a call calls, as its own module has it."""
        at = self.effect.at
        return at.place.scope.unalias(last_name(at.called.node)).rpartition(".")[2]

    @property
    def first(self) -> Effect:
        return self.runs[0] if self.runs else self.effect


class Reach(NamedTuple):
    found: list[Reached]  # the nearest first
    functions: set[Function]
    is_cut: bool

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
