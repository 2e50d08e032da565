"""The `lintwrap` command."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from lint_rules.frontends.cli.arguments import add_inputs, options_from, parse_arguments
from lint_rules.frontends.cli.console import (
    details,
    emit,
    list_rules,
    prepare_streams,
    print_findings,
    print_patch,
    say,
    summary,
)
from lint_rules.output.formats.progress import progress_bar
from lint_rules.rules.catalogue import RULES
from lint_rules.workspace.check import Check, Result
from lint_rules.workspace.settings.errors import UsageError, describe_failure, suggestion
from lint_rules.workspace.workspace import tune_collector

CLEAN, FINDINGS, ERROR, INTERRUPTED = 0, 1, 2, 130


def main(words: Sequence[str] | None = None) -> int:
    prepare_streams()
    try:
        try:
            arguments = parse_arguments(sys.argv[1:] if words is None else words)
        finally:
            emit("")  # flushes the help, which would otherwise fail as Python exits
        if arguments.command == "server":
            from lint_rules.frontends.lsp.main import serve

            return serve()
        if arguments.command == "explain":
            from lint_rules.frontends.cli.explain import explain

            tune_collector()
            return FINDINGS if explain(arguments) else CLEAN
        if arguments.command == "audit":
            from lint_rules.frontends.cli.audit import audit

            tune_collector()
            return CLEAN if audit(arguments) else ERROR
        return _rule(arguments.rule) if arguments.command == "rule" else _check(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (UsageError, OSError) as error:
        say(f"error: {error}")
    except Exception as error:  # left to Python, it would exit 1, as if for findings
        say(f"error: {describe_failure(error)}")
    return ERROR


def _rule(wanted: str | None) -> int:
    if wanted is None:
        emit(list_rules(list(RULES.values())))
        return CLEAN
    known = {word: rule for rule in RULES.values() for word in (rule.code, rule.name)}
    if found := known.get(wanted.upper()) or known.get(wanted.lower()):
        emit(found.page.rstrip("\n") + "\n")
        return CLEAN
    error = wanted.partition(":")[0].rpartition(".")[2].lower()
    if having := [rule for rule in RULES.values() if error in map(str.lower, rule.symptoms)]:
        emit(list_rules(having))
        return CLEAN
    symptoms = sorted({symptom for rule in RULES.values() for symptom in rule.symptoms})
    hint = suggestion(wanted, [*known, *symptoms], "`lintwrap rule` lists them")
    raise UsageError(f"there is no rule `{wanted}`, nor one with that symptom{hint}")


def _check(arguments: Namespace) -> int:
    tune_collector()
    progress = None if arguments.quiet else lambda total: progress_bar(total, sys.stderr)
    check = Check(options_from(arguments), progress)
    product, result = _run(check, arguments)

    if arguments.diff:
        print_patch(product or b"", arguments.output_file)
    else:
        if product is not None:
            emit(product)
        print_findings(check, result, arguments, to_stderr=product is not None)
    for line in details(check, result) if arguments.verbose else ():
        say(line)
    for warning in () if arguments.quiet else result.warnings:
        say(f"warning: {warning}")
    for error in result.errors:
        say(f"error: {error}")
    for line in () if arguments.quiet else summary(check, result, arguments):
        say(line)

    if result.errors:
        return ERROR
    news = result.patched if arguments.diff else result.findings
    return FINDINGS if any(map(check.fails, news)) and not arguments.exit_zero else CLEAN


def _run(check: Check, arguments: Namespace) -> tuple[bytes | None, Result]:
    """The patch or stdin's fixed text, if either was asked for, and the result."""
    path, content = add_inputs(check, arguments)
    if content is not None and not check.files:
        is_rewritten = arguments.add_noqa or (arguments.fix and not arguments.diff)
        return content if is_rewritten else None, Result()
    result = check.run() if content is None else check.run_on(path, content)
    if arguments.add_noqa:
        from lint_rules.workspace.silencing import silence

        return silence(check, result, content)
    if not (arguments.fix or arguments.diff):
        return None, result
    from lint_rules.workspace.repair import Repair

    repair = Repair(check, unsafe=arguments.unsafe_fixes)
    return (repair.diff if arguments.diff else repair.fix)(result, content)
