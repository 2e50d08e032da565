"""Which code a child runs when it imports the main module again, as `__mp_main__`."""

import ast
from collections.abc import Iterable

from lint_rules.dataflow.places import Place, Test, guards
from lint_rules.semantic.scope import Module
from lint_rules.syntax.trees import last_name, walk

_NAME_IN_CHILD = "__mp_main__"
_TELL_PROCESSES_APART = {"__name__", "current_process", "parent_process", "getpid"}
_TELL_PROCESSES_APART |= {"environ", "getenv"}


def is_guarded(place: Place) -> bool:
    """Whether a main guard surely keeps the child from it."""
    return any(_in_child(test.node) is (not test.outcome) for test in guards(place))


def is_only_in_parent(module: Module, name: str) -> bool:
    """Whether all that binds a global stands under a main guard."""
    binders = module.scope.binders(name)
    places = (Place(module.scope, ast.Pass(), block, branch) for block, branch in binders)
    return bool(binders) and all(map(is_guarded, places))


def may_guard(tests: Iterable[Test]) -> bool:
    """Whether one of them may tell the child from its parent, as `is_main` does."""
    untold = (test for test in tests if _in_child(test.node) is not test.outcome)
    spelled = ((test.place.scope, last_name(node)) for test in untold for node in walk(test.node))
    names = (scope.unalias(name).rpartition(".")[2] for scope, name in spelled)
    return any(name in _TELL_PROCESSES_APART or "main" in name.lower() for name in names)


def _in_child(test: ast.expr) -> bool | None:
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            truth = _in_child(operand)
            return None if truth is None else not truth
        case ast.BoolOp(kind, operands):
            truths, settling = list(map(_in_child, operands)), isinstance(kind, ast.Or)
            return settling if settling in truths else None if None in truths else not settling
        case ast.Compare(ast.Name("__name__"), [kind], [other]) | ast.Compare(
            other, [kind], [ast.Name("__name__")]
        ):
            names = [getattr(node, "value", None) for node in getattr(other, "elts", [other])]
            if all(isinstance(name, str) for name in names):
                return (_NAME_IN_CHILD in names) == isinstance(kind, ast.Eq | ast.In | ast.Is)
    return None


def is_notebook(module: Module) -> bool:
    return module.source.path.endswith((".ipynb", ".ipynb.py"))


def is_package_main(module: Module) -> bool:
    """`python -m package` runs it, and a child then imports no main module at all."""
    return module.qualified_name.rpartition(".")[2] == "__main__"
