"""Where a function puts the things that it makes and pickle refuses, told by its syntax.

Such things are rare, and nearly all are used up on the spot. So the search begins at them, and
only a function that keeps or returns one is worth tracing or simulating.
"""

import ast
from collections.abc import Iterator

from lint_rules.dataflow import ingredients, makers, reaching, signs
from lint_rules.dataflow.factories import Factories, factory_words, likely_factory, may_obtain
from lint_rules.dataflow.places import Place, places_with
from lint_rules.dataflow.sources import Elsewhere, Expression
from lint_rules.dataflow.uses import ADDERS, arguments_of, uses_of
from lint_rules.models.value_models import HOOK_TABLES
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.scope import Scope
from lint_rules.syntax.memo import memoised
from lint_rules.syntax.search import CALLED
from lint_rules.syntax.trees import dotted_name, last_name, walk

_CONSUMERS = ("sorted", "min", "max", "sort")
_PUTTERS = {*ADDERS, *HOOK_TABLES, "extend", "update"}


class Carriers:
    """The variables of a function that may hold such a thing, at any time and at any depth."""

    def __init__(self, function: Function, factories: Factories) -> None:
        self.scope, self._function, self._factories = function.body, function, factories
        self.places: dict[Place, None] = {}  # those with such a thing or such a variable
        self._local = {block.name: block.keyword for block, _ in self.scope.blocks if block.name}
        self.names = {*self._local, *makers.refused_defaults(function)}
        self.filled: set[str] = set()  # the variables whose objects are given one
        self._receiver = function.block.first_parameter if function.scope.is_class else ""
        pending = [*makers.places_making(function), *_places_calling(function, factories)]
        pending += (place for name in sorted(self.names) for place in self._places_of(name))
        for place in pending:  # which grows
            self.places[place] = None
            for name in set(self._follow(place.part)) - self.names - {self._receiver, ""}:
                self.names.add(name)
                pending += self._places_of(name)

    def _places_of(self, name: str) -> Iterator[Place]:
        return places_with(self.scope, name, nested=False)

    def _follow(self, part: ast.AST) -> Iterator[str]:
        """The variables that a statement gives such a thing."""
        targets, value = _assigned(part)
        is_whole = value and _is_whole_source(value, self.scope, self._factories)
        is_held = is_whole or (value and self.carries(value))
        yield from (target.id for target in targets if is_held and isinstance(target, ast.Name))
        owners = [target for target in targets if not isinstance(target, ast.Name)]
        is_put = owners and value and (is_held or self._wraps(value))
        if isinstance(part, ast.Expr) and isinstance(call := part.value, ast.Call):
            owners = _changed_by(call)
            given = call, *arguments_of(call)
            is_put = owners and (any(map(self.carries, given)) or self._wraps(call))
        for owner in owners if is_put else ():
            self.filled.add(name := _root(owner, self._receiver))
            yield name

    def _wraps(self, value: ast.expr) -> bool:
        """Any call that is given a closure may keep it, as in `self.step = compiled(step)`."""
        calls = (node for node in walk(value) if isinstance(node, ast.Call))
        keepers = (call for call in calls if last_name(call.func) not in _CONSUMERS)
        given = (node for call in keepers for node in arguments_of(call))
        return any(
            isinstance(node, ast.Lambda) or dotted_name(node) in self._local for node in given
        )

    def carries(self, value: ast.expr) -> bool:
        pending = [value]
        for node in pending:  # which grows
            if isinstance(node, ast.Name) and node.id in self.names:
                return True
            if isinstance(node, ast.Call) and self._local.get(dotted_name(node.func)) == "class":
                return True
            if _is_source(node, self.scope, self._factories):
                return True
            pending += _kept_parts(node)
        return False

    @property
    def has_closure(self) -> bool:
        """Whether a lambda or a local definition is among the things."""
        nodes = (node for place in self.places for node in walk(place.part))
        return (
            bool(self._local)
            or ast.Lambda in map(type, nodes)
            or makers.has_lambda_default(self._function)
        )

    @property
    def returned(self) -> Iterator[Expression]:
        """What the function returns with such a thing in it."""
        for place in self.places:
            value = place.part.value if isinstance(place.part, ast.Return) else None
            if value and self.carries(value):
                yield Expression(value, place)


def _kept_parts(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Attribute() | ast.Call(ast.Call(), [ast.GeneratorExp() | ast.ListComp()]):
            return []  # Parallel()(delayed(task)(row) for row in rows)
    return ingredients.parts_of(node)


def _assigned(part: ast.AST) -> tuple[list[ast.expr], ast.expr | None]:
    match part:
        case ast.Assign(targets, value):
            return [item for whole in targets for item in getattr(whole, "elts", [whole])], value
        case ast.AnnAssign() | ast.AugAssign():
            return [part.target], part.value
        case ast.withitem(value, ast.expr() as target):
            return [target], value
    return [], None


def _changed_by(call: ast.Call) -> list[ast.expr]:
    """What a call for its effect may fill: `job.add(step)`, `add(job, step)` and the like."""
    owners: list[ast.expr] = [first for first in call.args[:1] if isinstance(first, ast.Name)]
    match call.func:
        case ast.Attribute(attr=method) if method in _CONSUMERS:
            return []
        case ast.Attribute(ast.Attribute() | ast.Subscript(), method) if method not in _PUTTERS:
            return owners  # job.model.fit(step)
        case ast.Attribute(owner):
            return [*owners, owner]
    return owners


def _root(target: ast.expr, receiver: str) -> str:
    """`job` of `job.steps[0].run`."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    is_super = isinstance(target, ast.Call) and dotted_name(target.func) == "super"
    return receiver if is_super else dotted_name(target)


@memoised
def carriers_in(function: Function, factories: Factories) -> Carriers | None:
    """None if its text shows that there are none."""
    return Carriers(function, factories) if may_obtain(function, factories) else None


def keeps(method: Function, factories: Factories) -> bool:
    """Whether it puts such a thing into its object, or gives one to a call along with that."""
    found = carriers_in(method, factories)
    is_kept = found and method.block.first_parameter in found.filled
    return bool(is_kept or (found and method.name == "__init__" and usage.calls(method, "exec")))


def stores(method: Function, factories: Factories) -> bool:
    """Whether it puts one into a field itself."""
    receiver = method.block.first_parameter
    found = carriers_in(method, factories) if signs.may_fill(method) else None
    if found is None or receiver not in found.filled:
        return False
    parts = (place.part for place in found.places if not _unpacks(place.part))
    return any(use.value for part in parts for use in uses_of(found.scope, part, receiver))


def _unpacks(part: ast.AST) -> bool:
    targets = part.targets if isinstance(part, ast.Assign) else ()
    return isinstance(part, ast.withitem) or ast.Tuple in map(type, targets)


def declares_refused(cls: SourceClass) -> bool:
    """Whether a record's field has such a thing for a default, or a factory that makes one."""
    declarations = cls.declarations.values() if signs.may_declare(cls) and cls.is_record else ()
    values = (declaration.value for declaration in declarations)
    return any(_is_declared(value, cls) for value in values if value)


def _is_declared(value: ast.expr, cls: SourceClass) -> bool:
    options = cls.field_options(value) or {}
    match options.get("default_factory") or options.get("factory"):
        case None:
            return ast.Lambda in map(type, walk(options.get("default", value)))
        case ast.Lambda(body=made):
            pass
        case factory:
            made = ast.Call(factory, [], [])
    is_whole = _is_whole_source(made, cls.body, Factories.ALL)
    return is_whole or any(_is_source(node, cls.body, Factories.ALL) for node in walk(made))


def is_in_sight(value: Expression) -> bool:
    """Whether such a thing goes into the value within its own function, or in a call of that."""
    wholes: set[ast.expr] = set()  # of which only an attribute is taken, as `np` in `np.pi`
    for place, node, bind in ingredients.of(value.place, [value.node]):
        scope = place.scope
        if isinstance(node, ast.Attribute):
            wholes.add(node.value)
        if isinstance(node, ast.Constant) or (node in wholes and isinstance(node, ast.Name)):
            continue
        if isinstance(node, Elsewhere) or (bind and bind.symbol):
            return True
        if makers.is_refused_whole(node, scope) or _is_source(node, scope, Factories.ALL):
            return True
        if isinstance(node, ast.Call):
            if scope.owner and _is_local_class(dotted_name(node.func), scope):
                return True
        elif bind is reaching.ON_ENTRY and isinstance(function := scope.owner, Function):
            given = value.calls[0].arguments.given.get(last_name(node)) if value.calls else None
            is_given = given and is_in_sight(value.calls[0].site.at(given))
            if is_given or last_name(node) in makers.refused_defaults(function):
                return True
    return False


def _is_local_class(name: str, scope: Scope) -> bool:
    return any(block.keyword == "class" and block.name == name for block, _ in scope.index[name])


def _is_source(node: ast.AST, scope: Scope, factories: Factories) -> bool:
    if makers.is_made(node, scope):
        return True
    return (code := likely_factory(node, scope, factories)) is not None and _lets_out(code)


def _is_whole_source(value: ast.expr, scope: Scope, factories: Factories) -> bool:
    """One that counts only as all of a value, as the call of a generator function does."""
    code = likely_factory(value, scope, factories)
    return bool(code and code.is_generator) or makers.is_refused_whole(value, scope)


@memoised
def _lets_out(function: Function) -> bool:
    """By its result, or in an object that it is given."""
    found = carriers_in(function, Factories.NONE)
    if found is None:
        return False
    is_put = found.filled and not found.filled.isdisjoint(function.parameters)
    return bool(is_put) or any(found.returned)


def _places_calling(function: Function, factories: Factories) -> Iterator[Place]:
    words = factory_words(function, factories)
    if words != set():
        yield from places_with(function.body, *sorted(words or ()), nested=False, context=CALLED)
