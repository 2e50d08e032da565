"""What to show for a traceback: findings, else the code that it names, else guesses."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lint_rules.finding import Finding
from lint_rules.output.explain import clues, main_module
from lint_rules.output.explain.causes import CAUSE, MAX_SHOWN, as_guess, printable
from lint_rules.output.explain.leads import Leads
from lint_rules.output.explain.matching import AT_CALLS, Fit, fit
from lint_rules.output.explain.refusals import refused
from lint_rules.output.explain.symptoms import likeliest_rules
from lint_rules.output.explain.traceback import Error
from lint_rules.semantic.index import ProjectIndex
from lint_rules.syntax.blocks import OutlineError
from lint_rules.workspace.check import Check
from lint_rules.workspace.revisit import revisit
from lint_rules.workspace.scheduling import check_files
from lint_rules.workspace.settings.finder import Settings


class Verdict(NamedTuple):
    findings: list[Finding]
    is_sure: bool


def verdict_on(errors: list[Error], check: Check, settings: Settings) -> Verdict:
    """The check has the project's files, of which only those that may matter are checked."""
    index, home = ProjectIndex(check.files, {}), (settings.project, settings.environment)
    try:
        return _verdict(Leads(errors, index, *home), check, settings)
    except OutlineError:
        return _verdict(Leads(errors, index, *home, plain=True), check, settings)


def _verdict(leads: Leads, check: Check, settings: Settings) -> Verdict:
    named = {found.span: found for error in leads.errors for found in _named_by(error, leads)}
    causes = [found for found in named.values() if found.code == CAUSE]
    fits: dict[Finding, Fit] = {}
    checked: set[str] = set()
    for ring in _rings(leads, causes):
        files = {path: check.files.setdefault(path, settings) for path in {*ring} - checked}
        checked.update(files)
        outcomes = sorted(check_files(files, check.options, None), key=lambda result: result.path)
        found = [finding for outcome in outcomes for finding in outcome.result.findings]
        told = revisit(check, found, lambda case: fit(case, leads, causes))
        fits |= {finding: closeness for finding, closeness in told if closeness}
        if causes or Fit.PLACE in fits.values():
            break
    best = max(fits.values(), default=Fit.NONE)
    closest = [_at_class(finding, fits) for finding in fits if fits[finding] == best]
    if causes and best < Fit.CAUSE:
        return Verdict([printable(cause, leads) for cause in causes], is_sure=True)
    if best > Fit.WORDING:
        return Verdict(list(dict.fromkeys(closest)), is_sure=True)
    guesses = [printable(guess, leads) for guess in named.values()]
    return Verdict((guesses or list(map(as_guess, dict.fromkeys(closest))))[:MAX_SHOWN], False)


def _named_by(error: Error, leads: Leads) -> list[Finding]:
    with suppress(RecursionError):  # in code that is nested too deeply
        if clues.is_bootstrapping(error):
            return main_module.unguarded(error, leads)
        if missing := clues.missing_in(error):
            return main_module.not_in_main(error, missing, leads)
        if refusal := clues.refusal_in(error):
            return refused(error, refusal, leads)
    return []


def _rings(leads: Leads, causes: list[Finding]) -> Iterator[Iterable[str]]:
    """The files to check, the nearest first."""
    homes = (base.module.source.path for cls in leads.classes for base in cls.lineage)
    steps = (step.span.path for cause in causes for step in cause.steps if step.span)
    yield *leads.in_frames, *homes, *steps, *(cause.span.path for cause in causes)
    if likeliest_rules(leads.errors):
        yield leads.near


def _at_class(finding: Finding, others: Iterable[Finding]) -> Finding:
    """The class's own finding, for one at a call that leads to it."""
    spans = {step.span for step in finding.steps} if finding.code in AT_CALLS else set()
    return next((other for other in others if other.span in spans - {finding.span}), finding)
