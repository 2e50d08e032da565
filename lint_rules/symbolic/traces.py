"""The calls that were in progress when something happened, and how a finding tells of them."""

import ast
from typing import NamedTuple

from lint_rules.finding import Span, Step
from lint_rules.semantic import usage
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.functions import Function, FunctionNode
from lint_rules.semantic.scope import Scope


class TraceFrame(NamedTuple):
    """A call in progress, and the operation that it has come to."""

    scope: Scope  # in which the function is defined
    node: FunctionNode | ast.Lambda
    function: Function | None  # None if it is local, or a lambda
    at: ast.expr | ast.stmt | None
    hook: str = ""  # the attribute hook that the call serves
    asked: str = ""  # the name that the hook was handed
    is_given_name: bool = False  # some argument is made from an attribute's name
    has_forked: bool = False

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda")

    @property
    def span(self) -> Span:
        module = self.scope.module
        return module.header(self.node) if self.at is None else module.span(self.at)

    @property
    def snippet(self) -> str:
        text = self.scope.module.quote(self.at) if self.at else ""
        forms: dict[type, str] = {ast.Store: f"{text} = ...", ast.Del: f"del {text}"}
        return forms.get(type(getattr(self.at, "ctx", None)), text)


class CallTrace(tuple[TraceFrame, ...]):
    __slots__ = ()

    def own_frame(self, cls: SourceClass) -> TraceFrame | None:
        """The last step inside the class's own body."""
        return next((frame for frame in reversed(self) if frame.scope.enclosing_class is cls), None)

    def place(self, cls: SourceClass, otherwise: str = "") -> Span:
        """Where a finding stands. With no trace, that is at the member named `otherwise`."""
        if frame := self.own_frame(cls):
            return frame.span
        installers = [code for hook in self.hooks for code in cls.installers(hook)]
        inside = (frame for frame in reversed(self) if frame.scope.module is cls.module)
        if installers and (frame := next(inside, None)):  # the same for every class that has it
            return frame.span
        return cls.place_of(otherwise) if otherwise and not self else cls.span

    @property
    def entry(self) -> str:
        """The name of the function in which it begins."""
        return self[0].name if self else ""

    @property
    def hooks(self) -> set[str]:
        return {frame.hook for frame in self if frame.hook}

    def innermost(self, hook: str) -> ast.AST | None:
        """The last definition of a hook that it enters."""
        return next((frame.node for frame in reversed(self) if frame.hook == hook), None)

    def inspects(self, name: str) -> bool:
        """Whether code on the way looks at a class attribute, as to see if it was replaced."""
        return any(usage.reads_on_class(frame.function, name) for frame in self if frame.function)

    def steps(self, ending: str = "") -> list[Step]:
        steps: list[Step] = []
        for frame in self:
            if frame.asked or not steps:
                title = f'{frame.hook}("{frame.asked}")' if frame.asked else f"{frame.name}()"
                steps.append(Step(title, frame.scope.module.header(frame.node), hop=True))
            if frame.at is not None:
                steps.append(Step(frame.snippet, frame.span, hop=True))
        return [*steps, Step(ending, hop=True)] if ending else steps
