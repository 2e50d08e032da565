"""Errors that come from the main module, which a new process has to import again."""

import os

from lint_rules.finding import Finding, Span, Step
from lint_rules.output.explain.causes import cause, header
from lint_rules.output.explain.clues import Missing
from lint_rules.output.explain.leads import Leads
from lint_rules.output.explain.stack import stack_of
from lint_rules.output.explain.traceback import Error, Frame
from lint_rules.semantic.bindings import Branch
from lint_rules.semantic.scope import Module
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.trees import dotted_name, walk

_GUARD = '`if __name__ == "__main__":`'


def unguarded(error: Error, leads: Leads) -> list[Finding]:
    """The statement that starts a process while a child imports it."""
    stack = stack_of(error, leads)
    top = next((statement for statement in stack if statement.place.scope.owner is None), None)
    if top is None:
        return []
    message = f"`{top.quoted}` starts a process on import, so each new process starts another"
    steps = [Step(f"`{at.quoted}` starts it", at.span) for at in stack[:1] if at is not top]
    steps.append(Step("under spawn and forkserver, a new process imports the main module again"))
    is_imported = stack[-1].place.scope.module is not top.place.scope.module
    advice = "move it into a function, and call that" if is_imported else "move it"
    return [cause(message, top.span, steps, f"{advice} under {_GUARD}")]


def not_in_main(error: Error, missing: Missing, leads: Leads) -> list[Finding]:
    name = missing.name.partition(".")[0]
    said = Step(f"{error.kind}: {error.message}")
    if not missing.is_in_child:
        return _saved_by_another_script(error, name, leads, said)

    def look(path: str) -> Finding | None:
        module = leads.module(path) if leads.holds(path, name) else None
        for block, branch in module.scope.index[name] if module else ():
            if module and block.keyword != "import" and (why := _why_hidden(module, branch)):
                message = f"`{name}` is defined {why[0]}, where a new process does not find it"
                return cause(message, _span(module, block), [said], why[1])
        return None

    script = leads.locate(Frame(missing.path, 1, "")) if missing.path else None
    found = look(script.path) if script else leads.sole(look, name)
    return [found] if found else []


def _why_hidden(module: Module, branch: Branch | None) -> tuple[str, str] | None:
    """Where a name is defined, if a child does not run that, and what to do about it."""
    elsewhere = "move it to a module of its own, and import it from there"
    if module.source.path.endswith(".ipynb"):
        return "in a notebook", elsewhere
    if os.path.basename(module.source.path) == "__main__.py":
        return "in a package's `__main__.py`", elsewhere
    while branch:
        tests = (node for part in branch.clause.parts for node in walk(part))
        if "__name__" in map(dotted_name, tests):
            return f"under {_GUARD}", "move it above that line"
        branch = branch.outer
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
