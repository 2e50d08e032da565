"""One program before both judges."""

import contextlib
import importlib.util
import inspect
import itertools
import linecache
import sys
from pathlib import Path
from typing import NamedTuple

from lint_rules.rules.checking import check_source
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.syntax.text import read_source

FAMILIES = {
    path.stem: importlib.import_module(f".{path.stem}", __package__)
    for path in sorted(Path(__file__).parent.glob("*.py"))
    if "\ndef judge(" in path.read_text(encoding="utf-8")
}
SERIAL = itertools.count()


class Trial(NamedTuple):
    text: str
    broken: dict[str, bool]  # by CPython, for each rule that it could judge
    reported: frozenset[str]  # by lintwrap

    @property
    def disagreements(self):
        return [
            f"{code} {'missed' if broken else 'false alarm'}"
            for code, broken in self.broken.items()
            if broken != (code in self.reported)
        ]


def hold_trial(family, dice, folder):
    text = family.write(dice)
    path = folder / f"generated_{next(SERIAL)}.py"
    path.write_text(text)
    try:
        broken = ask_cpython(family, path)
        return Trial(text, broken, ask_lintwrap(path, frozenset(broken)))
    finally:
        path.unlink()


def ask_cpython(family, path):
    module = importlib.util.module_from_spec(
        importlib.util.spec_from_file_location(path.stem, path)
    )
    sys.modules[path.stem] = module  # where pickle and inspect look for it
    try:
        code = compile(path.read_text(), path, "exec")
        try:
            exec(code, vars(module))
        except (TypeError, ValueError):  # no such class can exist: its bases or its slots conflict
            return {}
        with shallow_stack():
            return family.judge(module)
    finally:
        del sys.modules[path.stem]
        linecache.cache.pop(str(path), None)


@contextlib.contextmanager
def shallow_stack():
    """Make endless recursion end soon. Under a high limit it would overflow the C stack first."""
    limit, depth, frame = sys.getrecursionlimit(), 0, inspect.currentframe()
    while frame:
        depth, frame = depth + 1, frame.f_back
    sys.setrecursionlimit(depth + 200)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def ask_lintwrap(path, codes):
    verdict = check_source(Project(Environment()), read_source(str(path)), codes)
    return frozenset(finding.code for finding in verdict.findings if finding.message)
