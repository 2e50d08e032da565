"""The deep copies that a `__deepcopy__` starts afresh, itself or in the functions that it calls."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from lint_rules.dataflow import conditions
from lint_rules.dataflow.arguments import bind
from lint_rules.dataflow.field_types import field_type
from lint_rules.dataflow.flatness import is_flat, makes_scalar
from lint_rules.dataflow.places import guards_within, places_with
from lint_rules.dataflow.sources import Call, Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Assigned
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.trees import dotted_name, is_dunder, last_name, walk

HOOK = "__deepcopy__"
MAX_DEPTH = 5  # calls, one within another
MAX_FUNCTIONS = 60  # that one hook leads to
_DEEPCOPY = "copy.deepcopy"


class Part(NamedTuple):
    """A field of the original, or something in it. With no field, any of them."""

    cls: SourceClass
    field: str = ""


class DeepCopy(NamedTuple):
    call: Expression  # with the calls that lead to it from the hook
    value: ast.expr
    memo: ast.expr | None
    parts: tuple[Part, ...]  # those that may hold other objects
    is_afresh: bool


class _Frame(NamedTuple):
    function: Function
    receiver: SourceClass | None  # the class of `self`
    parts: dict[str, set[Part]]  # what each variable is made from
    calls: tuple[Call, ...] = ()


@memoised
def deep_copies(cls: SourceClass) -> list[DeepCopy]:
    """Those of the object's parts that its hook leads to, in order."""
    hook = member.function if (member := cls.find_source(HOOK)) else None
    if hook is None or not hook.positional:
        return []
    walker = _Walker()
    found = walker.through(_Frame(hook, cls, {hook.positional[0]: {Part(cls)}}))
    copies = list({(copy.call.node, copy.is_afresh): copy for copy in found}.values())
    if walker.is_cut_short:
        cls.module.note_stop(f"`{cls.symbol}.{HOOK}` leads through too many calls to follow all")
    return copies


class _Walker:
    def __init__(self) -> None:
        self.is_cut_short = False
        self._entered = 0

    def through(self, frame: _Frame) -> Iterator[DeepCopy]:
        _spread(frame)
        for place in places_with(frame.function.body):
            for node in walk(place.part):
                if isinstance(node, ast.Call) and _parts_in(node, frame):
                    yield from self._call(node, Expression(node, place, frame.calls), frame)

    def _call(self, call: ast.Call, site: Expression, frame: _Frame) -> Iterator[DeepCopy]:
        if copied := _copied_by(call, site):
            value, memo = copied
            parts = sorted(_parts_in(value, frame), key=lambda part: part.field)
            deep = tuple(part for part in parts if _may_hold_objects(part))
            is_whole = frame.receiver and _is_receiver(value, frame) and not _is_super(value)
            if deep and not is_whole and _may_run(site, frame):
                yield DeepCopy(site, value, memo, deep, memo is None or _is_new(site.at(memo)))
        elif (inner := _enter(call, site, frame)) and _may_run(site, frame):
            self._entered += 1
            if len(inner.calls) > MAX_DEPTH or self._entered > MAX_FUNCTIONS:
                self.is_cut_short = True
            else:
                yield from self.through(inner)


def _copied_by(call: ast.Call, site: Expression) -> tuple[ast.expr, ast.expr | None] | None:
    """The value and the memo, if the call makes a deep copy."""
    named = {keyword.arg: keyword.value for keyword in call.keywords}
    given: list[ast.expr | None] = [*call.args, *named.values(), None]
    if None in named or ast.Starred in map(type, call.args):
        return None
    match call.func, call.args:
        case ast.Attribute(owner, "__deepcopy__"), [] | [_]:
            return owner, given[0]
        case ast.Name("map"), [function, values] if _is_deepcopy(site.at(function)):
            return ast.Starred(values), None
    if (value := named.get("x") or given[0]) and _is_deepcopy(site.called):
        return value, named.get("memo") or given[1]
    return None


def _is_deepcopy(function: Expression) -> bool:
    """Also where it is chosen, as in `copy.deepcopy if deep else copy.copy`."""
    tracer = Tracer(keeps_tests=True)
    sources = tracer.trace(function) if dotted_name(function.node) else ()
    possible = (source for source in sources if conditions.settled(_sources, source))
    return {tracer.name_of(source) for source in possible} == {_DEEPCOPY}


def _is_new(memo: Expression) -> bool:
    """Whether it is surely None, or a dict that owes nothing to the hook's own memo."""
    return all(
        source.is_none or (isinstance(source.node, ast.Dict) and None not in source.node.keys)
        for source in _sources(memo)
    )


def _sources(expression: Expression) -> list[ValueSource]:
    return Tracer().trace(expression)


def _may_run(site: Expression, frame: _Frame) -> bool:
    """Not if an argument such as `deep=False` rules it out, or it is for when there is no memo."""
    within = [test._replace(calls=site.calls) for test in guards_within(site.place, site.node)]
    open_tests = conditions.undecided(_sources, site)
    if open_tests is None or any(conditions.holds(_sources, test) is False for test in within):
        return False
    hook = frame.calls[-1].site.place.scope.owner if frame.calls else frame.function
    assert isinstance(hook, Function)
    for test in *open_tests, *within:
        match test.node:
            case ast.Compare(ast.Name() as tested, _, [ast.Constant(None)]):
                pass
            case ast.UnaryOp(ast.Not(), ast.Name() as tested) | (ast.Name() as tested):
                pass
            case _:
                continue
        given = (
            source.parameter for source in _sources(Expression(tested, test.place, site.calls))
        )
        if any(one and one.function is hook and one.name != hook.positional[0] for one in given):
            return False
    return True


def _enter(call: ast.Call, site: Expression, frame: _Frame) -> _Frame | None:
    """The project's function that a call runs. A constructor's copies are its own affair."""
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    receiver = _class_of(site.at(owner), frame) if owner else None
    is_on_class = owner is not None and usage.is_own_class(owner, site.place.scope)
    function = _callee(site, frame, frame.receiver if is_on_class else receiver)
    if function is None or function.module.is_library or function.name in fields.CONSTRUCTORS:
        return None
    if function is frame.function or any(function is outer.function for outer in frame.calls):
        return None
    is_bound = function.is_handed_class or (receiver and function.is_handed_instance)
    first = [owner] if owner and is_bound else []
    arguments = bind(function.signature, [*first, *call.args], call.keywords)
    given = {name: node for name, node in arguments.given.items() if isinstance(name, str)}
    parts = {name: _parts_in(node, frame) for name, node in given.items()}
    own = given.get("".join(function.positional[:1]))
    receiver = _class_of(site.at(own), frame) if own and not function.is_handed_class else None
    if receiver and parts[function.positional[0]]:
        parts[function.positional[0]] = {Part(receiver)}
    return _Frame(function, receiver, parts, (Call(function, site, arguments), *frame.calls))


def _callee(site: Expression, frame: _Frame, receiver: SourceClass | None) -> Function | None:
    called = site.called.node
    if receiver and isinstance(called, ast.Attribute):
        home = frame.function.scope.owner
        after = home if _is_super(called.value) and isinstance(home, SourceClass) else None
        member = receiver.find(site.place.scope.mangle(called.attr), after)
        function = member.function if member else None
    else:
        symbol = Tracer().sole(site.called).symbol
        function = symbol if isinstance(symbol, Function) else None
    return None if function is None or function.is_getter else function


def _class_of(value: Expression, frame: _Frame) -> SourceClass | None:
    """By what makes it, or else by the annotation of the function that returns it."""
    if _is_receiver(value.node, frame):
        return frame.receiver
    tracer = Tracer()
    if cls := tracer.class_of(tracer.sole(value)):
        return cls
    if isinstance(value.node, ast.Attribute) and frame.receiver:
        field = value.place.scope.mangle(value.node.attr)
        maker = field_type(frame.receiver, field).maker
        is_own = _is_receiver(value.node.value, frame)
        return maker if is_own and isinstance(maker, SourceClass) else None
    for node in frame.function.nodes if isinstance(value.node, ast.Name) else ():
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(called) as made) if name == dotted_name(
                value.node
            ):
                is_own = _is_receiver(getattr(called, "value", called), frame)
                function = _callee(value.at(made), frame, frame.receiver if is_own else None)
                returns = function and getattr(function.block.head, "returns", None)
                symbol = function.scope.resolve(returns) if function and returns else None
                return symbol if isinstance(symbol, SourceClass) else None
    return None


def _is_super(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) == "super"


def _is_receiver(node: ast.expr, frame: _Frame) -> bool:
    return _is_super(node) or [dotted_name(node)] == frame.function.positional[:1]


def _spread(frame: _Frame) -> None:
    """Notes what each variable is made from, on any path."""
    for node in frame.function.nodes * 2:  # a comprehension binds after its first use
        match node:
            case ast.Assign(targets, value):
                pass
            case (
                ast.AnnAssign(target, _, ast.expr() as value)
                | ast.NamedExpr(target, value)
                | ast.For(target, value)
                | ast.comprehension(target, value)
            ):
                targets = [target]
            case _:
                continue
        for name in (inner for target in targets for inner in walk(target)):
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                frame.parts[name.id] = frame.parts.get(name.id, set()) | _parts_in(value, frame)


def _parts_in(node: ast.AST, frame: _Frame) -> set[Part]:
    match node:
        case ast.Name("super") if frame.function.positional:
            return frame.parts.get(frame.function.positional[0], set())
        case ast.Name(name):
            return frame.parts.get(name, set())
        case ast.Call(ast.Name() as called) if makes_scalar(called, frame.function.body):
            return set()
        case ast.Call(ast.Attribute(owner), given, keywords):  # a method may give any field
            return {
                part for child in (owner, *given, *keywords) for part in _parts_in(child, frame)
            }
        case ast.Subscript(whole) if parts := _parts_in(whole, frame):  # and not its key
            return parts
        case ast.Attribute(owner, attribute):
            return {_narrowed(part, attribute, frame) for part in _parts_in(owner, frame)}
    return {part for child in ast.iter_child_nodes(node) for part in _parts_in(child, frame)}


def _narrowed(part: Part, attribute: str, frame: _Frame) -> Part:
    is_field = not part.field and not is_dunder(attribute)
    return part._replace(field=frame.function.body.mangle(attribute)) if is_field else part


def _may_hold_objects(part: Part) -> bool:
    cls, field = part
    default = getattr(cls.find(field), "symbol", None) if field else None
    is_constant = isinstance(default, Assigned) and not isinstance(default.value, ast.Constant)
    return not (is_constant and not fields.is_field(cls, field)) and not is_flat(cls, field)
