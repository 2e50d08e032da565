"""What the tracer works with: an expression in its context, and where its value comes from."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import NamedTuple

from lint_rules.dataflow.arguments import Arguments
from lint_rules.dataflow.places import Place, Tests
from lint_rules.finding import Span
from lint_rules.models.value_models import ValueModel
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, defaults_of
from lint_rules.semantic.symbols import Symbol
from lint_rules.syntax.trees import last_name


class Expression(NamedTuple):
    """A starred one stands for the items of its value."""

    node: ast.expr
    place: Place
    calls: tuple[Call, ...] = ()  # which say what the parameters are, from the inside out

    def at(self, node: ast.expr) -> Expression:
        """A part of it."""
        if isinstance(node, Elsewhere) and isinstance(node.value, Expression):
            return node.value.within(*self.calls)
        return Expression(node, self.place, self.calls)

    def within(self, *calls: Call) -> Expression:
        return Expression(self.node, self.place, self.calls + calls)

    @property
    def items(self) -> Expression:
        return self.at(ast.Starred(self.node))

    @property
    def called(self) -> Expression:
        assert isinstance(self.node, ast.Call)
        return self.at(self.node.func)

    @property
    def with_callers(self) -> list[Expression]:
        """Itself, and the calls of methods that lead to it, from the inside out."""
        inner = self.calls[0] if self.calls else None
        if inner is None:
            return [self]
        is_made = inner.function.name == "__init__" != last_name(inner.site.called.node)
        return [self] if is_made else [self, *inner.site.with_callers]

    @property
    def is_written(self) -> bool:
        """False for a tree that the tracer has put together."""
        return hasattr(self.node, "lineno")

    @property
    def span(self) -> Span:
        return self.place.scope.module.span(self.node)

    @property
    def quoted(self) -> str:
        return self.place.scope.module.quote(self.node)


class Elsewhere(ast.expr):
    """In a tree that the tracer puts together: what stands at another place, or a source."""

    _fields = ()

    def __init__(self, value: Expression | ValueSource) -> None:
        self.value = value


def in_header(function: Function, node: ast.expr) -> Expression:
    """A decorator or a default."""
    return Expression(node, Place(function.scope, node, function.block, None))


class Call(NamedTuple):
    """A call of one of the project's functions."""

    function: Function
    site: Expression
    arguments: Arguments

    def __hash__(self) -> int:
        return hash(self.site.node)

    def argument(self, parameter: Parameter) -> Expression | None:
        if node := self.arguments.given.get(parameter.name):
            found = self.site.at(node)
        elif not self.arguments.is_open and (
            default := defaults_of(self.function.signature).get(parameter.name)
        ):
            found = in_header(self.function, default)
        else:
            return None
        return found.items if parameter.is_item else found


class Parameter(NamedTuple):
    function: Function
    name: str
    is_item: bool = False  # of the argument, and not the argument itself


class Variable(NamedTuple):
    """One that has held a value for a while, during which the value may have been changed."""

    name: str
    since: Place | None  # None from the start of its scope
    use: Expression


class ValueSource(NamedTuple):
    """An expression that makes a value, a symbol, or a parameter."""

    expression: Expression | None = None
    symbol: Symbol = None  # a definition, a module, or something outside the project
    parameter: Parameter | None = None
    receiver: SourceClass | None = None  # it is `self`, in a method of this class
    owner: ValueSource | None = None  # it is a method or an unknown attribute of this
    unknown: str = ""  # why the value cannot be told
    tests: Tests = frozenset()  # which decide whether it is the one
    has_alternatives: bool = False  # it is one of several, and no test in sight chooses
    model: ValueModel | None = None  # where that is settled by how it was come by
    read: tuple[ValueSource, Expression] | None = None  # as this attribute of an open parameter
    trail: tuple[Variable | None, ...] = ()  # None where it was out of sight

    @property
    def root(self) -> Parameter | None:
        """The parameter that it is, or from which it is read."""
        return self.read[0].root if self.read else self.parameter

    @property
    def node(self) -> ast.expr | None:
        return self.expression.node if self.expression else None

    @property
    def is_closed(self) -> bool:
        """Whether it is the same for every call of the function in which it comes about."""
        return not (self.expression or self.parameter or self.owner or self.read or self.tests)

    @property
    def is_none(self) -> bool:
        return isinstance(self.node, ast.Constant) and self.node.value is None

    @property
    def is_bound_method(self) -> bool:
        method = self.symbol if self.owner else None
        return isinstance(method, Function) and method.is_handed_instance and not method.is_getter

    @property
    def unconditional(self) -> ValueSource:
        return self._replace(tests=Tests(), has_alternatives=False, read=None, trail=())

    def through(self, *trail: Variable | None) -> ValueSource:
        is_changeable = self.parameter or isinstance(self.node, ast.Call | ast.List | ast.Dict)
        return self._replace(trail=self.trail + trail) if is_changeable and trail else self

    def holding(self, parts: Iterable[ValueSource]) -> list[ValueSource]:
        """Its items or parts, which whoever has had it may have changed."""
        return self.govern((part.through(None) for part in parts) if self.trail else parts)

    def within(self, call: Call) -> ValueSource:
        """The same, for one call of the function in which it comes about."""
        if not (self.expression or self.tests or self.trail):
            return self
        trail = (held and held._replace(use=held.use.within(call)) for held in self.trail)
        return self._replace(
            expression=self.expression and self.expression.within(call),
            tests=Tests(test._replace(calls=(*test.calls, call)) for test in self.tests),
            trail=tuple(trail),
        )

    def govern(self, sources: Iterable[ValueSource]) -> list[ValueSource]:
        """Those sources, on this one's conditions as well."""
        if not self.tests and not self.has_alternatives:
            return list(sources)
        return [
            source._replace(
                tests=source.tests | self.tests,
                has_alternatives=source.has_alternatives or self.has_alternatives,
            )
            for source in sources
        ]


def unknown(reason: str) -> ValueSource:
    return ValueSource(unknown=reason)
