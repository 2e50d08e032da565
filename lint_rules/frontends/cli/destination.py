"""The files that `--output-file` must not replace."""

import os
from collections.abc import Iterator
from contextlib import suppress

from lint_rules.output.proof import SIGNATURE
from lint_rules.workspace.check import Check
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.finder import SETTINGS_FILES

_CODE = (".py", ".pyi", ".pyw", ".ipynb")


def refuse_to_overwrite_input(file: str, check: Check) -> None:
    """`-o` is easily taken for a switch, so that the first file to check becomes its value."""
    if not os.path.isfile(file) or not os.path.getsize(file) or _holds_proof_tests(file):
        return
    real = os.path.realpath(file)
    is_read = any(_is_same_file(file, other) for other in _inputs(check))
    if is_read or real.endswith(_CODE) or os.path.basename(real) in SETTINGS_FILES:
        problem = "holds code, settings or a baseline, which the report would replace"
        raise UsageError(f"--output-file: {file} {problem}; name another file")


def _inputs(check: Check) -> Iterator[str]:
    yield from check.files
    for settings in {check.finder.fallback, *check.files.values()}:
        yield from filter(None, [settings.baseline, *(layer.file for layer in settings.layers)])


def _is_same_file(one: str, other: str) -> bool:
    with suppress(OSError):
        return os.path.samefile(one, other)
    return False


def _holds_proof_tests(file: str) -> bool:
    with suppress(OSError), open(file, "rb") as stream:
        return stream.read(len(SIGNATURE)) == SIGNATURE.encode()
    return False
