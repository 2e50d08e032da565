"""`lintwrap server`: pygls's loop takes in the messages, while one thread checks the files."""

import asyncio
import gc
import io
import json
import logging
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar
from urllib.parse import unquote

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.exceptions import JsonRpcException, JsonRpcParseError
from pygls.lsp.server import LanguageServer

from lint_rules import __version__
from lint_rules.finding import Finding
from lint_rules.frontends.lsp.actions import FIX_ALL, QUICK_FIX, Actions
from lint_rules.frontends.lsp.diagnostics import diagnostic
from lint_rules.frontends.lsp.documents import Buffer, OpenFile
from lint_rules.frontends.lsp.hover import hover
from lint_rules.frontends.lsp.places import Places
from lint_rules.frontends.lsp.protocol import Input, Protocol
from lint_rules.frontends.lsp.session import Report, Session
from lint_rules.output.formats.terminal import abandon, printable
from lint_rules.workspace.settings.errors import describe_failure

T = TypeVar("T")

APPLY_EDIT = "lintwrap.applyEdit"

# In seconds.
_DEBOUNCE = 0.002  # edits that follow each other more closely are checked once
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
    """Returns the status that LSP asks for: 0 only after a `shutdown`."""
    server = Server()
    gc.freeze()
    gc.enable()
    gc.set_threshold(50_000, 2, 2)  # seldom during a check, but no garbage grows old
    logging.disable()  # pygls would print a traceback for each answer to an editor that has gone
    try:
        server.start_io(Input(io.FileIO(sys.stdin.fileno(), closefd=False)))
    finally:
        if not sys.stdout.closed:
            abandon(sys.stdout)  # each message has been flushed, or cannot be
    return 0 if server.protocol.is_shut_down else 1


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        python = [types.NotebookCellLanguage("python")]
        cells = types.NotebookDocumentFilterWithNotebook("*", python)
        notebooks = types.NotebookDocumentSyncOptions([cells], save=True)
        super().__init__(
            "lintwrap", __version__, notebook_document_sync=notebooks, protocol_cls=Protocol
        )
        self._home = os.getcwd()
        self._session = Session(self._log)
        self._checker = ThreadPoolExecutor(1)  # the only thread that changes the session
        self._watcher: asyncio.Task[None] | None = None
        self._published: dict[str, Report] = {}  # by the file's URI
        self._marked: set[str] = set()  # the buffers for which diagnostics were sent
        self._complaints: set[str] = set()

        for method in _CHANGES:
            self._register(method, self._on_change)
        for method in _OPENS_AND_SAVES:
            self._register(method, self._on_open_or_save)
        self._register(types.INITIALIZE, self._on_initialize)
        self._register(types.SHUTDOWN, self._on_shutdown)
        self._register(types.TEXT_DOCUMENT_HOVER, self._on_hover)

    def report_server_error(self, error: Exception, source: Any) -> None:
        if source is not JsonRpcException:  # which stands for the loop that reads
            self._log(f"a message could not be handled: {error}")
            return
        if isinstance(error, json.JSONDecodeError | UnicodeError | RecursionError):
            self.protocol.refuse(None, JsonRpcParseError(str(error)))
        self._log(f"a malformed message was skipped: {error}")

    def _register(self, method: str, handler: Any, options: Any = None) -> None:
        self.feature(method, options)(partial(handler))  # pygls sets attributes on it

    def _on_initialize(self, params: object) -> None:
        if self._takes_literals:
            kinds = types.CodeActionOptions([QUICK_FIX, FIX_ALL])
            self._register(types.TEXT_DOCUMENT_CODE_ACTION, self._on_code_action, kinds)
        else:
            self._register(types.TEXT_DOCUMENT_CODE_ACTION, self._on_code_action)
            if self._can("workspace.apply_edit"):
                self.command(APPLY_EDIT)(_apply_edit)

    def _on_shutdown(self, params: object) -> None:
        self.protocol.is_shut_down = True
        if self._watcher:
            self._watcher.cancel()

    def _on_change(self, params: object) -> None:
        """A check that is under way is outdated, and not published. The session keeps its work."""
        if self._watcher:
            self._watcher.cancel()
        self._watcher = asyncio.create_task(self._watch())

    def _on_open_or_save(self, params: Any) -> None:
        """These are answered even if nothing has changed."""
        document = getattr(params, "text_document", None) or params.notebook_document
        self._published.pop(document.uri, None)
        self._on_change(params)

    async def _on_code_action(
        self, params: types.CodeActionParams
    ) -> list[types.CodeAction] | list[types.Command]:
        await self._update()
        actions = await self._in_checker(self._actions, params)
        if self._takes_literals or params.context.only:  # only literals have a kind to ask for
            return actions
        if not self._can("workspace.apply_edit"):
            return list[types.Command]()
        return [types.Command(fix.title, APPLY_EDIT, arguments=[fix.edit]) for fix in actions]

    def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (found := self._find(params.text_document.uri)):
            return []
        file, buffer = found
        report, places = self._session.report(file), self._places()
        versioned = bool(self._can("workspace.workspace_edit.document_changes"))
        diagnose = partial(self._diagnostic, places)
        actions = Actions(self._session, report, places, diagnose, versioned=versioned)
        return list(actions.at(buffer, params.range, params.context))

    async def _on_hover(self, params: types.HoverParams) -> types.Hover | None:
        await self._update()
        if not (found := self._find(params.text_document.uri)):
            return None
        kinds = self._can("text_document.hover.content_format") or [types.MarkupKind.Markdown]
        return hover(found[1].text, params.position, self._places(), kinds[0])

    async def _watch(self) -> None:
        await asyncio.sleep(_DEBOUNCE)
        while True:
            try:
                await self._refresh()
            except Exception as error:
                self._log(describe_failure(error))
            await asyncio.sleep(_POLL + _POLL_PER_FILE * len(self._session.files))

    async def _refresh(self) -> None:
        await self._update()
        files = list(self._session.files.values())
        for uri in self._marked - {buffer.uri for file in files for buffer in file.buffers}:
            self._marked.remove(uri)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        for file in files:
            report = await self._in_checker(self._session.report, file)
            if report != self._published.get(file.uri):
                self._publish(report)
        self._published = {file.uri: self._published[file.uri] for file in files}
        self._complaints &= {report.bad_settings for report in self._published.values()}

    def _publish(self, report: Report) -> None:
        self._published[report.file.uri] = report
        if report.failure:
            self._log(report.failure)
        if report.bad_settings and report.bad_settings not in self._complaints:
            self._complaints.add(report.bad_settings)
            text = printable(f"lintwrap, {report.bad_settings}")
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, text))
        places = self._places()
        buffers = report.file.buffers
        found: dict[Buffer, list[types.Diagnostic]] = {buffer: [] for buffer in buffers}
        for finding in report.findings:
            buffer = report.file.buffer_of(finding.span.cell)
            found[buffer].append(self._diagnostic(places, finding))
        for (uri, version, _), diagnostics in found.items():
            self._marked.add(uri)
            params = types.PublishDiagnosticsParams(uri, diagnostics, version)
            self.text_document_publish_diagnostics(params)

    async def _update(self) -> None:
        files = list(self.protocol.workspace.open_files(self._home))
        await self._in_checker(self._session.update, files)

    async def _in_checker(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self._checker.submit(work, *arguments))

    def _find(self, uri: str) -> tuple[OpenFile, Buffer] | None:
        pairs = ((file, buffer) for file in self._session.files.values() for buffer in file.buffers)
        return next((pair for pair in pairs if unquote(pair[1].uri) == unquote(uri)), None)

    def _places(self) -> Places:
        return Places(self._session.files, self.workspace.position_codec)

    def _diagnostic(self, places: Places, finding: Finding) -> types.Diagnostic:
        shows_related = bool(self._can("text_document.publish_diagnostics.related_information"))
        return diagnostic(finding, places, shows_related=shows_related)

    def _can(self, capability: str) -> Any:
        return get_capability(self.client_capabilities, capability)

    @property
    def _takes_literals(self) -> bool:
        """A client that does not can only be offered commands."""
        return bool(self._can("text_document.code_action.code_action_literal_support"))

    def _log(self, text: str) -> None:
        if self.protocol.documents and not self.protocol.is_shut_down:
            entry = types.LogMessageParams(types.MessageType.Error, printable(text))
            self.window_log_message(entry)


def _apply_edit(server: Server, edit: types.WorkspaceEdit) -> None:
    server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit))
