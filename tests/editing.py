"""An editor for the tests of the language server, on pytest-lsp's client."""

import asyncio
import itertools
import re
from pathlib import Path

from lsprotocol import types
from pytest_lsp import LanguageClient
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

PUBLISH = types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS
EVERYTHING = types.Range(types.Position(0, 0), types.Position(10_000, 0))


class Editor(LanguageClient):
    """Documents go by their URI or path. Each method returns once the server has answered."""

    def __init__(self):
        super().__init__()
        self.published = []
        self.asked_to_apply = []
        self.texts = {}
        self.versions = itertools.count(1)

        def record(params):
            self.published.append(params)
            self.diagnostics[params.uri] = params.diagnostics

        def apply(params):
            self.asked_to_apply.append(params)
            return types.ApplyWorkspaceEditResult(applied=True)

        own = {PUBLISH: record, types.WORKSPACE_APPLY_EDIT: apply}
        register_lsp_features(self, DEFAULT_CLIENT_FEATURES | own)

    async def start(self, capabilities, *folders):
        named = [types.WorkspaceFolder(uri(folder), folder.name) for folder in folders]
        params = types.InitializeParams(capabilities, workspace_folders=named)
        return (await self.initialize_session(params)).capabilities

    async def until(self, holds):
        async with asyncio.timeout(8):
            while not holds():
                await asyncio.sleep(0.005)

    async def answer(self, document, version=None):
        """The codes of the next diagnostics for the document."""
        seen, wanted = len(self.published), (uri(document), version)
        await self.until(
            lambda: any(
                (sent.uri, version and sent.version) == wanted for sent in self.published[seen:]
            )
        )
        return self.codes(document)

    async def shows(self, document, codes):
        await self.until(lambda: self.codes(document) == codes)

    def codes(self, document):
        return [diagnostic.code for diagnostic in self.diagnostics[uri(document)]]

    def item(self, document, text, language="python"):
        self.texts[uri(document)] = text
        return types.TextDocumentItem(uri(document), language, next(self.versions), text)

    async def open(self, document, text=None):
        item = self.item(document, document.read_text() if text is None else text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.answer(document, item.version)

    def type(self, document, text, where=None):
        """Replaces the whole text, or a range of it, and does not wait."""
        change = types.TextDocumentContentChangeWholeDocument(text)
        if where:
            change = types.TextDocumentContentChangePartial(where, text)
            text = edited(self.texts[uri(document)], [types.TextEdit(where, text)])
        self.texts[uri(document)] = text
        name = types.VersionedTextDocumentIdentifier(next(self.versions), uri(document))
        self.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))
        return name.version

    async def change(self, document, text, where=None):
        return await self.answer(document, self.type(document, text, where))

    async def save(self, document):
        document.write_text(self.texts[uri(document)])
        self.text_document_did_save(types.DidSaveTextDocumentParams(identifier(document)))
        return await self.answer(document)

    async def close(self, document):
        del self.texts[uri(document)]
        self.text_document_did_close(types.DidCloseTextDocumentParams(identifier(document)))
        return await self.answer(document)

    async def actions(self, document, where=EVERYTHING, **context):
        context = types.CodeActionContext([], **context)
        params = types.CodeActionParams(identifier(document), where, context)
        return list(await self.text_document_code_action_async(params))

    def result_of(self, action):
        """The text of the one document that the action changes."""
        changes = action.edit.changes or {
            change.text_document.uri: change.edits for change in action.edit.document_changes
        }
        [(document, edits)] = changes.items()
        return edited(self.texts[document], edits)

    async def hover(self, document, line, character):
        params = types.HoverParams(identifier(document), types.Position(line, character))
        return await self.text_document_hover_async(params)

    def log(self):
        return "\n".join(entry.message for entry in self.log_messages)


def uri(document):
    return document.as_uri() if isinstance(document, Path) else document


def identifier(document):
    return types.TextDocumentIdentifier(uri(document))


def span(line, character, end_line, end_character):
    return types.Range(types.Position(line, character), types.Position(end_line, end_character))


def edited(text, edits):
    """The text after edits whose positions count UTF-16 code units."""
    starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
    units = text.encode("utf-16-le")

    def offset(position):
        return len(text[: starts[position.line]].encode("utf-16-le")) + 2 * position.character

    for edit in sorted(edits, key=lambda edit: offset(edit.range.start), reverse=True):
        start, end = offset(edit.range.start), offset(edit.range.end)
        units = units[:start] + edit.new_text.encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")
