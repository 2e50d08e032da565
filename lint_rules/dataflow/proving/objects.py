"""Attributes, and calls of the project's own functions and classes."""

import ast

from lint_rules.dataflow.arguments import bind
from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.proving import annotations, frames, instances, library
from lint_rules.dataflow.proving.frames import At, Frame
from lint_rules.dataflow.proving.heap import ATOM, FACTORY, ITEMS, VARS, Value, Values
from lint_rules.dataflow.proving.library import Given
from lint_rules.dataflow.proving.premises import Premise, unchanged
from lint_rules.dataflow.proving.variables import Variables
from lint_rules.models import plain
from lint_rules.semantic import chains, patches, records
from lint_rules.semantic.classes import Class, Member, SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.scope import Assigned, Module
from lint_rules.semantic.symbols import External, name_of
from lint_rules.syntax.trees import is_dunder, walk

MAX_DEPTH = 6  # of calls within calls


class _Held(ast.expr):
    """An argument that has been evaluated."""

    _fields = ()

    def __init__(self, values: Values) -> None:
        self.values = values


class Objects(Variables):
    # Attributes.

    def attribute(self, owners: Values, name: str, at: At, label: str) -> Values:
        found: Values = []
        for owner in receivers(owners, name):
            if owner.kind == "instance":
                found += self.member(owner, name, at, label)
            elif owner.kind == "unknown":
                found += self._of_unknown(owner, name, label)
            elif owner.kind == "code" and owner.symbol:
                found += self._of_code(owner, name, label)
            elif owner is ATOM and name in plain.ATOM_ATTRIBUTES:
                found.append(ATOM)
            else:
                found += self.heap.lose([owner], f"{label} is not followed")
        return found

    def _of_code(self, owner: Value, name: str, label: str) -> Values:
        assert owner.symbol
        if name in ("__name__", "__qualname__"):
            return [ATOM]
        if isinstance(module := owner.symbol, Module) and module.scope.own(name):
            return self.read(self.frame(module.scope), name)
        if not isinstance(cls := owner.symbol, SourceClass):
            return self.named(cls.attribute(name), label)
        self.heap.premises.update(map(unchanged, cls.lineage), [Premise("attribute", name)])
        if instances.why_not_followed(cls) or patches.may_gain(cls, name):
            return self.heap.unknown(f"{label} is not followed")
        symbol = cls.attribute(name)
        if isinstance(symbol, Function) and symbol.is_handed_class:
            return self._bound(symbol, owner)
        return self.named(symbol, label)

    def _of_unknown(self, owner: Value, name: str, label: str) -> Values:
        """Its class may declare what the attribute is."""
        if owner.cls is None:
            return self.heap.unknown(owner.doubt)
        doubt = f"{label} is a field of an object that is made elsewhere"
        member = owner.cls.find_source(name)
        if member and (function := member.function):
            if instances.decorators(function) == {"builtins.property"}:
                return self._as_returned(function, doubt)
            return [self.heap.make(None, "unknown", owner.doubt, function, owner.cls)]
        for base in owner.cls.lineage:
            if base.declares(name) and (declaration := base.declarations.get(name)):
                return annotations.described(self.heap, declaration.annotation, base.body, doubt)
        return self.heap.unknown(doubt)

    def member(
        self, owner: Value, name: str, at: At, label: str, after: Class | None = None
    ) -> Values:
        assert owner.cls
        if name == "__class__":
            return self.heap.code(owner.cls)
        if name == VARS:
            return self.fields_of(owner, at)
        found = self.heap.read(owner, name) + self.heap.items(owner.slots.get(VARS, ()))
        member = owner.cls.find(name, after)
        if patches.may_gain(owner.cls, name) or (member is None and is_dunder(name)):
            return self.heap.lose([owner], f"{label} is not followed")
        if member is None:
            self.asked[owner, name] = label
        if member is None or _is_field(member):
            return found
        if not owner.cls.is_record or member.function:
            self.heap.premises.add(Premise("attribute", name))
        if not _is_plain(member):
            return self.heap.lose([owner], f"{label} is not followed")
        if (function := member.function) is None:
            return found + self.named(member.symbol, label)
        if function.is_getter:
            return self.enter(function, Given((at, label), label, [[owner]], {}), at.frame)
        if function.is_handed_class:
            return found + self._bound(function, *self.heap.code(owner.cls))
        is_bound = function.is_handed_instance
        return found + (self._bound(function, owner) if is_bound else self.heap.code(function))

    def _bound(self, function: Function, owner: Value) -> Values:
        self.heap.store(method := self.heap.make(owner, "method", symbol=function), ITEMS, [owner])
        return [method]

    def fields_of(self, owner: Value, at: At) -> Values:
        """Its `__dict__`."""
        fields = (value for name in owner.slots if name != VARS for value in owner.slots[name])
        view = self.heap.filled(owner, "dict", [ATOM, *fields])
        self.heap.store(owner, VARS, view)
        return view

    def set_attribute(self, owners: Values, name: str, values: Values, label: str) -> None:
        for owner in owners:
            member = owner.cls.find(name) if owner.cls else None
            is_stored = (
                not member or _is_field(member) or (_is_plain(member) and not member.function)
            )
            if owner.kind in ("instance", "holder") and is_stored and not is_dunder(name):
                self.heap.store(owner, name, values)
            else:
                self.heap.leak([owner, *values], f"it is stored in {label}, which is not followed")

    # Calls.

    def call(self, callees: Values, given: Given, frame: Frame) -> Values:
        return [value for callee in callees for value in self._call(callee, given, frame)]

    def _call(self, callee: Value, given: Given, frame: Frame) -> Values:
        symbol, heap = callee.symbol, self.heap
        if callee.kind == "method" and isinstance(symbol, Function):
            return self.enter(symbol, given.after(callee.held), frame)
        if callee.kind == "unknown" and isinstance(symbol, Function):
            return self._opaque(symbol, given)
        if callee.kind == "instance" and callee.cls and callee.cls.find_source("__call__"):
            method = getattr(callee.cls.find("__call__"), "function", None)
            if method and not method.decorator_names:
                return self.enter(method, given.after([callee]), frame)
        if callee.kind == "holder" and FACTORY in callee.slots:  # a partial
            functions = heap.read(callee, FACTORY)
            if all(function.kind != "holder" for function in functions):
                spread = heap.read(callee, ITEMS) + given.values
                return self.call(functions, Given(*given[:2], [], {}, spread), frame)
        if callee.kind != "code":
            return library.not_followed(heap, given.after([callee]))
        if effect := plain.FUNCTIONS.get(name_of(symbol)):
            if effect == "defaults":
                return self._default_dict(given, frame)
            return library.apply(heap, effect, given)
        if isinstance(symbol, Function):
            return self.enter(symbol, given, frame)
        if isinstance(symbol, SourceClass):
            return self._construct(symbol, given, frame)
        if self.is_error(name_of(symbol), frame):
            return heap.filled(given.key, "holder", given.values)
        return library.not_followed(heap, given)

    def is_error(self, name: str, frame: Frame) -> bool:
        """Whether that is a built-in exception."""
        cls = frame.scope.module.settle(External(name)) if name.startswith("builtins.") else None
        return isinstance(cls, Class) and instances.is_builtin_error(cls)

    def _default_dict(self, given: Given, frame: Frame) -> Values:
        if len(given.positional) != 1 or given.keywords or given.spread is not None:
            return library.not_followed(self.heap, given)
        [factories], asked = given.positional, Given((given.key, FACTORY), given.label, [], {})
        [made] = self.heap.filled(given.key, "dict", [ATOM, *self.call(factories, asked, frame)])
        self.heap.store(made, FACTORY, factories)
        return [made]

    def enter(self, function: Function, given: Given, caller: Frame) -> Values:
        is_async = isinstance(function.block.head, ast.AsyncFunctionDef)
        if is_async or caller.depth >= MAX_DEPTH or not instances.is_entered(function):
            return self._opaque(function, given)
        return self.enter_in(self.called_frame(function, given.key, caller), function, given)

    def enter_in(self, frame: Frame, function: Function, given: Given) -> Values:
        signature, defaults = function.signature, defaults_of(function.signature)
        variadic = [parameter.arg for parameter in (signature.vararg, signature.kwarg) if parameter]
        for name, values in _passed(signature, function.parameters, given).items():
            if name in defaults and (values is None or given.spread is not None):
                values = [*(values or ()), *self.default(function, defaults[name])]
            elif values is None and name not in variadic:  # such as an `InitVar`
                values = self.heap.unknown(f"`{name}` is not given where {given.label} is followed")
            annotation = annotations.of_parameter(function, name)
            values = annotations.declared(self.heap, values or [], annotation, function.scope)
            self.assign(
                frame,
                name,
                self.packed(frame, function, name, values) if name in variadic else values,
            )
        for word, *kinds in ("return", ast.Return), ("yield", ast.Yield, ast.YieldFrom):
            for place in frames.places_of(function.body, word, *kinds):
                self.include(At(frame, place))
        if frame in (self.in_child or ()):  # where any statement may raise what comes back
            for place in places_with(function.body, nested=False):
                self.include(At(frame, place))
        if function.is_generator:
            doubt = f"{given.label} gives an iterator or a view, which may not survive"
            return self.heap.filled(frame, "iterator", list(frame.results), doubt)
        if isinstance(function.block.head, ast.AsyncFunctionDef):
            return self.heap.lose(frame.results, f"the result of {given.label} is not followed")
        results = (
            [*frame.results] if frames.places_of(function.body, "return", ast.Return) else [ATOM]
        )
        return annotations.declared(
            self.heap, results, annotations.of_result(function), function.scope
        )

    def _opaque(self, function: Function, given: Given) -> Values:
        [result] = library.not_followed(self.heap, given)
        is_plain = instances.decorators(function) <= instances.METHOD_KINDS | plain.DECORATORS
        return self._as_returned(function, result.doubt) if is_plain else [result]

    def _as_returned(self, function: Function, doubt: str) -> Values:
        return annotations.described(
            self.heap, annotations.of_result(function), function.scope, doubt
        )

    # Constructors.

    def _construct(self, cls: SourceClass, given: Given, frame: Frame) -> Values:
        if doubt := instances.why_not_followed(cls):
            self.heap.leak(given.values, doubt)
            return self.heap.unknown(doubt, cls)
        made = self.heap.make(given.key, "instance", cls=cls)
        if cls.derives_from("builtins.BaseException"):  # whose `__new__` keeps them
            self.heap.store(made, ITEMS, given.values)
        self.heap.premises.update(map(unchanged, cls.lineage))
        self.initialize(made, cls.mro, given, frame)
        for hook in filter(None, map(cls.find_source, instances.UNSEEN_HOOKS)):
            others = self.heap.unknown(f"Python calls `{cls.name}.{hook.name}`")
            asked = Given((made, hook.name), f"`{hook.name}`", [[made]], {}, others)
            self.call(self.named(hook.symbol, asked.label), asked, frame)
        return [made]

    def initialize(self, made: Value, order: tuple[Class, ...], given: Given, frame: Frame) -> None:
        assert made.cls
        owner = chains.next_definition(order, "__init__")
        if made.cls.derives_from("typing.NamedTuple"):
            self._fill(made, made.cls, records.by_keyword(made.cls), given, frame)
        elif not isinstance(owner, SourceClass):
            self.heap.store(made, ITEMS, given.values)
        elif method := owner.own_method("__init__"):
            self.enter(method, given.after([made]), frame)
        elif owner.generates_init and (signature := records.generated_signature(owner)):
            self._fill(made, owner, signature, given, frame)
            if member := made.cls.find("__post_init__"):
                hook = self.named(member.symbol, given.label)
                self.call(hook, Given(given.key, given.label, [[made]], {}), frame)
        else:
            library.not_followed(self.heap, given.after([made]))

    def _fill(
        self, made: Value, cls: SourceClass, signature: ast.arguments, given: Given, frame: Frame
    ) -> None:
        """As the generated constructor of a dataclass or a named tuple does."""
        fields = records.stored_fields(cls)
        for name, values in _passed(signature, list(fields), given.after([made])).items():
            record, declaration = fields[name]
            if declaration.value and (values is None or given.spread is not None):
                values = [*(values or ()), *self._unless_given(record, declaration, given, frame)]
            values = annotations.declared(
                self.heap, values or [], declaration.annotation, record.body
            )
            self.set_attribute([made], name, values, given.label)

    def _unless_given(
        self, record: SourceClass, declaration: ast.AnnAssign, given: Given, frame: Frame
    ) -> Values:
        at = At(self.frame(record.body), Place(record.body, declaration, record.block, None))
        options = record.field_options(declaration.value) or {}
        if factory := options.get("default_factory"):
            asked = Given((given.key, factory), at.label(factory), [], {})
            return self.call(self.evaluate(factory, at), asked, frame)
        default = options.get("default") or declaration.value
        values = self.evaluate(default, at) if default else []
        self.heap.leak(values, f"a default of `{record.name}` is shared by all its calls")
        return values


def receivers(values: Values, name: str) -> Values:
    """Those that may have the attribute. Keys and None come along with other values."""
    others = [value for value in values if value is not ATOM]
    is_known = name in plain.METHODS["atom"] or name in plain.ATOM_ATTRIBUTES
    return values if is_known or not others else others


def _is_field(member: Member) -> bool:
    """One that a named tuple declares."""
    owner = member.owner
    return isinstance(owner, SourceClass) and not member.symbol and owner.declares(member.name)


def _is_plain(member: Member) -> bool:
    """Whether it is a method that is followed, or a value that surely is no descriptor."""
    if function := member.function:
        is_own = member.owner.own_method(function.name) is function
        return is_own and instances.decorators(function) <= instances.METHOD_KINDS
    value = member.symbol.value if isinstance(member.symbol, Assigned) else None
    return isinstance(value, ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set | ast.UnaryOp)


def _passed(signature: ast.arguments, names: list[str], given: Given) -> dict[str, Values | None]:
    """For each parameter what it gets, or the items of that. None if it is left out."""
    keywords = [ast.keyword(name, _Held(values)) for name, values in given.keywords.items()]
    nodes = bind(signature, list(map(_Held, given.positional)), keywords).given

    def values_of(name: str) -> Values | None:
        held = [node for node in walk(nodes.get(name, ast.Pass())) if isinstance(node, _Held)]
        values = [value for node in held for value in node.values]
        is_settled = isinstance(nodes.get(name), _Held) or given.spread is None
        return (values if held else None) if is_settled else values + (given.spread or [])

    return {name: values_of(name) for name in names}
