"""The list of audited calls, as text or as JSON."""

import os
from collections import Counter
from collections.abc import Sequence

from lint_rules.output.formats import places
from lint_rules.output.formats.json import dump
from lint_rules.output.formats.summary import counted
from lint_rules.output.formats.terminal import printable, well_formed, width
from lint_rules.rules.audit.verdicts import AuditedCall
from lint_rules.workspace.settings.folders import shown


def as_text(calls: Sequence[AuditedCall]) -> str:
    rows = [list(map(printable, _columns(call))) for call in calls]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def line(row: list[str]) -> str:
        cells = (cell + " " * (most - width(cell)) for cell, most in zip(row, widths, strict=True))
        return "  ".join(cells).rstrip() + "\n"

    return "".join(map(line, rows))


def _columns(call: AuditedCall) -> tuple[str, ...]:
    path = shown(call.span.path)
    if path.lstrip().startswith("::"):  # GitHub Actions would obey the line
        path = os.path.join(os.curdir, path)
    reason = f"{call.reason} ({call.code})" if call.code else call.reason
    return f"{path}:{places.row(call.span)}", call.call, call.verdict, reason


def as_json(calls: Sequence[AuditedCall]) -> str:
    return dump(list(map(_fields, calls)))


def _fields(call: AuditedCall) -> dict[str, object]:
    span = call.span
    cell = {} if span.cell is None else {"cell": span.cell}
    return {
        "filename": well_formed(shown(span.path)),
        **cell,
        "location": {"row": span.row, "column": span.column},
        "call": well_formed(call.call),
        "by": call.by,
        "verdict": call.verdict,
        "reason": well_formed(call.reason) or None,
        "code": call.code or None,
    }


def summary(calls: Sequence[AuditedCall]) -> str:
    """Such as "3 calls: 1 ok, 1 needs fork, 1 unknown."."""
    tally = Counter(call.verdict for call in calls)
    singular = {"ok": "ok", "fails": "fails", "needs-fork": "needs fork", "unknown": "unknown"}
    plural = singular | {"fails": "fail", "needs-fork": "need fork"}
    told = (verdict for verdict in singular if tally[verdict])
    parts = [f"{tally[one]} {(singular if tally[one] == 1 else plural)[one]}" for one in told]
    return f"{counted(len(calls), 'call')}{': ' if parts else ''}{', '.join(parts)}."
