"""`lintwrap server` over stdio. Starting one is slow, so most tests share one, as tabs would."""

import contextlib
import gc
import io
import json
import os
import re
import subprocess
import sys
from concurrent.futures import Future
from pathlib import Path
from subprocess import PIPE, Popen

import pytest
import pytest_asyncio
import pytest_lsp
from driving import HARMLESS_MIXIN, HEALTHY, STATE, STRICT, USES_MIXIN, before_each_file
from editing import Editor, span, uri
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcMethodNotFound
from pygls.io_ import StdoutWriter
from pytest_lsp import ClientServerConfig, client_capabilities
from samples import MIXIN, WRAPPER

from lint_rules.frontends.lsp.main import APPLY_EDIT, Server

pytestmark = pytest.mark.asyncio(loop_scope="module")

COMMAND = [str(Path(sys.executable).with_name("lintwrap")), "server"]
FIX_ALL = "source.fixAll.lintwrap"

# LW101 on `self.wrapped`, after characters of one, two, three and four bytes.
WIDE = WRAPPER.replace("return getattr", 'return "é€😀" and getattr')


@pytest_lsp.fixture(config=ClientServerConfig(COMMAND, client_factory=Editor), scope="module")
async def shared(client: Editor, tmp_path_factory):
    capabilities = client_capabilities("visual-studio-code")
    sync = types.NotebookDocumentSyncClientCapabilities()
    capabilities.notebook_document = types.NotebookDocumentClientCapabilities(sync)
    client.home = tmp_path_factory.mktemp("home")
    client.offered = await client.start(capabilities, client.home)
    yield
    await client.shutdown_session()


@pytest_asyncio.fixture(loop_scope="module")
async def editor(shared):
    """Unless a test adds it, tmp_path is outside the workspace."""
    for record in shared.published, shared.messages, shared.log_messages:
        record.clear()
    yield shared
    for document in list(shared.texts):
        await shared.close(document)
    assert "internal error" not in shared.log()


@contextlib.asynccontextmanager
async def own_server(capabilities, folder, env=None):
    config = ClientServerConfig(COMMAND, client_factory=Editor, server_env=os.environ | (env or {}))
    editor = await config.start()
    try:
        editor.offered = await editor.start(capabilities, folder)
        yield editor
    finally:
        await editor.shutdown_session()
        await editor.stop()


def change_folders(editor, added=(), removed=()):
    named = [
        [types.WorkspaceFolder(uri(folder), folder.name) for folder in folders]
        for folders in (added, removed)
    ]
    event = types.WorkspaceFoldersChangeEvent(*named)
    editor.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))


def tell_of(editor, file):
    event = types.FileEvent(uri(file), types.FileChangeType.Changed)
    editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))


async def test_diagnostics_follow_the_unsaved_text(editor, write):
    file = write({"a b.py": HEALTHY}) / "a b.py"
    assert await editor.open(file, WRAPPER) == ["LW101"]
    assert await editor.change(file, STATE) == ["LW401"]
    assert await editor.change(file, HEALTHY) == []
    assert await editor.change(file, WRAPPER) == await editor.save(file) == ["LW101"]
    assert await editor.close(file) == []


async def test_a_diagnostic_says_what_the_command_does(editor, write, lintwrap):
    file = write({"a.py": WRAPPER}) / "a.py"
    [told] = json.loads(lintwrap("check", "--output-format=json").stdout)
    await editor.open(file)
    [found] = editor.diagnostics[uri(file)]
    assert (found.source, found.range) == ("lintwrap", span(5, 23, 5, 35))
    assert found.severity.name.lower() == told.get("severity", "error")
    claim, advice, rule = found.message.split("\n")
    assert claim == told["message"]
    assert "raise AttributeError(name)" in advice
    assert "`lintwrap rule LW101`" in rule
    steps = {step.message: step.location for step in found.related_information}
    assert steps['__getattr__("__setstate__")'] == types.Location(uri(file), span(4, 4, 4, 32))
    assert steps["-> RecursionError"].range == found.range


async def test_a_step_in_another_file_points_there(editor, write):
    root = write({"a.py": USES_MIXIN, "mixins.py": MIXIN.replace("self):", "self):  # 😀")})
    await editor.open(root / "a.py")
    [found] = editor.diagnostics[uri(root / "a.py")]
    places = [step.location for step in found.related_information]
    assert types.Location(uri(root / "mixins.py"), span(1, 4, 1, 26)) in places


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
async def test_lines_end_only_where_lsp_ends_them(editor, tmp_path, end):
    file, head = tmp_path / "a.py", "\ufeff# \u2028 \x85\n\f\n"
    await editor.open(file, (head + WIDE).replace("\n", end))
    assert editor.diagnostics[uri(file)][0].range == span(7, 34, 7, 46)
    assert await editor.change(file, "dict", span(7, 34, 7, 46)) == []
    assert await editor.change(file, "self.wrapped", span(7, 34, 7, 38)) == ["LW101"]


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 39), ("utf-32", 33)])
async def test_positions_are_in_the_negotiated_encoding(tmp_path, encoding, column):
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    kinds = types.ClientCodeActionLiteralOptions(types.ClientCodeActionKindOptions([]))
    literals = types.CodeActionClientCapabilities(code_action_literal_support=kinds)
    documents = types.TextDocumentClientCapabilities(code_action=literals)
    capabilities = types.ClientCapabilities(general=general, text_document=documents)
    async with own_server(capabilities, tmp_path) as editor:
        assert editor.offered.position_encoding == encoding
        await editor.open(file := tmp_path / "a.py", WIDE)
        [found] = editor.diagnostics[uri(file)]
        assert found.range == span(5, column, 5, column + 12)
        assert "-> RecursionError" in found.message  # this client shows no related information
        [ignore] = [action for action in await editor.actions(file) if "Ignore" in action.title]
        assert ignore.edit.changes[uri(file)][0].range.start.character == column + 19
        assert await editor.change(file, "dict", found.range) == []


async def test_an_unsaved_mixin_reaches_the_files_that_use_it(editor, write):
    root = write({"a.py": USES_MIXIN, "mixins.py": "from deep import Mixin\n"})
    user, mixin = root / "a.py", write({"deep.py": HARMLESS_MIXIN}) / "deep.py"
    assert await editor.open(user) == await editor.open(mixin) == []
    for text, codes in (MIXIN, ["LW301"]), (HARMLESS_MIXIN, []), (MIXIN, ["LW301"]):
        editor.type(mixin, text)
        await editor.shows(user, codes)
    await editor.close(mixin)
    await editor.shows(user, [])


async def test_changes_on_disk_are_noticed_whether_or_not_the_editor_tells(editor, write):
    root = write({"a.py": USES_MIXIN})
    assert await editor.open(root / "a.py") == []
    write({"mixins.py": MIXIN})
    await editor.shows(root / "a.py", ["LW301"])
    (root / "mixins.py").unlink()
    tell_of(editor, root / "mixins.py")
    await editor.shows(root / "a.py", [])
    assert f"{root / 'mixins.py'} was deleted" in editor.log()


async def test_a_buffer_outlives_its_file_and_its_folder(editor, write):
    file = write({"gone/a.py": WRAPPER}) / "gone/a.py"
    await editor.open(file)
    file.unlink()
    file.parent.rmdir()
    assert await editor.change(file, STATE) == ["LW401"]
    assert f"{file} was deleted" in editor.log()


async def test_a_change_of_settings_or_baseline_reaches_open_files(editor, write, lintwrap):
    root = write({"a.py": STRICT + STATE})
    file = root / "a.py"
    assert await editor.open(file) == ["LW401"]
    write({"lintwrap.toml": "strict = true"})
    await editor.shows(file, ["LW902", "LW401"])
    lintwrap("check", "--baseline=known.json", "--update-baseline", "--select=LW4")
    for settings, codes in ('baseline = "known.json"', ["LW902"]), ('exclude = ["a.py"]', []):
        write({"lintwrap.toml": f"strict = true\n{settings}"})
        tell_of(editor, root / "lintwrap.toml")
        await editor.shows(file, codes)


async def test_the_start_method_holds_here_too(editor, write):
    root = write({"a.py": "import multiprocessing\nmultiprocessing.Pool()\n"})
    assert await editor.open(root / "a.py") == ["LW603"]
    write({"lintwrap.toml": 'start-method = "fork"'})
    await editor.shows(root / "a.py", [])


async def test_bad_settings_are_shown_once_and_spare_other_folders(editor, write):
    root = write({"bad/lintwrap.toml": "selekt = []", "good/lintwrap.toml": ""})
    for name in "bad/a.py", "bad/b.py":
        assert await editor.open(root / name, WRAPPER) == []
        assert await editor.change(root / name, STATE) == []
    assert await editor.open(root / "good/a.py", WRAPPER) == ["LW101"]
    [shown] = editor.messages
    assert all(part in shown.message for part in ("bad", "lintwrap.toml", "did you mean `select`"))

    write({"bad/lintwrap.toml": ""})
    tell_of(editor, root / "bad/lintwrap.toml")
    for name in "bad/a.py", "bad/b.py":
        await editor.shows(root / name, ["LW401"])
    assert len(editor.messages) == 1


async def test_the_workspace_folders_change_no_finding(editor, write):
    root = write({"one/src/mixins.py": MIXIN, "two/src/mixins.py": HARMLESS_MIXIN})
    one, two = (root / name / "tests/a.py" for name in ("one", "two"))
    one.parent.mkdir()
    assert await editor.open(one, USES_MIXIN) == ["LW301"]
    change_folders(editor, added=[root / "two", root / "one"])
    assert await editor.open(two, USES_MIXIN) == []
    change_folders(editor, removed=[root / "two", root / "one"])
    assert await editor.change(one, USES_MIXIN + "\n") == ["LW301"]


@pytest.mark.parametrize("name", ["untitled:Untitled-1", "file://"])
async def test_an_untitled_buffer_belongs_to_the_first_folder(editor, name):
    (editor.home / "mixins.py").write_text(MIXIN)
    assert await editor.open(name, USES_MIXIN) == ["LW301"]
    assert await editor.change(name, STATE) == ["LW401"]
    [action] = await editor.actions(name, only=[FIX_ALL])
    assert await editor.change(name, editor.result_of(action)) == []


async def test_a_mixin_that_is_open_and_not_saved_reaches_its_user(editor, write):
    root = write({"pyproject.toml": "", "a.py": USES_MIXIN})
    assert await editor.open(root / "a.py") == []
    await editor.open(root / "mixins.py", MIXIN)
    await editor.shows(root / "a.py", ["LW301"])
    await editor.close(root / "mixins.py")
    await editor.shows(root / "a.py", [])


async def test_an_unsaved_mixin_reaches_a_user_that_imports_a_link_to_it(editor, write):
    root = write({"pyproject.toml": "", "a.py": USES_MIXIN, "common/real.py": MIXIN})
    (root / "mixins.py").symlink_to("common/real.py")
    assert await editor.open(root / "a.py") == ["LW301"]
    await editor.open(root / "common/real.py", HARMLESS_MIXIN)
    await editor.shows(root / "a.py", [])


async def test_fixes_heed_what_has_changed_in_other_files(editor, write):
    entry = {"file": "a.py", "code": "LW101", "symbol": "Wrapper", "subject": "wrapped", "count": 1}
    write({"lintwrap.toml": 'baseline = "known.json"', "known.json": baseline()})
    path = write({"a.py": WRAPPER + WRAPPER.replace("Wrapper", "Other")}) / "a.py"
    await editor.open(path)

    async def guards():
        actions = await editor.actions(path, only=[FIX_ALL])
        return sum(editor.result_of(action).count("raise AttributeError") for action in actions)

    assert await guards() == 2
    write({"known.json": baseline(entry)})
    assert await guards() == 1
    write({"b.py": "from a import Other\n\n\nclass Inner(Other):\n    pass\n"})
    assert await guards() == 0
    fix, _ = await editor.actions(path, only=["quickfix"])
    assert "(unsafe)" in fix.title and not fix.is_preferred


def baseline(*entries):
    return json.dumps({"version": 1, "findings": entries})


async def test_half_typed_text_gets_no_lw001(editor, write):
    broken = MIXIN.replace("self):", "self:")
    root = write({"a.py": USES_MIXIN, "mixins.py": broken})
    assert await editor.open(root / "a.py") == ["LW001"]  # nobody is typing in that file
    assert await editor.open(root / "mixins.py") == []
    await editor.shows(root / "a.py", [])
    assert await editor.change(root / "a.py", WRAPPER.replace("name)\n", "name\n")) == []
    assert await editor.change(root / "a.py", WRAPPER + "\n" * 100_001) == ["LW001"]


async def test_a_fix_is_what_the_command_would_write(editor, write, lintwrap):
    text = "# coding: latin-1\r\n# é\r\n" + STATE.replace("\n", "\r\n").rstrip()
    file = write({"a.py": text.encode("latin-1")}) / "a.py"
    await editor.open(file, text)
    fix, ignore, fix_all = await editor.actions(file)
    assert [action.kind for action in (fix, ignore, fix_all)] == ["quickfix", "quickfix", FIX_ALL]
    assert (fix.is_preferred, list(fix.diagnostics)) == (True, list(editor.diagnostics[uri(file)]))
    [change] = fix.edit.document_changes
    assert change.text_document.version == editor.published[-1].version
    assert [edit.range for edit in change.edits] == [span(4, 0, 5, 0)]
    assert file.read_bytes() == text.encode("latin-1")
    lintwrap("check", "--fix")
    assert editor.result_of(fix) == editor.result_of(fix_all) == file.read_bytes().decode("latin-1")


async def test_a_quick_fix_fixes_one_finding_and_fix_all_the_safe_ones(editor, write):
    file = write({"mixins.py": HARMLESS_MIXIN}) / "a.py"
    await editor.open(file.with_name("mixins.py"), MIXIN)
    text = STATE + STATE.replace("Job", "Task") + USES_MIXIN
    assert await editor.open(file, text) == ["LW401", "LW401", "LW301"]
    second, _ = await editor.actions(file, span(8, 0, 8, 0), only=["quickfix"])
    unsafe, _ = await editor.actions(file, span(15, 3, 15, 3), only=["quickfix"])
    [fix_all] = await editor.actions(file, span(0, 0, 0, 0), only=["source.fixAll"])
    assert "unsafe" in unsafe.title and not unsafe.is_preferred and "unsafe" not in second.title
    results = [editor.result_of(action) for action in (second, unsafe, fix_all)]
    assert results[0].startswith(STATE)
    left = [await editor.change(file, result) for result in results]
    assert left == [["LW401", "LW301"], ["LW401", "LW401"], ["LW301"]]
    assert await editor.actions(file, only=[FIX_ALL]) == []


async def test_actions_are_only_those_asked_for(editor, tmp_path):
    await editor.open(file := tmp_path / "a.py", STATE)
    idle = types.CodeActionTriggerKind.Automatic
    assert await editor.actions(file, span(0, 0, 0, 0), trigger_kind=idle) == []
    assert await editor.actions(file, only=["refactor", "source.fixAll.ruff"]) == []
    assert len(await editor.actions(file, only=["source"], trigger_kind=idle)) == 1
    assert await editor.actions(tmp_path / "unopened.py") == []


async def test_actions_are_for_the_newest_text(editor, tmp_path):
    await editor.open(file := tmp_path / "a.py", WRAPPER)
    editor.type(file, "\n\n" + STATE)
    [action] = await editor.actions(file, only=[FIX_ALL])
    assert await editor.change(file, editor.result_of(action)) == []


async def test_a_fix_that_cannot_be_proved_is_not_offered(editor, tmp_path):
    assert await editor.open(file := tmp_path / "a.py", STATE + "return\n") == ["LW401"]
    assert [action.title for action in await editor.actions(file)] == ["Ignore LW401 on this line"]
    assert "does not compile" in editor.log()


async def test_ignoring_a_line_and_reading_its_rule(editor, tmp_path, lintwrap):
    await editor.open(file := tmp_path / "a.py", WIDE.rstrip() + "  # lintwrap: ignore[LW999]")
    [ignore] = [action for action in await editor.actions(file) if "Ignore" in action.title]
    text = editor.result_of(ignore)
    assert text == WIDE.rstrip() + "  # lintwrap: ignore[LW999, LW101]"
    assert await editor.change(file, text + '\nx = "# LW101"') == []

    found = await editor.hover(file, 5, 83)
    assert found.range == span(5, 81, 5, 86)
    assert found.contents.value.strip() == lintwrap("rule", "LW101").stdout.strip()
    for place in (5, 76), (5, 60), (6, 9), (99, 0):
        assert await editor.hover(file, *place) is None


async def test_the_cells_of_a_notebook_are_one_module(editor, write):
    assert editor.offered.notebook_document_sync.notebook_selector
    path = write({"mixins.py": MIXIN}) / "n.ipynb"
    top, note, low, new = (f"vscode-notebook-cell:{path}#{name}" for name in "abcd")
    imports, user = USES_MIXIN.split("\n\n\n")
    items = [
        editor.item(top, f"%load_ext autoreload\n{imports}"),
        editor.item(note, WRAPPER, "markdown"),
        editor.item(low, user),
    ]
    code, markup = types.NotebookCellKind.Code, types.NotebookCellKind.Markup
    cells = list(map(types.NotebookCell, (code, markup, code), (top, note, low)))
    notebook = types.NotebookDocument(uri(path), "jupyter-notebook", 0, cells)
    editor.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
    assert await editor.answer(low) == ["LW301"]
    assert editor.diagnostics[low][0].range.start.line == 0
    assert editor.codes(top) == [] and note not in editor.diagnostics

    def change(**cells):
        name = types.VersionedNotebookDocumentIdentifier(next(editor.versions), uri(path))
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**cells))
        editor.notebook_document_did_change(types.DidChangeNotebookDocumentParams(name, event))

    name = types.VersionedTextDocumentIdentifier(next(editor.versions), top)
    typed = [types.TextDocumentContentChangePartial(span(3, 0, 3, 0), "class (")]
    change(text_content=[types.NotebookDocumentCellContentChanges(name, typed)])
    assert await editor.answer(low) == editor.codes(top) == []

    swap = types.NotebookCellArrayChange(0, 1, [types.NotebookCell(code, new)])
    opened, closed = [editor.item(new, f"!ls\n{STATE}")], [types.TextDocumentIdentifier(top)]
    change(structure=types.NotebookDocumentCellChangeStructure(swap, opened, closed))
    assert await editor.answer(new) == ["LW401"]
    assert await editor.actions(low, only=["quickfix"]) == []
    *_, ignore = await editor.actions(new, only=["quickfix"])
    assert 'del state["lock"]  # lintwrap: ignore[LW401]\n' in editor.result_of(ignore)

    closed = list(map(types.TextDocumentIdentifier, (new, note, low)))
    name = types.NotebookDocumentIdentifier(uri(path))
    editor.notebook_document_did_close(types.DidCloseNotebookDocumentParams(name, closed))
    editor.texts.clear()
    await editor.shows(new, [])


def framed(body):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def message(method, **fields):
    return framed(json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode())


def exchange(*frames):
    """All that a server of its own sends, given these and then the end of its input."""
    run = subprocess.run(COMMAND, input=b"".join(frames), capture_output=True, timeout=60)
    assert run.stderr == b""
    return list(map(json.loads, re.split(rb"Content-Length(?s:.*?)\r\n\r\n", run.stdout)[1:]))


def error_codes(sent):
    """Of each response, with its id."""
    responses = (response for response in sent if "id" in response)
    return [(response["id"], response.get("error", {}).get("code")) for response in responses]


INITIALIZE = message("initialize", id="start", params={"capabilities": {}})
PARSE_ERROR, INVALID_REQUEST, NO_METHOD, NOT_INITIALIZED = -32700, -32600, -32601, -32002


async def test_a_request_out_of_turn_is_refused_and_a_notification_dropped():
    document = {"uri": "untitled:a", "languageId": "python", "version": 1, "text": WRAPPER}
    opening = message("textDocument/didOpen", params={"textDocument": document})
    place = {"textDocument": {"uri": "untitled:a"}, "position": {"line": 0, "character": 0}}
    sent = exchange(
        message("textDocument/hover", id=1, params=place),
        message("shutdown", id=2),
        opening,
        INITIALIZE,
        INITIALIZE,
        message("shutdown", id=3),
        opening,
        message("textDocument/hover", id=4, params=place),
        message("shutdown", id=5),
    )
    assert error_codes(sent) == [
        (1, NOT_INITIALIZED),
        (2, NOT_INITIALIZED),
        ("start", None),
        ("start", INVALID_REQUEST),
        (3, None),
        (4, INVALID_REQUEST),
        (5, INVALID_REQUEST),
    ]
    assert {note["method"] for note in sent if "id" not in note} <= {"window/logMessage"}
    assert "id" in sent[0] and "id" in sent[-1]


async def test_a_malformed_body_is_answered_and_logged():
    answers = {
        b"{not json": [(None, PARSE_ERROR)],
        b"\xff\xfe\xfd": [(None, PARSE_ERROR)],
        b"[" * 1_000_000: [(None, PARSE_ERROR)],
        b"[1]": [(None, INVALID_REQUEST)],
        b'{"method": "shutdown"}': [(None, INVALID_REQUEST)],
        b'{"jsonrpc": "1.0", "id": 1, "method": "shutdown"}': [(1, INVALID_REQUEST)],
        b'{"jsonrpc": "2.0", "id": 2, "method": []}': [(2, INVALID_REQUEST)],
        b'{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {}}': [],
    }
    sent = exchange(INITIALIZE, *map(framed, answers), message("shutdown", id="end"))
    expected = [answer for listed in answers.values() for answer in listed]
    assert error_codes(sent) == [("start", None), *expected, ("end", None)]
    logged = [note["params"]["message"] for note in sent if "id" not in note]
    assert sum("malformed message" in text for text in logged) == len(logged) == len(answers)


@pytest.mark.parametrize(
    "garbage",
    [
        framed(b""),
        b"Content-Length: many\r\n\r\n{}",
        b"Content-Length: 99999999999\r\n\r\n",
        b"hello\n",
    ],
    ids=range(4),
)
async def test_the_message_after_a_bad_header_is_served(editor, tmp_path, garbage):
    editor.protocol.writer.write(garbage)
    assert await editor.open(tmp_path / "a.py", WRAPPER) == ["LW101"]
    assert editor.messages == []


async def test_a_length_may_be_too_short_or_in_lower_case():
    sent = exchange(INITIALIZE, b"Content-Length: 1\r\n\r\n{}", message("nothing", id=1).lower())
    assert error_codes(sent) == [("start", None), (None, PARSE_ERROR), (1, NO_METHOD)]


async def test_a_client_that_can_apply_no_fix_is_offered_none(tmp_path):
    async with own_server(types.ClientCapabilities(), tmp_path) as editor:
        assert await editor.open(file := tmp_path / "a.py", STATE) == ["LW401"]
        assert not await editor.actions(file)


async def test_a_client_without_code_action_literals_is_offered_commands(tmp_path):
    versioned = types.WorkspaceEditClientCapabilities(document_changes=True)
    workspace = types.WorkspaceClientCapabilities(apply_edit=True, workspace_edit=versioned)
    async with own_server(types.ClientCapabilities(workspace=workspace), tmp_path) as editor:
        assert editor.offered.code_action_provider is True
        assert list(editor.offered.execute_command_provider.commands) == [APPLY_EDIT]
        await editor.open(file := tmp_path / "a.py", STATE)
        offered = await editor.actions(file)
        assert [type(command) for command in offered] == [types.Command] * 3
        params = types.ExecuteCommandParams(offered[0].command, offered[0].arguments)
        await editor.workspace_execute_command_async(params)
        await editor.until(lambda: editor.asked_to_apply)
        assert await editor.change(file, editor.result_of(editor.asked_to_apply[0])) == []


async def test_requests_that_make_no_sense_are_answered(editor, tmp_path):
    nonsense = types.HoverParams(types.TextDocumentIdentifier("a"), types.Position(0, 0))
    object.__setattr__(nonsense.position, "line", "first")
    with pytest.raises(JsonRpcInvalidParams):
        await editor.protocol.send_request_async(types.TEXT_DOCUMENT_HOVER, nonsense)
    with pytest.raises(JsonRpcMethodNotFound):
        await editor.protocol.send_request_async("no/such/method")
    editor.type(tmp_path / "unopened.py", WRAPPER)
    editor.texts.clear()
    assert await editor.open(tmp_path / "a.py", WRAPPER) == ["LW101"]
    assert "unopened.py" in editor.log()


async def test_bursts_old_versions_and_internal_errors(tmp_path):
    spy = f"""
        folder = {str(tmp_path)!r}
        with open(folder + "/checks", "a") as checks:
            print(path, file=checks)
        while "# slow" in source.text and not os.path.exists(folder + "/go"):
            time.sleep(0.01)
        if "# spoilt" in source.text:
            raise ValueError("spoilt")
    """
    env = before_each_file(tmp_path, spy)
    async with own_server(client_capabilities("neovim"), tmp_path, env) as editor:
        file, checks = tmp_path / "a.py", tmp_path / "checks"
        await editor.open(tmp_path / "b.py", WRAPPER)
        await editor.open(file, HEALTHY)
        editor.published.clear()
        editor.type(file, WRAPPER + "# slow")
        await editor.until(lambda: checks.read_text().split() == ["b.py", "a.py", "a.py"])
        *_, last = [editor.type(file, STATE + "#" * number) for number in range(50)]
        with pytest.raises(JsonRpcMethodNotFound):  # by which time it has read them all
            await editor.protocol.send_request_async("no/such/method")
        (tmp_path / "go").touch()
        assert await editor.answer(file, last) == ["LW401"]
        assert [sent.version for sent in editor.published] == [last]
        assert checks.read_text().split() == ["b.py", "a.py", "a.py", "a.py"]

        assert await editor.change(file, WRAPPER + "# spoilt") == []
        assert f"{file}: internal error, please report it: ValueError: spoilt" in editor.log()
        assert await editor.change(file, WRAPPER) == ["LW101"]


@pytest.mark.parametrize(("methods", "status"), [("shutdown exit", 0), ("exit", 1), ("", 1)])
async def test_the_exit_status_tells_whether_it_was_shut_down(methods, status):
    sent = {"shutdown": message("shutdown", id=1), "exit": message("exit")}
    stdin = b"".join([INITIALIZE, *map(sent.get, methods.split())])
    with Popen(COMMAND, stdin=PIPE, stdout=PIPE, stderr=PIPE) as server:
        server.stdin.write(stdin)
        server.stdin.flush() if methods else server.stdin.close()
        assert (server.wait(60), server.stderr.read()) == (status, b"")


async def test_nothing_is_kept_for_a_message_that_has_been_handled(tmp_path):
    protocol = Server().protocol
    protocol.set_writer(StdoutWriter(io.BytesIO()))

    def send(method, params, **more):
        data = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        protocol.handle_message(protocol.structure_message(data))

    def futures_after(versions):
        for version in versions:
            change = {"contentChanges": [{"text": f"a = {version}"}]}
            send("textDocument/didChange", {"textDocument": file | {"version": version}} | change)
        gc.collect()
        return sum(type(alive) is Future for alive in gc.get_objects())

    file = {"uri": uri(tmp_path / "a.py"), "version": 0}
    send("initialize", {"capabilities": {}}, id=0)
    send("textDocument/didOpen", {"textDocument": file | {"languageId": "python", "text": ""}})
    assert futures_after(range(1, 5)) == futures_after(range(5, 50))
    assert protocol.documents.get_text_document(file["uri"]).source == "a = 49"


async def test_a_check_does_not_import_pygls(write, lintwrap):
    write({"a.py": WRAPPER})
    imports = lintwrap("check", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "lint_rules.workspace.check" in imports
    assert not any(name in imports for name in ("pygls", "lsprotocol", "lint_rules.frontends.lsp"))


async def test_the_severity_setting_holds(editor, write):
    settings = 'severity = { LW101 = "error", LW401 = "warning" }\nmin-severity = "error"'
    path = write({"a.py": WRAPPER + STATE, "lintwrap.toml": settings}) / "a.py"
    assert await editor.open(path) == ["LW101"]
    [diagnostic] = editor.diagnostics[uri(path)]
    assert diagnostic.severity == types.DiagnosticSeverity.Error
    assert diagnostic.related_information[-1].message.startswith("error: the `severity` setting")
    [action] = await editor.actions(path, only=[FIX_ALL])
    assert "raise AttributeError" in editor.result_of(action)
