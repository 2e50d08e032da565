"""LW414 for a file that no pickle can go to or come from, whatever the value is."""

import ast
import re
from collections.abc import Iterator

from lint_rules.dataflow import excuses
from lint_rules.dataflow.arguments import argument
from lint_rules.dataflow.places import calls_with, spellings, tests_before
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models.files import OPENERS, PICKLERS
from lint_rules.rules._at_calls import NO_TEST
from lint_rules.rules.rule import Problem, Proof, Step
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.trees import last_name, walk

_WORDS = sorted({name.rpartition(".")[2] for name in PICKLERS})
_OF_VERSION = re.compile(r"(?i)version|py(thon)?_?[23]")
_MODES = {"read": "rb", "write": "wb"}


def problems_in(module: Module) -> Iterator[Problem]:
    if not (module.may_hold("pickle") or module.may_hold("dill")):
        return
    for node, place in calls_with(module.scope, spellings(module, *_WORDS)):
        name = name_of(place.scope.resolve(node.func))
        if (row := PICKLERS.get(name)) and (file := argument(node, row.position, row.keyword)):
            site, tracer = Expression(node, place), Tracer()
            sources = tracer.trace(site.at(file))
            faults = [_fault(tracer, source, row.does) for source in sources]
            if all(faults) and faults and not _is_excused(site):
                yield _problem(site, name, row.does, faults[0], sources[0])


def _fault(tracer: Tracer, file: ValueSource, does: str) -> str:
    """What it is, if that is no binary file which is open for this."""
    maker = tracer.maker_of(file)
    is_name = isinstance(file.node, ast.Constant) and isinstance(file.node.value, str)
    if is_name or isinstance(file.node, ast.JoinedStr) or maker in ("os.path.join", "pathlib.Path"):
        return "a path in place of an open file"
    if maker == "io.StringIO":
        return "a buffer for text"
    if maker not in OPENERS or not (file.expression and isinstance(file.node, ast.Call)):
        return ""
    opener, call = OPENERS[maker], file.node
    given = argument(call, opener.position, "mode")
    is_spread = ast.Starred in map(type, call.args) or not all(word.arg for word in call.keywords)
    mode = tracer.sole(file.expression.at(given)).node if given else ast.Constant(opener.default)
    if is_spread or not (isinstance(mode, ast.Constant) and isinstance(mode.value, str)):
        return ""
    if opener.is_text(mode.value):
        return "a file that is opened as text"
    can_read = "r" in mode.value
    if "+" not in mode.value and can_read != (does == "read"):
        return f"a file that is opened only to {'read' if can_read else 'write'}"
    return ""


def _is_excused(site: Expression) -> bool:
    """Python 2 took a text file, so a test of the version may lead here."""
    tests = (node for test in tests_before(site.place) for node in walk(test))
    if any(_OF_VERSION.search(last_name(node)) for node in tests):
        return True
    return any(excuses.is_handled(site.place, error) for error in ("TypeError", "ValueError"))


def _problem(site: Expression, name: str, does: str, fault: str, file: ValueSource) -> Problem:
    owner, made = site.place.scope.owner, file.expression
    steps = [Step(f"it comes from `{made.quoted}`", made.span)] if made and made.is_written else []
    return Problem(
        f"`{name}` is given {fault}",
        site.span,
        [*steps, Step(f"a pickle is bytes, which it has to {does} through the file's own methods")],
        f'give it a file that is opened with "{_MODES[does]}"',
        subject="file",
        symbol=owner.symbol if owner else "",
        proof=Proof("", skips=NO_TEST),
    )
