"""The client's messages, read ahead so that a check can tell that it has been overtaken.

pygls's own reader shows one message at a time, and never finds its place again after a bad header.
"""

import re
from collections import deque
from collections.abc import Iterator
from threading import Condition, Thread
from typing import BinaryIO

MAX_MESSAGE_BYTES = 200_000_000

_LENGTH = re.compile(rb"content-length: *(\d{1,18})\s*$", re.IGNORECASE)
_OTHER_HEADER = re.compile(rb"[\w-]+:|\s*$")

Message = bytes | ValueError | None  # a body, what is wrong with a header, or the end


class Inbox:
    def __init__(self, stream: BinaryIO) -> None:
        self._messages: deque[Message] = deque()
        self._arrival = Condition()
        Thread(target=self._fill, args=[stream], daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Whether there is a message, now or within that time."""
        with self._arrival:
            return bool(self._arrival.wait_for(lambda: self._messages, seconds))

    def take(self) -> Message:
        return self._messages.popleft()

    def _fill(self, stream: BinaryIO) -> None:
        try:
            for message in _messages(stream):
                self._put(message)
        finally:
            self._put(None)

    def _put(self, message: Message) -> None:
        with self._arrival:
            self._messages.append(message)
            self._arrival.notify()


def _messages(stream: BinaryIO) -> Iterator[Message]:
    length = None
    for line in stream:
        header = _LENGTH.search(line)  # what is left of a bad message may stand in front of it
        if header.start() if header else not _OTHER_HEADER.match(line):
            yield ValueError(f"expected a header, not {line[:80]!r}")
        if header:
            length = int(header[1])
        elif length is not None and not line.strip():
            is_sane = length <= MAX_MESSAGE_BYTES
            yield stream.read(length) if is_sane else ValueError(f"{length:,} bytes are too many")
            length = None
