"""The rows of `files.json`: lintwrap reports a file exactly when CPython's pickle fails on it."""

import itertools
import pickle

import pytest

from lint_rules import check_source
from lint_rules.models.files import OPENERS, PICKLERS

FIRST_ARGUMENTS = {"os.fdopen": "os.open(path, os.O_RDWR), ", "pathlib.Path.open": ""}
USES = {
    "dump": "{}(1, file)",
    "load": "{}(file)",
    "Pickler": "{}(file).dump(1)",
    "Unpickler": "{}(file).load()",
}
PROGRAM = """\
import builtins, bz2, gzip, io, lzma, os, pathlib, pickle, tempfile, {package}
def use(path):
    with {opening} as file:
        {use}
"""


def program(opener, mode, pickler):
    first = FIRST_ARGUMENTS.get(opener, "path, " * OPENERS[opener].position)
    opening = f"{opener.replace('Path', 'Path(path)')}({first}{mode})"
    package, name = pickler.split(".")
    return PROGRAM.format(package=package, opening=opening, use=USES[name].format(pickler))


def fails(text, path):
    path.write_bytes(pickle.dumps(1))
    exec(text, names := {})
    try:
        names["use"](path)
    except (TypeError, UnicodeDecodeError):
        return True
    except (OSError, EOFError, names["lzma"].LZMAError) as error:  # or only its content is wrong
        return type(error).__name__ == "UnsupportedOperation" or "-only" in str(error)
    return False


CASES = [
    *itertools.product(OPENERS, ["", "'w'", "'wt'", "'wb'", "'rb'"], ["pickle.dump"]),
    *itertools.product(["builtins.open"], ["", "'wb'", "'rb'", "'r+b'", "'a'"], PICKLERS),
]


@pytest.mark.parametrize(("opener", "mode", "pickler"), CASES)
def test_a_file_is_reported_exactly_when_pickle_fails_on_it(opener, mode, pickler, tmp_path):
    pytest.importorskip(pickler.partition(".")[0])
    text = program(opener, mode, pickler)
    assert bool(check_source(text, isolated=True)) == fails(text, tmp_path / "file"), text
