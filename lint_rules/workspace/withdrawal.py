"""Withdrawing the findings that the rest of a project answers, and wording those that it shows.

A file's own result rests on the file and on what it imports. This is asked after it, of the few
findings that are tentative, and has a cache of its own since it rests on every file.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from zlib import crc32

from lint_rules.finding import Finding
from lint_rules.rules.checking import FileResult
from lint_rules.semantic.files import stamp
from lint_rules.syntax.text import Source, Unreadable, read_source
from lint_rules.workspace.cache import Cache
from lint_rules.workspace.files.discovery import discover
from lint_rules.workspace.settings.finder import Settings, SettingsFinder
from lint_rules.workspace.settings.options import Options

Findings = dict[str, list[Finding]]  # by file
Texts = Mapping[str, bytes | str]
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "environment.yml")


def answered(
    tentative: Findings, files: Mapping[str, Settings], options: Options, texts: Texts
) -> dict[Finding, Finding]:
    """What becomes of each. One without a message is withdrawn."""
    projects: dict[tuple[Settings, tuple[str, ...]], Findings] = {}
    for path, findings in tentative.items():
        extent = extent_of(path, files[path], options)
        projects.setdefault((files[path], extent), {})[path] = findings
    revised: dict[Finding, Finding] = {}
    for (settings, extent), found in projects.items():
        cache = None
        if options.cache and not texts:
            cache = Cache(settings.project, f"{settings.fingerprint()} {extent}")
        for path, answers in _answered_in(extent, found, settings, cache, texts).items():
            revised.update(zip(found[path], answers, strict=True))
    return revised


def extent_of(path: str, settings: Settings, options: Options) -> tuple[str, ...]:
    """Where its users may be. The working folder, which stands in for a root, has no say."""
    if not (settings.environment.is_loose or options.isolated or options.config):
        return (settings.extent(path),)
    folder = os.path.dirname(path)
    while _is_package(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    try:
        beside = [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return ()
    return tuple(path for path in beside if path.endswith(".py") or _is_package(path))


def _is_package(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "__init__.py"))


def files_within(extent: tuple[str, ...]) -> list[str]:
    """Excluded files count too: they can still use the others."""
    return discover(filter(os.path.exists, extent), SettingsFinder(Options(isolated=True)), [])


def _answered_in(
    extent: tuple[str, ...], found: Findings, settings: Settings, cache: Cache | None, texts: Texts
) -> Findings:
    paths, listing = files_within(extent), "\0files\0"
    roots = dict.fromkeys([settings.project, *filter(os.path.isdir, extent[:1])])
    named = (os.path.join(root, name) for root in roots for name in _MANIFESTS)
    manifests = [] if settings.environment.is_loose else list(filter(os.path.isfile, named))
    names = f"{crc32(os.fsencode(' '.join(paths + manifests))):x}"
    if cache:
        cache.assume(listing, names)
        known = {path: result.findings for path in found if (result := cache.get(path))}
        if all(_places(known.get(path, [])) == _places(found[path]) for path in found):
            return known
    from lint_rules.rules.revising import revised
    from lint_rules.semantic.index import ProjectIndex
    from lint_rules.semantic.project import Project

    stamps = {path: stamp(path) for path in (*paths, *manifests, *found)} if cache else {}
    index = ProjectIndex([*paths, *found], texts, manifests)
    project = Project(settings.environment, overlay=overlay_of(texts))
    results = revised(found, project, index)
    if cache:
        cache.learn(project.dependencies, project.stamps)
        edges = {listing: {*paths, *manifests}, **{path: {listing} for path in found}}
        cache.learn(edges, {listing: names, **stamps})
        for path, findings in results.items():
            cache.put(path, stamps[path], FileResult(findings, []))
        cache.save()
    return results


def _places(findings: list[Finding]) -> list[object]:
    return [(finding.span, finding.identity) for finding in findings]


def overlay_of(texts: Texts) -> dict[str, Source]:
    overlay = {}
    for path, text in texts.items():
        with suppress(Unreadable):  # its own check reports that
            overlay[path] = read_source(path, text)
    return overlay
