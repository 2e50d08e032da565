"""How closely a finding fits a traceback."""

import re
from enum import IntEnum

from lint_rules.finding import Finding, Span
from lint_rules.output.explain import clues
from lint_rules.output.explain.leads import Leads
from lint_rules.output.explain.traceback import Error, Frame
from lint_rules.output.proof.recipes import proof_of
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.dispatch import Case
from lint_rules.rules.rule import Proof
from lint_rules.semantic import fields
from lint_rules.semantic.functions import Function

AT_CALLS = ("LW414", "LW601", "LW603")


class Fit(IntEnum):
    NONE = 0
    WORDING = 1  # the error is worded as the finding foretells, which only makes a guess
    FILE = 2  # and a frame stands in the finding's file
    PLACE = 3  # the error names its class, or a frame stands on one of its steps
    CAUSE = 4  # it leads to the code that the traceback names


def fit(case: Case, leads: Leads, causes: list[Finding]) -> Fit:
    finding, proof = case.finding, proof_of(case) or Proof("")
    fitting = [error for error in leads.errors if _is_foretold(error, case, proof)]
    is_running = finding.code not in AT_CALLS or finding.span.path in leads.in_frames
    if fitting and is_running and any(_leads_to(finding, cause) for cause in causes):
        return Fit.CAUSE
    return max((_link(error, case, proof, leads) for error in fitting), default=Fit.NONE)


def _leads_to(finding: Finding, cause: Finding) -> bool:
    """Of two calls that send the same thing, only one has failed."""
    own = {span[:2] for span in _spans(finding)}
    way = {span[:2] for span in _spans(cause)} - {cause.span[:2]}
    return cause.span[:2] in own and (finding.code not in AT_CALLS or not way or bool(own & way))


def _spans(finding: Finding) -> list[Span]:
    return [finding.span, *filter(None, (step.span for step in finding.steps[:-1]))]


def _is_foretold(error: Error, case: Case, proof: Proof) -> bool:
    if proof.error and proof.error != "Exception":
        kinds = {proof.error, "ModuleNotFoundError" if proof.error == "ImportError" else ""}
        return error.kind in kinds and proof.text in error.message
    if error.kind not in RULES[case.finding.code].symptoms or proof.text not in error.message:
        return False
    lacking = re.search(r"has no attribute '(\w+)'", error.message)
    return not lacking or "NoneType" in error.message or lacking[1] in _fields(case, proof)


def _fields(case: Case, proof: Proof) -> set[str]:
    """Those that the finding leaves an object without."""
    method = proof.values.get("method")
    stored = fields.stored_by(method) if isinstance(method, Function) else []
    return {*re.findall(r"`self\.(\w+)", case.finding.message), *(store.name for store in stored)}


def _link(error: Error, case: Case, proof: Proof, leads: Leads) -> Fit:
    finding, frames = case.finding, leads.frames(error)
    family = [*case.cls.lineage, *case.cls.subclasses] if case.cls else []
    if {cls.span for cls in family} & {cls.span for cls in leads.classes}:
        return Fit.PLACE
    in_file = [frame for frame in frames if frame.path == finding.span.path]
    if finding.code in AT_CALLS:  # whose other steps are on the way of other calls too
        if any(_stands_on(frame, _spans(finding)[:2], proof) for frame in in_file):
            return Fit.PLACE
    elif any(_stands_on(frame, _spans(finding), proof) for frame in frames):
        return Fit.PLACE
    told = " ".join(step.message for step in finding.steps)
    if error.kind == "RecursionError":  # in a file whose lines have changed since
        return Fit.WORDING if any(f"{frame.function}(" in told for frame in in_file) else Fit.NONE
    quoted = re.findall(r"'[\w.]+'", error.message)
    is_same = all(quote in told for quote in quoted) if quoted else error.message in told
    if "NoneType" in error.message and " clears " in finding.message:
        is_same = bool(in_file)
    if not (is_same and error.message):
        return Fit.NONE
    return Fit.FILE if in_file and not clues.refusal_in(error) else Fit.WORDING  # locks are alike


def _stands_on(frame: Frame, spans: list[Span], proof: Proof) -> bool:
    is_lost_method = "mixin" in proof.values and frame.function == proof.values.get("name")
    return any(
        frame.path == span.path and (is_lost_method or span.row <= frame.row <= span.end_row)
        for span in spans
    )
