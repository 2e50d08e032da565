"""Why a call that would fail does no harm: it is caught or expected, or pickle has been taught."""

import ast
from collections.abc import Iterable, Iterator

from lint_rules.dataflow.places import Place, names
from lint_rules.dataflow.start_methods import run_before
from lint_rules.semantic import patches, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import last_name, parse_source, walk

_EXPECTING = {"raises", "assertRaises", "assertRaisesRegex", "assertRaisesRegexp", "assert_raises"}
_MARKS = {"xfail", "expectedFailure", "skip"}
_MOCKING = "patch"  # which may have replaced the very code that pickles
_PICKLING_ERRORS = {"PicklingError", "PickleError"}
_TEACHERS = ("ForkingPickler", "tblib")  # with which a file changes how things are pickled


def is_handled(place: Place, error: str, is_deferred: bool = False) -> bool:
    """Whether the code around it catches that error, or is there to see it fail.

    An error that `is_deferred` is raised by a later statement.
    """
    module = place.scope.module
    caught = {error, "Exception", "BaseException", *_PICKLING_ERRORS}
    managers = (clause for clause in place.clauses if clause.keyword == "with")
    entered = _words(module, (part for clause in managers for part in clause.parts))
    around = entered | _words(module, [place.part])
    if around & _EXPECTING or _MOCKING in entered or ("suppress" in around and around & caught):
        return True
    signs = {"PicklingError", "MaybeEncodingError", *(_EXPECTING if is_deferred else ())}
    if is_marked(place.scope) or not signs.isdisjoint(_words_of(place.scope)):
        return True
    kinds = (
        handler.type for handler in _handlers(place) if type(handler.body[-1]) is not ast.Raise
    )
    return any(kind is None or _words(module, [kind]) & caught for kind in kinds)


def _words(module: Module, trees: Iterable[ast.AST]) -> set[str]:
    return {module.unalias(last_name(node)) for tree in trees for node in walk(tree)}


def _handlers(place: Place) -> Iterator[ast.ExceptHandler]:
    rows = {clause.row for clause in place.clauses if clause.keyword == "try"}
    if rows:
        owner = place.scope.owner
        tree = (
            owner.node if isinstance(owner, Function) else parse_source(place.scope.module.source)
        )
        for node in walk(tree):
            if isinstance(node, ast.Try | ast.TryStar) and node.lineno in rows:
                yield from node.handlers


def is_marked(scope: Scope) -> bool:
    """Whether it is in a test that mocks, is known to fail, or is skipped without fork."""
    if scope.owner is None:
        return False
    decorators = getattr(scope.owner.block.head, "decorator_list", ())
    words = _words(scope.module, decorators)
    return bool(words & {*_MARKS, _MOCKING, "get_start_method"}) or is_marked(scope.owner.scope)


@memoised
def _words_of(scope: Scope) -> set[str]:
    return _words(scope.module, [scope.owner.node] if isinstance(scope.owner, Function) else [])


def is_taught(modules: Iterable[Module], classes: Iterable[SourceClass]) -> bool:
    """Whether those files, their imports or their packages may say how to pickle what is refused.

    A way for one of the project's classes helps only if that is among `classes`.
    """
    on_the_way = {base for cls in classes for base in cls.lineage}
    for module in dict.fromkeys(modules):
        if any(names(module, word) for word in _TEACHERS):
            return True
        near = [module, *run_before(module)]
        near += [package for other in near for package in patches.packages_with_reducers(other)]
        for scope, node in (found for other in near for found in usage.given_reducers(other)):
            if not isinstance(cls := scope.resolve(node), SourceClass) or cls in on_the_way:
                return True
    return False
