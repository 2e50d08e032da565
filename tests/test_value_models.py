"""The rows of `values.json`, against CPython and the real libraries.

The long run checks the libraries' rows, where `tests/requirements-libraries.txt` is installed.
"""

import json
import subprocess
import sys
from functools import cache

import pytest
import value_samples
from pythons import python
from value_samples import HEAD, NOT_MADE, OTHERS, expression_for, imports_for

from lint_rules import check_source
from lint_rules.models.value_models import VALUE_MODELS

SINKS = {
    "pickle": "pickle.dumps({})",
    "deepcopy": "copy.deepcopy({})",
    "multiprocessing": "multiprocessing.SimpleQueue().put({})",
    "cloudpickle": "cloudpickle.dumps({})",
    "dill": "dill.dumps({})",
}
STANDARD = ("pickle", "deepcopy", "multiprocessing")
NAMED = [(11, "pickle"), (11, "deepcopy")]  # where the error has to be the one in the message
MAKERS = [maker for maker in VALUE_MODELS if maker not in NOT_MADE]
IS_STANDARD = {maker: maker.partition(".")[0] in sys.stdlib_module_names for maker in MAKERS}
OF_PYTHON = (*(expression_for(maker) for maker in MAKERS if IS_STANDARD[maker]), *OTHERS)
OF_LIBRARIES = tuple(expression_for(maker) for maker in MAKERS if not IS_STANDARD[maker])


@cache
def real_errors(judge, expressions, picklers):
    asked = json.dumps([expressions, picklers])
    command = [judge, value_samples.__file__]
    run = subprocess.run(command, input=asked, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout.splitlines()[-1])


def said_of(expression, by, target="py39"):
    """The message of the finding, or an empty string."""
    imports = f"import cloudpickle, copy, dill, multiprocessing, pickle\n{imports_for(expression)}"
    text = f"{imports}{HEAD}def run():\n    {SINKS[by].format(expression)}\n"
    findings = check_source(text, isolated=True, target_version=target)
    return "".join(finding.message for finding in findings)


def is_said_for(message, version):
    since = "from Python 3.14" in message and "(PicklingError" not in message
    until = message.partition("up to Python 3.")[2]
    return bool(message) and not (since and version < 14) and version <= int(until or version)


@pytest.mark.parametrize(
    ("version", "variable"),
    [(9, "LINTWRAP_OLD_PYTHON"), (sys.version_info.minor, ""), (14, "LINTWRAP_NEW_PYTHON")],
    ids=["oldest", "this", "newest"],
)
def test_a_value_is_refused_as_on_each_python(version, variable):
    judge = python(f"3.{version}", variable) if variable else sys.executable
    wrong = [
        f"{by} of {expression}: {error or 'works'}, and lintwrap says {message!r}"
        for expression, errors in real_errors(judge, OF_PYTHON, STANDARD).items()
        for by, error in errors.items()
        if is_said_for(message := said_of(expression, by), version) != bool(error)
        or (error and (version, by) in NAMED and f"raises {error}" not in message)
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.long
@pytest.mark.parametrize("expression", [*OF_PYTHON, *OF_LIBRARIES])
def test_the_libraries_refuse_what_their_rows_say(expression):
    """Of the lenient picklers, a row may say too little."""
    pytest.importorskip("cloudpickle"), pytest.importorskip("dill")
    errors = real_errors(sys.executable, (*OF_PYTHON, *OF_LIBRARIES), tuple(SINKS))[expression]
    if errors is None:
        pytest.skip("needs its library")
    for by, error in errors.items():
        message = said_of(expression, by, "py311")
        is_said = is_said_for(message, sys.version_info.minor)
        assert is_said == bool(error) or (error and by not in STANDARD), (by, error, message)
        assert not is_said or (11, by) not in NAMED or f"raises {error}" in message


def test_a_file_is_named_by_its_mode():
    text = "import pickle\npickle.dumps(open('a', 'rb'))\n"
    [finding] = check_source(text, isolated=True)
    assert "'_io.BufferedReader'" in finding.steps[-2].message
