"""Which files belong to a program that chooses fork, as an application's entry point may."""

from contextlib import suppress

from lint_rules.rules.survival import is_sidelined
from lint_rules.semantic.index import ProjectIndex
from lint_rules.semantic.project import Project
from lint_rules.semantic.scope import Module
from lint_rules.syntax.text import Unreadable


def run_under_fork(project: Project, index: ProjectIndex) -> set[str]:
    choosers = []
    for path in index.naming("set_start_method"):
        with suppress(Unreadable, RecursionError):  # its own check tells of that
            if project.examine(index.source(path), _may_choose_fork):
                choosers.append(path)
    return index.imported_by(choosers)


def _may_choose_fork(module: Module) -> bool:
    """What a test chooses says nothing of the program."""
    from lint_rules.dataflow.start_methods import FORKING, set_in

    is_test = is_sidelined(module)
    return not is_test and not set_in(module).isdisjoint(FORKING)
