"""The frames and errors in a traceback, as CPython, pytest or IPython prints it."""

import re
from collections.abc import Iterable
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
_NEXT_TEST = re.compile(r"___+ \S|===+ short test summary")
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
            outer = _joined(outer, error.frames)[-MAX_FRAMES:]
            whole[error.kind, error.message] = _unwrapped(error._replace(frames=outer or framed))
        errors |= dict.fromkeys(reversed(whole.values()))
    return [error for error in errors if error.frames][-MAX_ERRORS:]


def _joined(outer: tuple[Frame, ...], inner: tuple[Frame, ...]) -> tuple[Frame, ...]:
    """The frames of an error that was caught begin in the function that has caught it."""
    catchers = [(frame.path, frame.function) for frame in inner[:1]]
    ends = [end for end, frame in enumerate(outer) if (frame.path, frame.function) in catchers]
    return outer[: max(ends, default=len(outer))] + inner


def _chains(lines: Iterable[str]) -> list[list[Error]]:
    reader = _Reader()
    for line in lines:
        reader.read(line)
    return reader.chains


class _Reader:
    """Each error in its chains has only its own frames yet."""

    def __init__(self) -> None:
        self.chains: list[list[Error]] = [[]]
        self._frames: list[Frame] = []
        self._is_chained = False
        self._margin: int | None = None  # what a log has put before the frame just read
        self._marked = ""  # pytest prints a line of source before its frame

    def read(self, line: str) -> None:
        code = "" if self._margin is None else line[self._margin :]
        self._margin, chain = None, self.chains[-1]
        if found := next(filter(None, (pattern.search(line) for pattern in _FRAMES)), None):
            self._add_frame(found)
        elif self._frames and (arrow := _ARROW.match(line)):
            self._frames[-1] = self._frames[-1]._replace(code=arrow[1].strip())
        elif code.startswith("  ") and not code.lstrip()[:1].isdigit():
            self._frames[-1] = self._frames[-1]._replace(code=code.strip())
        elif line.startswith(">   "):
            self._marked = line[1:].strip()
        elif any(words in line for words in _CHAINED):
            self._is_chained = True
        elif _NEXT_TEST.match(line):
            self.chains.append([])
        elif chain and (note := _NOTE.search(line)):
            chain[-1] = chain[-1]._replace(notes=(*chain[-1].notes, note[1].strip())[:MAX_NOTES])
        elif chain and _BOOTSTRAPPING in line and chain[-1].kind == "RuntimeError":
            chain[-1] = chain[-1]._replace(message=f"a process starts before the {_BOOTSTRAPPING}")
        elif error := _error(line, is_due=bool(self._frames)):
            if self._frames and not self._is_chained:
                self.chains.append([])
            frames = tuple(dict.fromkeys(self._frames[::-1]))[::-1]  # a recursion repeats them
            self.chains[-1].append(error._replace(frames=frames))
            self._frames, self._is_chained = [], False

    def _add_frame(self, found: re.Match[str]) -> None:
        function, chain = (found["function"] or "").rpartition(".")[2], self.chains[-1]
        frame, self._marked = Frame(found["path"], int(found["row"]), function, self._marked), ""
        if chain and found.string.rstrip().endswith(f": {chain[-1].kind}"):  # pytest's last
            chain[-1] = chain[-1]._replace(frames=(*chain[-1].frames[-MAX_FRAMES:], frame))
        else:
            self._frames.append(frame)
            self._margin = found.start() if function else None


def _error(line: str, is_due: bool) -> Error | None:
    """Only after frames may it have any name, such as `KeyboardInterrupt` or `queue.Empty`."""
    for found in filter(None, (pattern.search(line) for pattern in _ERRORS)):
        kind, message = found["kind"], (found["message"] or "").strip()
        if (is_due or kind.endswith("Error")) and not kind.endswith(_NOT_ERRORS):
            return Error(kind, message)
    return None


def _unwrapped(error: Error) -> Error:
    if error.kind == "MaybeEncodingError" and (reason := _REASON.search(error.message)):
        message = reason["message"].replace("\\'", "'")
        return error._replace(kind=reason["kind"], message=message, is_of_result=True)
    is_sent_back = any(frame.function == "_sendback_result" for frame in error.frames)
    return error._replace(is_of_result=is_sent_back)
