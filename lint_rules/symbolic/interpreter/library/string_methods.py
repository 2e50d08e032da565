"""The methods of strings, and patterns that are matched against them."""

import re
from collections.abc import Iterator

from lint_rules.symbolic.interpreter.objects import attributes, operators, strings
from lint_rules.symbolic.interpreter.objects.run import Compared, Run
from lint_rules.symbolic.interpreter.objects.values import (
    ASKED,
    Arguments,
    Const,
    Unknown,
    Value,
    derived,
    key_of,
    name_of,
    text_of,
)
from lint_rules.symbolic.results import UNKNOWN_NAME

_NOT_COMPUTED = {"center", "ljust", "rjust", "zfill", "expandtabs"}  # which may grow very long
_NOT_COMPUTED |= {"encode", "format_map", "maketrans", "translate"}
_COMPUTED = {name for name in dir(str) if not name.startswith("_")} - _NOT_COMPUTED


def call_method(run: Run, receiver: Const, name: str, arguments: Arguments) -> Value:
    text: str = receiver.value
    if name == "format":
        if re.search(r"\{\w*[.\[]", text):  # it formats parts of its arguments
            return derived([*arguments.values, *_parts(run, text, arguments)], "str")
        return strings.fill(run, re.split(r"\{\w*!?([sr]?)\}", text), "{", arguments.values)
    if name == "join" and arguments.positional:
        if isinstance(joined := arguments.positional[0], Unknown) and joined.pieces:
            return strings.join([receiver, joined])  # all its letters are in there
        items, is_open = operators.elements(run, joined)
        return derived(items, "str") if is_open else strings.join(items, text)
    given = [key_of(argument) for argument in arguments.positional]
    is_computed = name in _COMPUTED and not arguments.keywords
    if not is_computed or not _is_plain((text, *given)):
        return derived([receiver, *arguments.values])
    if name in ("startswith", "endswith") and receiver.role == ASKED and given:
        for affix in given[0] if isinstance(given[0], tuple) else given[:1]:
            if isinstance(affix, str):
                run.journal.append(Compared(_with_affix(text, affix, name == "startswith")))
    try:
        return strings.from_python(getattr(text, name)(*given), receiver.role)
    except (TypeError, ValueError, OverflowError):
        return derived([receiver])


def _with_affix(text: str, affix: str, is_prefix: bool) -> str:
    """It replaces the one that an earlier test has suggested, or names would grow for ever."""
    before, stem, after = text.partition(UNKNOWN_NAME) if UNKNOWN_NAME in text else ("", text, "")
    return affix + stem + after if is_prefix else before + stem + affix


def _parts(run: Run, template: str, arguments: Arguments) -> Iterator[Value]:
    """The attributes that a template such as `"{0.label}"` reads."""
    given = {str(index): value for index, value in enumerate(arguments.positional)} | dict(
        arguments.keywords
    )
    for key, attribute in re.findall(r"(?<!\{)\{(\w+)\.(\w+)", template):
        if key in given:
            yield attributes.get(run, given[key], name_of(attribute))


def _is_plain(given: object) -> bool:
    if type(given) is tuple:
        return all(map(_is_plain, given))
    is_short = isinstance(given, str) and len(given) <= strings.MAX_LENGTH
    return is_short or isinstance(given, int | None)


def match(method: str, pattern: Value, subject: Value) -> Value:
    """`re.match` and the like, for patterns too simple to take long."""
    source, text = text_of(pattern), text_of(subject)
    if source is None or text is None or len(text) > 40 or not _is_quick(source):
        return derived([subject])
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            found = getattr(re, method)(source, text)
    except (re.error, OverflowError, RecursionError):
        return derived([subject])
    if not found:
        return Const(None)
    result = derived([subject], "Match")
    result.assumed["is true"] = True
    return result


def _is_quick(pattern: str) -> bool:
    """Whether no choice nests in a repeat, and there are too few of either to backtrack long."""
    choices = sum(map(pattern.count, "*+?{(" if "|" in pattern else "*+?{"))
    return (
        len(pattern) < 200 and choices <= 4 and not re.search(r"\)[*+{]|\(\?[a-z]*x|\d{3}", pattern)
    )
