"""The findings of LW603: a start that the child runs again, and a task that it cannot find."""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import conditions, excuses, helpers, parts
from lint_rules.dataflow.places import guards_within, imports
from lint_rules.dataflow.processes import effects, main_guard
from lint_rules.dataflow.processes.child import Child, child_of
from lint_rules.dataflow.processes.launching import is_launched
from lint_rules.dataflow.processes.starts import starts_in
from lint_rules.dataflow.sinks import SinkCall
from lint_rules.dataflow.tracer import Tracer
from lint_rules.rules._at_calls import NO_TEST, named_methods, steps_through, why_no_fork
from lint_rules.rules.processes._missing_state import is_in_doubt
from lint_rules.rules.rule import ORIGINAL, Edit, Fix, Problem, Proof, Step
from lint_rules.rules.survival import is_sidelined
from lint_rules.semantic.scope import Definition, Module
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import parse_source, walk

_GUARD = 'if __name__ == "__main__":'


@memoised
def problems_in(module: Module) -> list[tuple[SinkCall, Problem]]:
    found: dict[object, tuple[SinkCall, Problem]] = {}
    calls = sorted(starts_in(module), key=lambda call: (call.site.node.lineno, len(call.links)))
    for call in calls:
        if not _may_concern(call) or not (child := child_of(call)) or not is_in_doubt(child):
            continue
        if module not in found and _is_run_again(child):
            found[module] = call, _run_again(child)
        for code, where in out_of_reach(child):
            found.setdefault(code, (call, _not_found(child, code, where)))
    return list(found.values())


def _may_concern(call: SinkCall) -> bool:
    module = call.module
    is_main = module.may_hold("__name__") or main_guard.is_notebook(module)
    return is_main or call.site.place.scope.owner is None


# A start at the top of a module.


def _is_run_again(child: Child) -> bool:
    call, module, trace = child.call, child.call.module, Tracer().trace
    if call.site.place.scope.owner or main_guard.is_notebook(module):
        return False
    if main_guard.is_package_main(module) or not helpers.is_made(call):
        return False
    for link in call.links:
        tests = conditions.undecided(trace, link)
        if tests is None or main_guard.is_guarded(link.place):
            return False
        inner = guards_within(link.place, link.node)
        if main_guard.may_guard([*tests, *inner]) or any(type(t.node) is ast.Lambda for t in inner):
            return False
        if tests and link is call.links[0] and imports(module, "streamlit"):
            return False  # no button is pressed in the child
        if excuses.is_handled(link.place, "RuntimeError"):
            return False
    if is_sidelined(module):  # the test runner is the main module
        return is_launched(call) and module in (code.module for code in child.sure.functions)
    return is_launched(call)


def _run_again(child: Child) -> Problem:
    call = child.call
    return Problem(
        f"`{call.site.called.quoted}` starts a process while this module is imported, so under "
        f"{named_methods(call)} the child does so again, and raises RuntimeError",
        call.site.span,
        [
            *steps_through(call, "leads to the start"),
            Step(_imports_anew(call), call.links[-1].called.span),
            Step(
                "RuntimeError: ... before the current process has finished its bootstrapping phase",
                hop=True,
            ),
        ],
        f"put it under `{_GUARD}`, or in a function that only the parent calls",
        _guarding(child),
        subject="main guard",
        proof=Proof("", error="RuntimeError", text="bootstrapping", skips=NO_TEST),
    )


def _imports_anew(call: SinkCall) -> str:
    return f"a process that is not forked imports the main module anew; {why_no_fork(call)}"


def _guarding(child: Child) -> Fix | None:
    """From the start to the end of a script, or to its guard. A definition has to stay outside."""
    module = child.call.module
    if module.is_package or "." in module.qualified_name:
        return None
    made = (at for at in child.maker.site.with_callers if at.place.scope is module.scope)
    first = min(at.node.lineno for at in (child.call.site, *made))
    guarded = (place for place in effects.statements(module.scope) if main_guard.is_guarded(place))
    end = min((place.block.row for place in guarded if place.block.row > first), default=None)
    rest = [
        node
        for node in parse_source(module.source).body
        if first <= (node.end_lineno or 0) and (end is None or (node.end_lineno or 0) < end)
    ]
    definitions = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    if not rest or any(isinstance(node, definitions) for top in rest for node in walk(top)):
        return None
    last = module.span(rest[-1])
    span = module.span(rest[0])._replace(end_row=last.end_row, end_column=last.end_column)
    edit = Edit("enclose", span, f"{_GUARD}\n    {ORIGINAL}")
    return Fix("put the rest of the script under a main guard", False, (edit,))


# A function or a class that the child cannot import.


def out_of_reach(child: Child) -> Iterator[tuple[Definition, str]]:
    call, tracer = child.call, Tracer()
    for value in call.sent if call.sink.pickles else ():
        for source in parts.contents(tracer, value):
            code = tracer.class_of(source.owner or source) or source.symbol
            if isinstance(code, Definition) and (where := _where(call, code)) and _is_sent(call):
                yield code, where


def _where(call: SinkCall, code: Definition) -> str:
    module = code.module
    if module is not call.module or code.is_local:
        return ""
    if main_guard.is_notebook(module):
        return "in a notebook"
    if main_guard.is_only_in_parent(module, code.symbol.partition(".")[0]):
        return "under the main guard"
    # An entry point imports the same file under its full name, and then the child can too.
    is_run = main_guard.is_package_main(module) and call.site.place.scope.owner is None
    return "in a package's `__main__.py`" if is_run else ""


def _is_sent(call: SinkCall) -> bool:
    return not any(excuses.is_handled(link.place, "AttributeError") for link in call.links)


def _not_found(child: Child, code: Definition, where: str) -> Problem:
    call, scope = child.call, child.call.site.place.scope
    is_guard = "guard" in where
    why = "the child does not run what is guarded" if is_guard else "the child does not import it"
    return Problem(
        f"`{code.symbol}` is defined {where}, so under {named_methods(call)} the child cannot "
        "find it, and raises AttributeError",
        call.site.span,
        [
            Step(f"pickle sends only its name, and {why}", code.module.header(code.block.head)),
            *steps_through(call, "leads to the start"),
            Step(
                f"only a forked process has it already; {why_no_fork(call)}",
                call.links[-1].called.span,
            ),
            Step(
                f"AttributeError: Can't get attribute '{code.symbol}' on <module '__main__'>",
                hop=True,
            ),
        ],
        "define it above the guard" if is_guard else "move it to a module that can be imported",
        subject=code.symbol,
        symbol=scope.owner.symbol if scope.owner else "",
        proof=Proof("", error="AttributeError", text=code.name, skips=NO_TEST),
    )
