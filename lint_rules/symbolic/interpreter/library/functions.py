"""Functions that wrap other functions."""

from lint_rules.symbolic.interpreter.library.registry import implements
from lint_rules.symbolic.interpreter.objects import attributes
from lint_rules.symbolic.interpreter.objects.run import Run
from lint_rules.symbolic.interpreter.objects.values import (
    Arguments,
    Bound,
    Builtin,
    Descriptor,
    Unknown,
    Value,
    name_of,
    text_of,
)


@implements("typing.cast")
def _cast(run: Run, _: Value, value: Value) -> Value:
    return value


@implements("contextlib.contextmanager")
def _context_manager(run: Run, function: Value) -> Value:
    """`with` drives the generator."""
    return function


@implements("functools.update_wrapper")
def _update_wrapper(run: Run, wrapper: Value, _: Value) -> Value:
    return wrapper


@implements("functools.wraps", whole=True)
def _wraps(run: Run, _: Arguments) -> Value:
    return Builtin(lambda run, arguments: next(iter(arguments.positional), Unknown()))


@implements("functools.partial", "types.MethodType", whole=True)
def _partial(run: Run, arguments: Arguments) -> Value:
    if not arguments.positional or arguments.more_positional or arguments.more_keywords:
        return Unknown()
    bound = Bound(*arguments.positional)
    bound.keywords = arguments.keywords
    return bound


@implements("property", whole=True)
def _property(run: Run, arguments: Arguments) -> Value:
    given = dict(zip(("fget", "fset"), arguments.positional, strict=False)) | dict(
        arguments.keywords
    )
    return Descriptor("property", given.get("fget", Unknown()), given.get("fset"))


@implements("classmethod")
def _class_method(run: Run, function: Value) -> Value:
    return Descriptor("class", function)


@implements("staticmethod")
def _static_method(run: Run, function: Value) -> Value:
    return Descriptor("static", function)


@implements("operator.attrgetter")
def _attribute_getter(run: Run, path: Value) -> Value:
    def get(run: Run, arguments: Arguments) -> Value:
        value = next(iter(arguments.positional), Unknown())
        for name in (text_of(path) or "").split("."):
            value = attributes.get(run, value, name_of(name)) if name else Unknown()
        return value

    return Builtin(get)
