"""Results from earlier runs, each kept for as long as nothing that it depended on changes.

The cache is a graph with one node a line: a key, its stamp, the lines that it depended on and, for
a checked file, the result. A run only appends, so a result always leads to the stamps that held
when it was reached. Lines are parsed on demand, so a small run pays little for a large cache.
"""

import json
import time
from collections.abc import Mapping, Set
from typing import Any, NamedTuple

from lint_rules.finding import Edit, Finding, Fix, Premise, Span, Step
from lint_rules.rules.checking import FileResult
from lint_rules.semantic.files import Disk, stamp
from lint_rules.semantic.graph import leading_to, reachable
from lint_rules.workspace.cache_file import CacheFile

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 50  # file times advance at least this often ...
_COARSE_TICK = 2 * _SECOND  # ... unless they are whole seconds
_SLACK = 1000  # lines that may pile up in a small cache before it is swept
_decode = json.JSONDecoder().raw_decode
encode = json.JSONEncoder(separators=(",", ":")).encode


class _Node(NamedTuple):
    key: str
    stamp: str | None  # None matches nothing: what was read is not known for sure
    edges: list[int]
    result: Any


class Cache:
    """Make it before any file is stamped or read. `fingerprint` stands for the settings."""

    def __init__(self, root: str, fingerprint: str) -> None:
        self._started = time.time_ns()
        self._file = CacheFile(root, fingerprint)
        self._lines = self._file.read()
        self._index: dict[str, int]  # the line of each file's latest result
        self._live: int  # about how many lines are still needed
        self._index, self._live = json.loads(self._lines.pop()) if self._lines else ({}, 0)

        self._disk = Disk()
        self._assumed: dict[str, str] = {}
        self._nodes: dict[int, _Node] = {}
        self._outdated: set[int] = set()

        self._results: dict[str, FileResult] = {}
        self._dependencies: dict[str, set[str]] = {}
        self._stamps: dict[str, str | None] = {}

    def assume(self, key: str, current: str) -> None:
        """Gives the stamp of a key that is no file, and no question to a folder."""
        self._assumed[key] = current

    def get(self, path: str) -> FileResult | None:
        line = self._index.get(path)
        if line is None or not self._holds(line):
            return None
        findings, gave_up = self._nodes[line].result
        return FileResult(findings and list(map(_finding, findings)), gave_up)

    def put(self, path: str, own_stamp: str, result: FileResult) -> None:
        """`own_stamp` was taken before the file was read. Its dependencies go to `learn`."""
        self._results[path] = result
        self.learn({}, {path: own_stamp})

    def learn(self, dependencies: Mapping[str, Set[str]], stamps: Mapping[str, str]) -> None:
        """Merges what one worker consulted. A key that was seen in two states matches neither."""
        for key, consulted in dependencies.items():
            self._dependencies.setdefault(key, set()).update(consulted)
        for key, seen in stamps.items():
            if self._stamps.setdefault(key, seen) != seen:
                self._stamps[key] = None

    def save(self) -> None:
        """Call it once, last."""
        if not self._results:
            return
        keys = reachable(self._results, lambda key: self._dependencies.get(key, ()))
        live = max(self._live, len(keys))
        if len(self._lines) + len(keys) > 2 * live + _SLACK:
            self._sweep()
            live = len(self._lines) + len(keys)
        self._append(keys)
        self._file.write([*self._lines, encode([self._index, live]).encode()])

    def _holds(self, start: int) -> bool:
        """Whether every stamp that a line leads to is current. No line is looked at twice."""
        pending, changed, current = [start], [], []
        for line in pending:  # which grows
            if line in self._outdated:
                changed.append(line)
            elif line not in self._nodes:
                node = self._nodes[line] = _Node._make(_decode(self._lines[line].decode())[0])
                if node.stamp == (self._assumed.get(node.key) or stamp(node.key, self._disk)):
                    current.append(line)
                    pending += node.edges
                else:
                    changed.append(line)
        if changed:
            graph = ((line, self._nodes[line].edges) for line in current)
            self._outdated |= leading_to(changed, graph)
        return start not in self._outdated

    def _sweep(self) -> None:
        """Drops the lines that no current result leads to."""
        older = (item for item in self._index.items() if item[0] not in self._results)
        index = {path: line for path, line in older if self._holds(line)}
        kept = reachable(index.values(), lambda line: self._nodes[line].edges)
        numbers = {line: number for number, line in enumerate(kept)}
        nodes = (self._nodes[line] for line in numbers)
        renumbered = (node._replace(edges=[numbers[to] for to in node.edges]) for node in nodes)
        self._lines = [encode(node).encode() for node in renumbered]
        self._index = {path: numbers[line] for path, line in index.items()}

    def _append(self, keys: set[str]) -> None:
        numbers = {key: number for number, key in enumerate(keys, len(self._lines))}
        now = time.time_ns()
        for key in numbers:
            seen = self._stamps.get(key)
            edges = [numbers[other] for other in self._dependencies.get(key, ())]
            trusted = seen if seen is None or is_settled(seen, self._started, now) else None
            node = _Node(key, trusted, edges, self._results.get(key))
            self._lines.append(encode(node).encode())
        self._index |= {path: numbers[path] for path in self._results}


def is_settled(seen: str, started: int, now: int) -> bool:
    """False for a file so new that another edit, in the same tick, could keep its stamp."""
    *times, _size = seen.split(" ")
    for written in map(int, filter(str.isdecimal, times)):
        tick = _FINE_TICK if written % _SECOND else _COARSE_TICK
        if started - tick <= written <= now + tick:
            return False
    return True


def _finding(fields: list[Any]) -> Finding:
    """A finding from the nested lists that JSON makes of it."""
    raw: Any = Finding(*fields)
    steps = tuple(Step(message, span and Span(*span), hop) for message, span, hop in raw.steps)
    fix = raw.fix and Fix(*raw.fix)
    if fix:
        edits = tuple(Edit(action, Span(*span), code) for action, span, code in fix.edits)
        fix = fix._replace(edits=edits, premises=tuple(map(Premise._make, fix.premises)))
    span, excerpt = Span(*raw.span), tuple(raw.excerpt)
    return Finding(*fields)._replace(span=span, steps=steps, fix=fix, excerpt=excerpt)
