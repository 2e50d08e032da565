"""The frames and errors in a traceback, as CPython, pytest or IPython prints it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lint_rules.output.explain.logs import lines_of

MAX_BYTES = 5_000_000
MAX_ERRORS = 20  # the last of a log
MAX_FRAMES = 200  # the innermost of an error
MAX_NOTES = 100
_FRAMES = [
    re.compile(r'File "(?P<path>[^"]+)", line (?P<row>\d{1,9})(?:, in (?P<function>\S+))?'),
    re.compile(r"^\s*+File (?P<path>.+?):(?P<row>\d{1,9})(?:, in (?P<function>[^\s(]+)|\s*$)"),
    re.compile(r"^\s*+(?P<path>\S.*?\.py):(?P<row>\d{1,9}):(?: in (?P<function>\S+)| ?\w*\s*$)"),
    re.compile(
        r"^\s*+(?P<path>Cell In ?\[\d+\]), line (?P<row>\d{1,9})(?:, in (?P<function>\w+))?"
    ),
]
_ERRORS = [
    re.compile(
        r"^(?:E +|[ |]*\| )?(?:[\w<>]++\.)*+(?P<kind>[A-Z]\w++)(?:: (?P<message>.*)|:?\s*)$"
    ),
    re.compile(
        r"(?<!\w)(?<!except )(?P<kind>[A-Z]\w*?(?:Error|Exception|ProcessPool)): (?P<message>.*)"
    ),
]
_NOT_ERRORS = ("Traceback", "Warning", "Note", "FAILED", "ERROR", "WARNING", "INFO", "DEBUG")
_ARROW = re.compile(r"-*> *\d+ (.*)")  # IPython's, at the line that failed
_NOTE = re.compile(r"when serializing (.+)")
_REASON = re.compile(r"""\. Reason: '(?P<kind>\w+)\(["'](?P<message>.*?)(?:["']\)')?$""")
_CHAINED = ("The above exception was the direct cause", "During handling of the above exception")
_BOOTSTRAPPING = "current process has finished its bootstrapping phase"


class Frame(NamedTuple):
    path: str
    row: int
    function: str
    code: str = ""  # the line of source, where it is printed


class Error(NamedTuple):
    kind: str
    message: str
    frames: tuple[Frame, ...] = ()  # from the outside in, with those of the errors that it led to
    notes: tuple[str, ...] = ()  # what Python 3.14 was serializing, from the inside out
    is_of_result: bool = False  # a worker could not send back what its task gave


def parse(text: str) -> list[Error]:
    """Empty if the text lacks a frame or an error."""
    errors: dict[Error, None] = {}
    for chain in _chains(lines_of(text)):
        outer: tuple[Frame, ...] = ()
        whole: dict[tuple[str, str], Error] = {}  # a pool raises its worker's error once more
        framed = next((error.frames for error in chain if error.frames), ())
        for error in chain[: -MAX_ERRORS - 1 : -1]:
            outer = (outer + error.frames)[-MAX_FRAMES:]
            whole[error.kind, error.message] = _unwrapped(error._replace(frames=outer or framed))
        errors |= dict.fromkeys(reversed(whole.values()))
    return [error for error in errors if error.frames][-MAX_ERRORS:]


def _chains(lines: Iterable[str]) -> Iterator[list[Error]]:
    """Each error has only its own frames yet."""
    chain: list[Error] = []
    frames: list[Frame] = []
    is_chained, margin = False, None
    for line in lines:
        code, margin = (line[margin:] if margin is not None else ""), None
        if found := next(filter(None, (pattern.search(line) for pattern in _FRAMES)), None):
            function = (found["function"] or "").rpartition(".")[2]
            frames.append(Frame(found["path"], int(found["row"]), function))
            margin = found.start()
        elif frames and (arrow := _ARROW.match(line)):
            frames[-1] = frames[-1]._replace(code=arrow[1].strip())
        elif code.startswith("  ") and not code.lstrip()[:1].isdigit():
            frames[-1] = frames[-1]._replace(code=code.strip())
        elif any(words in line for words in _CHAINED):
            is_chained = True
        elif chain and (note := _NOTE.search(line)):
            notes = (*chain[-1].notes, note[1].strip())[:MAX_NOTES]
            chain[-1] = chain[-1]._replace(notes=notes)
        elif chain and _BOOTSTRAPPING in line and chain[-1].kind == "RuntimeError":
            chain[-1] = chain[-1]._replace(
                message=f"a process was started before the {_BOOTSTRAPPING}"
            )
        elif (error := _error(line)) and (frames or error.kind.endswith("Error")):
            if frames and not is_chained:
                yield chain
                chain = []
            chain.append(error._replace(frames=tuple(dict.fromkeys(frames[::-1]))[::-1]))
            frames, is_chained = [], False
    if chain and frames:  # pytest prints the last frame after the error
        chain[-1] = chain[-1]._replace(frames=(*chain[-1].frames, *frames))
    yield chain


def _error(line: str) -> Error | None:
    for found in filter(None, (pattern.search(line) for pattern in _ERRORS)):
        kind, message = found["kind"], (found["message"] or "").strip()
        if not kind.endswith(_NOT_ERRORS) and (message or kind.endswith(("Error", "Exception"))):
            return Error(kind, message)
    return None


def _unwrapped(error: Error) -> Error:
    if error.kind == "MaybeEncodingError" and (reason := _REASON.search(error.message)):
        message = reason["message"].replace("\\'", "'")
        return error._replace(kind=reason["kind"], message=message, is_of_result=True)
    is_sent_back = any(frame.function == "_sendback_result" for frame in error.frames)
    return error._replace(is_of_result=is_sent_back)
