"""The test that does to a real object what a simulation did to its model."""

from lint_rules.rules.dispatch import Case
from lint_rules.rules.rule import Proof, SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.symbolic.scenarios import (
    BLANK,
    COPY,
    DEEPCOPY,
    DUMP,
    FIT_COPY,
    KNOWN_NAME,
    RAISE,
    Action,
    Failure,
    assign,
    empty,
    probe,
    read,
    rebuilding_routes,
)

_ROUTES = {
    "copy": "copy.copy(original)",
    "deepcopy": "copy.deepcopy(original)",
    "pickle": "unpickled(original)",
}


def proof_of(case: Case) -> Proof | None:
    given = case.problem.proof
    if given is None or isinstance(given, Proof):
        return given
    assert case.cls is not None
    return _from_recipe(given, case.cls)


def _from_recipe(failure: Failure, cls: SourceClass) -> Proof:
    start, *acts = failure.recipe
    last = failure.recipe[-1]
    values: dict[str, object] = {"name": failure.asked, "error": failure.error}
    values |= {"called": failure.called} if failure.called else {}
    proof = Proof("", error=failure.error, text=_sign(failure), values=values)
    if failure.phase == "build":
        return proof._replace(claim="can_be_made", act="$new")
    if failure.phase == "finalize":
        return proof._replace(skips="only its finalizer would show it, and no test runs one")
    if method := next(filter(None, map(_emptying_method, acts)), ""):
        return proof._replace(
            skips=f"only a call of `{method}` would show it, and no test runs that"
        )

    lines, subject = _copying(failure, cls), "original"
    claim, prepare = "can_be_copied", "give_an_item(original)" if failure.phase == "refill" else ""
    if start == RAISE:
        prepare = "original = $new"
    if failure.phase in ("lookup", "use"):
        if lines:
            lines, subject = [f"copied = {lines[-1]}"], "copied"
        claim = "works_as_a_copy" if lines else "can_be_used"
        lines.append(_using(last, failure, subject, values))
        if start == BLANK:
            prepare = "original = blank($cls, {})"
        elif failure.recursing and len(acts) == 1:  # its constructor may be the first to trip
            lines.insert(0, "original = $any")
    return proof._replace(claim=claim, prepare=prepare, act="\n".join(lines))


def _emptying_method(act: Action) -> str:
    match act.arguments:
        case str(field), Function() as method if act == empty(field, method):
            return method.name
    return ""


def _copying(failure: Failure, cls: SourceClass) -> list[str]:
    """The routes that come to the failure. One that a hook of its own diverts does not."""
    recipe = failure.recipe
    if COPY in recipe or FIT_COPY in recipe:
        return [_ROUTES["copy"]]
    if DEEPCOPY in recipe:
        return [_ROUTES["deepcopy"]]
    if DUMP not in recipe:
        return []
    if failure.phase == "save":
        again = "unpickled(original)" if recipe.count(DUMP) > 1 else "original"
        return [f"pickle.dumps({again})"]
    return [_ROUTES[route] for route in rebuilding_routes(cls) or ["pickle"]]


def _using(act: Action, failure: Failure, subject: str, values: dict[str, object]) -> str:
    first = act.arguments[0]
    if isinstance(first, Function):
        name = first.scope.mangle(first.name)
        values |= {"name": name, "member": name, "method": first}
        return f"{subject}.$name" if first.is_getter else f"finished({subject}.$name($method))"
    if act in (read(str(first)), assign(str(first))):
        values |= {"name": first, "member": first}
        return f"{subject}.$name" if act == read(str(first)) else f"setattr({subject}, $name, 1)"
    if act == probe("__setattr__"):
        return f"setattr({subject}, $name, 1)"
    if failure.asked == KNOWN_NAME:
        return f"for name in stored_names({subject}):\n    hasattr({subject}, name)"
    return f"hasattr({subject}, $name)"


def _sign(failure: Failure) -> str:
    """What the error's message holds, to tell it from another of its kind."""
    if failure.recursing or failure.is_explicit:
        return ""
    if failure.is_bad_call:
        return "argument"
    if "None" in failure.reason:
        return "NoneType"
    return failure.missing if failure.is_a("AttributeError") else ""
