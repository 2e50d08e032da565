"""Arguments to call checked code with, as code. They are made up: none is taken over from it."""

import ast
import re
from collections.abc import Iterator
from itertools import chain

from lint_rules.output.proof import effects
from lint_rules.output.proof.hints import hints
from lint_rules.output.proof.names import Names, Unprovable, is_plain_name, literal
from lint_rules.rules.rule import listing
from lint_rules.semantic import chains, fields, records
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.symbolic.scenarios import Called
from lint_rules.syntax.trees import dotted_name

STAND_IN = "StandIn()"
MAX_DEPTH = 3  # of objects that are made for objects
_BY_TYPE = {
    '"text"': "str AnyStr PathLike Text Hashable",
    "1": "int Integral Number SupportsIndex",
    "1.0": "float Real",
    "True": "bool",
    'b"data"': "bytes",
    '{"key": 1}': "dict Dict Mapping MutableMapping OrderedDict",
    '["text"]': "list List Sequence MutableSequence Iterable Collection",
    '("text",)': "tuple Tuple",
    '{"text"}': "set Set frozenset FrozenSet AbstractSet",
    'ValueError("text")': "Exception BaseException",
    "dict": "type Type",
    STAND_IN: "Any Callable object",
}
_SAMPLES = {name: code for code, names in _BY_TYPE.items() for name in names.split()}
_STANDARD = ("builtins.", "typing", "collections.", "numbers.", "os.")
_MADE_BY = {
    "torch.nn.Module": ("torch.nn.Linear", "1, 1"),
    "torch.Tensor": ("torch.ones", "2"),
    "numpy.ndarray": ("numpy.ones", "2"),
    "pathlib.Path": ("pathlib.Path", '"text"'),
    "datetime.datetime": ("datetime.datetime", "2000, 1, 1"),
    "datetime.timedelta": ("datetime.timedelta", "1"),
    "gym.Env": ("gym.Env", ""),
    "gymnasium.Env": ("gymnasium.Env", ""),
}
_FOR_BASE = {"dict": '{"key": 1}', "list": "[1]", "tuple": "[1]", "set": "[1]", "frozenset": "[1]"}
_FOR_BASE |= {"str": '"text"', "BaseException": '"text"'}


class Arguments:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._making: list[Class] = []

    def instance(self, cls: SourceClass, shape: Called | None = None) -> str:
        """Raises Unprovable if the constructor may act outside the object."""
        if effect := effects.of_constructor(cls):
            signature = records.constructor_signature(cls)
            required = _required(signature, is_bound=True) if signature else []
            needed = listing(f"`{name}`" for name in required)
            advice = "make one yourself" + f", with a real {needed}" * bool(needed)
            raise Unprovable(f"`{cls.name}` is not called, as its constructor {effect}: {advice}")
        return f"{self._names.of(cls)}({self.for_class(cls, shape)})"

    def any_instance(self, cls: SourceClass, shape: Called | None = None) -> str:
        """A blank one with made-up fields, if the constructor cannot be called."""
        described = (each.qualified_name for each in cls.mro if each not in cls.lineage)
        can_be_blank = all(name.startswith(_NEED_NO_CONSTRUCTOR) for name in described)
        if not (effects.of_constructor(cls) and can_be_blank) or effects.of_allocation(cls):
            return self.instance(cls, shape)
        names = fields.constructed_fields(cls, helpers=True)
        values = (f"{literal(name)}: {self._for_field(cls, name)}" for name in names)
        return f"blank({self._names.of(cls)}, {{{', '.join(values)}}})"

    def _for_field(self, cls: SourceClass, name: str) -> str:
        for method, _, value, _ in fields.stores(cls, name)[:1]:
            if isinstance(value, ast.Name) and value.id in method.parameters:
                return self._guess(method, value.id, cls)
            return _like(value) or STAND_IN
        return STAND_IN

    def for_class(self, cls: SourceClass, shape: Called | None = None) -> str:
        self._making.append(cls)
        try:
            return ", ".join(self._for_class(cls, shape))
        finally:
            self._making.pop()

    def for_function(self, function: Function, cls: SourceClass | None) -> str:
        is_bound = function.scope.is_class and "staticmethod" not in function.decorator_names
        return ", ".join(self._fill(function, cls, is_bound, None, by_name=False))

    def _for_class(self, cls: SourceClass, shape: Called | None) -> list[str]:
        if cls.derives_from("builtins.type"):
            return ['"Made"', "()", "{}"]
        owner, new = records.initializer(cls), cls.find_source("__new__")
        init = owner.own_method("__init__") if owner else None
        if new and new.function and (not init or len(new.function.positional) > 1):
            return self._fill(new.function, cls, True, shape, by_name=False)
        if init:
            by_name = not new and not cls.derives_from("builtins.BaseException")
            given = self._fill(init, cls, True, shape, by_name)
            return given or self._passed_on(init, cls)
        return self._declared(cls) or self._for_base(cls)

    def _fill(
        self,
        function: Function,
        cls: SourceClass | None,
        is_bound: bool,
        shape: Called | None,
        by_name: bool,
    ) -> list[str]:
        """Those that it needs, or as many as the shape says."""
        signature, positional = function.signature, function.positional[is_bound:]
        wanted = _required(signature, is_bound)
        count, named = shape or (sum(name in wanted for name in positional), wanted)
        given = {name: self._guess(function, name, cls) for name in (*positional[:count], *named)}
        first = [given.pop(name) for name in positional[:count]]
        extra = [self._guess(function, "", cls)] * (count - len(positional))
        if by_name and not extra and len(signature.posonlyargs) <= is_bound:
            first, given = [], dict(zip(positional, first, strict=False)) | given
        return first + extra + [_keyword(name, code) for name, code in given.items()]

    def _passed_on(self, init: Function, cls: SourceClass) -> list[str]:
        """For a constructor that takes nothing but `*args` or `**kwargs`."""
        signature, owner = init.signature, init.scope.owner
        if not (signature.vararg or signature.kwarg) or not isinstance(owner, Class):
            return []
        following = cls.find("__init__", after=owner)
        if not following or not any(chains.calls_next(node, "__init__") for node in init.nodes):
            return ["key=1"] if signature.kwarg else ['"text"']
        if following.function:
            given = self._fill(following.function, cls, True, None, not signature.vararg)
            return given or self._passed_on(following.function, cls)
        return self._for_base(cls) if signature.vararg else []

    def _for_base(self, cls: SourceClass) -> list[str]:
        return [code for base, code in _FOR_BASE.items() if cls.derives_from(f"builtins.{base}")]

    def _declared(self, cls: SourceClass) -> list[str]:
        """The fields of a record that have no default."""
        given = {}
        for each in reversed(cls.lineage) if not cls.is_plain or cls.is_record else ():
            for name, declaration in each.declarations.items():
                options = each.field_options(declaration.value)
                is_optional = declaration.value if options is None else options.keys() & _DEFAULTS
                if not is_optional and "ClassVar" not in ast.unparse(declaration.annotation):
                    given[name] = self._annotated(declaration.annotation, each.body) or STAND_IN
        is_attrs = "attrs" in (cls.record_options or {})
        return [_keyword(name.lstrip("_" * is_attrs), code) for name, code in given.items()]

    def _guess(self, function: Function, name: str, cls: SourceClass | None) -> str:
        signature = function.signature
        listed = *signature.posonlyargs, *signature.args, *signature.kwonlyargs
        annotation = next((each.annotation for each in listed if each.arg == name), None)
        default = defaults_of(signature).get(name)
        guesses = chain(
            [self._annotated(annotation, function.scope)],
            [None if getattr(default, "value", 0) is None else _like(default)],
            map(self._sample, hints(function, name, cls)),
            self._from_base(function, name, cls),
        )
        is_error = cls and cls.derives_from("builtins.BaseException")
        return next(filter(None, guesses), None) or ('"text"' if is_error else STAND_IN)

    def _from_base(self, function: Function, name: str, cls: SourceClass | None) -> Iterator[str]:
        """What the next constructor takes, if it is handed the parameter."""
        owner = function.scope.owner
        following = cls.find(function.name, owner) if cls and isinstance(owner, Class) else None
        for call in (node for node in function.nodes if isinstance(node, ast.Call)):
            if not cls or not following or getattr(call.func, "attr", "") != function.name:
                continue
            given = [each for each in map(dotted_name, call.args) if each != function.parameters[0]]
            if base := following.function:
                passed = dict(zip(given, base.positional[1:], strict=False))
                passed |= {dotted_name(each.value): each.arg or "" for each in call.keywords}
                yield from [self._guess(base, passed[name], cls)] if name in passed else ()
            elif given[:1] == [name]:
                yield from self._for_base(cls)

    def _annotated(self, node: ast.expr | None, scope: Scope) -> str | None:
        match node:
            case None:
                return None
            case ast.Constant(value=str(text)):
                first = re.sub(r"^(?:typing\.|t\.)?(?:Optional|Union)\[", "", text)
                return self._sample(scope.resolve_name(re.split(r"[^\w.]", first)[0]))
            case ast.BinOp(left, ast.BitOr(), right):
                return self._annotated(left, scope) or self._annotated(right, scope)
            case ast.Subscript(value=form, slice=ast.Tuple(parts)):
                return self._generic(form, parts, scope)
            case ast.Subscript(value=form, slice=part):
                return self._generic(form, [part], scope)
        sample = self._sample(scope.resolve(node))
        return None if sample == STAND_IN else sample

    def _generic(self, form: ast.expr, parts: list[ast.expr], scope: Scope) -> str | None:
        name = scope.unalias(dotted_name(form)).rpartition(".")[2].lower()
        if name == "literal":
            is_plain = parts and isinstance(getattr(parts[0], "value", None), str | int)
            return literal(ast.literal_eval(parts[0])) if is_plain else None
        if name == "type" and isinstance(cls := scope.resolve(parts[0]), SourceClass):
            return None if cls.is_local else self._names.of(cls)
        if name in ("optional", "union", "annotated", "final", "initvar"):
            return next(filter(None, (self._annotated(each, scope) for each in parts)), None)
        sample = self._sample(scope.resolve(form))
        if sample == _SAMPLES["tuple"] and getattr(parts[-1:] and parts[-1], "value", 0) != ...:
            return _bracketed("()", [self._annotated(each, scope) or STAND_IN for each in parts])
        if sample and sample[0] in "([" and parts:
            return _bracketed(sample[0] + sample[-1], [self._annotated(parts[0], scope) or "1"])
        return sample

    def _sample(self, kind: Symbol) -> str | None:
        name = name_of(kind)
        if isinstance(kind, Assigned) and not isinstance(kind.value, ast.Call):  # a type alias
            is_nested = kind.name in ast.unparse(kind.value)
            return None if is_nested else self._annotated(kind.value, kind.scope)
        if name in _MADE_BY:
            maker, given = _MADE_BY[name]
            return f"{self._names.from_library(maker)}({given})"
        if isinstance(kind, SourceClass):
            return self._made(kind)
        return _SAMPLES.get(name.rpartition(".")[2]) if name.startswith(_STANDARD) else None

    def _made(self, cls: SourceClass) -> str | None:
        is_too_deep = cls in self._making or len(self._making) >= MAX_DEPTH
        if is_too_deep or cls.is_local or cls.is_abstract or cls.derives_from("typing.Protocol"):
            return None
        if cls.derives_from("enum.Enum"):
            return f"next(iter({self._names.of(cls)}))"
        return None if effects.of_constructor(cls) else self.instance(cls)


_DEFAULTS = {"default", "default_factory", "factory", "init"}
_NEED_NO_CONSTRUCTOR = ("abc.", "builtins.", "collections.", "typing.")


def _like(node: ast.expr | None) -> str | None:
    """Another value of the same kind as a literal."""
    match node:
        case ast.Constant(None | bool() as value):
            return literal(value)
        case ast.Constant(value):
            return _SAMPLES.get(type(value).__name__)
        case ast.Dict() | ast.List() | ast.Set() | ast.Tuple():
            return _SAMPLES[type(node).__name__]
    return None


def _required(signature: ast.arguments, is_bound: bool) -> list[str]:
    listed = [*signature.posonlyargs, *signature.args][is_bound:] + signature.kwonlyargs
    optional = defaults_of(signature)
    return [each.arg for each in listed if each.arg not in optional]


def _keyword(name: str, code: str) -> str:
    return f"{name}={code}" if is_plain_name(name) else f"**{{{literal(name)}: {code}}}"


def _bracketed(brackets: str, items: list[str]) -> str:
    comma = "," * (brackets == "()" and len(items) == 1)
    return f"{brackets[0]}{', '.join(items)}{comma}{brackets[1]}"
