"""An audited call, as plain data."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from lint_rules.finding import Finding, Span

OK, UNKNOWN, NEEDS_FORK, FAILS = VERDICTS = "ok", "unknown", "needs-fork", "fails"  # worst last
Premises = Sequence[Sequence[str]]


class Verdict(NamedTuple):
    name: str
    reason: str = ""
    code: str = ""  # of the rule that reports it
    premises: Premises = ()

    @property
    def weight(self) -> int:
        return VERDICTS.index(self.name)


class AuditedCall(NamedTuple):
    span: Span
    call: str  # such as "pool.map(...)"
    by: str
    verdict: str
    reason: str
    code: str
    premises: Premises  # on which an `ok` rests

    def packed(self) -> Finding:
        """In the form that workers send, the cache keeps, and a notebook places in its cells."""
        span, call, by, verdict, reason, code, premises = self
        return Finding(code, verdict, reason, span, (), json.dumps(premises), None, by, call)

    @classmethod
    def unpacked(cls, packed: Finding) -> "AuditedCall":
        code, verdict, reason, span, *_ = packed
        return cls(
            span, packed.subject, packed.symbol, verdict, reason, code, json.loads(packed.advice)
        )
