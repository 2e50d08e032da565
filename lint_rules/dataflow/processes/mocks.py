"""What a test has replaced when it gets to a place. Only a forked child sees the replacement."""

import ast
import re
from collections.abc import Iterator

from lint_rules.dataflow import reaching
from lint_rules.dataflow.places import Place, calls_with
from lint_rules.dataflow.processes import state
from lint_rules.dataflow.processes.effects import Effect
from lint_rules.dataflow.processes.state import State
from lint_rules.dataflow.sources import Expression, in_header
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.semantic.symbols import attribute_of, name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, walk

_PATCHERS = {f"{mock}.patch{how}" for mock in ("unittest.mock", "mock") for how in ("", ".object")}
_FIXTURES = {"monkeypatch.setattr", "mocker.patch", "mocker.patch.object"}  # until the test ends
_OF_STARTS = re.compile(r"(?i)process|pool|executor|fork|spawn|start|loader")


def in_force(place: Place) -> list[Effect]:
    """Nothing if one of them may replace the very start."""
    scope = place.scope
    if not isinstance(scope.owner, Function) or not scope.module.may_hold("patch"):
        return []
    patches = [*_decorating(scope.owner), *_entered(place), *_through_fixtures(place)]
    constants = (node for at in patches for node in walk(at.node) if type(node) is ast.Constant)
    if any(_OF_STARTS.search(str(node.value)) for node in constants):
        return []
    replaced = ((at, _replaced_by(at)) for at in patches)
    return [Effect("write", at, state=found) for at, found in replaced if found]


def is_only_patched(scope: Scope) -> bool:
    """Whether it is a test whose decorators are all patches that leave its starts alone."""
    test = scope.owner
    if not isinstance(test, Function) or test.is_local or not test.decorators:
        return False
    place = Place(scope, ast.Pass(), test.block, None)
    return len(_decorating(test)) == len(test.decorators) and bool(in_force(place))


@memoised
def _decorating(function: Function) -> list[Expression]:
    return list(filter(_is_patch, (in_header(function, node) for node in function.decorators)))


def _entered(place: Place) -> Iterator[Expression]:
    for clause in (clause for clause in place.clauses if clause.keyword == "with"):
        for part in (part for part in clause.parts if isinstance(part, ast.withitem)):
            if _is_patch(at := Expression(part.context_expr, place._replace(part=part))):
                yield at


def _through_fixtures(place: Place) -> Iterator[Expression]:
    given = getattr(place.scope.owner, "parameters", ())
    for call, earlier in calls_with(place.scope, ("setattr", "patch", "object")):
        called = dotted_name(call.func)
        is_one = called in _FIXTURES and called.partition(".")[0] in given
        if is_one and earlier.scope is place.scope and reaching.leads_to(earlier, place):
            yield Expression(call, earlier)


def _is_patch(at: Expression) -> bool:
    called = at.place.scope.resolve(at.node.func) if isinstance(at.node, ast.Call) else None
    return name_of(called) in _PATCHERS


def _replaced_by(patch: Expression) -> State | None:
    whole = None
    match patch.node:
        case ast.Call(_, [ast.Constant(str(dotted)), *_]) if "." in dotted:
            top, *within, name = dotted.split(".")
            imported = ast.alias(top)
            package = patch.place.scope.module.imported(ast.Import([imported]), imported)
            whole = state.of_symbol(attribute_of(package, *within))
        case ast.Call(_, [owner, ast.Constant(str(name)), *_]):
            whole = state.state_of(patch.at(owner))
    if whole is None or not isinstance(whole.home, Module):
        return None
    return state.member(whole, name) if whole.path else whole.field(name)
