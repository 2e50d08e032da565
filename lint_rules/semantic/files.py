"""What is on disk, read so that a cache can later tell whether it has changed."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from sys import intern
from zlib import crc32

_EXTENSION_SUFFIXES = (".so", ".pyd")


class Disk:
    """Answers questions about import folders, listing each folder once."""

    def __init__(self, unsaved: Iterable[str] = ()) -> None:
        self.unsaved = unsaved  # the paths of an editor's texts, which may not be on disk
        self._listings: dict[str, dict[str, str]] = {}

    def probe(self, folder: str, name: str) -> str:
        """What `name` imports as there: "package", "module", "extension", "namespace" or ""."""
        entries = self._listing(folder)
        if entries.get(name) == "folder" and self._listing(os.path.join(folder, name)).get(
            "__init__.py"
        ):
            return "package"
        if f"{name}.py" in entries:
            return "module"
        if f"{name}.so" in entries:
            return "extension"
        return "namespace" if entries.get(name) == "folder" else ""

    def version(self, folder: str, distribution: str) -> str:
        """The version of a distribution that is installed in `folder`, or ""."""
        prefix = f"{distribution.lower().replace('-', '_')}-"
        records = (name for name in self._listing(folder) if name.endswith(".dist-info"))
        return max(
            (
                name[len(prefix) : -len(".dist-info")]
                for name in records
                if name.lower().startswith(prefix)
            ),
            default="",
        )

    def modules(self, folder: str) -> list[str]:
        """The names of the Python files in it."""
        return sorted(name for name in self._listing(folder) if name.endswith(".py"))

    def _listing(self, folder: str) -> dict[str, str]:
        if folder not in self._listings:
            inside = os.path.join(folder, "")
            below = (path.removeprefix(inside) for path in self.unsaved if path.startswith(inside))
            self._listings[folder] = _list(folder, [path.partition(os.sep)[0] for path in below])
        return self._listings[folder]


def _list(folder: str, names: list[str]) -> dict[str, str]:
    # Only a name without a dot can be a package; if it is a file after all, it lists as empty.
    with suppress(OSError, ValueError), os.scandir(folder) as listing:
        names = names + [item.name for item in listing if not _is_named_like_module(item)]
    entries = {name: "file" if "." in name else "folder" for name in names}
    entries.update(
        (f"{name.partition('.')[0]}.so", "file")
        for name in names
        if name.endswith(_EXTENSION_SUFFIXES)
    )
    return entries


def _is_named_like_module(item: os.DirEntry[str]) -> bool:
    """Whether it is a folder such as a clone of `discord.py`, which imports pass over."""
    return item.name.endswith(".py") and item.is_dir(follow_symlinks=False)


def upwards(folder: str) -> Iterator[str]:
    """The folder and then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def probe_key(folder: str, name: str) -> str:
    return intern(f"{folder}\0import\0{name}")  # as very many files rest on the same keys


def version_key(folder: str, distribution: str) -> str:
    return f"{folder}\0version\0{distribution}"


def modules_key(folder: str) -> str:
    return f"{folder}\0modules\0"


def text_key(path: str) -> str:
    """For a file's text alone. Its path stands for all that was consulted on its behalf, too."""
    return intern(f"{path}\0text\0")


def origins_key(path: str) -> str:
    """For all that tells where the names come from that a file imports."""
    return intern(f"\0origins\0{path}")


def stamp(key: str, disk: Disk | None = None) -> str:
    """A text that changes along with `key`: a file's path, or a question to a folder."""
    if "\0" in key:
        folder, question, name = key.split("\0")
        if question == "text":
            return stamp(folder)
        disk = disk or Disk()
        if question == "modules":
            return f"{crc32(os.fsencode(' '.join(disk.modules(folder)))):x}"
        answer = {"import": disk.probe, "version": disk.version}.get(question)
        return answer(folder, name) if answer else ""
    try:
        status = os.stat(key)
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
