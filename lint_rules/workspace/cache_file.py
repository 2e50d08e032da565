"""The cache on disk: a folder of checksummed files, each a list of lines of JSON.

Any trouble with it means an empty cache or an unsaved one, never an error.
"""

import os
import re
import sys
from contextlib import suppress
from functools import cache
from zlib import crc32

from lint_rules.semantic.files import stamp
from lint_rules.workspace.files.writing import DRAFT, PRIVATE, replace_file

FOLDER = ".lintwrap_cache"
MAX_FILES = 16
_OWN_NAME = rf"[0-9a-f]{{8}}\.jsonl|{DRAFT}"
_MARKERS = {
    ".gitignore": "# Created by lintwrap.\n*\n",
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",  # for backup tools
}


class CacheFile:
    """The one file that holds what this lintwrap found under these settings."""

    def __init__(self, root: str, fingerprint: str) -> None:
        self._owner = f"{fingerprint}\0{identity()}".encode(errors="surrogatepass")
        self._folder = os.path.join(root, FOLDER)
        self._path = os.path.join(self._folder, f"{crc32(self._owner):08x}.jsonl")

    def read(self) -> list[bytes]:
        if not os.path.isfile(self._path):
            return []
        try:
            with open(self._path, "rb", buffering=0) as file:
                seal, body = file.readline(64), file.readall()
        except OSError:
            return []
        return body.split(b"\n") if seal == self._seal(body) else []

    def write(self, lines: list[bytes]) -> None:
        body = b"\n".join(lines)
        with suppress(OSError):
            self._prepare_folder()
            replace_file(self._path, self._seal(body) + body, private=True)  # it quotes code
            self._tidy()

    def _seal(self, body: bytes) -> bytes:
        """The owner goes in backwards, so that two whose files share a name differ in seal."""
        return b'"%08x"\n' % crc32(body, crc32(self._owner[::-1]))

    def _prepare_folder(self) -> None:
        with suppress(FileExistsError):
            os.mkdir(self._folder)
        for name, text in _MARKERS.items():
            marker = os.path.join(self._folder, name)
            if not (os.path.exists(marker) and os.path.getsize(marker)):
                replace_file(marker, text.encode())

    def _tidy(self) -> None:
        """Drops the oldest files, and sees to it that the others are private too."""
        names = (name for name in os.listdir(self._folder) if re.fullmatch(_OWN_NAME, name))
        others = {os.path.join(self._folder, name) for name in names} - {self._path}
        for age, path in enumerate(sorted(others, key=os.path.getmtime, reverse=True), 1):
            if age >= MAX_FILES:
                os.remove(path)
            elif not os.path.islink(path):
                os.chmod(path, PRIVATE)


@cache
def identity() -> str:
    """Changes with Python, astroid and any file of lintwrap's, whatever their versions say."""
    paths = [os.path.join(folder, "astroid", "__init__.py") for folder in sys.path]
    for folder, subfolders, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        paths += [os.path.join(folder, name) for name in names]
    return " ".join([sys.version, *sorted(filter(None, map(stamp, paths)))])
