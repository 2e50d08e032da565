"""Functions that make text, fetch source, or match patterns."""

import re

from lint_rules.symbolic.interpreter.library import string_methods
from lint_rules.symbolic.interpreter.library.registry import Implementation, implements
from lint_rules.symbolic.interpreter.objects import strings
from lint_rules.symbolic.interpreter.objects.run import Raised, Run
from lint_rules.symbolic.interpreter.objects.values import (
    NONE,
    Arguments,
    Map,
    Seq,
    Unknown,
    Value,
    derived,
    text_of,
)


@implements("str", "format", "sys.intern")
def _str(run: Run, value: Value) -> Value:
    return strings.to_text(run, value)


@implements("repr", "ascii")
def _repr(run: Run, value: Value) -> Value:
    return strings.to_text(run, value, "r")


@implements("print", whole=True)
def _print(run: Run, arguments: Arguments) -> Value:
    for value in arguments.positional:
        strings.to_text(run, value)
    return NONE


@implements("inspect.getsource")
def _source(run: Run, _: Value) -> Value:
    text = Unknown(kind="str")
    text.source = run.trace
    return text


@implements("inspect.getsourcelines", "inspect.findsource")
def _source_lines(run: Run, _: Value) -> Value:
    lines = Unknown(kind="list")
    lines.source = run.trace
    return Seq("tuple", [lines, Unknown(kind="int")])


@implements("textwrap.dedent", "textwrap.indent", "inspect.cleandoc", "bytes", whole=True)
@implements("json.dumps", "base64.b64encode", "base64.b85encode", whole=True)
@implements("zlib.compress", "gzip.compress", "bz2.compress", "lzma.compress", whole=True)
def _same_text(run: Run, arguments: Arguments) -> Value:
    return derived(arguments.values)


@implements("pickle.dumps", "pickle.dump", whole=True)
def _pickled(run: Run, arguments: Arguments) -> Value:
    """It refuses what a scenario has handed in, so that a hook can try its fields out."""
    given = list(arguments.positional[:1])
    given += (v for whole in given[:1] if type(whole) is Map for v in whole.entries.values() if v)
    if any(value.label is not None and value.model for value in given):
        raise Raised(None, run.trace)
    return derived(arguments.values)


@implements("re.compile")
def _compile(run: Run, pattern: Value) -> Value:
    compiled = Unknown(kind="Pattern")
    compiled.attributes.entries["pattern"] = pattern
    return compiled


def _matcher(method: str) -> Implementation:
    return lambda run, pattern, subject: string_methods.match(method, pattern, subject)


for _method in "match", "search", "fullmatch":
    implements(f"re.{_method}")(_matcher(_method))


@implements("int", "float")
def _number(run: Run, value: Value) -> Value:
    if value.role and run.question.is_missing and re.search("[a-z]{4}", text_of(value) or ""):
        run.fail("ValueError", "it is no number")
    return Unknown(value.role, "int")
