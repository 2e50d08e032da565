"""Arguments to call checked code with, as code. They are made up: none is taken over from it.

A built-in type in an annotation gives a sample of that type. Anything else is a stand-in.
"""

import ast
import re
from collections.abc import Callable, Iterator

from lint_rules.output.proof import effects
from lint_rules.output.proof.names import Names, Unprovable, is_plain_name, literal
from lint_rules.rules.rule import listing
from lint_rules.semantic import conventions, fields, records
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.symbolic.scenarios import Called
from lint_rules.syntax.trees import dotted_name

STAND_IN = "StandIn()"
_SAMPLES = {
    "str": '"text"',
    "bytes": 'b"data"',
    "int": "1",
    "float": "1.0",
    "bool": "True",
    "dict": '{"key": 1}',
    "list": '["text"]',
    "tuple": '("text",)',
    "set": '{"text"}',
    "frozenset": 'frozenset({"text"})',
}
_NUMERIC = tuple("defgiox")
_DEFAULTS = {"default", "default_factory", "factory", "init"}
_NEED_NO_CONSTRUCTOR = ("abc.", "builtins.", "collections.", "typing.")


def new_instance(cls: SourceClass, names: Names, called: Called | None) -> str:
    """Raises Unprovable if the constructor may act outside the object."""
    if effect := effects.of_constructor(cls):
        signature, advice = records.constructor_signature(cls), "make one yourself"
        if required := signature and _required(signature, is_bound=True):
            advice += f", with a real {listing(f'`{name}`' for name in required)}"
        raise Unprovable(f"`{cls.name}` is not called, as its constructor {effect}: {advice}")
    return f"{names.of(cls)}({', '.join(_for_class(cls, names, called))})"


def any_instance(cls: SourceClass, names: Names, called: Called | None) -> str:
    """A blank one with made-up fields, if the constructor cannot be called."""
    modelled = (base.qualified_name for base in cls.mro if base not in cls.lineage)
    can_be_blank = all(name.startswith(_NEED_NO_CONSTRUCTOR) for name in modelled)
    if not (effects.of_constructor(cls) and can_be_blank) or effects.of_allocation(cls):
        return new_instance(cls, names, called)
    constructed = fields.constructed_fields(cls, helpers=True)
    values = (f"{literal(name)}: {_for_field(cls, name)}" for name in constructed)
    return f"blank({names.of(cls)}, {{{', '.join(values)}}})"


def for_function(function: Function) -> str:
    is_bound = function.scope.is_class and "staticmethod" not in function.decorator_names
    return ", ".join(
        _for_signature(function.signature, None, lambda _: STAND_IN, is_bound=is_bound)
    )


def _for_field(cls: SourceClass, name: str) -> str:
    """For `self.rows = []`, another list."""
    for _, _, value, _ in fields.stores(cls, name)[:1]:
        if isinstance(value, ast.Constant):
            return "None" if value.value is None else _SAMPLES.get(type(value.value).__name__, "1")
        return _SAMPLES.get(type(value).__name__.lower(), STAND_IN)
    return STAND_IN


def _for_class(cls: SourceClass, names: Names, called: Called | None) -> list[str]:
    def untyped(parameter: str) -> str:
        if cls.has_trait("keeps-children-apart") and conventions.names_child(parameter, "module"):
            return f"{names.from_library('torch.nn.Linear')}(1, 1)"  # a stand-in would be no child
        if is_error:
            return _SAMPLES[
                "int" if parameter and parameter in _formatted_as_numbers(cls) else "str"
            ]
        return STAND_IN

    is_error = cls.derives_from("builtins.BaseException")
    if cls.derives_from("builtins.type"):
        return ['"Made"', "()", "{}"]
    new, init = (records.constructor_signature(cls, hook) for hook in ("__new__", "__init__"))
    for signature in filter(None, (new, init)):
        if given := _for_signature(signature, called, untyped, is_bound=True):
            return given
    if init and not init.vararg:
        return []
    for_base = [code for name, code in _SAMPLES.items() if cls.derives_from(f"builtins.{name}")]
    return _for_record(cls) or ([untyped("")] if is_error else for_base)


def _formatted_as_numbers(cls: SourceClass) -> Iterator[str]:
    """The names that its constructor puts into a message, where a text would be refused."""
    constructor = cls.own_method("__init__")
    for node in constructor.nodes if constructor else ():
        match node:
            case ast.BinOp(ast.Constant(str(template)), ast.Mod(), given):  # "%d" % status
                kinds = re.findall(r"%[^a-zA-Z%]*([a-zA-Z])", template.replace("%%", ""))
                pairs = zip(kinds, getattr(given, "elts", [given]), strict=False)
                yield from (dotted_name(value) for kind, value in pairs if kind in _NUMERIC)
            case ast.FormattedValue(ast.Name(name), -1, ast.JoinedStr([*_, ast.Constant(spec)])):
                yield from [name] if str(spec).endswith(_NUMERIC) else []  # f"{seconds:.1f}"


def _for_record(cls: SourceClass) -> list[str]:
    """The declared fields that have no default."""
    given = {}
    for record in reversed(cls.lineage) if cls.is_record or not cls.is_plain else ():
        for name, field in record.declarations.items():
            options = record.field_options(field.value)
            is_optional = field.value if options is None else options.keys() & _DEFAULTS
            if not is_optional and "ClassVar" not in ast.unparse(field.annotation):
                parameter = name.lstrip("_") if "attrs" in (cls.record_options or {}) else name
                given[name] = _keyword(parameter, _sample(field.annotation) or STAND_IN)
    return list(given.values())


def _for_signature(
    signature: ast.arguments,
    called: Called | None,
    untyped: Callable[[str], str],
    *,
    is_bound: bool,
) -> list[str]:
    """Those that it requires, or those with which the simulation `called` it."""
    positional = [*signature.posonlyargs, *signature.args][is_bound:]
    annotations = {given.arg: given.annotation for given in (*positional, *signature.kwonlyargs)}
    required = _required(signature, is_bound)
    count, named = called or (sum(parameter.arg in required for parameter in positional), required)
    first = [parameter.arg for parameter in positional[:count]] + [""] * (count - len(positional))
    codes = {name: _sample(annotations.get(name)) or untyped(name) for name in (*first, *named)}
    keywords = [_keyword(name, codes[name]) for name in named if name not in first]
    return [codes[name] for name in first] + keywords


def _sample(annotation: ast.expr | None) -> str | None:
    """By the first word: `list[int]`, `"str | None"`, `Optional[Dict]`."""
    words = re.findall(r"\w+", ast.unparse(annotation).lower()) if annotation else []
    outer = (word for word in words if word not in ("typing", "optional", "union", "none"))
    return _SAMPLES.get(next(outer, ""))


def _required(signature: ast.arguments, is_bound: bool) -> list[str]:
    listed = [*signature.posonlyargs, *signature.args][is_bound:] + signature.kwonlyargs
    optional = defaults_of(signature)
    return [parameter.arg for parameter in listed if parameter.arg not in optional]


def _keyword(name: str, code: str) -> str:
    return f"{name}={code}" if is_plain_name(name) else f"**{{{literal(name)}: {code}}}"
