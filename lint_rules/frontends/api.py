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
    no_baseline: bool = False,
    with_dependents: bool = False,
) -> list[Finding]:
    """What `lintwrap check` reports for these files and folders, with the flags of these names.

    It writes nothing. Raises UsageError for a missing path, an unknown code or bad settings, and
    RuntimeError for an internal error.
    """
    options = Options(
        Selection.parse(select, extend_select, ignore, strict),
        isolated=isolated,
        with_dependents=with_dependents,
        no_baseline=no_baseline,
        target_version=target_version,
        min_severity=min_severity,
        start_method=start_method,
    )
    check = _prepare(options, config, python, exclude)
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
    no_baseline: bool = False,
    with_dependents: bool = False,
) -> list[Finding]:
    """Like `check_paths`, for a text with the settings and the imports of a file at `path`."""
    options = Options(
        Selection.parse(select, extend_select, ignore, strict),
        isolated=isolated,
        with_dependents=with_dependents,
        no_baseline=no_baseline,
        target_version=target_version,
        min_severity=min_severity,
        start_method=start_method,
    )
    check = _prepare(options, config, python, exclude)
    path = os.path.abspath(path)
    if is_skipped(path, check.finder):
        return []
    check.add_file(path)
    return _findings(check.run_on(path, source))


def _prepare(
    options: Options,
    config: str | os.PathLike[str] | None,
    python: str | os.PathLike[str] | None,
    exclude: str | Iterable[str] | None,
) -> Check:
    patterns = [exclude] if isinstance(exclude, str) else exclude
    options = options._replace(
        config=None if config is None else os.fspath(config),
        python=None if python is None else os.fspath(python),
        exclude=None if patterns is None else tuple(patterns),
    )
    return Check(options)


def _findings(result: Result) -> list[Finding]:
    if result.errors:
        raise RuntimeError("\n".join(result.errors))
    return result.findings
