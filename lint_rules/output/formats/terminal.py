"""What a terminal can safely be sent: colour if wanted, and no checked file's control codes."""

import os
import re
from typing import TextIO

BOLD = "1"
RED = "1;31"
GREEN = "1;32"
YELLOW = "1;33"
BLUE = "1;34"


class Style:
    """How text is dressed for one terminal."""

    def __init__(self, color: bool = False, encoding: str = "utf-8") -> None:
        self._color = color
        self._encoding = encoding

    def text(self, text: str) -> str:
        return _encodable(printable(text), self._encoding)

    def paint(self, text: str, color: str) -> str:
        return f"\x1b[{color}m{text}\x1b[0m" if self._color else text


def wants_color(choice: str, stream: TextIO) -> bool:
    """`choice` is `always`, `never` or `auto`."""
    if choice in ("always", "never"):
        return choice == "always"
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("FORCE_COLOR", "") not in ("", "0") or is_terminal(stream)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def printable(text: str) -> str:
    """The text on one line, with control and invisible characters and stray bytes spelt out."""
    if not text.isprintable():
        text = re.sub(r"[^ -~]", _spell, text)
    return text.replace("##[", r"##\x5b")  # CI runners obey `##[command]` anywhere in a log


def well_formed(text: str) -> str:
    """Spells out undecodable bytes, whose lone surrogates strict JSON readers refuse."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", _spell, text)


def width(text: str) -> int:
    """The columns that printable text takes."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    spacing = (character for character in text if category(character) not in ("Mn", "Me"))
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in spacing)


def write(stream: TextIO, text: str) -> None:
    """Writes even to a stream whose encoding lacks some of the characters."""
    stream.write(_encodable(text, stream.encoding or "utf-8"))
    stream.flush()


def abandon(stream: TextIO) -> None:
    """Drops what a broken stream still holds, or it fails again as Python exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _encodable(text: str, encoding: str) -> str:
    return text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)


def _spell(found: re.Match[str]) -> str:
    character = found[0]
    if "\udc80" <= character <= "\udcff":
        return rf"\x{ord(character) - 0xDC00:02x}"
    if character.isprintable() or character in "\xa0\u202f\u3000":  # spaces that languages need
        return character
    return character.encode("unicode_escape").decode()
