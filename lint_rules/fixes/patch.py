"""A change as a unified diff that `git apply` takes."""

import difflib
import io
import os
import re

_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


def diff(path: str, before: bytes, after: bytes) -> bytes:
    """The patch to apply in the working folder. Git does not patch through a symlink."""
    name = _relative(os.path.realpath(path))
    old, new = (
        io.BytesIO(content).readlines() for content in (before, after)
    )  # only \n ends a line
    names = _quoted(b"a/" + name), _quoted(b"b/" + name)
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, *names)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)


def _relative(path: str) -> bytes:
    try:
        path = os.path.relpath(path, os.path.realpath(os.curdir))
    except ValueError:  # on another drive
        path = os.path.splitdrive(path)[1].lstrip(os.sep)
    return os.fsencode(path.replace(os.sep, "/"))


def _quoted(name: bytes) -> bytes:
    escaped = _NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % match[0][0], name)
    return name if escaped == name and b" " not in name else b'"' + escaped + b'"'
