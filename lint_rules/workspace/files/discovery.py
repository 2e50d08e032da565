"""From the paths that were asked for to the files to check."""

import os
from collections.abc import Iterable, Iterator

from lint_rules.semantic.files import upwards
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.finder import SettingsFinder
from lint_rules.workspace.settings.folders import repository_of

_SUFFIXES = (".py", ".ipynb")
_ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})  # whatever the folder is called


def discover(paths: Iterable[str], finder: SettingsFinder, refused: list[str]) -> list[str]:
    """Absolute and sorted. A folder that cannot be listed stands for its files.

    Whatever has bad settings is left out, and the error is added to `refused`.
    """
    found: set[str] = set()
    for given in paths:
        try:
            os.lstat(given)
        except OSError as error:
            raise UsageError(f"{given}: {error.strerror}") from error
        path = os.path.abspath(given)
        try:
            if not is_skipped(path, finder):
                found.update(_walk(path, finder, refused) if os.path.isdir(path) else [path])
        except UsageError as error:
            refused.append(str(error))
    return sorted(found)


def is_skipped(path: str, finder: SettingsFinder) -> bool:
    """Whether a path is left out even though it was named."""
    forced = finder.options.force_exclude
    if forced is None:
        forced = _forces(os.getcwd(), finder) or _forces(os.path.dirname(path), finder)
    return forced and is_excluded(path, finder)


def _forces(folder: str, finder: SettingsFinder) -> bool:
    try:
        return finder.for_folder(folder).force_exclude
    except UsageError:  # which is reported if a file needs those settings
        return False


def is_excluded(path: str, finder: SettingsFinder) -> bool:
    """Whether the path is excluded, or a folder between it and its root or the working folder."""
    folders = list(upwards(path))
    if (top := os.getcwd()) in folders and finder.for_folder(top).root in upwards(top):
        top = finder.for_folder(top).root
    elif (top := finder.for_file(path).root) not in folders:
        top = os.path.dirname(path)
    # From the top down, so that settings inside an excluded folder are never read.
    steps = reversed(folders[: folders.index(top)])
    return any(finder.for_file(step).excludes(step) for step in steps)


def _walk(top: str, finder: SettingsFinder, refused: list[str]) -> Iterator[str]:
    from lint_rules.workspace.files.ignores import MARKERS, ignores_above

    pending = [(top, ignores_above(top, repository_of(top) or finder.for_folder(top).root))]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            yield folder
            continue
        if not _ENVIRONMENT_MARKERS.isdisjoint(entries) and folder != top:
            continue
        if not MARKERS.isdisjoint(entries):
            ignores = ignores.inside(folder)
        try:
            settings = finder.for_folder(folder)
        except UsageError as error:  # what they would have excluded is not known
            refused.append(str(error))
            continue
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (is_folder or name.endswith(_SUFFIXES)):
                continue
            if settings.excludes(entry.path) or ignores.match(entry.path, is_folder=is_folder):
                continue
            if is_folder:
                pending.append((entry.path, ignores))
            elif not (entry.is_symlink() and os.path.isdir(entry.path)):
                yield entry.path
