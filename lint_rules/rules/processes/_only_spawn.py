"""LW602 for a set-up that is done again under spawn, and so is left out under forkserver."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import start_methods
from lint_rules.dataflow.places import Place, Test, calls_with, guards, spellings
from lint_rules.dataflow.processes import effects
from lint_rules.dataflow.processes.child import LOG_SETTERS
from lint_rules.dataflow.processes.reach import Reached, reach
from lint_rules.dataflow.sources import Expression
from lint_rules.dataflow.tracer import Tracer
from lint_rules.rules._at_calls import NO_TEST
from lint_rules.rules.rule import Problem, Proof, Step
from lint_rules.semantic import table
from lint_rules.semantic.scope import Module

_ASKING = "get_start_method"


def problems_in(module: Module) -> Iterator[Problem]:
    scopes = {
        place.scope: None for _, place in calls_with(module.scope, spellings(module, _ASKING))
    }
    if not scopes or _may_never_use_forkserver(module):
        return
    for scope in (scope for scope in scopes if scope.owner):
        guarded: dict[ast.expr, list[Place]] = {}
        for place in effects.statements(scope):
            for comparison in (found for test in guards(place) for found in _for_spawn(test)):
                guarded.setdefault(comparison, []).append(place)
        for comparison, places in guarded.items():
            run = reach((one for at in places for one in effects.of_statement(at)), only_sure=True)
            if setting := next(filter(_sets_up, run.found), None):
                yield _problem(Expression(comparison, places[0]), setting)


def _may_never_use_forkserver(module: Module) -> bool:
    """Or it has thought of the other methods, if it names one."""
    if any(any(table.references(module.scope, "string", name)) for name in ("fork", "forkserver")):
        return True
    near = module, *start_methods.run_before(module)
    is_chosen = module.environment.start_method not in ("any", "forkserver")
    return is_chosen or any(map(start_methods.set_in, near))


def _for_spawn(test: Test) -> Iterator[ast.expr]:
    """The comparisons in it that hold under spawn alone."""
    match test.node:
        case ast.BoolOp(ast.And(), operands) if test.outcome:
            for operand in operands:
                yield from _for_spawn(test._replace(node=operand))
        case ast.Compare(asked, [kind], [ast.Constant("spawn")]) | ast.Compare(
            ast.Constant("spawn"), [kind], [asked]
        ) if type(kind) is (ast.Eq if test.outcome else ast.NotEq):
            tracer = Tracer()
            method = tracer.sole(Expression(asked, test.place))
            if tracer.maker_of(method) == f"multiprocessing.{_ASKING}":
                yield test.node


def _sets_up(reached: Reached) -> bool:
    effect = reached.effect
    return effect.kind == "write" or (effect.kind == "call" and effect.called in LOG_SETTERS)


def _problem(test: Expression, setting: Reached) -> Problem:
    owner, at = test.place.scope.owner, setting.effect.at
    assert owner is not None
    name = setting.state.name if setting.effect.state else "logging"
    return Problem(
        f"`{owner.symbol}` sets up `{name}` only under spawn, so under forkserver a child lacks it",
        test.span,
        [
            Step(f"only under spawn does it get to `{at.quoted}`", at.span),
            Step("forkserver, the default on Linux from Python 3.14, starts a child afresh too"),
        ],
        'ask whether the start method is other than "fork"',
        subject=name,
        symbol=owner.symbol,
        proof=Proof("", skips=NO_TEST),
        unless_forked=True,
    )
