"""Drives `lintwrap server` as an editor would, in about ten minutes. Needs Linux or macOS.

The workspace is the whole corpus. Edits are timed in each file of Django's that has 700 to 1,300
lines and a hook for lookup, copy or pickle; the start and memory, with the one nearest to 1,000.
An edit changes an assignment in a class, once the diagnostics of the last edit have come. Times are
on the clock, as the client sees them. Exits 1 if a target is missed.
"""

import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.commands import installed, parser_for
from benchmarks.releases import CORPUS, copy_of
from benchmarks.speed import describe_machine

HOOK = re.compile(r"def __([gs]etattr|getattribute|[gs]etstate|reduce|reduce_ex|(deep)?copy)__")
MAX_EDIT_MS, MAX_START_MS, MAX_GROWTH = 60, 1000, 1.1


class Editor:
    """A server with one open file, whose first diagnostics have come."""

    def __init__(self, root: Path, file: Path) -> None:
        text = file.read_text()
        self._uri, self._versions = file.as_uri(), itertools.count(1)
        self._row = text[: text.rindex("\n    def ")].count("\n")  # the blank line above a method
        command = [installed("lintwrap"), "server"]
        pipe, environment = subprocess.PIPE, os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        self._server = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
        self._send("initialize", {"rootUri": root.as_uri(), "capabilities": {}}, id=1)
        self._read()
        self._send("initialized", {})
        document = {"uri": self._uri, "languageId": "python", "version": 0, "text": text}
        self._send("textDocument/didOpen", {"textDocument": document})
        self._await(0)

    def edit(self) -> float:
        """The milliseconds until its diagnostics. No two versions have the same text."""
        version = next(self._versions)
        start, end = {"line": self._row, "character": 0}, {"line": self._row + 1, "character": 0}
        change = {"range": {"start": start, "end": end}, "text": f"    edited = {version}\n"}
        document = {"uri": self._uri, "version": version}
        began = time.perf_counter()
        self._send("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        self._await(version)
        return 1000 * (time.perf_counter() - began)

    def memory(self) -> float:
        """The server's resident MB."""
        command = ["ps", "-o", "rss=", "-p", str(self._server.pid)]
        return int(subprocess.check_output(command)) * 1024 / 1e6

    def close(self) -> None:
        self._server.communicate()

    def _await(self, version: int) -> None:
        message = self._read()
        if message["params"].get("version") != version:  # a failure's time would mean nothing
            raise SystemExit(f"expected the diagnostics of version {version}, not {message}")

    def _send(self, method: str, params: dict[str, Any], **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._server.stdin.flush()

    def _read(self) -> dict[str, Any]:
        headers = {}
        while line := self._server.stdout.readline().strip():
            name, _, headers[name] = line.partition(b": ")
        if not headers:
            raise SystemExit(f"the server exited {self._server.wait()}")
        return json.loads(self._server.stdout.read(int(headers[b"Content-Length"])))


def start(root: Path, file: Path) -> float:
    began = time.perf_counter()
    editor = Editor(root, file)
    taken = 1000 * (time.perf_counter() - began)
    editor.close()
    return taken


def spread(times: list[float]) -> str:
    return f"median {statistics.median(times):.0f} ms, from {min(times):.0f} to {max(times):.0f}"


def files_with_hooks(django: Path) -> list[Path]:
    """Those of about 1,000 lines, the nearest first."""
    texts = {file: file.read_text() for file in sorted(django.rglob("*.py"))}
    distances = {file: abs(text.count("\n") - 1000) for file, text in texts.items()}
    chosen = [file for file in texts if distances[file] <= 300 and HOOK.search(texts[file])]
    return sorted(chosen, key=distances.__getitem__)


def time_edits(root: Path, file: Path, count: int) -> list[float]:
    editor = Editor(root, file)
    times = [editor.edit() for _ in range(count)]
    editor.close()
    print(f"  {file.relative_to(root)}, {file.read_text().count(chr(10)):,} lines: {spread(times)}")
    return times


def weigh(root: Path, file: Path, counts: tuple[int, int]) -> list[float]:
    editor, weights = Editor(root, file), []
    for number in range(1, max(counts) + 1):
        editor.edit()
        if number in counts:
            weights.append(editor.memory())
    editor.close()
    return weights


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--edits", type=int, default=5000, help="for memory; a 50th are timed")
    parser.add_argument("--starts", type=int, default=11)
    options = parser.parse_args()
    print(describe_machine())
    counts = options.edits // 10, options.edits
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        homes = {pin.partition("==")[0]: copy_of(pin, root) for pin in CORPUS}
        print(f"a workspace of {len(list(root.rglob('*.py'))):,} files")
        files = files_with_hooks(homes["django"])
        start(root, files[0])  # writes lintwrap's bytecode, as an installation does
        starts = [start(root, files[0]) for _ in range(options.starts)]
        by_file = [time_edits(root, file, options.edits // 50 or 1) for file in files]
        early, late = weigh(root, files[0], counts)

    memory = f"{early:.1f} MB after {counts[0]:,} edits, {late:.1f} MB after {counts[1]:,}"
    edits = max(by_file, key=statistics.median)
    targets = {
        f"an edit in the slowest file, within {MAX_EDIT_MS} ms: {spread(edits)}": (
            statistics.median(edits) <= MAX_EDIT_MS
        ),
        f"the start, within {MAX_START_MS} ms: {spread(starts)}": (
            statistics.median(starts) <= MAX_START_MS
        ),
        f"memory, within {MAX_GROWTH - 1:.0%}: {memory}": late <= MAX_GROWTH * early,
    }
    for target, met in targets.items():
        print("  met:   " if met else "  MISSED:", target)
    return int(not all(targets.values()))


if __name__ == "__main__":
    sys.exit(main())
