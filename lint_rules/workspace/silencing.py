"""`--add-noqa`: a comment on the line of each finding."""

from itertools import groupby

from lint_rules.finding import Finding
from lint_rules.fixes import FixError, Refused
from lint_rules.fixes.document import Patch
from lint_rules.fixes.notebook import open_document
from lint_rules.syntax.generated import is_generated
from lint_rules.syntax.ignoring import ignore_comments, is_ignorable
from lint_rules.syntax.text import Unreadable, read_bytes
from lint_rules.workspace.check import Check, Result
from lint_rules.workspace.repair import write_fixed
from lint_rules.workspace.settings.folders import shown


def silence(check: Check, result: Result, content: bytes | None) -> tuple[bytes | None, Result]:
    """Writes the files, or returns the new content. The result has what is still reported."""
    errors, given = [], content
    ignorable = (f for f in result.findings if f.span.path in check.files and is_ignorable(f))
    for path, findings in groupby(ignorable, lambda finding: finding.span.path):
        try:
            before = read_bytes(path) if given is None else given
            content = _commented(path, before, list(findings))
            if given is None and content != before:
                write_fixed(path, before, content)
        except (FixError, Refused, Unreadable) as error:
            errors.append(f"{shown(path)} got no comments: {getattr(error, 'cause', error)}")
    if given is None:
        content, after = None, check.run()
    else:
        after = check.run_on(next(iter(check.files)), content or given)
    after.silenced = len(result.findings) - len(after.findings)
    after.errors += errors
    return content, after


def _commented(path: str, content: bytes, findings: list[Finding]) -> bytes:
    document = open_document(path, content)
    if is_generated(document.text):
        return content
    wanted = [(document.row_of(finding.span), finding.code) for finding in findings]
    patches = []
    for row, column, text in ignore_comments(document.text, wanted):
        line = document.lines[row - 1]
        patches.append(Patch(row - 1, row, row, (line[: column - 1] + text + line[column - 1 :],)))
    return document.patched(patches, keeps_comments=False)  # it may lengthen one
