"""The code that a pickler's error names, found without following any value."""

from lint_rules.finding import Finding, Step
from lint_rules.models.value_models import KINDS, LAMBDA, LOCAL_CLASS, LOCAL_FUNCTION
from lint_rules.output.explain import qualnames
from lint_rules.output.explain.causes import MAX_SHOWN, cause, header
from lint_rules.output.explain.clues import Refusal
from lint_rules.output.explain.leads import Leads
from lint_rules.semantic.classes import SourceClass


def by_name(name: str, leads: Leads) -> Finding | None:
    if (scope := leads.scope_named(name)) is None:
        return None
    said = f"the error names `{name}`"
    if name.endswith(qualnames.LAMBDA) or (code := scope.owner) is None:
        first, *others = map(scope.module.span, qualnames.lambdas_in(scope))
        steps = (Step(f"another is on line {span.row}", span) for span in others[:MAX_SHOWN])
        which = f"one of {len(others) + 1} lambdas" if others else "this lambda"
        return cause(f"{said}, which is {which}", first, steps, LAMBDA.advice)
    if code.is_local:
        model = LOCAL_CLASS if code.is_class else LOCAL_FUNCTION
        return cause(f"{said}, which is {model.noun}", header(code), [], model.advice)
    message = f"{said}, but its module holds something else under that name"
    advice = "let the name stand for the class itself" if code.is_class else ""
    return cause(message, header(code), [], advice or KINDS["replaced function"].advice)


def holder(refusal: Refusal, leads: Leads) -> tuple[SourceClass, str] | None:
    """The innermost of the project's classes in Python 3.14's notes, with its field."""
    for name, field in refusal.fields:
        scope = leads.scope_named(name)
        if scope and isinstance(scope.owner, SourceClass):
            return scope.owner, field
    return None
