"""Following an expression back: through variables, fields, containers, calls and decorators.

What a function returns, a field holds or an outer variable is set to is a *summary*. It is worked
out once, by a tracer with a budget of its own, and leaves parameters open for each call to fill in.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice

from lint_rules.dataflow import containers, reaching
from lint_rules.dataflow.arguments import Arguments, bind
from lint_rules.dataflow.places import Test, Tests, inner_binders, places_with
from lint_rules.dataflow.reaching import MAX_BINDS, Bind
from lint_rules.dataflow.sources import (
    Call,
    Elsewhere,
    Expression,
    Parameter,
    ValueSource,
    Variable,
    in_header,
    unknown,
)
from lint_rules.models.value_models import KINDS, VALUE_MODELS, ValueModel
from lint_rules.semantic import chains, fields, names, records, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned, Module, Scope
from lint_rules.semantic.symbols import External, Symbol, name_of
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, last_name, unmangle, walk

MAX_STEPS = 400  # expressions that one tracer follows
MAX_OPEN = 20  # of them, one within another
MAX_SUMMARIES = 4  # one within another
MAX_STATEMENTS = 30  # and clauses, in a function whose result is followed
TOO_FAR = unknown(f"more than {MAX_STEPS} expressions, or a chain of {MAX_OPEN}, lead to a value")
TOO_MANY = unknown(f"a value has more than {MAX_BINDS} sources")
TOO_DEEP = unknown(f"a value comes through more than {MAX_SUMMARIES} functions or fields")
TOO_LONG = unknown(f"a value is the result of a function of more than {MAX_STATEMENTS} statements")
LIMITS = TOO_FAR.unknown, TOO_MANY.unknown, TOO_DEEP.unknown, TOO_LONG.unknown

_HANDS_ON = {"contextlib.closing": 0, "typing.cast": 1}  # with the position of the argument
_WALKS = {"builtins.list", "builtins.tuple", "builtins.iter", "builtins.reversed", "tqdm.tqdm"}
_ZIPS = {"builtins.zip", "builtins.enumerate", "itertools.product"}
_GIVE_SEVERAL = {"multiprocessing.Pipe", "torch.utils.data.random_split"}  # of one kind
_OWN_TO_TORCH = ("torch.multiprocessing.spawn", "torch.multiprocessing.start_processes")
_MANAGER = "contextlib.contextmanager"
_TRANSPARENT = {"functools.cache", "functools.lru_cache", "functools.cached_property", _MANAGER}
_TRANSPARENT |= {"builtins.staticmethod", "builtins.classmethod", "builtins.property"}
_TRANSPARENT |= {"functools.wraps"}
_ALWAYS = ValueSource()

Sources = Iterable[ValueSource]


class Tracer:
    """Only one that `keeps_tests` says on which conditions a source is the one. That takes time."""

    def __init__(self, depth: int = MAX_SUMMARIES, *, keeps_tests: bool = False) -> None:
        self._keeps_tests = keeps_tests
        self._depth = depth
        self.steps = 0
        self._open: set[ast.expr] = set()
        self._filling = 0  # calls whose arguments are being filled in, one within another
        self._called: tuple[Expression | None, ValueSource] = None, _ALWAYS
        self._traced: dict[tuple[ast.AST, ast.AST], list[ValueSource]] = {}

    def renew(self) -> int:
        """Gives it a new budget, and returns the steps that it has taken."""
        steps, self.steps = self.steps, 0
        return steps

    def trace(self, expression: Expression) -> list[ValueSource]:
        node, place, calls = expression
        self.steps += 1
        if self.steps > MAX_STEPS or max(len(self._open), self._filling) > MAX_OPEN:
            return [TOO_FAR]
        if node in self._open:
            return [unknown("it is made from itself")]
        if (found := self._traced.get((node, place.part))) is None:
            self._open.add(node)
            sources = self._trace(Expression(node, place) if calls else expression)
            found = list(islice(sources, MAX_STEPS)) if type(node) is ast.Starred else _few(sources)
            self._open.remove(node)
            self._traced[node, place.part] = found
        for call in calls if calls and not all(source.is_closed for source in found) else ():
            self._filling += 1
            found = self._fill_in(found, call)
            self._filling -= 1
        return found

    def sole(self, expression: Expression) -> ValueSource:
        """Its one source, if any other is None."""
        found = self.trace(expression)
        if len(found) == 1:
            return found[0]
        first, *others = [source for source in found if not source.is_none] or found or [TOO_MANY]
        is_agreed = all(other.unconditional == first.unconditional for other in others)
        return first if is_agreed else unknown("it has several sources")

    # Calls.

    def callee(self, source: ValueSource) -> ValueSource:
        """What was called to make it."""
        made = source.expression
        if not (made and isinstance(made.node, ast.Call)):
            return _ALWAYS
        if self._called[0] is not made:  # which is mostly asked several times over
            self._called = made, self.sole(made.called)
        return self._called[1]

    def class_of(self, source: ValueSource) -> SourceClass | None:
        """The project's class of which it is an instance."""
        cls = source.receiver or self.callee(source).symbol
        return cls if isinstance(cls, SourceClass) else None

    def name_of(self, source: ValueSource) -> str:
        """Its dotted name. An attribute of a library's object goes by what made the object."""
        if source.owner and source.node and not source.symbol:
            maker = self.maker_of(source.owner) or _annotation(source.owner)
            maker = "multiprocessing" if maker == "multiprocessing.get_context" else maker
            return f"{maker}.{last_name(source.node)}" if maker else ""
        if isinstance(source.node, ast.Call):
            return f"{maker}.__call__" if (maker := self.maker_of(source)) else ""
        name = name_of(source.symbol)
        is_shared = name.startswith("torch.multiprocessing") and name not in _OWN_TO_TORCH
        return name.removeprefix("torch.") if is_shared else name

    def maker_of(self, source: ValueSource) -> str:
        """The dotted name of what was called to make it."""
        if source.expression and isinstance(source.node, ast.BinOp):  # Path(folder) / name
            left = self.sole(source.expression.at(source.node.left))
            return maker if (maker := self.maker_of(left)) == "pathlib.Path" else ""
        return self.name_of(self.callee(source))

    def bind(self, site: Expression, signature: ast.arguments, *first: ast.expr) -> Arguments:
        """The arguments of a call, with each `*` and `**` spelled out whose value is in sight."""
        assert isinstance(site.node, ast.Call)
        positional = [*first]
        keywords: list[ast.keyword] = []
        for node in site.node.args:
            whole = self.sole(site.at(node.value)).expression if type(node) is ast.Starred else None
            is_told = whole and isinstance(whole.node, ast.Tuple | ast.List)
            is_told = is_told and whole and containers.entries(whole.node) is not None
            positional += _entries(whole).values() if is_told else [node]
        for keyword in site.node.keywords:
            whole = None if keyword.arg else self.sole(site.at(keyword.value)).expression
            for key, value in _entries(whole, is_whole=False).items():
                keywords.append(ast.keyword(str(key), value))
            if whole is None or containers.entries(whole.node) is None:
                keywords.append(keyword)
        return bind(signature, positional, keywords)

    def call(self, site: Expression, callee: ValueSource) -> Call | None:
        """The project's function that a call runs, with its arguments."""
        function, first = callee.symbol, []
        if isinstance(cls := function, SourceClass):
            owner = records.initializer(cls) if records.constructor_signature(cls) else None
            function, first = owner and owner.own_method("__init__"), [Elsewhere(site)]
        if not isinstance(function, Function) or callee.unknown:
            return None
        if function.is_handed_class:
            first = [Elsewhere(callee)]  # only a placeholder: `cls` is never left open
        elif callee.owner and callee.expression and "staticmethod" not in function.decorator_names:
            first = [Elsewhere(callee.expression.at(getattr(callee.node, "value", site.node)))]
        return Call(function, site, self.bind(site, function.signature, *first))

    def _fill_in(self, sources: Sources, call: Call) -> list[ValueSource]:
        """What sources within a function come to, for one call of it."""
        found: list[ValueSource] = []
        reread = set()
        for within in sources:
            self.steps += 1
            if self.steps > MAX_STEPS:
                return [TOO_FAR]
            source = within.within(call)
            if not _is_given_by(source, call):
                owners = [source.owner] if source.owner and not source.symbol else []
                found += self._read_again(source, owners, source.expression, call) or [source]
            elif source.read:
                owner, attribute = source.read
                if attribute not in reread:
                    reread.add(attribute)
                    found += self._read_again(source, [owner], attribute.within(call), call)
            elif source.parameter:
                given = call.argument(source.parameter)
                values = self.trace(given) if given else [unknown("a `*` gives it")]
                if source.receiver and not all(map(self.class_of, values)):
                    values = [source.unconditional.through(None)]  # which tells more
                found += _sifting(source).govern(value.through(*source.trail) for value in values)
        return found

    def _read_again(
        self, source: ValueSource, owners: Sources, attribute: Expression | None, call: Call
    ) -> list[ValueSource]:
        filled = self._fill_in(owners, call)
        read = (found for owner in filled if attribute for found in self._read(owner, attribute))
        return source.govern(found.through(*source.trail) for found in read)

    def _result(self, site: Expression, call: ast.Call) -> Sources:
        callee = self.sole(site.called)
        position = _HANDS_ON.get(name_of(callee.symbol))
        if position is not None and len(call.args) > position:
            return self.trace(site.at(call.args[position]))
        if last_name(call.func) == "enter_context" and len(call.args) == 1:
            return map(self._entered, self.trace(site.at(call.args[0])))
        if name_of(callee.symbol) == "builtins.super":
            method = site.place.scope.owner
            return self.trace(site.at(ast.Name("".join(method.parameters[:1] if method else ()))))
        if callee.expression and isinstance(callee.node, ast.Lambda):
            return self.trace(callee.expression.at(callee.node.body))
        function = callee.symbol
        # When the standard library is itself checked, its functions are still known by name.
        if not isinstance(function, Function) or function.qualified_name in VALUE_MODELS:
            return [ValueSource(site)]
        if function.is_generator and _MANAGER not in _decorators(function):
            return [ValueSource(site)]
        returned = self._summary(function.module, Tracer._returned, function)
        bound = self.call(site, callee)
        return self._fill_in(returned, bound) if bound else [callee.unconditional]

    def decorations(self, function: Function, model: ValueModel | None = None) -> list[Expression]:
        """The calls that its decorators stand for, from the inside out."""
        found: list[Expression] = []
        value: ast.expr = Elsewhere(ValueSource(symbol=function, model=model))
        for decorator in reversed(getattr(function.block.head, "decorator_list", ())):
            value = ast.copy_location(ast.Call(decorator, [value], []), decorator)
            found.append(in_header(function, value))
        return found

    def _decorated(self, function: Function) -> Sources:
        """What its name is bound to."""
        found = self.trace(self.decorations(function)[-1])
        is_told = all(isinstance(source.symbol, Function) for source in found)
        return found if is_told else [ValueSource(symbol=function, unknown="it is decorated")]

    # Expressions.

    def _trace(self, expression: Expression) -> Sources:
        at = expression.at
        match expression.node:
            case ast.Name(name):
                return self._variable(name, expression)
            case ast.Attribute() as node:
                return self._attribute(expression, node)
            case ast.Call() as node:
                return self._result(expression, node)
            case ast.Starred(value):
                wholes = self.trace(at(value))
                return (item for whole in wholes for item in whole.holding(self._items(whole)))
            case ast.Subscript(value, key):
                return self._item(self.sole(at(value)), key) or [ValueSource(expression)]
            case ast.NamedExpr(value=value):
                return self.trace(at(value))
            case ast.IfExp(test, body, orelse):
                return *self._if(at(body), test, True), *self._if(at(orelse), test, False)
            case ast.BoolOp(ast.Or(), [first, *others]):
                rest = others[0] if len(others) == 1 else ast.BoolOp(ast.Or(), others)
                return *self._if(at(first), first, True), *self._if(at(rest), first, False)
            case Elsewhere(value=ValueSource() as source):
                return [source]
        return [ValueSource(expression)]

    def _if_all(self, tests: Iterable[Test]) -> ValueSource:
        return ValueSource(tests=Tests(tests)) if self._keeps_tests else _ALWAYS

    def _if(self, value: Expression, test: ast.expr, outcome: bool) -> Sources:
        return self._if_all([Test(test, outcome, value.place)]).govern(self.trace(value))

    def _item(self, whole: ValueSource, key: ast.expr) -> list[ValueSource]:
        """`options["task"]`, or any value of a dict under a key that cannot be told."""
        entries = containers.entries(whole.node, whole=False)
        if not whole.expression or entries is None:
            return [whole.through(None)] if self.maker_of(whole) in _GIVE_SEVERAL else []
        if isinstance(key, ast.Constant):
            items = [entries[key.value]] if key.value in entries else []
        else:
            items = list(entries.values()) if isinstance(whole.node, ast.Dict) else []
        found = [
            source for item in items[:MAX_BINDS] for source in self.trace(whole.expression.at(item))
        ]
        return whole.holding(_alternatives(found) if len(items) > 1 else found)

    def _items(self, source: ValueSource) -> Sources:
        """What iterating over it gives."""
        if source.parameter and not source.parameter.is_item:
            return [ValueSource(parameter=source.parameter._replace(is_item=True))]
        if (whole := source.expression) is None:
            return [unknown(source.unknown or "its items cannot be told")]
        match whole.node:
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return (found for item in items[:MAX_STEPS] for found in self.trace(whole.at(item)))
            case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item):
                return self.trace(whole.at(item))
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return *self.trace(whole.at(left).items), *self.trace(whole.at(right).items)
            case ast.Constant():
                return ()
            case ast.Call(args=[first, *_] as given):
                name = name_of(self.callee(source).symbol)
                if name == "itertools.repeat":
                    return self.trace(whole.at(first))
                if name in _WALKS:
                    return self.trace(whole.at(first).items)
                if name in _ZIPS:
                    return [ValueSource(whole.at(ast.Tuple(list(map(ast.Starred, given)))))]
        return [unknown("its items cannot be told")]

    # Variables.

    def _variable(self, name: str, expression: Expression) -> Iterator[ValueSource]:
        node, place, _ = expression
        if binder := inner_binders(place.scope.module, place.part).get(node):
            if isinstance(binder, ast.comprehension) and dotted_name(binder.target) == name:
                yield from self._bound(Bind(place, binder.iter, how="for"))
            return
        for bound, tests in reaching.reaching(name, place).items():
            is_entry = bound is reaching.ON_ENTRY
            sources = self._on_entry(name, place.scope) if is_entry else self._bound(bound)
            for source in self._if_all(tests).govern(sources):
                held = Variable(name, bound.place, expression)
                yield containers.as_edited(source, name, bound, place).through(held)

    def _on_entry(self, name: str, scope: Scope) -> Sources:
        """What the name means before the scope itself has bound it."""
        method = scope.owner
        if isinstance(method, Function) and name in method.parameters:
            cls = method.scope.owner
            is_self = name == method.parameters[0] and "staticmethod" not in method.decorator_names
            receiver = cls if is_self and isinstance(cls, SourceClass) else None
            if receiver and method.is_handed_class:
                return [ValueSource(symbol=receiver)]
            return [ValueSource(parameter=Parameter(method, name), receiver=receiver)]
        is_bound = bool(reaching.all_binds(name, scope))
        if is_bound and name not in usage.rebinding_scopes(scope.module):
            return [unknown("a class body reads it first")] if scope.is_class else []  # unbound
        if method is None:
            return [] if is_bound else self._named(scope.lookup(name))
        outer = method.scope
        while outer.owner and outer.is_class:
            outer = outer.owner.scope
        return self._summary(scope.module, Tracer._at_any_time, name, outer)

    def _bound(self, bound: Bind) -> Sources:
        if bound.value is None or bound.place is None:
            return [TOO_MANY] if bound is reaching.TOO_MANY else self._named(bound.symbol)
        value = Expression(bound.value, bound.place)
        if bound.how == "for":  # the loop may test its variable before it uses it
            return ValueSource(has_alternatives=True).govern(_few(self.trace(value.items)))
        return map(self._entered, self.trace(value)) if bound.how == "with" else self.trace(value)

    def _entered(self, source: ValueSource) -> ValueSource:
        """The standard library's pools and files give themselves. The project's own may not."""
        cls = self.class_of(source)
        enter = member.function if cls and (member := cls.find("__enter__")) else None
        is_itself = not enter or all(
            node.value and usage.is_receiver(node.value, enter.body)
            for node in enter.nodes
            if isinstance(node, ast.Return)
        )
        is_lock = name_of(self.callee(source).symbol).startswith("threading.")
        is_told = is_itself and not is_lock and (source.receiver or not source.parameter)
        return source if is_told else unknown("it is what `__enter__` gives")

    def _named(self, symbol: Symbol) -> Sources:
        if isinstance(symbol, Assigned):
            name, _, scope, _ = symbol
            return self._summary(scope.module, Tracer._at_any_time, name, scope)
        if isinstance(symbol, Function) and _decorators(symbol) - _TRANSPARENT:
            return self._summary(symbol.module, Tracer._decorated, symbol)
        return [ValueSource(symbol=symbol) if symbol else unknown("what binds it is not followed")]

    # Attributes.

    def _attribute(self, expression: Expression, node: ast.Attribute) -> Iterator[ValueSource]:
        spelled, place = dotted_name(node), expression.place
        state = reaching.reaching(spelled, place) if spelled else {reaching.ON_ENTRY: Tests()}
        for bound, tests in state.items():
            conditions = self._if_all(tests)
            if bound is not reaching.ON_ENTRY:
                yield from conditions.govern(self._bound(bound))
                continue
            for owner in conditions.govern(self.trace(expression.at(node.value))):
                yield from self._read(owner, expression)

    def _read(self, owner: ValueSource, expression: Expression) -> list[ValueSource]:
        read = (owner._replace(tests=Tests()), expression) if owner.root else None
        return owner.govern(found._replace(read=read) for found in self._member(owner, expression))

    def _member(self, owner: ValueSource, expression: Expression) -> Sources:
        node, place, _ = expression
        if owner.unknown or owner.is_none:
            return [unknown(owner.unknown)] if owner.unknown else []
        if owner.symbol is not None:
            return self._named(owner.symbol.attribute(last_name(node)))
        if (cls := self.class_of(owner)) is None:
            return [ValueSource(expression, owner=owner)]
        name, order, found = place.scope.mangle(last_name(node)), cls.mro, []
        match node:
            case ast.Attribute(ast.Call(ast.Name("super"))):
                order = order[1:]
            case _:
                found = self._summary(cls, Tracer._field, cls, name, bool(owner.receiver))
                if owner.expression and (built := self.call(owner.expression, self.callee(owner))):
                    found = self._fill_in(found, built)
                if is_set_outside(place.scope.module, name):
                    found = _alternatives([*found, unknown("code outside its class sets it")])
        if found:
            return found
        definer = chains.next_definition(order, name)
        if definer is None and owner.receiver:  # a method that is left to a subclass
            definers = [subclass for subclass in cls.subclasses if subclass.own_method(name)]
            definer = definers[0] if len(definers) == 1 else None
        if definer is None:
            return [unknown("nothing in sight sets it")._replace(owner=owner)]
        symbol = getattr(definer.own(name), "symbol", None)
        symbol = symbol or External(f"{definer.qualified_name}.{name}")
        method = ValueSource(expression, symbol, owner=owner)
        if isinstance(symbol, Function) and _decorators(symbol) - _TRANSPARENT:
            wrappers = self._named(symbol)
            if any(wrapper.unknown for wrapper in wrappers):
                return [method._replace(unknown="it is decorated")]
            if all(_keeps_own_name(wrapper, symbol) for wrapper in wrappers):
                return [method._replace(model=KINDS["renamed method"])]
        return [method]

    # Summaries.

    def _summary(
        self, keeper: Module | SourceClass, work: Callable[..., Sources], *subject: Hashable
    ) -> list[ValueSource]:
        """The depth that is left is part of the question, so none leads back to itself."""
        return (
            _summary(keeper, work, self._depth - 1, self._keeps_tests, *subject)
            if self._depth
            else [TOO_DEEP]
        )

    def _returned(self, function: Function) -> Iterator[ValueSource]:
        """What a call gives, or for a context manager what entering it does."""
        is_manager = _MANAGER in _decorators(function)
        is_async = isinstance(function.block.head, ast.AsyncFunctionDef)
        if function.is_left_to_subclasses or is_async or function.is_generator != is_manager:
            yield unknown(f"`{function.name}` is abstract or suspended")
            return
        if len(function.body.blocks) > MAX_STATEMENTS:
            yield TOO_LONG
            return
        word, kind = ("yield", ast.Yield) if is_manager else ("return", ast.Return)
        near = places_with(function.body, word, nested=False)
        places = [place for place in near if kind in map(type, walk(place.part))]
        for place in places:
            for node in walk(place.part):
                if isinstance(node, kind) and node.value:
                    is_sure = len(places) == 1 and not place.branch
                    arrival = [] if is_sure else [Test(node.value, None, place, is_arrival=True)]
                    returned = self.trace(Expression(node.value, place))
                    yield from self._if_all(arrival).govern(returned)

    def _field(self, cls: SourceClass, name: str, in_subclasses: bool) -> Iterator[ValueSource]:
        """What the methods and the class body give an attribute. A method is no value here."""
        family = [cls, *cls.subclasses] if in_subclasses else [cls]
        stores = (store for owner in family for store in fields.stores(owner, name))
        for method in dict.fromkeys(store.method for store in stores):
            for bound in field_binds(method, name) or [reaching.UNKNOWN]:
                for source in self._bound(bound):
                    is_edited = containers.is_container(source)
                    yield (containers.emptied(source) if is_edited else source).through(None)
        member = cls.find(name)
        if member and member.function and member.function.is_getter:
            is_plain = _decorators(member.function) <= _TRANSPARENT
            yield from self._returned(member.function) if is_plain else [unknown("it is decorated")]
        elif cls.is_record and cls.any_base(SourceClass.declares, name):
            yield unknown("a generated `__init__` sets it")
        elif member and isinstance(member.symbol, Assigned):
            for source in self._named(member.symbol):
                is_method = type(source.node) is ast.Lambda or isinstance(source.symbol, Function)
                yield unknown("it is a method by assignment") if is_method else source

    def _at_any_time(self, name: str, scope: Scope) -> Iterator[ValueSource]:
        """What a variable may hold when an inner scope reads it."""
        scopes = dict.fromkeys([scope, *usage.rebinding_scopes(scope.module).get(name, ())])
        binds = [bound for binder in scopes for bound in reaching.all_binds(name, binder)]
        groups = [*map(self._bound, binds[: MAX_BINDS + 1])]
        if not binds or (scope.owner and name in scope.owner.parameters):
            groups.append(self._on_entry(name, scope))
        for sources in groups:
            for source in sources:
                yield containers.unless_shrunk(source, name, scope).through(None)


@memoised
def _summary(
    keeper: Module | SourceClass,
    work: Callable[..., Sources],
    depth: int,
    keeps_tests: bool,
    *subject: Hashable,
) -> list[ValueSource]:
    found = list(islice(work(Tracer(depth, keeps_tests=keeps_tests), *subject), MAX_BINDS + 1))
    return _alternatives(found) if len(found) <= MAX_BINDS else [TOO_MANY]


def _is_given_by(source: ValueSource, call: Call) -> bool:
    """An object under construction is not yet what the call gives."""
    if (root := source.root) is None or root.function is not call.function:
        return False
    return call.function.name != "__init__" or root.name != call.function.parameters[0]


def _sifting(source: ValueSource) -> ValueSource:
    """A parameter, with the tests marked that look at it."""
    if not source.tests:
        return source
    name = getattr(source.parameter, "name", "")
    sieves = {
        test
        for test in source.tests
        if not test.is_arrival and name in map(dotted_name, walk(test.node))
    }
    marked = {test._replace(is_sieve=True) for test in sieves}
    return source._replace(tests=source.tests - sieves | marked)


def _entries(whole: Expression | None, is_whole: bool = True) -> dict[object, ast.expr]:
    entries = containers.entries(whole.node, is_whole) if whole else None
    return {key: Elsewhere(whole.at(node)) for key, node in (entries or {}).items() if whole}


def _annotation(source: ValueSource) -> str:
    """The name of the library's class that a parameter is said to be."""
    function, name, is_item = source.parameter or (None, "", True)
    cls = function.annotation_of(name) if function and not is_item else None
    return name_of(cls) if isinstance(cls, External) else ""


def _keeps_own_name(wrapper: ValueSource, method: Function) -> bool:
    inner = wrapper.symbol
    return isinstance(inner, Function) and inner.name != method.name and names.is_local(inner)


def field_binds(method: Function, field: str) -> list[Bind]:
    cls = method.body.enclosing_class
    spelled = f"{''.join(method.parameters[:1])}.{unmangle(field, cls.name if cls else '')}"
    return reaching.all_binds(spelled, method.body)


@memoised
def is_set_outside(module: Module, field: str) -> bool:
    return bool(usage.sets_on_others(module, field))


def _few(sources: Sources) -> list[ValueSource]:
    found = list(islice(sources, MAX_BINDS + 1))
    return [TOO_MANY] if len(found) > MAX_BINDS else found or [unknown("nothing in sight sets it")]


def _alternatives(sources: list[ValueSource]) -> list[ValueSource]:
    return ValueSource(has_alternatives=len(sources) > 1).govern(sources)


def _decorators(function: Function) -> set[str]:
    return {name_of(function.scope.resolve_name(name)) for name in function.block.decorator_names}
