"""How closely a finding fits a traceback."""

import re
from enum import IntEnum

from lint_rules.finding import Finding, Span
from lint_rules.output.explain import clues
from lint_rules.output.explain.causes import CALLS, header
from lint_rules.output.explain.files import is_library
from lint_rules.output.explain.leads import Leads
from lint_rules.output.explain.stack import place_at
from lint_rules.output.explain.traceback import Error, Frame
from lint_rules.output.proof.recipes import proof_of
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.dispatch import Case
from lint_rules.rules.rule import Proof
from lint_rules.semantic import fields
from lint_rules.semantic.functions import Function

_MISSING_STATE, _MAIN_MODULE = "LW602", "LW603"
AT_CALLS = ("LW414", "LW601", _MAIN_MODULE)
_IN_CHILD = ("_bootstrap", "worker", "_process_worker", "_worker_loop", "_wrap")


class Fit(IntEnum):
    NONE = 0
    WORDING = 1  # the error is such as the finding foretells, which only makes a guess
    FILE = 2  # and a frame stands in the finding's file
    PLACE = 3  # the error names its class, or a frame stands on one of its steps
    CAUSE = 4  # it leads to the code that the traceback names


def fit(case: Case, leads: Leads, causes: list[Finding]) -> Fit:
    finding, proof = case.finding, proof_of(case) or Proof("")
    if finding.code == _MISSING_STATE:
        return max(_link_to_child(error, case, leads) for error in leads.errors)
    fitting = [error for error in leads.errors if _is_foretold(error, case, proof)]
    if fitting and any(_leads_to(case, cause, leads) for cause in causes):
        return Fit.CAUSE
    return max((_link(error, case, proof, leads) for error in fitting), default=Fit.NONE)


def _leads_to(case: Case, cause: Finding, leads: Leads) -> bool:
    finding = case.finding
    if case.cls and cause.span in (
        case.cls.span,
        header(case.cls),
    ):  # whose own instance is refused
        return True
    if finding.code == _MAIN_MODULE and finding.subject == "main guard":  # one for a whole file
        return finding.span.path == cause.span.path
    if not _meet(_spans(finding), [cause.span]):
        return False
    if finding.code not in AT_CALLS or finding.code == _MAIN_MODULE:
        return True
    # Of two calls that send the same thing, only one has failed.
    calls = [step.span for step in cause.steps if step.span and step.message.startswith(CALLS)]
    is_running = finding.span.path in leads.in_frames
    return is_running and (not calls or _meet(_spans(finding), calls))


def _meet(spans: list[Span], others: list[Span]) -> bool:
    """Whether one of the first begins within one of the others' lines."""
    return any(
        span.path == other.path and other.row <= span.row <= other.end_row
        for span in spans
        for other in others
    )


def _link_to_child(error: Error, case: Case, leads: Leads) -> Fit:
    """State that a child lacks may bring about any error: where it is read, or only later."""
    if clues.refusal_in(error) or clues.missing_in(error) or clues.is_bootstrapping(error):
        return Fit.NONE
    start, *_, read = _spans(case.finding)
    frames = leads.frames(error)
    if any(is_library(frame) and frame.function in _IN_CHILD for frame in error.frames):
        if any(_stands_on(frame, [read], Proof("")) for frame in frames):
            return Fit.PLACE
        start = read
    is_after = any(_is_after(frame, start, leads) for frame in frames)
    return Fit.WORDING if is_after else Fit.NONE


def _is_after(frame: Frame, span: Span, leads: Leads) -> bool:
    """And in the same function."""
    module = leads.module(span.path) if frame.path == span.path and frame.row >= span.row else None
    places = [place_at(module.scope, row) for row in (span.row, frame.row)] if module else []
    return len({place and place.scope for place in places}) == 1 and all(places)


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
