"""How closely a finding fits a traceback."""

import re
from enum import IntEnum

from lint_rules.finding import Finding, Span
from lint_rules.output.explain.traceback import Error, Frame, Traceback
from lint_rules.output.proof.recipes import proof_of
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.dispatch import Case
from lint_rules.rules.rule import Proof
from lint_rules.semantic import fields
from lint_rules.semantic.functions import Function


class Fit(IntEnum):
    NONE = 0
    WORDING = 1  # the error names no class, and is worded as the finding foretells
    FILE = 2  # and the finding's file or class turns up in the traceback
    PLACE = 3  # the error names its class, or a frame stands on one of its steps


def fit(case: Case, traceback: Traceback) -> Fit:
    proof = proof_of(case) or Proof("")
    fitting = (error for error in traceback.errors if _is_foretold(error, case, proof))
    return max((_link(error, case, proof, traceback) for error in fitting), default=Fit.NONE)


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


def _link(error: Error, case: Case, proof: Proof, traceback: Traceback) -> Fit:
    finding, frames = case.finding, traceback.frames
    family = [*case.cls.lineage, *case.cls.subclasses] if case.cls else []
    names = {finding.symbol.rpartition(".")[2], *(relative.name for relative in family)}
    named = set(re.findall(r"(\w+)(?:\.\w+(?:\(|\.<)|\.<|' object)", error.message))
    if named & names or any(_stands_on(frame, finding, proof) for frame in frames):
        return Fit.PLACE
    is_in_file = any(_is_same_file(frame.path, finding.span.path) for frame in frames)
    told = " ".join(step.message for step in finding.steps)
    if error.kind == "RecursionError":  # in a file whose lines have moved since
        hooks = (frame for frame in frames if _is_same_file(frame.path, finding.span.path))
        return Fit.WORDING if any(f"{frame.function}(" in told for frame in hooks) else Fit.NONE
    quoted = re.findall(r"'[\w.]+'", error.message)
    is_same = all(quote in told for quote in quoted) if quoted else error.message in told
    if "NoneType" in error.message and " clears " in finding.message:
        is_same = is_in_file
    return Fit.NONE if not (is_same and error.message) else Fit.FILE if is_in_file else Fit.WORDING


def _stands_on(frame: Frame, finding: Finding, proof: Proof) -> bool:
    spans: list[Span] = [finding.span, *filter(None, (step.span for step in finding.steps[:-1]))]
    is_lost_method = "mixin" in proof.values and frame.function == proof.values.get("name")
    return any(
        (is_lost_method or span.row <= frame.row <= span.end_row)
        and (
            frame.path.startswith("Cell In") if span.cell else _is_same_file(frame.path, span.path)
        )
        for span in spans
    )


def _is_same_file(written: str, path: str) -> bool:
    """By name alone, as the traceback may come from another checkout."""
    return re.split(r"[/\\]", written)[-1] == re.split(r"[/\\]", path)[-1]
