"""Whether a call's operation fails on an instance for a reason that another rule reports."""

import ast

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
from lint_rules.symbolic.results import Failure
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, walk

_RAISING = "LW101", "LW102", "LW103", "LW104", "LW403", "LW404", "LW408", "LW409", "LW410"
_HOOKS = (*SAVERS, *REBUILDERS, "__getattr__", "__setattr__", "__new__")
_REBUILT = ("builtins.BaseException", "builtins.dict", "builtins.list", *REBUILT_WITH)
_LOSING = "LW407"  # which shows only once the copy is used


def failure_of(call: SinkCall, way: str, cls: SourceClass) -> PicklingFailure | None:
    for code, problem, _ in _known(cls):
        users = _methods_used(call, cls) if code == _LOSING else [None]
        for user in () if way and code == _LOSING else users:
            if failure := raised(cls, call.sink.by, user, problem.subject):
                noun = f"a `{cls.name}`, which does not survive that ({code})"
                steps = Step(problem.message, problem.span), *failure.trace.steps()
                model = ValueModel(noun, failure.summary)
                return PicklingFailure(model, steps, broken=cls, advice=problem.advice)
    return None


def is_broken(cls: SourceClass) -> bool:
    return bool(_known(cls))


def problems_of(cls: SourceClass) -> list[Problem]:
    return [problem for _, problem, _ in _known(cls)]


def blamed(cls: SourceClass) -> list[SourceClass]:
    """The classes at which those rules report it."""
    return [base for _, _, base in _known(cls)[:1]]


@memoised
def _known(cls: SourceClass) -> list[tuple[str, Problem, SourceClass]]:
    """A base comes first, as its subclasses do not repeat its problem."""
    if not (any(map(cls.find_source, _HOOKS)) or cls.derives_from(*_REBUILT)):
        return []
    bases = [base for base in cls.lineage[::-1] if not base.module.is_library and not base.is_local]
    found = (
        (code, problem, base)
        for code in (*_RAISING, _LOSING)
        for base in bases
        for problem in problems(RULES[code], base)
    )
    return [known for known in found if known[1].harm != "use"]


@memoised
def raised(cls: SourceClass, by: Transport, user: Function | None, field: str) -> Failure | None:
    from lint_rules.symbolic.scenarios import (
        CONSTRUCT,
        COPY,
        DEEPCOPY,
        PICKLE,
        RAISE,
        simulate,
        use,
    )

    start = RAISE if cls.derives_from("builtins.BaseException") else CONSTRUCT
    operation = {"copy": (COPY,), "deepcopy": (DEEPCOPY,)}.get(by, PICKLE)
    failures = simulate(cls, start, operation, *([use(user, field)] if user else ())).failures
    if user:
        return next(
            (
                found
                for found in failures
                if found.phase == "use" and (found.missing == field or "None" in found.reason)
            ),
            None,
        )
    return next((found for found in failures if found.phase != "build"), None)


def _methods_used(call: SinkCall, cls: SourceClass) -> list[Function | None]:
    """Those that the code around the call, its task or a framework is seen to call on the copy."""
    names = [
        name
        for base in SENT_BASES
        if cls.derives_from(base) and call.sink.to_process
        for name in SENT_BASES[base].run_in_child
    ]
    for value in call.sent[:1] if call.sink.to_process else ():
        task = Tracer().sole(value)
        if isinstance(task.symbol, Function):
            own = task.symbol.parameters
            names += (
                [task.symbol.name]
                if task.owner
                else [
                    node.attr
                    for node in task.symbol.nodes
                    if isinstance(node, ast.Attribute) and dotted_name(node.value) in own
                ]
            )
    place = call.site.place
    copies = {dotted_name(target) for target in getattr(place.part, "targets", ())}
    for node in getattr(place.scope.owner, "nodes", None) or walk(place.part):
        if isinstance(node, ast.Attribute) and node.lineno >= call.site.node.lineno:
            if dotted_name(node.value) in copies - {""} or call.site.node in walk(node.value):
                names.append(last_name(node))
    members = filter(None, map(cls.find_source, dict.fromkeys(names)))
    return [member.function for member in members if member.function]
