"""Results from earlier runs, each kept for as long as nothing that it depended on changes.

The cache is a graph. A node has a line with a key, its stamp and, for a checked file, the result,
and another with the numbers of the nodes that it depended on. A run only appends, so a result
always leads to the stamps that held when it was reached. Lines are parsed on demand, so a small run
pays little for a large cache.
"""

import json
import time
from collections.abc import Mapping, Set
from functools import cache
from typing import Any, NamedTuple

from lint_rules.finding import Edit, Finding, Fix, Premise, Span, Step
from lint_rules.rules.checking import FileResult
from lint_rules.semantic.files import Disk, stamp, text_key
from lint_rules.semantic.graph import leading_to, reachable
from lint_rules.workspace.cache_file import CacheFile

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 50  # file times advance at least this often ...
_COARSE_TICK = 2 * _SECOND  # ... unless they are whole seconds
_SLACK = 1000  # nodes that may pile up in a small cache before it is swept
_TEXT = text_key("")  # a file's text has the stamp of the file
_decode = json.JSONDecoder().raw_decode
encode = json.JSONEncoder(separators=(",", ":")).encode


class _Node(NamedTuple):
    key: str
    stamp: str | None  # None matches nothing: what was read is not known for sure
    result: Any


_RETIRED = encode(_Node("", "", None)).encode()  # no result leads to it, and it never changes


class Cache:
    """Make it before any file is stamped or read. `fingerprint` stands for the settings."""

    def __init__(self, root: str, fingerprint: str) -> None:
        self._started = time.time_ns()
        self._file = CacheFile(root, fingerprint)
        *lines, last = self._file.read() or [b"[{},0]"]
        self._nodes, self._edges = lines[: len(lines) // 2], lines[len(lines) // 2 :]
        self._index: dict[str, int]  # the number of each file's latest result
        self._live: int  # about how many nodes are still needed
        self._index, self._live = json.loads(last)

        self._disk = Disk()
        self._now: dict[str, str] = {}  # the present stamps
        self._seen: dict[int, Any] = {}  # the nodes that have been compared with those
        self._outdated: set[int] = set()
        self._has_retired = False

        self._results: dict[str, FileResult] = {}
        self._dependencies: dict[str, set[str]] = {}
        self._stamps: dict[str, str | None] = {}

    def assume(self, key: str, current: str) -> None:
        """Gives the stamp of a key that is no file, and no question to a folder."""
        self._now[key] = current

    def expect(self, count: int) -> None:
        """If most results are wanted, compares all stamps, and reads edges only if one differs."""
        if 2 * count < len(self._index):
            return
        self._seen = dict(enumerate(json.loads(b"[%s]" % b",".join(self._nodes))))
        changed = [
            number for number, (key, seen, _) in self._seen.items() if seen != self._stamp(key)
        ]
        if changed:
            self._outdated = leading_to(changed, enumerate(map(_parsed, self._edges)))
            kept = (item for item in self._index.items() if item[1] not in self._outdated)
            self._index, self._has_retired = dict(kept), True
            for number in changed:
                self._nodes[number] = _RETIRED

    def get(self, path: str) -> FileResult | None:
        number = self._index.get(path)
        if number is None or not self._holds(number):
            return None
        _, _, (findings, gave_up) = self._seen[number]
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
        if not (self._results or self._has_retired):
            return
        keys = reachable(self._results, lambda key: self._dependencies.get(key, ()))
        live = max(self._live, len(keys))
        if len(self._nodes) + len(keys) > 2 * live + _SLACK:
            self._sweep()
            live = len(self._nodes) + len(keys)
        self._append(keys)
        self._file.write([*self._nodes, *self._edges, encode([self._index, live]).encode()])

    def _stamp(self, key: str) -> str:
        if (key := key.removesuffix(_TEXT)) not in self._now:
            self._now[key] = stamp(key, self._disk)
        return self._now[key]

    def _holds(self, start: int) -> bool:
        """Whether every stamp that a node leads to is current. No node is looked at twice."""
        if start in self._seen:
            return start not in self._outdated
        pending, changed, current = [start], [], {}
        for number in pending:  # which grows
            if number in self._outdated:
                changed.append(number)
            elif number not in self._seen:
                key, seen, _ = self._seen[number] = _parsed(self._nodes[number])
                if seen == self._stamp(key):
                    current[number] = _parsed(self._edges[number])
                    pending += current[number]
                else:
                    changed.append(number)
        if changed:
            self._outdated |= leading_to(changed, current.items())
        return start not in self._outdated

    def _sweep(self) -> None:
        """Drops the nodes that no current result leads to."""
        older = (item for item in self._index.items() if item[0] not in self._results)
        index = {path: number for path, number in older if self._holds(number)}
        edges = cache(lambda number: _parsed(self._edges[number]))
        numbers = {old: new for new, old in enumerate(reachable(index.values(), edges))}
        self._nodes = [self._nodes[old] for old in numbers]
        self._edges = [encode([numbers[to] for to in edges(old)]).encode() for old in numbers]
        self._index = {path: numbers[old] for path, old in index.items()}

    def _append(self, keys: set[str]) -> None:
        numbers = {key: number for number, key in enumerate(keys, len(self._nodes))}
        now = time.time_ns()
        for key in numbers:
            seen = self._stamps.get(key)
            edges = [numbers[other] for other in self._dependencies.get(key, ())]
            trusted = seen if seen is None or is_settled(seen, self._started, now) else None
            self._nodes.append(encode(_Node(key, trusted, self._results.get(key))).encode())
            self._edges.append(encode(edges).encode())
        self._index |= {path: numbers[path] for path in self._results}


def _parsed(line: bytes) -> Any:
    return _decode(line.decode())[0]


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
