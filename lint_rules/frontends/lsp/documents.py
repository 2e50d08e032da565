"""What the editor has open, as files that can be checked."""

import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument, Workspace

from lint_rules.semantic.files import upwards


class Buffer(NamedTuple):
    """One version of a file's text, or of a cell's."""

    uri: str
    version: int | None
    text: str


class OpenFile(NamedTuple):
    uri: str
    path: str  # made up, if it has none
    folder: str  # it is checked as if by a command that is run there
    buffers: tuple[Buffer, ...]  # its text, or a notebook's Python cells

    @property
    def is_notebook(self) -> bool:
        return self.path.endswith(".ipynb")

    @property
    def content(self) -> str:
        if not self.is_notebook:
            return self.buffers[0].text
        cells = [{"cell_type": "code", "source": lines_of(buffer.text)} for buffer in self.buffers]
        return json.dumps({"cells": cells})

    def texts_in(self, content: str) -> list[str]:
        """What each buffer would hold, were this the file's content."""
        if not self.is_notebook:
            return [content]
        return ["".join(cell["source"]) for cell in json.loads(content)["cells"]]

    def buffer_of(self, cell: int | None) -> Buffer:
        return self.buffers[(cell or 1) - 1]


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `splitlines`, LSP and Python do not end one at a form feed."""
    lines = re.findall(r"[^\r\n]*+(?:\r\n?|\n|\Z)", text)
    return lines if text.endswith(("\r", "\n")) or not text else lines[:-1]


class _Document(TextDocument):
    @property
    def lines(self) -> list[str]:
        return lines_of(self.source)


class Documents(Workspace):
    """pygls keeps these up to date."""

    def put_text_document(
        self, text_document: types.TextDocumentItem, notebook_uri: str | None = None
    ) -> None:
        super().put_text_document(text_document, notebook_uri)
        item, codec = text_document, self.position_codec
        document = _Document(
            item.uri, item.text, item.version, item.language_id, position_codec=codec
        )
        self.text_documents[unquote(item.uri)] = document

    def open_files(self, home: str) -> Iterator[OpenFile]:
        """An untitled one is put in the first workspace folder, or else in `home`."""
        uris = [folder.uri for folder in self.folders.values()] or [self.root_uri or ""]
        folders = [path for path in map(_path, uris) if path]

        def file(uri: str, documents: list[TextDocument], is_notebook: bool) -> OpenFile:
            path = _path(uri) or os.path.join([*folders, home][0], quote(uri, safe="") + ".py")
            if path.endswith(".ipynb") != is_notebook:  # jupytext shows a notebook as a script
                path += ".ipynb" if is_notebook else ".py"
            folder = next((above for above in upwards(path) if above in folders), None)
            buffers = tuple(
                Buffer(document.uri, document.version, document.source) for document in documents
            )
            return OpenFile(uri, path, folder or os.path.dirname(path), buffers)

        python = {
            key: document for key, document in self.text_documents.items() if _is_python(document)
        }
        for notebook in self.notebook_documents.values():
            cells = [python.pop(unquote(cell.document), None) for cell in notebook.cells]
            if code := [cell for cell in cells if cell]:
                yield file(notebook.uri, code, is_notebook=True)
        for document in python.values():
            yield file(document.uri, [document], is_notebook=False)


def _path(uri: str) -> str | None:
    path = to_fs_path(uri)
    return os.path.normpath(path) if path and os.path.isabs(path) else None


def _is_python(document: TextDocument) -> bool:
    """A stub's methods have no bodies to judge."""
    is_named = "python" in (document.language_id or "").lower() or document.path.endswith(".py")
    return is_named and not document.path.endswith(".pyi")
