"""The findings of LW602: what a child lacks, at which call, and in what words."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from lint_rules.dataflow import conditions, excuses
from lint_rules.dataflow.processes import inherited, logs, main_guard, mocks, unset
from lint_rules.dataflow.processes.child import Child, child_of
from lint_rules.dataflow.processes.reach import MAX_POSSIBLE, Reached
from lint_rules.dataflow.processes.starts import starts_in
from lint_rules.dataflow.processes.state import ANY_FIELD, State
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.tracer import Tracer
from lint_rules.rules._at_calls import NO_TEST, named_methods, steps_through, why_no_fork
from lint_rules.rules.processes import _only_spawn
from lint_rules.rules.rule import Problem, Proof, Step, listing
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.memo import memoised

MAX_STARTS = 100  # in one scope


class _Lack(NamedTuple):
    cause: Hashable
    subject: str
    says: str  # after "the child", with {} for the subject
    so: str
    made: list[Step]  # in the parent
    use: Reached
    advice: str
    is_slight: bool = False


def all_problems_in(module: Module) -> Iterator[Problem]:
    yield from (problem for _, problem in problems_in(module))
    yield from _only_spawn.problems_in(module)


@memoised
def problems_in(module: Module) -> list[tuple[SinkCall, Problem]]:
    """One for each kind of lack, at the innermost call that shows it, once in each function."""
    found: list[tuple[SinkCall, Problem]] = []
    told = set()
    for call in _few(starts_in(module)):
        child, lacks = _lacks_at(call)
        known = {lack.cause for lack in _lacks_at(call.inner)[1]} if lacks and call.inner else ()
        kinds: dict[str, list[_Lack]] = {}
        for lack in lacks:
            if lack.cause not in known and (key := (lack.cause, call.site.place.scope)) not in told:
                told.add(key)
                kinds.setdefault(lack.says, []).append(lack)
        found += ((call, _problem(child, alike)) for alike in kinds.values() if child)
    return found


def _few(starts: list[SinkCall]) -> Iterator[SinkCall]:
    """Each start has all the statements before it looked at."""
    counts: Counter[Scope] = Counter()
    for call in starts:
        counts[scope := call.site.place.scope] += 1
        if counts[scope] <= MAX_STARTS:
            yield call
        elif counts[scope] == MAX_STARTS + 1:
            reason = f"more than {MAX_STARTS} calls in one function lead to a child"
            call.module.note_stop(f"line {call.site.node.lineno}: {reason}")


def _lacks_at(call: SinkCall) -> tuple[Child | None, list[_Lack]]:
    child = child_of(call) if call.sink.pickles else None
    if child is None or not is_in_doubt(child):
        return None, []
    if any(main_guard.is_notebook(run.module) for run in child.tasks):
        return None, []  # the child does not even find it, as LW603 says
    lacks = [*_unset(child), *_made_anew(child), *_descriptors(child), *_logs(child)]
    if "possible" in vars(child) and child.possible.is_cut:
        reason = f"its child may run more than {MAX_POSSIBLE} functions"
        call.module.note_stop(f"line {call.site.node.lineno}: `{call.sink.title}`: {reason}")
    return child, [] if lacks and child.has_unknown_initializer else lacks


def is_in_doubt(child: Child) -> bool:
    """Whether the start may be reached, and without fork."""
    links, trace = child.call.links, Tracer().trace
    if any(conditions.undecided(trace, link) is None for link in links[1:]):
        return False
    marked = (at.place.scope for at in links if excuses.is_marked(at.place.scope))
    return not child.call.may_fork and all(map(mocks.is_only_patched, marked))


def _spelled(state: State, child: Child) -> str:
    """With the name of its module, if that is another."""
    home = "" if state.home is child.call.module else state.home.qualified_name.rpartition(".")[2]
    return f"{home}.{state.name}".lstrip(".")


def _in_parent(reached: Reached, does: str) -> list[Step]:
    at, first = reached.effect.at, reached.first.at
    outer = [Step(f"the parent runs `{first.quoted}`", first.span)] if reached.runs else []
    return [*outer, Step(f"{'which' if outer else 'only the parent'} {does}", at.span)]


def _unset(child: Child) -> Iterator[_Lack]:
    for write, read in unset.unset_in(child):
        state = write.state
        missed = read.state if state.path[-1] == ANY_FIELD else state
        name = _spelled(missed, child)
        is_undefined = unset.is_undefined(state) and not child.on_import.writes_to(state)
        yield _Lack(
            (state.home, missed.name),
            name,
            "reads {}, which only the parent has set",
            "it finds no such name" if is_undefined else "it gets the value from import time",
            _in_parent(write, f"sets `{name}`"),
            read,
            "pass it to the task as an argument, or set it in the child, as an `initializer` does",
        )


def _made_anew(child: Child) -> Iterator[_Lack]:
    for state, made, read in inherited.made_anew(child):
        yield _Lack(
            (state.home, made.node),
            _spelled(state, child),
            "uses {}, which it makes anew on import",
            "it shares that with no other process",
            [Step(f"each process that imports this file runs `{made.quoted}`", made.span)],
            read,
            "hand it over in the `args` of a `Process`, or in the `initargs` of a pool",
        )


def _descriptors(child: Child) -> Iterator[_Lack]:
    for made, use in inherited.descriptors(child):
        yield _Lack(
            made.node,
            "descriptor",
            "is given a bare file descriptor",
            "that number is closed, or is of another file",
            [Step("only the parent has this descriptor open", made.span)],
            use,
            "send a path, a socket or an end of a `multiprocessing.Pipe`",
        )


def _logs(child: Child) -> Iterator[_Lack]:
    if lost := logs.lost_in(child):
        setting, call = lost
        yield _Lack(
            "logging",
            "logging",
            "logs through handlers that only the parent has set up",
            "its messages do not reach them",
            _in_parent(setting, "sets up logging"),
            call,
            "set up logging in the child too, as an `initializer` does, or use a `QueueHandler`",
            is_slight=logs.level_of(call) < logs.LEVELS["info"],
        )


def _problem(child: Child, lacks: list[_Lack]) -> Problem:
    call, lack = child.call, lacks[0]
    scope, use = call.site.place.scope, lack.use
    says = lack.says.format(listing(f"`{other.subject}`" for other in lacks))
    task = use.runs[0].function.symbol if use.runs and use.runs[0].function else ""
    start = f"only a forked process has its parent's memory; {why_no_fork(call)}"
    return Problem(
        f"in the child, `{task}` {says}, so under {named_methods(call)} {lack.so}",
        call.site.span,
        [
            *lack.made,
            *steps_through(call, "leads to the start"),
            Step(start, call.links[-1].called.span),
            Step(f"the child gets to `{use.effect.at.quoted}`", use.effect.at.span),
        ],
        lack.advice,
        subject=lack.subject,
        symbol=scope.owner.symbol if scope.owner else "",
        proof=Proof("", skips=NO_TEST),
        shows_on="cosmetic" if lack.is_slight else None,
        unless_forked=call.is_left_to_importers,
    )
