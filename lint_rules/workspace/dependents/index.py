"""The mentions of all the files around the named ones, kept in the cache until a file changes."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from functools import cache

from lint_rules.models.sink_models import DeclaredSink, sink_table
from lint_rules.semantic.files import stamp
from lint_rules.syntax.notebook import read_code
from lint_rules.syntax.text import Unreadable
from lint_rules.workspace.cache import encode, is_settled
from lint_rules.workspace.cache_file import CacheFile
from lint_rules.workspace.dependents.graph import Graph, Mentions
from lint_rules.workspace.dependents.mentions import mentions_in
from lint_rules.workspace.settings.finder import Settings
from lint_rules.workspace.settings.folders import repository_of
from lint_rules.workspace.settings.options import Options
from lint_rules.workspace.withdrawal import Texts, extent_of, files_within


def dependents_of(files: Mapping[str, Settings], options: Options, texts: Texts) -> list[str]:
    """Excluded ones too. They follow from what the files hold now, and never from the cache."""
    found: set[str] = set()
    for extent, paths, named in _neighbourhoods(files, options):
        if paths - files.keys():
            projects = [files[path] for path in named]
            sinks = dict.fromkeys(sink for one in projects for sink in one.environment.sinks)
            file = CacheFile(projects[0].project, f"{extent} {sinks}") if options.cache else None
            index = _index({*paths, *named}, tuple(sinks), file, texts)
            found |= Graph(index).dependents(named)
    real = set(map(os.path.realpath, files)) if found else ()
    return sorted(path for path in found if os.path.realpath(path) not in real)


def _neighbourhoods(
    files: Mapping[str, Settings], options: Options
) -> Iterator[tuple[tuple[str, ...], set[str], list[str]]]:
    """Where users may be, all the files there, and the named ones among them.

    That is the repository, as its projects may use each other, unless git ignores the named file.
    """
    listing = cache(lambda extent: set(files_within(extent)))
    repository = cache(repository_of)
    named: dict[tuple[str, ...], list[str]] = {}
    for path, settings in files.items():
        top = repository(os.path.dirname(path))
        extent = (top,) if top and path in listing((top,)) else extent_of(path, settings, options)
        named.setdefault(extent, []).append(path)
    return ((extent, listing(extent), paths) for extent, paths in named.items())


def _index(
    paths: set[str], sinks: tuple[DeclaredSink, ...], file: CacheFile | None, texts: Texts
) -> dict[str, Mentions]:
    started, stored = time.time_ns(), file.read() if file else []
    records = json.loads(b"[%s]" % b",".join(stored))
    known = {path: (line, *rest) for line, (path, *rest) in zip(stored, records, strict=True)}
    index, lines = {}, []
    for path in sorted(paths):
        now = None if path in texts else stamp(path)
        line, seen, fields = known.get(path, (b"", None, ()))
        if now and now == seen:
            index[path] = Mentions._make(fields)
            lines.append(line)
            continue
        try:
            index[path] = mentions_in(read_code(path, texts.get(path)), sink_table(sinks))
        except Unreadable:  # which may pass, so it is not kept
            index[path] = Mentions.of(())
            continue
        if file and now and is_settled(now, started, time.time_ns()):
            lines.append(encode([path, now, index[path]]).encode())
    if file and lines != stored:
        file.write(lines)
    return index
