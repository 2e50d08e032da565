"""The answers that LSP asks for and pygls does not give: to a bad message, or one out of turn."""

import io
import json
import re
from collections.abc import Generator
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.protocol import LanguageServerProtocol, lsp_method

from lint_rules.frontends.lsp.documents import Documents


class Input(io.BufferedReader):
    """pygls knows one spelling of the length, and after a wrong one never finds the next."""

    def readline(self, size: int | None = -1, /) -> bytes:
        line = super().readline(size)
        if length := re.search(rb"(?i)content-length: *(\d{1,9})\s*$", line):
            return b"Content-Length: %b\r\n" % length[1]
        return b"Ignored: header\r\n" if line.strip() else line


class Protocol(LanguageServerProtocol):
    documents: Documents | None = None  # from `initialize` on
    is_shut_down = False

    @property
    def workspace(self) -> Documents:
        assert self.documents
        return self.documents

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls calls this on every object in a body. What it raises is logged."""
        if "jsonrpc" not in data:
            return data
        method = data.get("method")
        try:
            if data["jsonrpc"] != self.VERSION or not isinstance(method, str | None):
                raise JsonRpcInvalidRequest
            if method and "id" in data:
                self._require_turn(method)
            if method and self.get_message_type(method) is None:
                data["params"] = None  # pygls needs some, only to say that the method is unknown
            return super().structure_message(data)
        except JsonRpcException as error:
            if "method" in data and "id" in data:
                self.refuse(data["id"], error)
            raise

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if not hasattr(message, "jsonrpc"):
            self.refuse(None, error := JsonRpcInvalidRequest("it is not JSON-RPC"))
            raise error
        if self.documents or method in (types.INITIALIZE, types.EXIT):
            super().handle_message(message)

    def refuse(self, request_id: object, error: JsonRpcException) -> None:
        """pygls has no public call that answers a request outside a handler."""
        details = {"code": error.code, "message": error.message}
        request_id = request_id if isinstance(request_id, int | str) else None
        body = json.dumps({"jsonrpc": self.VERSION, "id": request_id, "error": details}).encode()
        if self.writer:
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def _require_turn(self, method: str) -> None:
        if self.is_shut_down:
            raise JsonRpcInvalidRequest("the server has been shut down")
        if self.documents and method == types.INITIALIZE:
            raise JsonRpcInvalidRequest("the server has been initialized already")
        if not self.documents and method != types.INITIALIZE:
            raise JsonRpcServerNotInitialized

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        result = yield from super().lsp_initialize(params)
        self.documents = Documents(
            super().workspace.root_uri,
            workspace_folders=params.workspace_folders,
            position_encoding=super().workspace.position_encoding,
        )
        return result

    # pygls never drops the future of a handler that is a generator, as its own are: 2 KB for each
    # keystroke. These two run them as plain functions.

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: Any) -> None:
        for handler, arguments, _ in super().lsp_text_document__did_change(params):
            handler(*arguments)

    @lsp_method(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def lsp_notebook_document__did_change(self, params: Any) -> None:
        for handler, arguments, _ in super().lsp_notebook_document__did_change(params):
            handler(*arguments)
