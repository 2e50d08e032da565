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
    results = {}
    for path, findings in found.items():
        answers = given_anew(list(filter(is_provisional, findings)), project, index)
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
    """By the `check_among` of their rules."""

    def problems_in(module: Module) -> dict[object, Problem]:
        codes, modules = sorted({finding.code for finding in findings}), Modules(module, index)
        found = ((code, RULES[code].module.check_among(modules)) for code in codes)
        return {(code, one.span, one.subject): one for code, listed in found for one in listed}

    problems: dict[object, Problem] = {}
    with suppress(Unreadable, RecursionError):  # its own check tells of that
        if findings:
            problems = project.examine(index.source(findings[0].span.path), problems_in)
    return {one: _worded(one, problems.get((one.code, one.span, one.subject))) for one in findings}


def _worded(finding: Finding, problem: Problem | None) -> Finding:
    if problem is None:
        return finding._replace(message="")
    steps = (*problem.steps, finding.steps[-1])  # which gives the severity
    return finding._replace(message=problem.message, steps=steps, advice=problem.advice)
