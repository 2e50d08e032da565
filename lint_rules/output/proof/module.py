"""The whole module: its tests, and the helpers that they need."""

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from lint_rules.finding import Finding
from lint_rules.output.formats import places
from lint_rules.output.proof import SIGNATURE
from lint_rules.output.proof.names import Unprovable, literal
from lint_rules.output.proof.recipes import proof_of
from lint_rules.output.proof.templates import body
from lint_rules.rules.dispatch import Case
from lint_rules.syntax.text import Unreadable, read_bytes
from lint_rules.workspace.check import Check
from lint_rules.workspace.revisit import revisit

_HEAD = f'''\
{SIGNATURE} Each test fails while its finding holds, and passes once that is fixed.

These tests import the checked code and run its hooks, under a guard against accidents. Run them in
the folder in which lintwrap ran.
"""

# lintwrap: ignore-file[LW] these calls are meant to fail

from __future__ import annotations
'''
_MODULES = ("copy", "importlib", "pickle", "re", "sys", "types", "typing")  # that proofs may name


def render(check: Check, findings: list[Finding]) -> str:
    imports, helpers = _helpers()
    reserved = {*imports, *helpers}
    seen: Counter[str] = Counter()
    tests = []
    for finding, test in revisit(check, findings, lambda case: _test(case, reserved)):
        claim, code = test or _skipping("it is about a file, and nothing can be run")
        title = _title(finding, claim)
        seen[title] += 1
        if seen[title] > 1:
            title += f"_{seen[title]}"
        text = textwrap.indent(f"{_docstring(finding)}\n{code}", "    ")
        guard = f"@proof({_checksums(finding)})\n" if code.startswith("with") else ""
        tests.append(f"{guard}def {title}():\n{text}\n")
    if not tests:
        return _HEAD
    used = _closure(tests, helpers)
    lines = sorted({line for name, line in imports.items() if name in used}, key=_import_order)
    lines.insert(-1, "")  # before pytest
    definitions = (text for name, text in helpers.items() if name in used)
    return "\n\n".join(["\n".join([_HEAD, *lines, ""]), *definitions, *tests])


def _test(case: Case, reserved: set[str]) -> tuple[str, str]:
    if (proof := proof_of(case)) is None:
        return _skipping("no test can be written for this kind of finding")
    if proof.skips:
        return _skipping(proof.skips)
    try:
        return proof.claim, body(case, proof, reserved)
    except Unprovable as reason:
        return _skipping(str(reason))


def _skipping(reason: str) -> tuple[str, str]:
    return "is_sound", f"pytest.skip({literal(reason)})"


def _checksums(finding: Finding) -> str:
    """Of the files with a part in the finding, as code. While those stand, it is not fixed."""
    paths = {finding.span.path, *(step.span.path for step in finding.steps if step.span)}
    sums = []
    for path in sorted(paths):
        with suppress(Unreadable):
            sums.append(f"{literal(places.portable(path))}: {crc32(read_bytes(path))}")
    return f"{{{', '.join(sums)}}}"


def _title(finding: Finding, claim: str) -> str:
    name = finding.symbol.rpartition(".")[2]
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", name)
    return "_".join(["test", finding.code, *words, claim]).lower()


def _docstring(finding: Finding) -> str:
    text = f"{places.portable(finding.span.path)}:{places.row(finding.span)}: {finding.message}"
    escaped = text.encode("unicode_escape").decode().replace('"', r"\"").replace("##[", r"##\x5b")
    return f'"""{escaped}"""'


def _helpers() -> tuple[dict[str, str], dict[str, str]]:
    """The line that imports each name, and the text that defines each helper."""
    imports, helpers = {name: f"import {name}" for name in _MODULES}, {}
    for file in "guard.py", "helpers.py":
        text = Path(__file__).with_name(file).read_text(encoding="utf-8")
        lines = text.splitlines(keepends=True)
        for node in ast.parse(text).body[2:]:
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            code = "".join(lines[first - 1 : node.end_lineno])
            if not isinstance(node, ast.Import | ast.ImportFrom):
                helpers[getattr(node, "name", None) or re.split(r"\W", code)[0]] = code
            elif "lint_rules" not in code:
                imports |= dict.fromkeys((alias.name for alias in node.names), code.strip())
    return imports, helpers


def _closure(codes: Iterable[str], helpers: dict[str, str]) -> set[str]:
    used: set[str] = set()
    pending = list(codes)
    while pending:
        new = set(_names_in(pending.pop())) - used
        used |= new
        pending += (helpers[name] for name in new if name in helpers)
    return used


def _names_in(code: str) -> Iterator[str]:
    return (node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))


def _import_order(line: str) -> tuple[bool, bool, str]:
    return "pytest" in line, line.startswith("from"), line
