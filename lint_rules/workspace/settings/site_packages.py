"""The folders of a Python environment, found by looking: its interpreter is never run."""

import functools
import os
import re
import site
import sys
from collections.abc import Iterable, Iterator

from lint_rules.semantic.files import stamp
from lint_rules.syntax.text import read_lines
from lint_rules.workspace.settings.folders import holds

_USUAL_NAMES = (".venv", "venv")


def default_site_packages(homes: Iterable[str]) -> tuple[str, ...]:
    """Those of the active environment, or of one in any of `homes`, or else ours."""
    for folder in filter(None, _candidates(homes)):
        if not _is_the_hooks(folder) and (found := site_packages_of(os.path.abspath(folder))):
            return found
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return _with_path_files([*user, *site.getsitepackages()])


def has_environment(folder: str) -> bool:
    return any(holds(folder, name) for name in _USUAL_NAMES)


def _candidates(homes: Iterable[str]) -> Iterator[str]:
    virtual, conda = os.environ.get("VIRTUAL_ENV", ""), os.environ.get("CONDA_PREFIX", "")
    yield virtual
    if os.environ.get("CONDA_DEFAULT_ENV") != "base":  # which shells activate unasked
        yield conda
    yield from (os.path.join(home, name) for home in homes for name in _USUAL_NAMES)
    if virtual and _is_the_hooks(virtual):  # the one that it replaced is still on the path
        folders = map(os.path.dirname, os.get_exec_path())
        yield from (folder for folder in folders if holds(folder, "pyvenv.cfg"))
    yield conda


def _is_the_hooks(folder: str) -> bool:
    """pre-commit marks those that it makes. Other runners of its hooks only set its variable."""
    is_marked = holds(folder, ".install_state_v1") or holds(folder, ".install_state_v2")
    is_ours = os.path.realpath(folder) == os.path.realpath(sys.prefix)
    return is_marked or (is_ours and "PRE_COMMIT" in os.environ)


def site_packages_of(python: str) -> tuple[str, ...]:
    """Those of an environment, given as its folder or its interpreter. Empty if it is neither."""
    if os.path.isdir(python):
        return _with_path_files(_in_environment(python, ""))
    if os.path.isfile(python):
        real = os.path.realpath(python)
        for executable in python, real:  # a virtual environment's link must not be followed
            folder, name = os.path.split(executable)
            version = _version(name) or _version(os.path.basename(real))
            for prefix in os.path.dirname(folder), folder:
                if found := _in_environment(prefix, version):
                    return _with_path_files(found)
    return ()


def _in_environment(prefix: str, version: str) -> list[str]:
    pairs = (line.partition("=") for line in read_lines(os.path.join(prefix, "pyvenv.cfg")))
    config = {key.strip().lower(): value.strip() for key, _, value in pairs}
    version = _version(config.get("version") or config.get("version_info", "")) or version
    found = _under_prefix(prefix, version)
    home = config.get("home")
    if home and config.get("include-system-site-packages", "").lower() == "true":
        found += _under_prefix(os.path.dirname(home), version) or _under_prefix(home, version)
    return found


def _under_prefix(prefix: str, version: str) -> list[str]:
    candidates = [os.path.join(prefix, "Lib", "site-packages")]  # Windows
    for library in (os.path.join("local", "lib"), "lib", "lib64"):
        for name in reversed(_names(os.path.join(prefix, library))):
            fits = not version or _version(name) in ("", version)
            if fits and name.startswith(("python", "pypy")):
                base = os.path.join(prefix, library, name, "")
                candidates += [f"{base}site-packages", f"{base}dist-packages"]
    distinct: dict[str, str] = {}
    for folder in filter(os.path.isdir, candidates):
        distinct.setdefault(os.path.realpath(folder), folder)  # lib64 is often a link to lib
    return list(distinct.values())


def _with_path_files(folders: Iterable[str]) -> tuple[str, ...]:
    """Each folder, and those that its `.pth` files add, as editable installs do."""
    found = []
    for folder in folders:
        found.append(folder)
        for file in _path_files(folder, stamp(folder)):
            found += [os.path.join(folder, path) for path in _paths_in(file, stamp(file))]
    return tuple(dict.fromkeys(map(os.path.abspath, filter(os.path.isdir, found))))


# flake8 asks for each file. The stamp is part of the key, so that no answer outlives a change.
@functools.lru_cache(maxsize=64)
def _path_files(folder: str, _stamp: str) -> list[str]:
    names = (name for name in _names(folder) if name.endswith(".pth") and name[0] != ".")
    return [os.path.join(folder, name) for name in names]


@functools.lru_cache(maxsize=256)
def _paths_in(file: str, _stamp: str) -> list[str]:
    lines = map(str.rstrip, read_lines(file))
    return [line for line in lines if line and not line.startswith(("#", "import ", "import\t"))]


def _version(text: str) -> str:
    found = re.search(r"3\.\d+", text) if "3." in text else None
    return found[0] if found else ""


def _names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []
