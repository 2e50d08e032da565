"""Where the server departs from pygls's handling of messages."""

import json
from collections.abc import Generator
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

from lint_rules.frontends.lsp.documents import Documents


class Protocol(LanguageServerProtocol):
    documents: Documents | None = None

    @property
    def is_serving(self) -> bool:
        return self.documents is not None and not self._shutdown

    def receive(self, body: bytes) -> None:
        """Raises for a malformed message. If that is a request, it is answered first."""
        data = json.loads(body)
        if not isinstance(data, dict) or "jsonrpc" not in data:
            raise ValueError(f"it is not JSON-RPC: {body[:80]!r}")
        try:
            if "method" in data and self.get_message_type(data["method"]) is None:
                data["params"] = None  # pygls needs some, only to say that the method is unknown
            message = self.structure_message(data)
        except JsonRpcException as error:
            if "method" in data and isinstance(data.get("id"), int | str):
                self._send_response(data["id"], error=error.to_response_error())
            raise ValueError(f"{data.get('method')}: {error.message}") from error
        self.handle_message(message)
        # pygls never drops the future of a notification, which would be 2 KB for each keystroke.
        self._request_futures = {
            key: future for key, future in self._request_futures.items() if not future.done()
        }

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        result = yield from super().lsp_initialize(params)
        self._workspace = self.documents = Documents(
            self.workspace.root_uri,
            workspace_folders=params.workspace_folders,
            position_encoding=self.workspace.position_encoding,
        )
        return result
