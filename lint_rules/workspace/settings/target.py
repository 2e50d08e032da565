"""The target version: the oldest Python that the checked code supports."""

import os
import re

from lint_rules.semantic.environment import DEFAULT_TARGET, OLDEST_TARGET, Version
from lint_rules.semantic.files import upwards
from lint_rules.syntax.text import Unreadable, read_bytes
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.folders import holds


def named_target(name: str) -> Version:
    """`py310` is 3.10."""
    return max(OLDEST_TARGET, (int(name[2]), int(name[3:])))


def required_target(root: str, settings_file: str | None) -> Version:
    """What the project's `requires-python` allows. A fault in that file is for other tools."""
    is_pyproject = os.path.basename(settings_file or "") == "pyproject.toml"
    file = settings_file if is_pyproject else _nearest_pyproject(root)
    try:
        return _oldest(_requirement(read_bytes(file)) if file else "")
    except (Unreadable, UsageError):
        return DEFAULT_TARGET


def _nearest_pyproject(root: str) -> str | None:
    for folder in upwards(root):
        if os.path.isfile(file := os.path.join(folder, "pyproject.toml")):
            return file
        if holds(folder, ".git"):
            break
    return None


def _requirement(content: bytes) -> str:
    from lint_rules.workspace.settings.table import parse_toml

    match parse_toml(content):
        case {"project": {"requires-python": str(specifiers)}}:
            return specifiers
    return ""


def _oldest(specifiers: str) -> Version:
    bounds = re.findall(r"(?:>=?|[~=]=)\s*v?([0-9]{1,3})(?:\.([0-9]{1,3}))?", specifiers)
    if not bounds:
        return DEFAULT_TARGET
    major, minor = max(OLDEST_TARGET, *((int(first), int(rest or 0)) for first, rest in bounds))
    while re.search(rf"!=\s*{major}\.{minor}\.\*", specifiers):
        minor += 1
    return major, minor
