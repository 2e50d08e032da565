"""Writes lintwrap's own files so that a reader sees the old content or the new, never a part."""

import os
import stat
from contextlib import suppress


def replace_file(path: str, content: bytes, *, durable: bool = False) -> None:
    """The file keeps its mode. If `durable`, one of the two contents survives a power cut too. Raises OSError."""
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.remove(temporary)
        raise
