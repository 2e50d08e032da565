"""The Python API, which the package exports."""

import os
from collections.abc import Iterable

from lint_rules.finding import Finding, Span, Step
from lint_rules.workspace.check import Check, Result
from lint_rules.workspace.files.discovery import is_skipped
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.options import Options, Selection

__all__ = ["Finding", "Span", "Step", "UsageError", "check_paths", "check_source"]


def check_paths(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    select: Iterable[str] | None = None,
    extend_select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    strict: bool = False,
    config: str | os.PathLike[str] | None = None,
    isolated: bool = False,
    python: str | os.PathLike[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    target_version: str | None = None,
    min_severity: str | None = None,
    start_method: str | None = None,
) -> list[Finding]:
    """What `lintwrap check` reports for these files and folders, with the flags of these names.

    It writes nothing. Raises UsageError for a missing path, an unknown code or bad settings, and
    RuntimeError for an internal error.
    """
    selection = Selection.parse(select, extend_select, ignore, strict)
    check = _prepare(
        selection, config, isolated, python, exclude, target_version, min_severity, start_method
    )
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    check.add_paths(os.fspath(path) for path in given)
    if check.refused:
        raise UsageError(check.refused[0])
    return _findings(check.run())


def check_source(
    source: str | bytes,
    path: str | os.PathLike[str] = "-",
    *,
    select: Iterable[str] | None = None,
    extend_select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    strict: bool = False,
    config: str | os.PathLike[str] | None = None,
    isolated: bool = False,
    python: str | os.PathLike[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    target_version: str | None = None,
    min_severity: str | None = None,
    start_method: str | None = None,
) -> list[Finding]:
    """Like `check_paths`, for a text with the settings and the imports of a file at `path`."""
    selection = Selection.parse(select, extend_select, ignore, strict)
    check = _prepare(
        selection, config, isolated, python, exclude, target_version, min_severity, start_method
    )
    path = os.path.abspath(path)
    if is_skipped(path, check.finder):
        return []
    check.add_file(path)
    return _findings(check.run_on(path, source))


def _prepare(
    selection: Selection,
    config: str | os.PathLike[str] | None,
    isolated: bool,
    python: str | os.PathLike[str] | None,
    exclude: str | Iterable[str] | None,
    target: str | None,
    min_severity: str | None,
    start_method: str | None,
) -> Check:
    patterns = [exclude] if isinstance(exclude, str) else exclude
    options = Options(
        selection,
        config=None if config is None else os.fspath(config),
        isolated=isolated,
        python=None if python is None else os.fspath(python),
        exclude=None if patterns is None else tuple(patterns),
        target_version=target,
        min_severity=min_severity,
        start_method=start_method,
    )
    return Check(options)


def _findings(result: Result) -> list[Finding]:
    if result.errors:
        raise RuntimeError("\n".join(result.errors))
    return result.findings
