"""Where the value of an expression comes from: through variables, fields and `return`."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lint_rules.dataflow import reaching
from lint_rules.dataflow.reaching import Bind, Place, Tests
from lint_rules.models import value_models
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Scope
from lint_rules.semantic.symbols import External, Symbol, name_of
from lint_rules.syntax.trees import dotted_name, unmangle, walk

MAX_STEPS = 400  # expressions that one tracer follows
MAX_ORIGINS = 12  # of one expression
_HANDS_ON = {"contextlib.closing": 0, "typing.cast": 1}  # with the position of the argument
_WALKS = {"builtins.list", "builtins.tuple", "builtins.iter", "builtins.reversed", "tqdm.tqdm"}
_ZIPS = {"builtins.zip", "builtins.enumerate", "itertools.product"}
_CACHES = {"functools.cache", "functools.lru_cache", "functools.cached_property"}
_KEEP_RESULT = {*_CACHES, "builtins.staticmethod", "builtins.classmethod", "builtins.property"}
_KEEP_ITEMS = ("append", "extend", "add", "insert", "items", "keys", "values", "get", "copy")


class Origin(NamedTuple):
    """An expression that makes a value, or a symbol. With neither, it cannot be told."""

    node: ast.expr | None = None
    place: Place | None = None
    symbol: Symbol = None  # a definition, a module, or something outside the project
    receiver: SourceClass | None = None  # it is `self`, in a method of this class
    owner: Origin | None = None  # it is a method or an unknown attribute of this
    tests: Tests = frozenset()  # which decide whether it is the one
    has_alternatives: bool = (
        False  # other code assigns the same variable, at a time that is not known
    )

    @property
    def is_none(self) -> bool:
        return isinstance(self.node, ast.Constant) and self.node.value is None


UNKNOWN = Origin()


class Tracer:
    """Follows expressions back, up to a fixed effort."""

    def __init__(self) -> None:
        self.limit = ""  # the last one that it has reached, in words
        self._steps = 0
        self._open: set[ast.expr] = set()

    def trace(self, node: ast.expr, place: Place) -> list[Origin]:
        self._steps += 1
        if self._steps > MAX_STEPS:
            self.limit = f"more than {MAX_STEPS} expressions lead to a value"
        if self._steps > MAX_STEPS or node in self._open:
            return [UNKNOWN]
        self._open.add(node)
        try:
            found = list(islice(self._trace(node, place), MAX_ORIGINS + 1))
        finally:
            self._open.remove(node)
        if len(found) > MAX_ORIGINS:
            self.limit = f"a value has more than {MAX_ORIGINS} origins"
        return found if 0 < len(found) <= MAX_ORIGINS else [UNKNOWN]

    def sole(self, node: ast.expr, place: Place) -> Origin:
        """Its one origin, if any other is None."""
        found = self.trace(node, place)
        others = [each for each in found if not each.is_none] or found
        is_agreed = all(each[:5] == others[0][:5] for each in others)
        return others[0] if is_agreed else UNKNOWN

    def callee(self, origin: Origin) -> Origin:
        """What was called to make it."""
        node, place = origin[:2]
        return self.sole(node.func, place) if isinstance(node, ast.Call) and place else UNKNOWN

    def class_of(self, origin: Origin) -> SourceClass | None:
        """The project's class of which it is an instance."""
        cls = origin.receiver or self.callee(origin).symbol
        return cls if isinstance(cls, SourceClass) else None

    def items(self, node: ast.expr, place: Place) -> Iterator[Origin]:
        """Some of what iterating over it gives."""
        self._steps += 1
        for origin in self.trace(node, place):
            yield from _under(origin, self._items(origin))

    def _items(self, origin: Origin) -> Iterator[Origin]:
        node, place = origin[:2]
        if place is None:
            return
        match node:
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                for item in items:
                    is_spread = isinstance(item, ast.Starred)
                    inner = item.value if isinstance(item, ast.Starred) else item
                    yield from (self.items if is_spread else self.trace)(inner, place)
            case ast.ListComp(elt=item) | ast.SetComp(elt=item) | ast.GeneratorExp(elt=item):
                yield from self.trace(item, place)
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                yield from (*self.items(left, place), *self.items(right, place))
            case ast.Call(args=[first, *_] as given):
                name = name_of(self.callee(origin).symbol)
                if name == "itertools.repeat":
                    yield from self.trace(first, place)
                elif name in _WALKS:
                    yield from self.items(first, place)
                elif name in _ZIPS:
                    yield Origin(ast.Tuple([ast.Starred(each) for each in given]), place)

    def _trace(self, node: ast.expr, place: Place) -> Iterable[Origin]:
        match node:
            case ast.Name(id=name):
                return self._variable(name, node, place)
            case ast.Attribute():
                return self._attribute(node, place)
            case ast.NamedExpr(value=value):
                return self.trace(value, place)
            case ast.IfExp(test, body, orelse):
                both = *self.trace(body, place), *self.trace(orelse, place)
                return _under(Origin(tests=Tests([test])), both)
            case ast.BoolOp(ast.Or(), values):
                each = (origin for value in values for origin in self.trace(value, place))
                return _under(Origin(tests=Tests(values[:-1])), each)
            case ast.Call():
                return self._result(node, place)
        return [Origin(node, place)]

    def _variable(self, name: str, node: ast.expr, place: Place) -> Iterable[Origin]:
        if binder := _binder_within(place.part, node, name):
            is_item = isinstance(binder, ast.comprehension) and dotted_name(binder.target) == name
            return self._each(binder.iter, place) if is_item else ()  # type: ignore[attr-defined]
        found: list[Origin] = []
        for bind, tests in reaching.reaching(name, place).items():
            is_entry = bind is reaching.ON_ENTRY
            origins = self._on_entry(name, place.scope) if is_entry else self._bound(bind)
            found += _under(Origin(tests=tests), origins)
        return [UNKNOWN if _is_edited(each, name, place.scope) else each for each in found]

    def _on_entry(self, name: str, scope: Scope) -> Iterable[Origin]:
        """What the name means before the scope itself has bound it."""
        method = scope.owner
        if isinstance(method, Function) and name in method.parameters:
            cls = method.scope.owner
            is_self = name == method.parameters[0] and "staticmethod" not in method.decorator_names
            if is_self and isinstance(cls, SourceClass):
                return [Origin(symbol=cls) if method.is_handed_class else Origin(receiver=cls)]
            return [UNKNOWN]
        if reaching.all_binds(name, scope) and not usage.is_rebound(scope.module, name):
            return [UNKNOWN] if scope.is_class else []  # it is unbound on this path
        if method is None:
            return [Origin(symbol=scope.lookup(name))] if not scope.index[name] else []
        outer = method.scope
        while outer.owner and outer.is_class:
            outer = outer.owner.scope
        return self._at_any_time(name, outer)

    def _at_any_time(self, name: str, scope: Scope) -> Iterable[Origin]:
        binds = reaching.all_binds(name, scope)
        if usage.is_rebound(scope.module, name):
            declared = reaching.places_with(scope, "global", "nonlocal")
            inner = (each.scope for each in declared if name in _declared(each.part))
            binds += (bind for each in inner for bind in reaching.all_binds(name, each))
        found = [origin for bind in binds for origin in self._bound(bind)]
        if not binds or (scope.owner and name in scope.owner.parameters):
            found += self._on_entry(name, scope)
        found = [UNKNOWN if _is_edited(each, name, scope) else each for each in found]
        return _as_alternatives(found)

    def _bound(self, bind: Bind) -> Iterable[Origin]:
        if bind.value is None or bind.place is None:
            return self._named(bind.symbol)
        if bind.how == "for":
            return self._each(bind.value, bind.place)
        found = self.trace(bind.value, bind.place)
        return map(self._entered, found) if bind.how == "with" else found

    def _each(self, iterable: ast.expr, place: Place) -> list[Origin]:
        """A loop's variable, which the loop may test before it uses it."""
        return [*_under(Origin(has_alternatives=True), self.items(iterable, place))] or [UNKNOWN]

    def _entered(self, origin: Origin) -> Origin:
        """The standard library's pools and files give themselves. The project's own may not."""
        cls = self.class_of(origin)
        enter = member.function if cls and (member := cls.find("__enter__")) else None
        given = (
            (node.value for node in enter.nodes if isinstance(node, ast.Return)) if enter else ()
        )
        is_itself = all(enter and each and usage.is_receiver(each, enter.body) for each in given)
        return origin if is_itself and not _is_lock(self.callee(origin).symbol) else UNKNOWN

    def _named(self, symbol: Symbol) -> Iterable[Origin]:
        if isinstance(symbol, Assigned):
            return self._at_any_time(symbol.name, symbol.scope)
        return [Origin(symbol=symbol)]

    def _attribute(self, node: ast.Attribute, place: Place) -> Iterator[Origin]:
        spelled = dotted_name(node)
        state = reaching.reaching(spelled, place) if spelled else {reaching.ON_ENTRY: Tests()}
        for bind, tests in state.items():
            if bind is not reaching.ON_ENTRY:
                yield from _under(Origin(tests=tests), self._bound(bind))
                continue
            for owner in self.trace(node.value, place):
                decided = owner._replace(tests=owner.tests | tests)
                yield from _under(decided, self._member(owner, node, place))

    def _member(self, owner: Origin, node: ast.Attribute, place: Place) -> Iterable[Origin]:
        name = place.scope.mangle(node.attr)
        if owner.symbol is not None:
            return self._named(owner.symbol.attribute(node.attr))
        if (cls := self.class_of(owner)) is None:
            return [] if owner.is_none else [Origin(node, place, owner=owner)]
        kin = [cls, *cls.subclasses] if owner.receiver else [cls]
        stores = dict.fromkeys(store for each in kin for store in fields.stores(each, name))
        methods = dict.fromkeys(store.method for store in stores)
        found = [origin for method in methods for origin in self._stored(method, name)]
        if usage.sets_on_others(place.scope.module, name):
            found.append(UNKNOWN)
        member = cls.find(name)
        if member and member.function and member.function.is_getter:
            found += self._returned(member.function)
        elif member and isinstance(member.symbol, Assigned):
            found += (each for each in self._named(member.symbol) if not _is_function(each))
        elif member and not found:
            found.append(Origin(node, place, member.symbol, owner=owner))
        return _as_alternatives(found) or [UNKNOWN]

    def _stored(self, method: Function, field: str) -> list[Origin]:
        cls = method.body.enclosing_class
        spelled = f"{''.join(method.parameters[:1])}.{unmangle(field, cls.name if cls else '')}"
        binds = reaching.all_binds(spelled, method.body) or [reaching.UNKNOWN]
        found = (origin for bind in binds for origin in self._bound(bind))
        return [UNKNOWN if _is_container(each) else each for each in found]

    def _result(self, call: ast.Call, place: Place) -> Iterable[Origin]:
        made = Origin(call, place)
        callee = self.callee(made)
        position = _HANDS_ON.get(name_of(callee.symbol))
        if position is not None and len(call.args) > position:
            return self.trace(call.args[position], place)
        if getattr(call.func, "attr", "") == "enter_context" and len(call.args) == 1:
            return map(self._entered, self.trace(call.args[0], place))
        function = callee.symbol
        is_followed = isinstance(function, Function) and not _is_standard(function)
        return self._returned(function) if is_followed else [made]  # type: ignore[arg-type]

    def _returned(self, function: Function) -> Iterable[Origin]:
        """What a call gives, or for a context manager what entering it does."""
        names = {name_of(function.scope.resolve_name(n)) for n in function.block.decorator_names}
        is_manager = "contextlib.contextmanager" in names
        if names - {*_KEEP_RESULT, "contextlib.contextmanager"} or function.is_left_to_subclasses:
            return [UNKNOWN]
        places = list(reaching.places_with(function.body, "return", "yield", nested=False))
        nodes = [(node, place) for place in places for node in walk(place.part)]
        is_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node, _ in nodes)
        if is_generator != is_manager or isinstance(function.block.head, ast.AsyncFunctionDef):
            return [UNKNOWN]
        kind = ast.Yield if is_manager else ast.Return
        given = ((node.value, place) for node, place in nodes if isinstance(node, kind))
        found = [each for value, place in given if value for each in self.trace(value, place)]
        return _as_alternatives(found) or [UNKNOWN]


def _under(outer: Origin, origins: Iterable[Origin]) -> Iterator[Origin]:
    """The origins, on the conditions of another as well."""
    for each in origins:
        has_alternatives = each.has_alternatives or outer.has_alternatives
        yield each._replace(tests=each.tests | outer.tests, has_alternatives=has_alternatives)


def _as_alternatives(origins: list[Origin]) -> list[Origin]:
    return list(_under(Origin(has_alternatives=len(origins) > 1), origins))


def _declared(part: ast.AST) -> list[str]:
    return part.names if isinstance(part, ast.Global | ast.Nonlocal) else []


def _binder_within(part: ast.AST, node: ast.expr, name: str) -> ast.AST | None:
    """The lambda, the comprehension or the `:=` that binds the name where the node reads it."""
    for outer in reversed(list(walk(part))):
        binders: list[tuple[ast.AST, ast.AST]] = []
        if isinstance(outer, ast.NamedExpr) and outer.target.id == name:
            return outer
        if isinstance(outer, ast.Lambda):
            binders = [(outer, outer.args)]
        elif generators := getattr(outer, "generators", None):
            is_first = node in walk(generators[0].iter)  # which is read outside
            binders = [(each, each.target) for each in generators if not is_first]
        for binder, names in binders:
            spelled = (
                getattr(each, "arg", None) or getattr(each, "id", "") for each in walk(names)
            )
            if name in spelled and node in walk(outer):
                return binder
    return None


def _is_container(origin: Origin) -> bool:
    kinds = ast.List | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp
    called = dotted_name(origin.node.func) if isinstance(origin.node, ast.Call) else ""
    return isinstance(origin.node, kinds) or called in ("dict", "list")


def _is_edited(origin: Origin, name: str, scope: Scope) -> bool:
    """Whether it is a container from which the scope may take something."""
    for place in reaching.places_with(scope, name) if _is_container(origin) else ():
        for node in walk(place.part):
            match node:
                case ast.Subscript(ast.Name(id=held), _, ast.Store() | ast.Del()) if held == name:
                    return True
                case ast.Attribute(ast.Name(id=held), method) if held == name:
                    if method not in _KEEP_ITEMS:
                        return True
    return False


def _is_function(origin: Origin) -> bool:
    """In a class's body it becomes a method."""
    return isinstance(origin.node, ast.Lambda) or isinstance(origin.symbol, Function)


def _is_lock(maker: Symbol) -> bool:
    return isinstance(maker, External) and maker.qualified_name.startswith("threading.")


def _is_standard(function: Function) -> bool:
    """When the standard library is itself checked, its functions are still known by name."""
    return function.qualified_name in value_models.VALUE_MODELS
