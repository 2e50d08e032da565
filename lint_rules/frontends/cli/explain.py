"""`lintwrap explain`."""

import os
import sys
from argparse import Namespace

from lint_rules.finding import UNREADABLE, Finding
from lint_rules.frontends.cli.console import emit, list_rules, say
from lint_rules.output.explain.matching import Fit, fit
from lint_rules.output.explain.suspects import suspects
from lint_rules.output.explain.traceback import MAX_BYTES, Traceback, parse
from lint_rules.output.formats import render
from lint_rules.output.formats.summary import counted
from lint_rules.output.formats.terminal import wants_color
from lint_rules.rules.catalogue import RULES
from lint_rules.workspace.check import Check
from lint_rules.workspace.revisit import revisit
from lint_rules.workspace.scheduling import check_files
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.options import Options, Selection

_AT_CALLS = ("LW414", "LW601")


def explain(arguments: Namespace) -> bool:
    """Whether some finding explains the traceback."""
    traceback = _read(arguments.file)
    findings = _explanations(traceback, arguments)
    if findings or arguments.output_format == "json":
        color = wants_color(arguments.color, sys.stdout)
        emit(render(arguments.output_format, findings, color=color, encoding=sys.stdout.encoding))
    if findings:
        say(f"{counted(len(findings))} can explain this error.")
        return True
    kinds = {error.kind for error in traceback.errors}
    rules = [rule for rule in RULES.values() if rule.default and kinds & rule.symptoms]
    say(f"No finding explains this {traceback.errors[-1].kind}.")
    if rules:
        say("These rules have that symptom, and `lintwrap rule CODE` tells what to look for:")
        emit(list_rules(rules), to_stderr=arguments.output_format == "json")
    return False


def _read(file: str) -> Traceback:
    name = "stdin" if file == "-" else file
    try:
        with open(0 if file == "-" else file, "rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        limit = f"the limit of {MAX_BYTES // 1_000_000} MB"
        raise UsageError(f"{name} is larger than {limit}: cut it down to the traceback")
    if b"\0" in content[:100]:
        raise UsageError(f"{name} is UTF-16 or binary: save it as UTF-8")
    if traceback := parse(content.decode("utf-8-sig", "replace")):
        return traceback
    raise UsageError(f"{name} holds no traceback: it needs a frame, and the line with the error")


def _explanations(traceback: Traceback, arguments: Namespace) -> list[Finding]:
    """The error has happened, so no comment, baseline or choice of rules hides its cause."""
    codes = tuple(code for code, rule in RULES.items() if rule.default and code != UNREADABLE)
    given = {key: getattr(arguments, key) for key in ("config", "isolated", "python")}
    check = Check(Options(Selection(codes), comments=False, jobs=None, **given))
    settings = check.finder.for_folder(os.getcwd())
    check.add_paths([settings.project])
    for path in suspects(traceback, settings.environment):
        check.files.setdefault(path, settings)
    outcomes = sorted(
        check_files(check.files, check.options, None), key=lambda outcome: outcome.path
    )
    found = [finding for outcome in outcomes for finding in outcome.result.findings]
    fits = list(revisit(check, found, lambda case: fit(case, traceback)))
    best = max((fit or Fit.NONE for _, fit in fits), default=Fit.NONE)
    fitting = [finding for finding, fit in fits if fit]
    causes = (_cause(finding, fitting) for finding, fit in fits if best and fit == best)
    return list(dict.fromkeys(causes))


def _cause(finding: Finding, others: list[Finding]) -> Finding:
    """The class's own finding, for one at a call that leads to it."""
    spans = {step.span for step in finding.steps} if finding.code in _AT_CALLS else set()
    return next((other for other in others if other.span in spans - {finding.span}), finding)
