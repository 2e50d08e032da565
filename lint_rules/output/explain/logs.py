"""The lines of a traceback, out of the log that they are pasted from."""

import json
import re
from collections.abc import Iterator

MAX_LINE = 1_000  # characters; of a longer line only both ends are read
_MAX_NESTING = 3  # of JSON in JSON, as when a container's log holds a program's
_COLOR = re.compile(r"\x1b\[[\d;]*m")
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"?')  # which may be cut short
_MESSAGE = re.compile(r'"(?:log|message|msg|textPayload)": ?"((?:[^"\\]|\\.)*+)')


def lines_of(text: str, nesting: int = _MAX_NESTING) -> Iterator[str]:
    for line in (line for line in text.splitlines() if len(line) > 2):
        is_record = line.startswith('{"') or ('File \\"' in line and "\\n" in line)
        if is_record and nesting:
            for message in _messages(line):
                yield from lines_of(message, nesting - 1)
        else:
            is_long = len(line) > MAX_LINE
            yield _COLOR.sub(
                "", line[: MAX_LINE // 2] + line[-MAX_LINE // 2 :] if is_long else line
            )


def _messages(record: str) -> Iterator[str]:
    """A record holds a whole traceback under any key, or one line of it under a usual one."""
    record = record[max(record.find('{"'), 0) :]
    several = [string for string in _STRING.findall(record) if "\\n" in string]
    for string in several or _MESSAGE.findall(record):
        try:
            yield json.loads(f'"{string}"', strict=False)
        except ValueError:
            yield string
