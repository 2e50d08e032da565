"""One file, from its bytes to the findings that its comments leave standing."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from lint_rules.finding import UNREADABLE, UNUSED_SUPPRESSION, Finding, Span, severity_step
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.checking import FileResult, check_source, unreadable
from lint_rules.semantic.environment import Environment
from lint_rules.syntax.entry import Entry
from lint_rules.syntax.generated import is_generated
from lint_rules.syntax.suppression import apply_suppressions
from lint_rules.syntax.text import Source, Unreadable, read_source

if TYPE_CHECKING:
    from lint_rules.semantic.project import Project

Examine = Callable[["Project", Source], FileResult]


class Task(NamedTuple):
    """A file to check."""

    path: str
    environment: Environment
    codes: frozenset[str]
    counted: frozenset[str] = frozenset()  # codes that are looked for too, but not reported
    honour_comments: bool = True
    examine: Examine | None = None  # in place of the rules. A worker gets it by its name


def check_file(project: "Project", task: Task, content: bytes | str | None) -> FileResult:
    """Checks `content`, or else what is on disk. Whatever this raises is an internal error."""
    try:
        if task.path.endswith(".ipynb") and not os.path.isdir(task.path):
            return _check_notebook(project, task, content)
        source = read_source(task.path, content)
    except Unreadable as error:
        project.note_unreadable(error)
        return FileResult([unreadable(error)] if UNREADABLE in task.codes else [], [])
    return _check_text(project, task, source, [])


def _check_notebook(project: "Project", task: Task, content: bytes | str | None) -> FileResult:
    from lint_rules.rules.candidates import may_be_candidate
    from lint_rules.syntax.notebook import parse_notebook

    notebook = parse_notebook(task.path, content)
    cells = notebook.broken_cells if UNREADABLE in task.codes else []
    broken = [unreadable(cell.error) for cell in cells if may_be_candidate(Entry(cell.text))]
    findings, gave_up = _check_text(project, task, notebook, broken)
    return FileResult([notebook.locate(finding) for finding in findings], gave_up)


def _check_text(project: "Project", task: Task, source: Source, known: list[Finding]) -> FileResult:
    if task.examine:
        findings, gave_up = task.examine(project, source)
        return FileResult(known + findings, gave_up)
    findings, gave_up = check_source(project, source, task.codes | task.counted)
    findings = known + findings
    if any(finding.fix for finding in findings) and is_generated(source.text):
        findings = [finding._replace(fix=None) for finding in findings]
    if task.honour_comments:
        findings, unused = apply_suppressions(source, findings, task.codes)
        findings += [_unused_suppression(source, span, code) for span, code in unused]
    return FileResult(findings, gave_up)


def _unused_suppression(source: Source, span: Span, code: str) -> Finding:
    return Finding(
        UNUSED_SUPPRESSION,
        RULES[UNUSED_SUPPRESSION].name,
        f"this comment suppresses {code}, which is not reported here",
        span,
        advice=f"remove `{code}` from the comment, or the whole comment if it names nothing else",
        steps=(severity_step("warning", "the comment does no harm today"),),
        subject=code,
        severity="warning",
        excerpt=(source.line(span.row),),
    )
