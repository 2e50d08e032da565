"""Whether a call's operation fails on an instance, for a reason that another rule reports."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models.sink_models import SENT_BASES
from lint_rules.models.value_models import REBUILT_WITH, Transport, ValueModel
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.problems import problems
from lint_rules.rules.rule import Problem, SourceClass, Step
from lint_rules.semantic.functions import Function
from lint_rules.semantic.hooks import REBUILDERS, SAVERS
from lint_rules.symbolic.payload import PicklingFailure
from lint_rules.symbolic.results import ANY_ARGUMENTS, Action, Argument, Failure
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, walk

_RAISING = "LW101", "LW102", "LW103", "LW104", "LW403", "LW404", "LW408", "LW409", "LW410"
_LOSING = "LW407"  # which shows only once the copy is used
_HOOKS = (*SAVERS, *REBUILDERS, "__getattr__", "__setattr__", "__new__")
_REBUILT = ("builtins.BaseException", "builtins.dict", "builtins.list", *REBUILT_WITH)


class Known(NamedTuple):
    code: str
    problem: Problem
    owner: SourceClass  # at which it is reported


@memoised
def known(cls: SourceClass) -> list[Known]:
    """A base comes first, as its subclasses do not repeat its problem."""
    if not (any(map(cls.find_source, _HOOKS)) or cls.derives_from(*_REBUILT)):
        return []
    bases = [base for base in cls.lineage[::-1] if not base.module.is_library and not base.is_local]
    return [
        Known(code, problem, base)
        for code in (*_RAISING, _LOSING)
        for base in bases
        for problem in problems(RULES[code], base)
        if problem.harm != "use"
    ]


def is_broken(cls: SourceClass) -> bool:
    return bool(known(cls))


def failure_of(
    call: SinkCall, way: str, cls: SourceClass, arguments: tuple[Argument, ...]
) -> PicklingFailure | None:
    for code, problem, _ in known(cls):
        if code != _LOSING:
            failure = _surely_raised(cls, call.sink.by, arguments)
        else:
            members = filter(None, map(cls.find_source, () if way else _used_on_copy(call, cls)))
            methods = filter(None, (member.function for member in members))
            failures = (_raised_in_use(cls, call.sink.by, one, problem.subject) for one in methods)
            failure = next(filter(None, failures), None)
        if failure:
            noun = f"an instance of `{cls.name}`, which does not survive that ({code})"
            model = ValueModel(noun, failure.summary, fails_on_load=failure.phase != "save")
            steps = Step(problem.message, problem.span), *failure.trace.steps()
            return PicklingFailure(model, steps, broken=cls, advice=problem.advice)
    return None


def raised(
    cls: SourceClass, by: Transport, arguments: tuple[Argument, ...] = ANY_ARGUMENTS
) -> Failure | None:
    """By the operation, on some instance that is made with those."""
    from lint_rules.symbolic.scenarios import simulate

    failures = simulate(cls, *round_trip(cls, by, arguments)).failures
    return next((found for found in failures if found.phase != "build"), None)


def _surely_raised(
    cls: SourceClass, by: Transport, arguments: tuple[Argument, ...]
) -> Failure | None:
    """The class answers for a failure that needs a certain state, which this one may not have."""
    from lint_rules.symbolic.scenarios import always

    failure = raised(cls, by, arguments)
    steps = round_trip(cls, by, arguments)
    return failure if failure and always(cls, lambda path: path.failure, *steps) else None


def _raised_in_use(cls: SourceClass, by: Transport, user: Function, field: str) -> Failure | None:
    """By a method that uses the copy's field."""
    from lint_rules.symbolic.scenarios import simulate, use

    failures = simulate(cls, *round_trip(cls, by, ANY_ARGUMENTS), use(user, field)).failures
    in_use = (found for found in failures if found.phase == "use")
    return next(
        (found for found in in_use if found.missing == field or "None" in found.reason), None
    )


def round_trip(
    cls: SourceClass, by: Transport, arguments: tuple[Argument, ...]
) -> tuple[Action, ...]:
    from lint_rules.symbolic import scenarios

    is_error = cls.derives_from("builtins.BaseException")
    start = scenarios.RAISE if is_error else scenarios.construct_with(arguments, ())
    operation = {"copy": (scenarios.COPY,), "deepcopy": (scenarios.DEEPCOPY,)}
    return start, *operation.get(by, scenarios.PICKLE)


def _used_on_copy(call: SinkCall, cls: SourceClass) -> Iterator[str]:
    """The attributes that a framework, the task or the code after the call is seen to use."""
    if call.sink.to_process:
        bases = filter(cls.derives_from, SENT_BASES)
        yield from (name for base in bases for name in SENT_BASES[base].run_in_child)
        task = Tracer().sole(call.sent[0]) if call.sent else None
        if task and isinstance(function := task.symbol, Function):
            on_arguments = _attributes(function.nodes, set(function.parameters))
            yield from [function.name] if task.owner else on_arguments
        return  # what the call gives is no copy
    site, place, _ = call.site
    nodes = getattr(place.scope.owner, "nodes", None) or list(walk(place.part))
    later = [node for node in nodes if getattr(node, "lineno", 0) >= site.lineno]
    yield from _attributes(later, set(map(dotted_name, getattr(place.part, "targets", ()))) - {""})
    around = (node for node in walk(place.part) if isinstance(node, ast.Attribute))
    yield from (node.attr for node in around if site in walk(node.value))


def _attributes(nodes: list[ast.AST], owners: set[str]) -> list[str]:
    used = (node for node in nodes if isinstance(node, ast.Attribute))
    return list(dict.fromkeys(node.attr for node in used if dotted_name(node.value) in owners))
