"""Errors that come from the main module, which a new process has to import again."""

import re

from lint_rules.dataflow.processes import main_guard
from lint_rules.finding import Finding, Span, Step
from lint_rules.output.explain.causes import cause, header
from lint_rules.output.explain.clues import Missing
from lint_rules.output.explain.leads import Leads
from lint_rules.output.explain.stack import stack_of
from lint_rules.output.explain.traceback import Error, Frame
from lint_rules.semantic.scope import Module, Scope
from lint_rules.syntax.blocks import Block

_GUARD = '`if __name__ == "__main__":`'


def unguarded(error: Error, leads: Leads) -> list[Finding]:
    """The statement that starts a process while a child imports it."""
    stack = stack_of(error, leads)
    top = next((statement for statement in stack if _runs_on_import(statement.place.scope)), None)
    if top is None:
        return []
    message = top.step("{} starts a process on import, so each new process starts another").message
    steps = [at.step("{} starts it") for at in stack[:1] if at is not top]
    steps.append(Step("under spawn and forkserver, a new process imports the main module again"))
    is_imported = stack[-1].place.scope.module is not top.place.scope.module
    is_movable = not is_imported and top.place.scope.owner is None
    advice = "move it" if is_movable else "move it into a function, and call that"
    return [cause(message, top.span, steps, f"{advice} under {_GUARD}")]


def _runs_on_import(scope: Scope) -> bool:
    return scope.owner is None or (scope.is_class and _runs_on_import(scope.owner.scope))


def not_in_main(error: Error, missing: Missing, leads: Leads) -> list[Finding]:
    name = missing.name.partition(".")[0]
    said = Step(f"{error.kind}: {error.message}")
    if not missing.is_in_child:
        return _saved_by_another_script(error, name, leads, said)

    def look(path: str) -> Finding | None:
        module = leads.module(path) if leads.holds(path, re.escape(name)) else None
        for block, _ in module.scope.index[name] if module else ():
            if module and block.keyword != "import" and (why := _why_hidden(module, name)):
                message = f"`{name}` is defined {why[0]}, where a new process does not find it"
                return cause(message, _span(module, block), [said], why[1])
        return None

    script = leads.locate(Frame(missing.path, 1, "")) if missing.path else None
    found = look(script.path) if script else leads.sole(look, name)
    return [found] if found else []


def _why_hidden(module: Module, name: str) -> tuple[str, str] | None:
    """Where a name is defined, if a child does not run that, and what to do about it."""
    elsewhere = "move it to a module of its own, and import it from there"
    if main_guard.is_notebook(module):
        return "in a notebook", elsewhere
    if main_guard.is_package_main(module):
        return "in a package's `__main__.py`", elsewhere
    if main_guard.is_only_in_parent(module, name):
        return f"under {_GUARD}", "move it above that line"
    return None


def _span(module: Module, block: Block) -> Span:
    return module.header(block.head if block.keyword else block.statements[0])


def _saved_by_another_script(error: Error, name: str, leads: Leads, said: Step) -> list[Finding]:
    stack = stack_of(error, leads)
    if not stack:
        return []
    scope = leads.scope_named(f"__main__.{name}")
    owners = [scope.owner] if scope and scope.owner else []
    steps = [*(Step(f"`{name}` is defined here", header(code)) for code in owners), said]
    message = f"this loads a `{name}` that was saved as part of another script's `__main__`"
    advice = (
        f"define `{name}` in a module that both scripts import; old files need it imported here"
    )
    return [cause(message, stack[0].span, steps, advice)]
