"""Which calls of a file are listed, and the verdict on each."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lint_rules.dataflow import sent, sinks, start_methods
from lint_rules.dataflow.places import names
from lint_rules.dataflow.processes import main_guard
from lint_rules.dataflow.processes.child import child_of
from lint_rules.dataflow.proving import proof
from lint_rules.dataflow.proving.premises import Premise
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.sources import Expression
from lint_rules.rules import _calls
from lint_rules.rules._at_calls import path_of
from lint_rules.rules._calls import FailingCall
from lint_rules.rules.audit import classes, pools
from lint_rules.rules.audit.verdicts import FAILS, NEEDS_FORK, OK, UNKNOWN, AuditedCall, Verdict
from lint_rules.rules.pickling import _wrong_files
from lint_rules.rules.processes import _main_module, _missing_state, _only_spawn
from lint_rules.semantic.scope import Module
from lint_rules.symbolic.results import Failure

_MAX_NAME = 40


def audited_calls(module: Module) -> list[AuditedCall]:
    direct = {call.site.node: call for call in sinks.direct_calls(module)}
    told: dict[ast.expr, tuple[SinkCall, Verdict]] = {}
    for findings in _failures, _with_wrong_files, _lacks:
        with suppress(RecursionError):  # `check` gives up too, and a proof does not rest on it
            for found, verdict in findings(module):
                call = _listed_for(found)
                if call.site.node not in told or verdict.weight > told[call.site.node][1].weight:
                    told[call.site.node] = call, verdict
    for node, call in direct.items():
        if node not in told and _sends(call):
            told[node] = call, _verdict(call)
    listed = [_line(call.site, call.sink.by, verdict) for call, verdict in told.values()]
    for site in pools.untold_sites(module):
        if site.node not in direct and site.node not in told:
            listed.append(_line(site, "multiprocessing", _of_unknown_origin(site)))
    return sorted(listed, key=lambda call: (call.span.row, call.span.column, call.call))


def _line(site: Expression, by: str, verdict: Verdict) -> AuditedCall:
    name = ast.unparse(site.called.node)
    name = name if len(name) <= _MAX_NAME else f"...{name[3 - _MAX_NAME :]}"
    return AuditedCall(site.span, f"{name}(...)", by, *verdict)


def _listed_for(call: SinkCall) -> SinkCall:
    """The last on the way that stands in its own file: the library's, or that of a helper."""
    return _listed_for(call.inner) if call.inner and call.inner.module is call.module else call


def _sends(call: SinkCall) -> bool:
    """False for a pool without an initializer, a manager, and the constructor of a base."""
    site = call.site.node
    assert isinstance(site, ast.Call)
    is_spread = any(isinstance(node, ast.Starred) for node in site.args) or not all(
        keyword.arg for keyword in site.keywords
    )
    return bool(call.sent or is_spread or not call.sink.starts)


# What `check` finds.


def _failures(module: Module) -> Iterator[tuple[SinkCall, Verdict]]:
    failing_calls = _calls.failing_calls(module)
    for failing in failing_calls:
        code = _calls.code_at_class(failing) or (
            "LW601" if failing.call.sink.to_process else "LW414"
        )
        yield failing.call, _failure(failing.call, _what(failing), code)
    lineages = (cls.lineage for cls in sent.calls_by_class(module))
    for cls in dict.fromkeys(base for bases in lineages for base in bases if base.module is module):
        for code, problem in classes.copy_problems(cls):
            for call in _calls.calls_that_show(problem, cls):
                verdict = _failure(call, problem.message, code)
                takes_use = isinstance(problem.proof, Failure) and problem.proof.phase == "use"
                yield call, verdict._replace(name=UNKNOWN) if takes_use else verdict
    for failing in _calls.refused_calls(module):
        if failing not in failing_calls and (excuse := _excuse(failing)):
            yield failing.call, Verdict(UNKNOWN, f"{_what(failing)}, but {excuse}")


def _with_wrong_files(module: Module) -> Iterator[tuple[SinkCall, Verdict]]:
    messages = {problem.span: problem.message for problem in _wrong_files.problems_in(module)}
    for call in sinks.direct_calls(module) if messages else ():
        if message := messages.get(call.site.span):
            yield call, Verdict(FAILS, message, "LW414")


def _lacks(module: Module) -> Iterator[tuple[SinkCall, Verdict]]:
    for code, rule in ("LW603", _main_module), ("LW602", _missing_state):
        for call, problem in rule.problems_in(module):
            yield call, _failure(call, problem.message, code)._replace(name=NEEDS_FORK)
    for problem in _only_spawn.problems_in(module):
        for call in sinks.direct_calls(module):
            run = child.sure.functions if (child := child_of(call)) else ()
            if any(one.module is module and one.symbol == problem.symbol for one in run):
                yield call, Verdict(NEEDS_FORK, problem.message, "LW602")


def _failure(call: SinkCall, reason: str, code: str) -> Verdict:
    if _listed_for(call) is not call:
        reason += f", from `{call.site.quoted}`"
    return Verdict(NEEDS_FORK if call.start_method else FAILS, reason, code)


def _what(failing: FailingCall) -> str:
    failure = failing.failure
    noun = f"{failure.model.noun} in {path_of(failure)}" if failure.path else failure.model.noun
    return f"the task {failing.way} {noun}" if failing.way else f"it gets {noun}"


def _excuse(failing: FailingCall) -> str:
    if failing.call.may_fork or _listed_for(failing.call).inner:
        return ""
    if _calls.is_handled(failing):
        return "the failure is caught or expected"
    return "pickle may have been taught" if _calls.is_taught(failing) else ""


# What is left.


def _verdict(call: SinkCall) -> Verdict:
    if call.sink.minds_start_method and call.may_fork:
        if call.start_methods == {"fork"}:
            return Verdict(OK, "the process is forked, so nothing is pickled")
        is_untold = start_methods.UNTOLD in call.start_methods
        return Verdict(UNKNOWN, f"its start method {'cannot be told' if is_untold else 'varies'}")
    simulator = proof.Simulator(partial(classes.doubt_about, call), classes.is_left_out)
    is_forked = _is_forked(call)
    doubt, premises, is_annotated = proof.prove(call, simulator, is_forked)
    if doubt:
        return Verdict(UNKNOWN, doubt)
    if call.sink.has_child and not is_forked:
        if (owner := call.site.place.scope.owner) and not owner.is_class:
            outermost = owner.symbol.partition(".")[0]
            premises = [*premises, Premise("guarded", outermost, call.module.source.path)]
        elif not main_guard.is_guarded(call.site.place):
            return Verdict(UNKNOWN, "it is under no main guard")
    return Verdict(OK, "if the annotations are true" if is_annotated else "", "", sorted(premises))


def _is_forked(call: SinkCall) -> bool:
    if call.sink.has_child:
        child = child_of(call)
        return child is not None and child.call.start_methods == {"fork"}
    if not call.sink.is_of_pool or names(call.module, "get_context"):
        return False
    return start_methods.methods_for([call.module]) == {"fork"}


def _of_unknown_origin(site: Expression) -> Verdict:
    """What every queue takes is safe, whichever this one is."""
    if (call := pools.as_sent(site)) and (verdict := _verdict(call)).name == OK:
        return verdict
    owner = site.called.at(getattr(site.called.node, "value", site.node))
    return Verdict(UNKNOWN, f"`{owner.quoted}` is a pool or a queue of unknown origin")
