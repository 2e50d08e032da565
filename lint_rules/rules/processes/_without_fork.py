"""What LW602 and LW603 say of one call, and what they cannot rule out there. For `audit`."""

import ast

from lint_rules.dataflow.processes import logs, main_guard
from lint_rules.dataflow.processes.child import child_of
from lint_rules.dataflow.processes.reach import MAX_SURE, Reached
from lint_rules.dataflow.processes.state import symbol_of
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.rules.processes import _main_module, _missing_state
from lint_rules.rules.rule import Problem
from lint_rules.semantic import usage
from lint_rules.semantic.scope import Assigned, Module
from lint_rules.syntax.trees import walk

_UNCHANGING = ast.Constant | ast.Tuple | ast.UnaryOp | ast.BinOp


def problems_of(module: Module) -> list[tuple[str, SinkCall, Problem]]:
    """With their codes."""
    rules = ("LW603", _main_module), ("LW602", _missing_state)
    return [(code, at, found) for code, rule in rules for at, found in rule.problems_in(module)]


def problem_at(call: SinkCall) -> tuple[str, Problem] | None:
    """One that stands at the call, or at a caller in its file."""
    for code, start, problem in problems_of(call.module):
        if any(link.node is call.site.node for link in start.links):
            return code, problem
    return None


def doubt_about(call: SinkCall) -> str:
    """Why the child may lack something that a caller out of sight has set up, if it may."""
    child = child_of(call)
    if child is None:
        return "the pool is of unknown origin"
    if child.call.may_fork:
        return ""
    if call.site.place.scope.owner is None and not main_guard.is_guarded(call.site.place):
        return "it is not under a main guard"
    if main_guard.is_package_main(call.module):
        return "a child does not import a package's `__main__.py`"
    if child.possible.is_cut or child.sure.is_cut:
        return f"the child runs more than {MAX_SURE} functions"
    if read := next(filter(_may_be_set, child.possible.of("read")), None):
        return f"the child reads `{read.state.name}`, which the parent may have set"
    if logs.logs(child.possible):
        return "the child logs, and the parent may have set that up"
    return ""


def _may_be_set(read: Reached) -> bool:
    """False for code, and for a constant in capitals that its module never sets again."""
    state = read.state
    if not isinstance(home := state.home, Module):
        return False
    name = state.path[0][1:]
    if usage.is_rebound(home, name) or main_guard.is_only_in_parent(home, name):
        return True
    for length in 1, 2:
        symbol = symbol_of(state._replace(path=state.path[:length]))
        if isinstance(symbol, Assigned):
            is_plain = all(isinstance(node, _UNCHANGING) for node in walk(symbol.value))
            binders = symbol.scope.index[symbol.name]
            return not (is_plain and symbol.name.isupper() and len(binders) == 1)
        if symbol is None:
            return bool(home.scope.index[name]) and (length == 1 or state.path[1][0] == ".")
    return False
