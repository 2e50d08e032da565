"""The command line's grammar."""

import argparse
import contextlib
import os
import re
import sys
from collections.abc import Callable, Container, Sequence
from typing import Any

from lint_rules import __version__
from lint_rules.output.formats import FORMATS
from lint_rules.workspace.check import Check
from lint_rules.workspace.files.discovery import is_skipped
from lint_rules.workspace.settings.errors import UsageError, suggestion
from lint_rules.workspace.settings.options import SEVERITIES, Options, Selection

_COLORS = "auto", "always", "never"
_VERDICTS = "fails", "needs-fork", "ok", "unknown"
_USAGE = "%(prog)s [OPTION...] [PATH...]"
_CONFLICTS = {
    "add-noqa": ("fix", "diff"),
    "update-baseline": ("fix", "diff", "add-noqa", "no-baseline"),
    "prune-baseline": ("fix", "diff", "add-noqa", "no-baseline", "update-baseline"),
}


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    style: dict[str, Any] = {"formatter_class": _formatter, "allow_abbrev": False}
    summary = "A linter for object-protocol bugs."
    parser = argparse.ArgumentParser("lintwrap", description=summary, **style)
    parser.add_argument("-V", "--version", action="version", version=f"lintwrap {__version__}")
    commands = parser.add_subparsers(
        dest="command", required=True, prog="lintwrap", metavar="{check,audit,explain,rule,server}"
    )

    def add_command(name: str, summary: str, usage: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, usage=usage, **style)

    check = add_command("check", "check files and folders", _USAGE)
    flags = _add_check_arguments(check)
    if not words or words[0] != "check":  # a short check would notice what these cost
        summary = "list each call that copies, pickles or sends, with a verdict"
        own = _add_audit_arguments(add_command("audit", summary, _USAGE))
        flags = own if words and words[0] == "audit" else flags
        _add_explain_arguments(add_command("explain", "find what causes the error in a traceback"))
        rule = add_command(
            "rule", "print a rule's page, or list the rules, or those with a symptom"
        )
        rule.add_argument("rule", nargs="?", metavar="CODE|NAME|ERROR")
        add_command("server", "run the language server, for an editor, on stdin and stdout")

    arguments, rest = parser.parse_known_args(_with_dashed_paths(words, flags))
    for word in rest:  # paths that come after an option are left over too
        if arguments.command not in ("check", "audit") or (word.startswith("-") and word != "-"):
            hint = suggestion(word.partition("=")[0], flags)
            raise UsageError(f"unexpected argument `{word}`{hint}")
        arguments.paths.append(word)
    return arguments


def options_from(arguments: argparse.Namespace) -> Options:
    for flag, others in _CONFLICTS.items():
        for other in others:
            if all(getattr(arguments, name.replace("-", "_")) for name in (flag, other)):
                raise UsageError(f"--{flag} cannot be combined with --{other}: run one at a time")
    lists = arguments.select, arguments.extend_select or (), arguments.ignore or ()
    selection = Selection.parse(*lists, arguments.strict)
    if selection.select == ():
        raise UsageError("--select needs at least one code")
    return shared_options(arguments)._replace(
        selection=selection,
        with_dependents=arguments.with_dependents,
        baseline=arguments.baseline,
        no_baseline=arguments.no_baseline,
        update_baseline=arguments.update_baseline,
        prune_baseline=arguments.prune_baseline,
        count_strict=True,
        count_stale=not (arguments.quiet or arguments.diff),
        min_severity=arguments.min_severity,
        fail_on=arguments.fail_on,
    )


def shared_options(arguments: argparse.Namespace) -> Options:
    """Those that `check` and `audit` both take."""
    return Options(
        config=arguments.config,
        isolated=arguments.isolated,
        exclude=None if arguments.exclude is None else _patterns(arguments.exclude),
        extend_exclude=_patterns(arguments.extend_exclude or []),
        force_exclude=arguments.force_exclude,
        python=arguments.python,
        cache=not arguments.no_cache,
        jobs=arguments.jobs,
        target_version=arguments.target_version,
        start_method=arguments.start_method,
    )


def add_inputs(check: Check, arguments: argparse.Namespace) -> tuple[str, bytes | None]:
    """Gives the path that stdin stands for, and its content if it is read."""
    name, content = arguments.stdin_filename, None
    path = os.path.abspath(name or "-")
    if name or "-" in arguments.paths:
        if others := [other for other in arguments.paths if other not in ("-", name)]:
            raise UsageError(f"stdin cannot be checked together with {others[0]}")
        content = sys.stdin.buffer.read() if sys.stdin else b""
        if not is_skipped(path, check.finder):
            check.add_file(path)
    else:
        check.add_paths(arguments.paths or [os.curdir])
    if arguments.output_file:
        from lint_rules.frontends.cli.destination import refuse_to_overwrite_input

        refuse_to_overwrite_input(arguments.output_file, check)
    return path, content


def _patterns(values: list[str]) -> tuple[str, ...]:
    """Commas separate patterns, except inside `{a,b}`."""
    return tuple(glob for value in values for glob in re.findall(r"(?:\{[^}]*\}|[^,])+", value))


class _Flags:
    """Adds them to a command that takes paths, and keeps their names."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self.names = ["-h", "--help"]
        self._parser = parser
        paths = "files and folders (default: .), or - for stdin"
        parser.add_argument("paths", nargs="*", metavar="PATH", help=paths)

    def group(self, title: str) -> Callable[..., None]:
        arguments = self._parser.add_argument_group(title)

        def add(usage: str, help: str, **details: Any) -> None:
            """`usage` has the flag's names and then, unless it is a switch, its value's."""
            names = usage.split()
            kind = {"metavar": names.pop()} if names[-1].isupper() else {"action": "store_true"}
            details = kind | details
            arguments.add_argument(*names, help=help, **details)
            self.names.extend(names)

        return add


def _add_check_arguments(parser: argparse.ArgumentParser) -> list[str]:
    flags = _Flags(parser)
    add = flags.group("rules (CODES are codes, prefixes or ALL, with commas between them)")
    add("--select CODES", "run these rules only", action="append")
    add("--extend-select CODES", "run these rules too", action="append")
    add("--ignore CODES", "leave these rules out", action="append")
    add("--strict", "add the LW9xx rules, for code that is one edit from failing")
    add("--min-severity LEVEL", "`error` leaves the warnings out", choices=SEVERITIES)
    add(
        "--fail-on LEVEL", "`error` shows warnings, and exits 1 for errors only", choices=SEVERITIES
    )

    add = flags.group("other files")
    add("--with-dependents", "also report their findings that have a step in a named file")

    add = flags.group("fixes")
    add("--fix", "apply the safe fixes")
    add("--unsafe-fixes", "include fixes that may change what working code does")
    add("--diff", "print the fixes as a patch, and write nothing")
    add("--add-noqa", "write `# lintwrap: ignore[CODE]` on the line of each finding")

    add = flags.group("baseline")
    add("--baseline FILE", "leave out the findings that this file records")
    add("--update-baseline", "record the present findings in the baseline")
    add("--prune-baseline", "drop the baseline's stale entries, and add none")
    add("--no-baseline", "show the findings that the baseline hides, too")

    add = flags.group("output")
    formats = *FORMATS, "pytest"
    add("--output-format FORMAT", ", ".join(formats), choices=formats, default="full")
    add("-o --output-file FILE", "write the findings here")
    add("--statistics", "count the findings of each rule")
    add("--color WHEN", "auto, always or never", choices=_COLORS, default="auto")
    add("--exit-zero", "exit 0 even when there are findings")
    add("-q --quiet", "print findings and errors only")
    add("-v --verbose", "also print the settings in use, and analyses that gave up")

    _add_shared_arguments(flags)
    return flags.names


def _add_audit_arguments(parser: argparse.ArgumentParser) -> list[str]:
    flags = _Flags(parser)
    add = flags.group("output")
    only = f"list only these calls: {', '.join(_VERDICTS)}"
    add("--only VERDICT", only, choices=_VERDICTS, action="append")
    add("--output-format FORMAT", "text or json", choices=("text", "json"), default="text")
    add("-o --output-file FILE", "write the list here")
    add("-q --quiet", "print the list and errors only")
    _add_shared_arguments(flags)
    return flags.names


def _add_shared_arguments(flags: _Flags) -> None:
    add = flags.group("files")
    add("--exclude GLOBS", "skip these, in place of the `exclude` setting", action="append")
    add("--extend-exclude GLOBS", "skip these too", action="append")
    add("--force-exclude", "skip excluded files even when they are named", default=None)
    unforced = {"dest": "force_exclude", "action": "store_false", "default": None}
    add("--no-force-exclude", "check them, whatever the settings say", **unforced)
    add("--stdin-filename PATH", "read stdin, as the text of this file")

    add = flags.group("the checked code")
    add("--target-version VERSION", "the oldest Python that the code supports, such as py39")
    add("--start-method METHOD", "that of the default context: any, fork, forkserver or spawn")

    add = flags.group("running")
    add("--python PATH", "read packages in this environment, given as its folder or interpreter")
    add("--config FILE", "use this settings file for every file")
    add("--isolated", "use no settings file")
    add("--no-cache", "neither read nor write the cache")
    add("-j --jobs N", "use at most N processes (default: one for each core)", type=_positive)


def _add_explain_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", default="-", metavar="FILE", help="the traceback (default: stdin)")
    add("--output-format", choices=("full", "concise", "json"), default="full")
    add("--color", choices=_COLORS, default="auto")
    add("--python", metavar="PATH", help="read packages in this environment")
    add("--config", metavar="FILE", help="use this settings file")
    add("--isolated", action="store_true", help="use no settings file")


def _with_dashed_paths(words: Sequence[str], flags: Container[str]) -> list[str]:
    """Spells a file `-x.py` as `./-x.py`: pre-commit puts no `--` before the names."""
    end = words.index("--") if "--" in words else len(words)

    def is_path(position: int, word: str) -> bool:
        is_dashed = word.startswith("-") and word != "-"
        return is_dashed and (position > end or (word not in flags and os.path.exists(word)))

    return [
        os.path.join(os.curdir, word) if is_path(position, word) else word
        for position, word in enumerate(words)
        if position != end
    ]


def _positive(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, not {word!r}")
    return int(word)


def _formatter(prog: str) -> argparse.HelpFormatter:
    """Left to find the width itself, argparse imports shutil on every run."""
    width = 120
    with contextlib.suppress(AttributeError, OSError, ValueError):
        width = os.get_terminal_size(sys.stdout.fileno()).columns or width
    return argparse.HelpFormatter(prog, max_help_position=30, width=width - 2)
