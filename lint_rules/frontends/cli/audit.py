"""`lintwrap audit`."""

import sys
from argparse import Namespace

from lint_rules.frontends.cli.arguments import add_inputs, shared_options
from lint_rules.frontends.cli.console import deliver, emit, say
from lint_rules.output import audit as formats
from lint_rules.output.formats.progress import progress_bar
from lint_rules.workspace.audit import Audit


def audit(arguments: Namespace) -> bool:
    """Whether every file could be audited."""
    progress = None if arguments.quiet else lambda total: progress_bar(total, sys.stderr)
    run = Audit(shared_options(arguments), progress)
    path, content = add_inputs(run, arguments)
    if content is not None and run.files:
        run.contents[path] = content
    calls, errors = run.report([run.outcome(path, content)] if run.contents else run.outcomes())

    listed = [call for call in calls if call.verdict in (arguments.only or [call.verdict])]
    text = (formats.as_json if arguments.output_format == "json" else formats.as_text)(listed)
    if arguments.output_file:
        deliver(text.encode(errors="backslashreplace"), arguments.output_file)
    else:
        emit(text)
    for error in errors:
        say(f"error: {error}")
    if not arguments.quiet:
        say(formats.summary(calls) if run.files else "warning: no Python files to audit")
    return not errors
