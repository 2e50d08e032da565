"""The step that builds an instance from arguments which can be told apart wherever they end up."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.semantic import conventions, fields, records
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects.values import Arguments, Const, Home, Unknown
from lint_rules.symbolic.results import Action, Given, Path
from lint_rules.symbolic.scenarios import building
from lint_rules.syntax.trees import dotted_name, last_name

GIVEN = "<argument>"  # the label of their homes, which their parts inherit
_OTHER_KEYWORD = "some_option"


class _Parameter(NamedTuple):
    name: str  # `*args` and `**kwargs` stand for one further argument
    default: ast.expr | None = None  # None if it is required
    is_positional: bool = False


def _parameters(cls: Class, after: Class | None = None) -> Iterator[_Parameter]:
    """Those of its constructor, and the options that `**kwargs` takes for it or for a base."""
    hook = "__init__" if records.constructor_signature(cls) else "__new__"
    member = cls.find_source(hook) if after is None else cls.find(hook, after)
    function = member and member.function
    signature = function.signature if after and function else None
    signature = signature if after else records.constructor_signature(cls, hook)
    if signature is None:
        return
    defaults = defaults_of(signature)
    has_extras = bool(function and not after and _keeps_extras(function))
    for parameter in [*signature.posonlyargs, *signature.args][1:]:
        name, default = parameter.arg, defaults.get(parameter.arg)
        is_positional = not default or has_extras or parameter in signature.posonlyargs
        yield _Parameter(name, default, is_positional)
    if has_extras and signature.vararg:
        yield _Parameter(f"*{signature.vararg.arg}", None, is_positional=True)
    yield from (_Parameter(only.arg, defaults.get(only.arg)) for only in signature.kwonlyargs)
    if signature.kwarg and member and function:
        yield from _options(cls, member.owner, function, signature.kwarg.arg)


def _keeps_extras(constructor: Function) -> bool:
    """Whether it takes `*args`, and stores them without handing them on."""
    extras = constructor.signature.vararg
    spread = (node.value for node in constructor.nodes if isinstance(node, ast.Starred))
    return extras is not None and extras.arg not in map(dotted_name, spread)


def _options(cls: Class, owner: Class, constructor: Function, rest: str) -> Iterator[_Parameter]:
    is_handed_on = False
    for node in constructor.nodes:
        match node:
            case ast.Call(
                ast.Attribute(ast.Name(holder), "get" | "pop"), [ast.Constant(str(key)), *default]
            ) if holder == rest:
                yield _Parameter(key, next(iter(default), ast.Constant(None)))
            case ast.Call(callee, given, keywords) if last_name(callee) == constructor.name and any(
                not keyword.arg and dotted_name(keyword.value) == rest for keyword in keywords
            ):
                is_handed_on = True
                count = len(given) - bool(dotted_name(callee))  # `Base.__init__` is given `self`
                taken = {keyword.arg for keyword in keywords}
                following = list(_parameters(cls, owner))[count:]
                yield from (one for one in following if one.default and one.name not in taken)
    if not is_handed_on:
        yield _Parameter(f"**{rest}", ast.Constant(None))


def _calls(cls: SourceClass, paths: list[Path]) -> Iterator[list[_Parameter]]:
    """With every argument. If that is refused, with each optional one alone."""
    every = list({one.name: one for one in _parameters(cls)}.values())
    yield every
    if all(path.failure for path in paths):
        needed = [one for one in every if one.is_positional or not one.default]
        yield from ([*needed, option] for option in every if option not in needed)


def _construct(execution: ExecutionState, parameters: list[_Parameter]) -> None:
    given = {parameter: _mark(execution, parameter) for parameter in parameters}
    positional = tuple(value for one, value in given.items() if one.is_positional)
    keywords = tuple(
        (one.name if one.name.isidentifier() else _OTHER_KEYWORD, value)
        for one, value in given.items()
        if not one.is_positional
    )
    building.construct(execution, Arguments(positional, keywords))
    execution.rebuilds = True
    for store in execution.instance.fields, execution.instance.slots:
        for field, value in store.entries.items():
            if (
                isinstance(field, str)
                and isinstance(value, Const)
                and _has_setter(execution.cls, field)
            ):
                store.entries[field] = _mark(
                    execution, _Parameter(field.rpartition("__")[2].lstrip("_"))
                )


def _has_setter(cls: Class, field: str) -> bool:
    """Whether it is a setting: it starts as a literal, and only a plain setter changes it."""
    stores = fields.stores(cls, field)
    setters = [store for store in stores if _is_plain_setter(store)]
    others = (store for store in stores if store not in setters)
    return bool(setters) and all(
        store.is_in_constructor and isinstance(store.value, ast.Constant) for store in others
    )


def _is_plain_setter(store: fields.Store) -> bool:
    method = store.method
    is_given = store.value is not None and dotted_name(store.value) in method.parameters[1:]
    is_setter = is_given and conventions.is_setter(method.name, method.decorator_names)
    return is_setter and len(fields.stored_by(method)) == 1


def _mark(execution: ExecutionState, parameter: _Parameter) -> Unknown:
    """A value that is not None, and as a flag is the opposite of the default."""
    value = Unknown(home=Home(parameter.name, GIVEN))
    value.label = parameter.name
    is_on = isinstance(parameter.default, ast.Constant) and parameter.default.value is True
    value.assumed = {"is None": False, "is true": not is_on}
    execution.tell(Given(parameter.name, value.term))
    return value


MARKED = Action("build", _construct, variants=_calls)
"""Call the class with a value of its own for each parameter."""
