"""Getting each result the cheapest way: from the cache, in this process, or from workers."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress

from lint_rules.finding import UNREADABLE
from lint_rules.workspace.checker import Examine, Task
from lint_rules.workspace.settings.finder import Settings
from lint_rules.workspace.settings.options import Options
from lint_rules.workspace.workspace import Outcome, Trace, Workspace

_BYTES_PER_PROCESS = 500_000  # checking less takes about as long as starting one

Advance = Callable[[int], None]
Progress = Callable[[int], AbstractContextManager[Advance]]  # given the number of files


def task_for(
    path: str, settings: Settings, options: Options, examine: Examine | None = None
) -> Task:
    if examine:
        return Task(path, settings.environment, frozenset([UNREADABLE]), examine=examine)
    return Task(path, settings.environment, *settings.codes_for(path), options.comments)


def check_files(
    files: Mapping[str, Settings],
    options: Options,
    progress: Progress | None,
    examine: Examine | None = None,
) -> list[Outcome]:
    caches = {}
    if options.cache:
        from lint_rules.workspace.cache import Cache

        purpose = f" {examine.__name__}" if examine else ""
        for settings, count in Counter(files.values()).items():
            caches[settings] = Cache(settings.project, settings.fingerprint() + purpose)
            caches[settings].expect(count)
    known, tasks = [], []
    for path, settings in files.items():
        if caches and (result := caches[settings].get(path)):
            known.append(Outcome(path, result))
        else:
            tasks.append(task_for(path, settings, options, examine))

    with progress(len(tasks)) if progress and tasks else nullcontext(lambda count: None) as advance:
        outcomes, traces = _run(tasks, options, advance)

    for path, result, stamp, _ in outcomes:
        if caches and stamp is not None:
            caches[files[path]].put(path, stamp, result)
    for settings, cache in caches.items():
        for trace in traces:
            if trace.environment == settings.environment:
                cache.learn(trace.dependencies, trace.stamps)
        cache.save()
    return known + outcomes


def _run(
    tasks: list[Task], options: Options, advance: Advance
) -> tuple[list[Outcome], list[Trace]]:
    outcomes, traces = [], []
    if (size := _processes_worth_starting(tasks, options.jobs or _cores())) > 1:
        from lint_rules.workspace.pool import Pool

        pool = Pool(tasks, size, advance, tracing=options.cache)
        tasks = pool.run()
        outcomes, traces = pool.outcomes, pool.traces
    workspace = Workspace(watching=False)
    for task in tasks:
        outcomes.append(workspace.check(task))
        advance(1)
    return outcomes, traces + workspace.traces()


def _processes_worth_starting(tasks: list[Task], limit: int) -> int:
    limit = min(limit, len(tasks), 60)  # Windows can wait on no more
    size = 0
    for task in tasks:
        if size >= limit * _BYTES_PER_PROCESS:
            break
        with suppress(OSError):
            size += os.path.getsize(task.path)
    return min(limit, size // _BYTES_PER_PROCESS)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
