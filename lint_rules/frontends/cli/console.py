"""What the command prints: findings go to stdout, and whatever is about the run to stderr."""

import contextlib
import io
import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator

from lint_rules.output.formats import render
from lint_rules.output.formats.summary import counted, summarize
from lint_rules.output.formats.terminal import abandon, printable, wants_color, write
from lint_rules.rules.catalogue import Rule
from lint_rules.workspace.check import Check, Result
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.finder import Settings
from lint_rules.workspace.settings.folders import shown
from lint_rules.workspace.settings.selection import matching


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # the shell closed it
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(raw := getattr(stream, "buffer", None), io.RawIOBase):
            # Under `python -u`, a write that a full disk cuts short would raise nothing.
            text = {"encoding": stream.encoding, "errors": stream.errors}
            setattr(sys, name, open(raw.fileno(), "w", closefd=False, **text))  # noqa: SIM115


def print_findings(check: Check, result: Result, arguments: Namespace, *, to_stderr: bool) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    format, findings = arguments.output_format, result.findings
    if arguments.statistics:
        from lint_rules.output.formats import statistics

        text = statistics.render(findings, format)
    elif format == "pytest":
        from lint_rules.output.proof import module

        text = module.render(check, findings)
    elif arguments.output_file:
        text = render(format, findings, color=arguments.color == "always")
    else:
        color = wants_color(arguments.color, stream)
        text = render(format, findings, color=color, encoding=stream.encoding)
    if arguments.output_file:
        deliver(text.encode(errors="backslashreplace"), arguments.output_file)
    else:
        emit(text, to_stderr=to_stderr)


def print_patch(patch: bytes, file: str | None) -> None:
    """A terminal would obey the checked file's control codes. Anything else needs them exact."""
    if file or not sys.stdout.isatty():
        deliver(patch, file)
        return
    lines = patch.decode(errors="surrogateescape").replace("\r\n", "\n").split("\n")
    emit("\n".join("\t".join(map(printable, line.split("\t"))) for line in lines))


def list_rules(rules: list[Rule]) -> str:
    width = max(len(rule.name) for rule in rules)

    def line(rule: Rule) -> str:
        note = " (with --strict)" if rule.strict else "" if rule.default else " (off by default)"
        return f"{rule.code}  {rule.name:{width}}  {rule.summary}{note}\n"

    return "".join(map(line, rules))


def details(check: Check, result: Result) -> Iterator[str]:
    for settings, count in Counter(check.files.values()).items():
        yield f"{counted(count, 'file')} under {settings.project}"
        yield f"  settings: {settings.file or 'the defaults'}"
        for layer in reversed(settings.layers[:-1]):
            yield f"  extends: {layer.file}"
        yield f"  rules: {', '.join(sorted(settings.codes))}"
        for selector, severity in dict.fromkeys(settings.overrides.values()):
            yield f"  severity: {selector} = {severity}"
        yield f"  fail on: {settings.fail_on}"
        yield f"  target: Python {'.'.join(map(str, settings.environment.target))}"
        yield f"  start method: {settings.environment.start_method}"
        yield f"  src: {', '.join(settings.environment.src)}"
        yield f"  environment: {', '.join(settings.environment.site_packages)}"
    if check.options.with_dependents:
        yield f"{counted(len(check.dependents), 'other file')} may depend on them"
    yield from unused_overrides(set(check.files.values()))
    if any(settings.environment.has_declarations for settings in set(check.files.values())):
        from lint_rules.workspace.declarations import unused_declarations

        yield from unused_declarations(check.files)
    for path, lines in result.gave_up.items():
        yield from (f"{shown(path)}: gave up: {line}" for line in lines)


def unused_overrides(in_use: Iterable[Settings]) -> Iterator[str]:
    written: set[str] = set()
    running: set[str] = set()
    for settings in in_use:
        written.update(*(layer.table.get("severity", ()) for layer in settings.layers))
        running |= settings.codes
    for selector in sorted(written):
        if running.isdisjoint(matching([selector])):
            yield f"severity: no selected rule matches `{selector}`"


def summary(check: Check, result: Result, arguments: Namespace) -> list[str]:
    if not check.files:
        return ["warning: no Python files to check"]
    if arguments.diff:
        return [f"Would fix {result.fixed} of {counted(len(result.findings))}."]
    if arguments.add_noqa:
        left = f" {counted(len(result.findings))} cannot take one." if result.findings else ""
        return [f"Added a comment for {counted(result.silenced)}.{left}"]
    if result.errors and not (result.findings or result.fixed):  # not all checks have passed
        return []
    if arguments.update_baseline:
        files = sorted({shown(settings.baseline or "") for settings in check.files.values()})
        return [f"Recorded {counted(result.baselined)} in {', '.join(files)}."]
    lines = list(summarize(result, arguments.unsafe_fixes))
    if arguments.prune_baseline:
        lines.append(f"Dropped {counted(result.pruned, 'stale finding')} from the baseline.")
    return lines


def deliver(content: bytes, file: str | None) -> None:
    if not file:
        emit(content)
        return
    try:
        os.makedirs(os.path.dirname(file) or os.curdir, exist_ok=True)
        with open(file, "wb") as output:
            output.write(content)
    except OSError as error:
        raise UsageError(f"cannot write {file}: {error.strerror}") from error


def say(line: str) -> None:
    with contextlib.suppress(OSError):  # there is nowhere left to say so
        emit(printable(line) + "\n", to_stderr=True)


def emit(content: str | bytes, *, to_stderr: bool = False) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    try:
        if isinstance(content, str):
            write(stream, content)
        else:
            stream.buffer.write(content)
            stream.buffer.flush()
    except OSError as error:
        abandon(stream)
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has seen enough
            raise UsageError(f"cannot write the output: {error.strerror}") from error
