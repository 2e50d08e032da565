"""`lintwrap server`: take in every message that has come, then bring the diagnostics up to date."""

import gc
import logging
import os
import sys
import time
from functools import partial
from typing import Any
from urllib.parse import unquote

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer

from lint_rules import __version__
from lint_rules.finding import Finding
from lint_rules.frontends.lsp.actions import FIX_ALL, QUICK_FIX, Actions
from lint_rules.frontends.lsp.diagnostics import diagnostic
from lint_rules.frontends.lsp.documents import Buffer, OpenFile
from lint_rules.frontends.lsp.hover import hover
from lint_rules.frontends.lsp.inbox import Inbox
from lint_rules.frontends.lsp.places import Places
from lint_rules.frontends.lsp.protocol import Protocol
from lint_rules.frontends.lsp.session import Report, Session
from lint_rules.output.formats.terminal import abandon, printable
from lint_rules.workspace.settings.errors import describe_failure

# In seconds.
_BURST = 0.005  # edits that follow each other more closely are checked once
_GLANCE = 0.001  # lets the inbox's thread catch up after a check
_POLL, _POLL_PER_FILE = 1.0, 0.05  # between looks at the disk, which not every editor watches

_CHANGES = (
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
)
_OPENS_AND_SAVES = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_SAVE,
    types.NOTEBOOK_DOCUMENT_DID_OPEN,
    types.NOTEBOOK_DOCUMENT_DID_SAVE,
)


def serve() -> int:
    """Returns, or exits, with the status that LSP asks for: 0 only after a `shutdown`."""
    # Not `sys.stdin`, which Python cannot close at exit while a thread waits on it.
    server = Server(Inbox(open(os.dup(0), "rb")))  # noqa: SIM115
    server.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    gc.freeze()
    gc.enable()
    gc.set_threshold(50_000, 2, 2)  # seldom during a check, but no garbage grows old
    logging.disable()  # pygls would print a traceback for each answer to an editor that has gone
    try:
        return server.run()
    finally:
        if not sys.stdout.closed:
            abandon(sys.stdout)  # each message has been flushed, or cannot be


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, inbox: Inbox) -> None:
        python = [types.NotebookCellLanguage("python")]
        cells = types.NotebookDocumentFilterWithNotebook("*", python)
        notebooks = types.NotebookDocumentSyncOptions([cells], save=True)
        super().__init__(
            "lintwrap", __version__, notebook_document_sync=notebooks, protocol_cls=Protocol
        )
        self._inbox = inbox
        self._home = os.getcwd()
        self._session = Session(self._log)
        self._due = 0.0  # when to look at the files again
        self._told: dict[str, Report] = {}  # by the file's URI
        self._marked: set[str] = set()  # the buffers for which diagnostics were sent
        self._complaints: set[str] = set()

        def on(method: str, handler: Any, options: Any = None) -> None:
            self.feature(method, options)(partial(handler))  # pygls sets attributes on it

        for method in _CHANGES:
            on(method, self._on_change)
        for method in _OPENS_AND_SAVES:
            on(method, self._on_open_or_save)
        kinds = types.CodeActionOptions([QUICK_FIX, FIX_ALL])
        on(types.TEXT_DOCUMENT_CODE_ACTION, self._on_code_action, kinds)
        on(types.TEXT_DOCUMENT_HOVER, self._on_hover)

    def run(self) -> int:
        while True:
            has_message = self._inbox.wait(self._due - time.monotonic())
            try:
                if not has_message:
                    self._refresh()
                elif (message := self._inbox.take()) is None:
                    return int(self.protocol.is_serving)
                else:
                    self._receive(message)
            except BrokenPipeError:
                return 1
            except Exception as error:
                self._rest()
                self._log(describe_failure(error))

    def report_server_error(self, error: Exception, source: Any) -> None:
        self._log(f"a message could not be handled: {error}")

    def _receive(self, message: bytes | ValueError) -> None:
        try:
            if isinstance(message, ValueError):
                raise message
            self.protocol.receive(message)
        except (ValueError, RecursionError) as error:
            self._log(f"a malformed message was skipped: {error}")

    def _on_change(self, params: object) -> None:
        self._due = time.monotonic() + _BURST

    def _on_open_or_save(self, params: Any) -> None:
        """These are answered even if nothing has changed."""
        document = getattr(params, "text_document", None) or params.notebook_document
        self._told.pop(document.uri, None)
        self._due = 0.0

    def _on_code_action(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (found := self._find(params.text_document.uri)):
            return []
        file, buffer = found
        report, places = self._session.report(file), self._places()
        versioned = bool(self._can("workspace.workspace_edit.document_changes"))
        diagnose = partial(self._diagnostic, places)
        actions = Actions(self._session, report, places, diagnose, versioned=versioned)
        return list(actions.at(buffer, params.range, params.context))

    def _on_hover(self, params: types.HoverParams) -> types.Hover | None:
        if not (found := self._find(params.text_document.uri)):
            return None
        kinds = self._can("text_document.hover.content_format") or [types.MarkupKind.Markdown]
        return hover(found[1].text, params.position, self._places(), kinds[0])

    def _refresh(self) -> None:
        """Gives way to any message, which may outdate a report. The session keeps the work."""
        self._update()
        files = list(self._session.files.values()) if self.protocol.is_serving else []
        for uri in self._marked - {buffer.uri for file in files for buffer in file.buffers}:
            self._marked.remove(uri)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        for file in files:
            report = self._session.report(file)
            is_news = report != self._told.get(file.uri)
            if self._inbox.wait(_GLANCE if is_news else 0):
                return
            if is_news:
                self._tell(report)
        self._told = {file.uri: self._told[file.uri] for file in files}
        self._complaints &= {report.bad_settings for report in self._told.values()}
        self._rest()

    def _rest(self) -> None:
        self._due = time.monotonic() + _POLL + _POLL_PER_FILE * len(self._session.files)

    def _tell(self, report: Report) -> None:
        self._told[report.file.uri] = report
        if report.failure:
            self._log(report.failure)
        if report.bad_settings and report.bad_settings not in self._complaints:
            self._complaints.add(report.bad_settings)
            text = printable(f"lintwrap, {report.bad_settings}")
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, text))
        places = self._places()
        found: dict[Buffer, list[types.Diagnostic]] = {each: [] for each in report.file.buffers}
        for finding in report.findings:
            buffer = report.file.buffer_of(finding.span.cell)
            found[buffer].append(self._diagnostic(places, finding))
        for (uri, version, _), diagnostics in found.items():
            self._marked.add(uri)
            params = types.PublishDiagnosticsParams(uri, diagnostics, version)
            self.text_document_publish_diagnostics(params)

    def _update(self) -> None:
        documents = self.protocol.documents
        self._session.update(documents.open_files(self._home) if documents else ())

    def _find(self, uri: str) -> tuple[OpenFile, Buffer] | None:
        self._update()
        pairs = ((file, buffer) for file in self._session.files.values() for buffer in file.buffers)
        return next((pair for pair in pairs if unquote(pair[1].uri) == unquote(uri)), None)

    def _places(self) -> Places:
        return Places(self._session.files, self.workspace.position_codec)

    def _diagnostic(self, places: Places, finding: Finding) -> types.Diagnostic:
        shows_related = bool(self._can("text_document.publish_diagnostics.related_information"))
        return diagnostic(finding, places, shows_related=shows_related)

    def _can(self, capability: str) -> Any:
        return get_capability(self.client_capabilities, capability)

    def _log(self, text: str) -> None:
        self.window_log_message(types.LogMessageParams(types.MessageType.Error, printable(text)))
