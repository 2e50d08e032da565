"""Replaces a file in one step, so that a reader sees the old content or the new, never a part."""

import os
from contextlib import suppress

PRIVATE = 0o600
DRAFT = r"\.lintwrap-[0-9a-f]{8}\.tmp"


def replace_file(
    path: str,
    content: bytes,
    *,
    precious: bool = False,
    private: bool = False,
    expected: bytes | None = None,
) -> bool:
    """False if the file no longer holds what is `expected`. Raises OSError.

    A precious file keeps its mode, its owner, its extended attributes and a symlink to it, and
    survives a power cut. A private one is for its owner alone to read.
    """
    path = os.path.realpath(path) if precious else path
    draft = os.path.join(os.path.dirname(path), f".lintwrap-{os.urandom(4).hex()}.tmp")
    is_inherited = precious and os.path.exists(path)
    mode = PRIVATE if private or is_inherited else 0o666  # a reader keeps what it has once opened
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if is_inherited:
                _copy_ownership(path, draft)
            file.write(content)
            if precious:
                file.flush()
                os.fsync(file.fileno())  # some file systems tell of a full disk only now
        if expected is not None:
            with open(path, "rb") as current:
                if current.read() != expected:
                    return False
        os.replace(draft, path)
        return True
    finally:
        with suppress(OSError):
            os.remove(draft)


def _copy_ownership(path: str, draft: str) -> None:
    import shutil

    status = os.stat(path)
    for ids in (-1, status.st_gid), (status.st_uid, -1):  # a user may be allowed only the first
        with suppress(OSError, AttributeError):  # Windows has no owners
            os.chown(draft, *ids)
    shutil.copystat(path, draft)
