"""SARIF 2.1.0, with each finding's steps as a code flow."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from lint_rules import __version__
from lint_rules.finding import Finding, Span
from lint_rules.output.formats import places
from lint_rules.output.formats.fingerprints import fingerprinted
from lint_rules.output.formats.json import dump
from lint_rules.output.formats.terminal import well_formed
from lint_rules.rules.catalogue import RULES
from lint_rules.workspace.settings.folders import repository_of

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def render(findings: Sequence[Finding]) -> str:
    codes = sorted({finding.code for finding in findings} & RULES.keys())
    driver = {"name": "lintwrap", "version": __version__, "rules": list(map(_rule, codes))}
    results = [_result(*pair) for pair in fingerprinted(findings, _root())]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _root() -> str | None:
    """Code scanning takes paths from the repository's root, wherever the command runs."""
    return repository_of(os.getcwd())


def _rule(code: str) -> dict[str, object]:
    rule = RULES[code]
    return {
        "id": code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"enabled": rule.default, "level": _level(code)},
    }


def _level(code: str) -> str:
    """The rules that are off by default report code that works today."""
    return "warning" if code in RULES and not RULES[code].default else "error"


def _result(finding: Finding, fingerprint: str) -> dict[str, object]:
    text = f"{finding.message}\nfix: {finding.advice}" if finding.advice else finding.message
    result: dict[str, object] = {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": _message(places.with_cell(text, finding.span)),
        "locations": [{"physicalLocation": _place(finding.span)}],
        "partialFingerprints": {
            "lintwrap/v1": fingerprint,
            "primaryLocationLineHash": f"{fingerprint[:16]}:1",  # the only one that GitHub reads
        },
    }
    if finding.steps:
        # Viewers need a place for every step, so one that has none stands at the finding.
        flow = [_step(step.message, step.span or finding.span) for step in finding.steps]
        result["codeFlows"] = [{"threadFlows": [{"locations": flow}]}]
    return result


def _step(text: str, span: Span) -> dict[str, object]:
    message = _message(places.with_cell(text, span))
    return {"location": {"message": message, "physicalLocation": _place(span)}}


def _message(text: str) -> dict[str, str]:
    """In a message, SARIF reads `{0}` as a placeholder and `[text](target)` as a link."""
    text = well_formed(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}


def _place(span: Span) -> dict[str, object]:
    path = places.portable(span.path, _root())
    span = places.in_file(span)
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    return {
        "artifactLocation": {"uri": uri},
        "region": {
            "startLine": span.row,
            "startColumn": span.column,
            "endLine": span.end_row,
            "endColumn": span.end_column,
        },
    }
