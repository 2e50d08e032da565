"""`lintwrap explain`."""

import os
import sys
from argparse import Namespace

from lint_rules.finding import UNREADABLE
from lint_rules.frontends.cli.console import emit, list_rules, say
from lint_rules.output.explain.symptoms import likeliest_rules
from lint_rules.output.explain.traceback import MAX_BYTES, Error, parse
from lint_rules.output.formats import render
from lint_rules.output.formats.summary import counted
from lint_rules.output.formats.terminal import wants_color
from lint_rules.rules.catalogue import RULES
from lint_rules.workspace.check import Check
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.options import Options, Selection

_WORKER_DIED = (
    "A worker has died. Paste the traceback that it printed before this one. "
    "If there is none, it was killed, as for lack of memory."
)


def explain(arguments: Namespace) -> bool:
    """Whether the traceback leads to its cause."""
    errors = _read(arguments.file)
    from lint_rules.output.explain.verdict import verdict_on  # which bad input does not wait for

    check = _check(arguments)
    settings = check.finder.for_folder(os.getcwd())
    check.add_paths([settings.project])
    findings, is_sure = verdict_on(errors, check, settings)
    if findings or arguments.output_format == "json":
        color = wants_color(arguments.color, sys.stdout)
        emit(render(arguments.output_format, findings, color=color, encoding=sys.stdout.encoding))
    if is_sure:
        say(f"Found {counted(len(findings), 'cause')} of this error.")
    elif findings:
        say("This is a guess: it can bring such an error about, but nothing shows that it did.")
    else:
        _suggest(errors, to_stderr=arguments.output_format == "json")
    return is_sure


def _suggest(errors: list[Error], *, to_stderr: bool) -> None:
    say(f"No finding explains this {errors[-1].kind}, and its frames and names lead to no cause.")
    if {error.kind for error in errors} == {"BrokenProcessPool"}:
        say(_WORKER_DIED)
    if rules := likeliest_rules(errors):
        say("These rules have that symptom, and `lintwrap rule CODE` tells what to look for:")
        emit(list_rules(rules), to_stderr=to_stderr)


def _read(file: str) -> list[Error]:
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
    if errors := parse(content.decode("utf-8-sig", "replace")):
        return errors
    raise UsageError(f"{name} holds no traceback: it needs a frame, and the line with the error")


def _check(arguments: Namespace) -> Check:
    """The error has happened, so no comment, baseline or choice of rules hides its cause."""
    codes = tuple(code for code, rule in RULES.items() if rule.default and code != UNREADABLE)
    given = {key: getattr(arguments, key) for key in ("config", "isolated", "python")}
    return Check(Options(Selection(codes), comments=False, jobs=None, **given))
