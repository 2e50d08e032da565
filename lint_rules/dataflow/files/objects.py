"""The objects within a saved value for which a pickle has to name a class or a function."""

import ast
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from lint_rules.dataflow import containers, parts, reaching
from lint_rules.dataflow.files.flow import Arrival, Flow, Way
from lint_rules.dataflow.places import places_with, tests_before
from lint_rules.dataflow.sources import Expression, ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models import checkpoints
from lint_rules.models.checkpoints import NUMPY, Kind
from lint_rules.semantic import fields, patches, usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.syntax.trees import dotted_name, last_name, walk

_CONTAINERS = ast.Dict | ast.List | ast.Tuple | ast.Set | ast.ListComp | ast.DictComp
_PARSE = "parse_args"
_OF_MODULES = ("parameters", "named_parameters", "load_state_dict", "eval", "zero_grad")


class Held(NamedTuple):
    """An instance of one of the project's classes, or else a kind of library object."""

    kind: SourceClass | Kind
    made: Expression
    way: Way
    key: object  # under which the outermost dict holds it, or None


class Objects:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._seen: set[Hashable] = set()

    def within(self, value: Expression, way: Way = Way(), key: object = None) -> Iterator[Held]:  # noqa: B008
        """The outer ones first."""
        arrivals = self._flow.into(value, way)
        is_untold = all(_may_be_anything(source) for source, _ in arrivals)
        for arrival in arrivals:
            yield from self._of(arrival, value, key)
        if is_untold and _is_used_as_module(value):
            yield Held(checkpoints.MODULE, value, way, key)

    def _of(self, arrival: Arrival, use: Expression, key: object = None) -> Iterator[Held]:
        source, way = arrival
        if kind := self._kind(arrival):
            yield Held(kind, source.expression or use, way, key)
        if source.expression is None or (mark := (source.node, way.instance)) in self._seen:
            return
        self._seen.add(mark)
        if cls := _whose_dict(source.expression):
            for name in fields.constructed_fields(cls):
                for found in self._flow.field(cls, name, way):
                    yield from self._of(found, source.expression, key or name)
            return
        entries = containers.entries(source.node, whole=False) if containers.is_dict(source) else {}
        keys = {node: name for name, node in (entries or {}).items()}
        for part in [] if parts.is_altered(source) else parts.parts_of(Tracer(), source):
            under = next((keys[n] for n in keys if source.expression.at(n) == part), None)
            yield from self.within(part, way, key or under)

    def _kind(self, arrival: Arrival) -> SourceClass | Kind | None:
        source, way = arrival
        tracer = Tracer()
        if cls := tracer.class_of(source):
            return _kind_of_class(cls)
        if source.parameter:
            function, name, is_item = source.parameter
            return None if is_item else _kind_of_class(function.annotation_of(name))
        if isinstance(source.symbol, SourceClass | Function) and not source.owner:
            return None if source.symbol.is_local else checkpoints.DEFINITION
        if checkpoints.instance_of(name_of(source.symbol)) is checkpoints.MODULE:
            return checkpoints.DEFINITION
        if source.expression is None or isinstance(source.node, _CONTAINERS):
            return None
        maker = tracer.maker_of(source)
        if not maker and last_name(getattr(source.node, "func", source.expression.node)) == _PARSE:
            maker = f"argparse.ArgumentParser.{_PARSE}"
        if kind := checkpoints.made_by(maker):
            return kind
        return NUMPY if self._is_computed_by_numpy(source, source.expression, way) else None

    def _is_computed_by_numpy(self, source: ValueSource, value: Expression, way: Way) -> bool:
        def is_numpy(node: ast.expr) -> bool:
            if (mark := (node, "operand")) in self._seen:
                return False
            self._seen.add(mark)
            try:
                return any(self._kind(one) is NUMPY for one in self._flow.into(value.at(node), way))
            finally:
                self._seen.remove(mark)

        match source.node:
            case ast.Call(ast.Attribute(_, "numpy"), []):  # of a tensor
                return True
            case ast.Call(ast.Attribute(owner, method)) if (
                method in checkpoints.NUMPY_METHODS and is_numpy(owner)
            ):
                return True
            case ast.Call(ast.Name("round"), [first, _]) | ast.Call(ast.Name("list"), [first]):
                return is_numpy(first)
            case ast.Call(_, [first, *_]):
                is_elementwise = Tracer().maker_of(source) in checkpoints.NUMPY_ELEMENTWISE
                return is_elementwise and is_numpy(first)
            case ast.UnaryOp(ast.USub(), operand) | ast.Subscript(operand):
                return is_numpy(operand)
            case ast.BinOp(left, _, right):  # with a tensor, the result would be one
                sides = [side for side in (left, right) if not _is_number(side)]
                return bool(sides) and all(map(is_numpy, sides))
        return False


def _may_be_anything(source: ValueSource) -> bool:
    return not isinstance(source.node, _CONTAINERS | ast.Constant)


def _is_used_as_module(value: Expression) -> bool:
    """Whether its own function calls `model.parameters()` or the like on it."""
    name, place = dotted_name(value.node), value.place
    if not name or any(tests_before(place, last_name(value.node))):
        return False
    binds, methods = reaching.reaching(name, place).keys(), {f"{name}.{m}" for m in _OF_MODULES}
    return any(
        isinstance(node, ast.Call)
        and dotted_name(node.func) in methods
        and reaching.reaching(name, use).keys() >= binds
        for use in places_with(place.scope, *_OF_MODULES, nested=False)
        for node in walk(use.part)
    )


def _is_number(node: ast.expr) -> bool:
    match node:
        case ast.Constant(int() | float()) | ast.Call(ast.Name("len" | "int" | "float")):
            return True
    return False


def _kind_of_class(cls: Symbol) -> SourceClass | Kind | None:
    """A class that says how it is pickled may leave nothing but plain data."""
    if not isinstance(cls, SourceClass):
        return checkpoints.instance_of(name_of(cls))
    is_reduced = any(map(cls.find_source, patches.REDUCERS)) or patches.is_reduced_elsewhere(cls)
    is_plain_dict = any(base.name == "TypedDict" for base in cls.mro) or any(
        dotted_name(node).endswith("TypedDict") for base in cls.lineage for node in base.head.bases
    )
    return None if is_reduced or is_plain_dict or cls.derives_from("typing.Protocol") else cls


def _whose_dict(value: Expression) -> SourceClass | None:
    """For `vars(self)` and `self.__dict__`."""
    match value.node:
        case ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner]):
            cls = value.place.scope.enclosing_class
            if isinstance(cls, SourceClass) and usage.is_receiver(owner, value.place.scope):
                return cls
    return None
