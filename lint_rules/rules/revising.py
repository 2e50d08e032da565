"""What becomes of tentative findings, once the project's other files are in sight."""

from contextlib import suppress

from lint_rules.finding import Finding
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.forking import run_under_fork
from lint_rules.rules.rule import Problem
from lint_rules.rules.subclasses import is_answered
from lint_rules.semantic.index import ProjectIndex
from lint_rules.semantic.project import Project
from lint_rules.semantic.scope import Module
from lint_rules.semantic.search import Modules
from lint_rules.syntax.text import Unreadable


def revised(
    found: dict[str, list[Finding]], project: Project, index: ProjectIndex
) -> dict[str, list[Finding]]:
    """Those of each file, in order. One that does not hold is left without a message."""
    may_fork = any(finding.unless_forked for findings in found.values() for finding in findings)
    forked = run_under_fork(project, index) if may_fork else set()
    provisional = [one for findings in found.values() for one in findings if is_provisional(one)]
    answers, results = given_anew(provisional, project, index), {}
    for path, findings in found.items():
        for finding in (finding for finding in findings if finding not in answers):
            is_forked = finding.unless_forked and path in forked
            if is_forked or (finding.is_tentative and is_answered(finding, project, index)):
                answers[finding] = _worded(finding, None)
        results[path] = [answers.get(finding, finding) for finding in findings]
    return results


def is_provisional(finding: Finding) -> bool:
    return finding.is_tentative and hasattr(RULES[finding.code].module, "check_among")


def given_anew(
    findings: list[Finding], project: Project, index: ProjectIndex
) -> dict[Finding, Finding]:
    """By the `check_among` of their rules, which share what they work out about the project."""
    asked = sorted({(finding.span.path, finding.code) for finding in findings})

    def problems_beside(first: Module) -> dict[object, Problem]:
        modules, found = Modules(first, index), dict[object, Problem]()
        for path, code in asked:
            with suppress(Unreadable, RecursionError):  # its own check tells of that
                module = modules.at(path)
                for problem in RULES[code].module.check_among(module, modules) if module else ():
                    found[code, problem.span, problem.subject] = problem
        return found

    problems: dict[object, Problem] = {}
    with suppress(Unreadable):
        problems = project.examine(index.source(asked[0][0]), problems_beside) if asked else {}
    return {one: _worded(one, problems.get((one.code, one.span, one.subject))) for one in findings}


def _worded(finding: Finding, problem: Problem | None) -> Finding:
    if problem is None:
        return finding._replace(message="")
    steps = (*problem.steps, finding.steps[-1])  # which gives the severity
    return finding._replace(message=problem.message, steps=steps, advice=problem.advice)
