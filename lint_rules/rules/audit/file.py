"""Auditing one file, if it may have a call."""

from typing import TYPE_CHECKING

from lint_rules.rules.audit.pool_words import POOL_WORDS, TASK_METHODS
from lint_rules.rules.candidates import may_call_helper, may_start_through_helper
from lint_rules.rules.checking import FileResult, unreadable
from lint_rules.syntax.text import Source, Unreadable
from lint_rules.syntax.trees import parse_source

if TYPE_CHECKING:
    from lint_rules.semantic.project import Project


def audit_source(project: "Project", source: Source) -> FileResult:
    source = project.kept(source)
    entry = source.entry
    has_sink = project.plain or project.origins.digest(source).sink_words
    is_named = any(entry.may_hold(word[1:]) for word in POOL_WORDS)
    may_use_pool = is_named and any(map(entry.may_call, TASK_METHODS))
    signs = may_call_helper, may_start_through_helper
    if not (has_sink or may_use_pool or any(sign(project.origins, source) for sign in signs)):
        return FileResult([], [])
    from lint_rules.rules.audit.calls import audited_calls  # which the cache spares

    try:
        if has_sink:  # a syntax error may be hiding a call from the outline
            parse_source(source)
        return FileResult([call.packed() for call in project.examine(source, audited_calls)], [])
    except Unreadable as error:
        return FileResult([unreadable(error)], [])
