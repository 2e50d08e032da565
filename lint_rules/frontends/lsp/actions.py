"""Code actions. Each comes with its edits, so a fix is offered only once it has been proved."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from lsprotocol import types

from lint_rules.finding import Finding
from lint_rules.frontends.lsp.documents import Buffer, lines_of
from lint_rules.frontends.lsp.places import Places
from lint_rules.frontends.lsp.session import Report, Session
from lint_rules.output.formats.terminal import printable
from lint_rules.syntax.ignoring import ignore_comments, is_ignorable

QUICK_FIX = types.CodeActionKind.QuickFix.value
FIX_ALL = "source.fixAll.lintwrap"
MAX_FINDINGS = 10  # in one selection: proving a fix takes several checks

_Changes = dict[Buffer, list[types.TextEdit]]


class Actions:
    def __init__(
        self,
        session: Session,
        report: Report,
        places: Places,
        diagnose: Callable[[Finding], types.Diagnostic],
        *,
        versioned: bool,
    ) -> None:
        self._session = session
        self._file, self._findings = report.file, report.findings
        self._places = places
        self._diagnose = diagnose
        self._versioned = versioned
        self._users = cache(partial(session.users, report.file))

    def at(
        self, buffer: Buffer, where: types.Range, context: types.CodeActionContext
    ) -> Iterator[types.CodeAction]:
        if _is_wanted(QUICK_FIX, context.only):
            here = [finding for finding in self._findings if self._touches(finding, buffer, where)]
            for offer in self._fix, self._ignore:
                yield from filter(None, map(offer, here[:MAX_FINDINGS]))
        # Some editors ask at each move of the cursor, only to show a light bulb.
        is_idle = context.trigger_kind == types.CodeActionTriggerKind.Automatic and not context.only
        is_fixable = any(finding.is_fixable(unsafe=False) for finding in self._findings)
        is_wanted = _is_wanted(FIX_ALL, context.only) and is_fixable and not is_idle
        if is_wanted and (changes := self._fixed(None)):
            title = "Apply all of lintwrap's safe fixes"
            yield types.CodeAction(title, FIX_ALL, edit=self._edit(changes))

    def _touches(self, finding: Finding, buffer: Buffer, where: types.Range) -> bool:
        span = finding.span
        is_on_rows = span.row - 1 <= where.end.line and where.start.line <= span.end_row - 1
        return is_on_rows and self._file.buffer_of(span.cell) == buffer

    def _fix(self, finding: Finding) -> types.CodeAction | None:
        if not finding.fix or not (changes := self._fixed(finding)):
            return None
        is_safe = finding.fix.safe and not self._users().objection(finding)
        warning = "" if is_safe else " (unsafe)"
        title = f"Fix {finding.code}{warning}: {printable(finding.fix.message)}"
        return self._quick_fix(title, finding, changes, is_preferred=is_safe)

    def _ignore(self, finding: Finding) -> types.CodeAction | None:
        buffer = self._file.buffer_of(finding.span.cell)
        wanted = [(finding.span.row, finding.code)] if is_ignorable(finding) else []
        for row, column, text in ignore_comments(buffer.text.removeprefix("\ufeff"), wanted):
            position = self._places.position(lines_of(buffer.text), row, column)
            changes = {buffer: [types.TextEdit(types.Range(position, position), text)]}
            title = f"Ignore {finding.code} on this line"
            return self._quick_fix(title, finding, changes, is_preferred=False)
        return None

    def _quick_fix(
        self, title: str, finding: Finding, changes: _Changes, *, is_preferred: bool
    ) -> types.CodeAction:
        diagnostics, edit = [self._diagnose(finding)], self._edit(changes)
        return types.CodeAction(title, QUICK_FIX, diagnostics, is_preferred, edit=edit)

    def _fixed(self, finding: Finding | None) -> _Changes:
        texts = self._file.texts_in(self._session.fixed(self._file, finding))
        pairs = zip(self._file.buffers, texts, strict=True)
        return {old: self._places.edits(old.text, new) for old, new in pairs if old.text != new}

    def _edit(self, changes: _Changes) -> types.WorkspaceEdit:
        """With versions, the editor refuses an edit to a text that has changed since."""
        if not self._versioned:
            return types.WorkspaceEdit({buffer.uri: edits for buffer, edits in changes.items()})
        name = types.OptionalVersionedTextDocumentIdentifier
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(name(buffer.uri, buffer.version), edits)
                for buffer, edits in changes.items()
            ]
        )


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    """Kinds form a tree: `source` asks for `source.fixAll` too."""
    return not only or any(not asked or f"{kind}.".startswith(asked + ".") for asked in only)
