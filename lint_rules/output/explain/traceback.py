"""The frames and errors in a traceback, as CPython, pytest or IPython prints it."""

import re
from typing import NamedTuple

MAX_BYTES = 5_000_000
_MAX_LINE = 1_000  # characters; the rest of a line is not read
_COLOR = re.compile(r"\x1b\[[\d;]*m")
_FRAMES = [
    re.compile(r'File "(?P<path>[^"]+)", line (?P<row>\d{1,9})(?:, in (?P<function>\S+))?'),
    re.compile(r"^\s*File (?P<path>.+?):(?P<row>\d{1,9})(?:, in (?P<function>[^\s(]+)|\s*$)"),
    re.compile(r"^\s*(?P<path>\S.*?\.py):(?P<row>\d{1,9}):(?: in (?P<function>\S+)| ?\w*\s*$)"),
    re.compile(r"^\s*(?P<path>Cell In ?\[\d+\]), line (?P<row>\d{1,9})(?:, in (?P<function>\w+))?"),
]
_ERRORS = [
    re.compile(
        r"^(?:E +|[ |]*\| )?(?:[\w<>]++\.)*+(?P<kind>[A-Z]\w++)(?:: (?P<message>.*)|:?\s*)$"
    ),
    re.compile(r"(?<!\w)(?<!except )(?P<kind>[A-Z]\w*?(?:Error|Exception)): (?P<message>.+)"),
]
_NOT_ERRORS = ("Traceback", "Warning", "Note", "FAILED", "ERROR", "WARNING", "INFO", "DEBUG")


class Frame(NamedTuple):
    path: str
    row: int
    function: str


class Error(NamedTuple):
    kind: str
    message: str


class Traceback(NamedTuple):
    """With chained errors, or several tracebacks, it holds those of all."""

    frames: list[Frame]
    errors: list[Error]


def parse(text: str) -> Traceback | None:
    frames: dict[Frame, None] = {}
    errors: dict[Error, None] = {}
    for whole in text.splitlines():
        line = _COLOR.sub("", whole[:_MAX_LINE])
        if found := next(filter(None, (pattern.search(line) for pattern in _FRAMES)), None):
            function = (found["function"] or "").rpartition(".")[2]
            frames[Frame(found["path"], int(found["row"]), function)] = None
        elif (error := _error(line)) and (frames or error.kind.endswith("Error")):
            errors[error] = None
    return Traceback(list(frames), list(errors)) if frames and errors else None


def _error(line: str) -> Error | None:
    for found in filter(None, (pattern.search(line) for pattern in _ERRORS)):
        kind, message = found["kind"], (found["message"] or "").strip()
        if not kind.endswith(_NOT_ERRORS) and (message or kind.endswith(("Error", "Exception"))):
            return Error(kind, message)
    return None
