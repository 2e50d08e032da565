"""LW411, LW414 and LW601: a value, the ways by which it travels, and the sink that it meets.

    python -m tests.generated.journeys --seed 7 --count 2000 --show 3

A program has up to three files: `main` imports from `near`, and `near` from `far`.
"""

import argparse
import importlib
import multiprocessing
import random
import re
import sys
import tempfile
import warnings
from collections import Counter
from itertools import count
from multiprocessing import context
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from lint_rules import check_paths

from .observing import error_of
from .tasks import Spawning
from .writing import Dice, block, define, klass, lines

HEAD = """\
import collections, concurrent.futures, copy, dataclasses, functools, hashlib, io, math
import multiprocessing, operator, os, pickle, queue, re, sqlite3, struct, sys, threading, types
import weakref
"""
SHARED = (
    define("work(*given, **named)", "return 1"),
    define("rows()", "yield 1"),
    define("closure()", define("inner(*given)", "return 1"), "return inner"),
    klass("Plain", [], define("method(self, *given)", "return 1")),
)
VALUES = (
    *("lambda: 1", "closure()", "threading.Lock()", "threading.RLock()", "threading.Event()"),
    *("queue.Queue()", "rows()", "(n for n in (1, 2))", "{1: 2}.keys()", "math", "sys.stdin"),
    *("sqlite3.connect(':memory:')", "hashlib.md5()", "struct.Struct('i')", "weakref.ref(work)"),
    *("types.MappingProxyType({})", "memoryview(b'')", "collections.defaultdict(lambda: 1)"),
    *("collections.namedtuple('Hidden', 'a')(1)", "threading.local()", "os.environ"),
    *("re.match('a', 'a')", "functools.lru_cache()(Plain().method)", "weakref.WeakSet()"),
    # What every pickler takes:
    *("1", "'text'", "work", "Plain", "Plain()", "Plain().method", "re.compile('a')", "math.sin"),
    *("io.StringIO()", "list(rows())", "collections.defaultdict(list)", "operator.itemgetter(0)"),
    *("functools.partial(work, 1)", "sorted([2, 1], key=lambda n: n)", "list({1: 2}.keys())"),
)


class Way(NamedTuple):
    """`{value}` is what it takes, and `{n}` makes its names its own."""

    gives: str
    statements: str = ""
    definitions: str = ""


def holder(*members, store="self.part = part"):
    return klass("Holder{n}", [], define("__init__(self, part=None)", store), *members)


SETTER = define("put(self, part)", "self.part = part")
CLEARER = define("close(self)", "self.part = None")
DROPPER = define(
    "__getstate__(self)", "return {{k: v for k, v in vars(self).items() if k != 'part'}}"
)
MADE = "made{n} = Holder{n}({value})"
RECORD = lines("@dataclasses.dataclass", klass("Record{n}", [], "part: object", "size: int = 1"))
WAYS = (
    Way("name{n}", "name{n} = {value}"),
    Way("name{n}", lines("name{n} = {value}", "name{n} = 1")),
    Way("name{n}", "name{n}, other{n} = {value}, 1"),
    Way("other{n}", "name{n}, other{n} = {value}, 1"),
    Way("[1, {value}]"),
    Way("{{'key': ({value},)}}"),
    Way("dict(key={value})"),
    Way("functools.partial(work, key={value})"),
    Way("types.SimpleNamespace(part={value})"),
    Way("items{n}", lines("items{n} = []", "items{n}.append({value})")),
    Way("items{n}", lines("items{n} = [1, {value}]", "items{n}.pop()")),
    Way("table{n}", lines("table{n} = {{'a': 1}}", "table{n}['b'] = {value}")),
    Way("table{n}", lines("table{n} = {{'a': {value}}}", "table{n}['a'] = 1")),
    Way("table{n}", lines("table{n} = {{'a': {value}}}", "del table{n}['a']")),
    Way("table{n}['a']", "table{n} = {{'a': {value}, 'b': 1}}"),
    Way("table{n}['b']", "table{n} = {{'a': {value}, 'b': 1}}"),
    Way("same{n}({value})", "", define("same{n}(part)", "return part")),
    Way("last{n}({value}, 1)", "", define("last{n}(first, second)", "return second")),
    Way("boxed{n}(part={value})", "", define("boxed{n}(**options)", "return [options]")),
    *(
        Way(
            f"pick{{n}}({{value}}, {flag})",
            "",
            define("pick{n}(part, keeps)", block("if keeps", "return part"), "return 1"),
        )
        for flag in (True, False)
    ),
    Way("Holder{n}({value})", "", holder()),
    Way("Holder{n}({value})", "", holder(CLEARER)),
    Way("Holder{n}({value})", "", holder(store="self.kind = type(part).__name__")),
    Way("Holder{n}({value})", "", holder(store="self.parts = {{'main': part}}")),
    Way("Holder{n}({value})", "", holder(DROPPER)),
    Way("Holder{n}({value}).part", "", holder()),
    Way("Holder{n}({value}).put", "", holder(SETTER)),
    Way(
        "Sub{n}({value})",
        "",
        lines(
            holder(),
            klass(
                "Sub{n}", ["Holder{n}"], define("__init__(self, part)", "super().__init__(part)")
            ),
        ),
    ),
    Way("Record{n}({value})", "", RECORD),
    Way("Record{n}(size=2, part={value})", "", RECORD),
    Way("made{n}", lines(MADE, "made{n}.part = None"), holder()),
    Way("made{n}", lines(MADE, "del made{n}.part"), holder()),
    Way("made{n}", lines(MADE, "made{n}.close()"), holder(CLEARER)),
    Way("made{n}", lines(MADE, "alias{n} = made{n}", "alias{n}.close()"), holder(CLEARER)),
    Way(
        "made{n}",
        lines(MADE, "strip{n}(made{n})"),
        lines(holder(), define("strip{n}(held)", "held.part = None")),
    ),
    Way("box{n}", lines(MADE, "box{n} = [made{n}]", "made{n}.close()"), holder(CLEARER)),
    Way("made{n}", lines("made{n} = Holder{n}()", "made{n}.extra = {value}"), holder()),
    Way("made{n}", lines("made{n} = Holder{n}()", "made{n}.put({value})"), holder(SETTER, CLEARER)),
    Way(
        "made{n}",
        lines("made{n} = Holder{n}()", "made{n}.put({value})", "made{n}.put(1)"),
        holder(SETTER),
    ),
    Way(
        "made{n}",
        lines("made{n} = Holder{n}()", "made{n}.add({value})"),
        holder(define("add(self, part)", "self.parts.append(part)"), store="self.parts = []"),
    ),
)
# These hold the value's own code, so one of them can only come first.
SOURCES = (
    *[Way("({value})")] * 8,
    Way("make{n}()", "", define("make{n}()", "return {value}")),
    Way("made_by_default{n}()", "", define("made_by_default{n}(part={value})", "return part")),
    Way("CONSTANT{n}", "", "CONSTANT{n} = {value}"),
    Way("Holder{n}()", "", holder(store="self.part = {value}")),
    Way("Holder{n}()", "", holder(DROPPER, store="self.part = {value}")),
    *(
        Way(
            f"Holder{{n}}({flag})",
            "",
            holder(store=lines("self.part = None", block("if part", "self.part = {value}"))),
        )
        for flag in (True, False)
    ),
    *(
        Way(
            "made{n}",
            lines("made{n} = Holder{n}()", used),
            holder(define("start(self)", block("if self.part is None", "self.part = {value}"))),
        )
        for used in ("made{n}.start()", "")
    ),
    Way(
        "Record{n}()",
        "",
        lines(
            "@dataclasses.dataclass",
            klass(
                "Record{n}", [], "part: object = dataclasses.field(default_factory=lambda: {value})"
            ),
        ),
    ),
)
FORK = 'multiprocessing.get_context("fork")'
SINKS = (
    *["pickle.dumps({value})"] * 2,
    *["copy.deepcopy({value})"] * 2,
    "copy.copy([{value}])",
    "pickle.dump({value}, io.BytesIO())",
    "pickle.Pickler(io.BytesIO()).dump({value})",
    block(f"with {FORK}.Pool(1) as pool", "pool.apply(work, ({value},))"),
    block(f"with {FORK}.Pool(1) as pool", "pool.map(work, [{value}])"),
    block("with concurrent.futures.ThreadPoolExecutor(1) as pool", "pool.submit(work, {value})"),
    lines("ours, theirs = multiprocessing.Pipe()", "ours.send({value})"),
    lines("outbox = multiprocessing.SimpleQueue()", "outbox.put({value})"),
    lines("outbox = queue.SimpleQueue()", "outbox.put({value})"),
    *(
        lines(
            f"child = {starter}.Process(target=work, args=({{value}},))",
            "child.start()",
            "child.join()",
        )
        for starter in ("multiprocessing", FORK)
    ),
)
# `{body}` sends `given`, and `{value}` is what the caller has.
HELPERS = (
    Way("send{n}({value})", "", define("send{n}(given)", "{body}")),
    Way("send{n}(1, given={value})", "", define("send{n}(size, given=None)", "{body}")),
    Way("send{n}({value}, 1)", "", define("send{n}(unsent, given)", "{body}")),
    Way(
        "Sender{n}().send({value})",
        "",
        klass("Sender{n}", [], define("send(self, given)", "{body}")),
    ),
    Way(
        "Sender{n}({value})", "", klass("Sender{n}", [], define("__init__(self, given)", "{body}"))
    ),
    *(
        Way(
            f"send{{n}}({{value}}, {jobs})",
            "",
            define("send{n}(given, jobs)", block("if jobs == 1", "return"), "{body}"),
        )
        for jobs in (1, 4)
    ),
    Way(
        "send{n}({value})",
        "",
        define("send{n}(given)", block("try", "{body}"), block("except Exception", "pass")),
    ),
)


def filled(template, **parts):
    """A part of several lines keeps the indentation of its place."""
    body = parts.pop("body", "")
    text = template.format(**parts, body="{body}")
    indent = next(
        (line[: line.index("{body}")] for line in text.splitlines() if "{body}" in line), ""
    )
    return text.replace("{body}", body.replace("\n", f"\n{indent}"))


class Grammar(NamedTuple):
    values: tuple[str, ...] = VALUES
    ways: tuple[Way, ...] = WAYS
    sinks: tuple[str, ...] = SINKS
    helpers: tuple[Way, ...] = HELPERS
    shared: tuple[str, ...] = SHARED
    steps: tuple[int, ...] = (0, 1, 1, 2)  # how many ways a value may take


def write(dice, grammar):
    """The code of each file, by its name."""
    files = {"far": [*grammar.shared], "near": [], "main": []}
    is_spread, numbers = dice.one_in(2), count()
    value, statements = dice.pick(*grammar.values), []
    for way in (
        dice.pick(*SOURCES),
        *(dice.pick(*grammar.ways) for _ in range(dice.pick(*grammar.steps))),
    ):
        parts = {"value": value, "n": next(numbers)}
        files[dice.pick(*files)].append(filled(way.definitions, **parts))
        statements.append(filled(way.statements, **parts))
        value = filled(way.gives, **parts)
    call = dice.pick(*grammar.sinks)
    for home in dice.pick(
        (), (), ("main",), ("near",), ("far",), ("far", "near"), ("near", "main")
    ):
        helper, number = dice.pick(*grammar.helpers), next(numbers)
        files[home].append(filled(helper.definitions, n=number, body=filled(call, value="given")))
        call = helper.gives.replace("{n}", str(number))
    files["main"].append(define("run()", *filter(None, statements), filled(call, value=value)))
    if not is_spread:
        return {"main": HEAD + "\n".join(part for parts in files.values() for part in parts)}
    texts, known = {}, []
    for name, parts in files.items():
        imports = "".join(f"from {home} import {word}\n" for home, word in known)
        texts[name] = HEAD + imports + "\n".join(parts)
        known += ((name, word) for word in defined_in("\n".join(parts)))
    return texts


def defined_in(text):
    return re.findall(r"(?m)^(?:def |class |(?=CONSTANT))(\w+)", text)


def fails(folder):
    spawn = multiprocessing.get_context("spawn")
    with (
        mock.patch.object(sys, "path", [str(folder), *sys.path]),
        mock.patch.object(sys, "stdin", sys.__stdin__),
        mock.patch.object(context._default_context, "_actual_context", spawn),
        mock.patch.object(context.SpawnProcess, "_Popen", staticmethod(Spawning)),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            importlib.invalidate_caches()
            return bool(error_of(importlib.import_module("main").run))
        finally:
            for name in "main", "near", "far":
                sys.modules.pop(name, None)


def written(seed, programs, root, grammar):
    """Each program's folder, and its files."""
    dice = Dice(random.Random(f"{seed} journeys").randrange)
    for number in range(programs):
        (folder := root / str(number)).mkdir()
        files = write(dice, grammar)
        for name, text in files.items():
            (folder / f"{name}.py").write_text(text + "\n")
        yield folder, files


def outcomes(seed, programs, root):
    """For each program: "found", "missed", "false alarm" or "healthy", and its files."""
    for folder, files in written(seed, programs, root, Grammar()):
        is_flagged = any(found.severity == "error" for found in check_paths(folder, isolated=True))
        verdicts = ("healthy", "false alarm") if not fails(folder) else ("missed", "found")
        yield verdicts[is_flagged], files


def main(outcomes, mistakes, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--show", type=int, default=0, help="programs for each kind of mistake")
    options, tally = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for verdict, files in outcomes(options.seed, options.count, Path(scratch)):
            tally[verdict] += 1
            if verdict in mistakes and tally[verdict] <= options.show:
                print(f"==== {verdict}")
                for name, text in files.items():
                    print(f"# {name}.py\n{text.removeprefix(HEAD)}")
    print(dict(tally))


if __name__ == "__main__":
    main(outcomes, ("missed", "false alarm"), __doc__)
