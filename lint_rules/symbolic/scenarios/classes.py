"""The step that brings a class about, as an instance of its metaclass."""

import ast

from lint_rules.semantic import patches
from lint_rules.semantic.classes import SourceClass
from lint_rules.symbolic.execution import ExecutionState
from lint_rules.symbolic.interpreter.objects import attributes, mappings
from lint_rules.symbolic.interpreter.objects.run import GaveUp
from lint_rules.symbolic.interpreter.objects.values import (
    Arguments,
    Const,
    Instance,
    Map,
    Ref,
    Seq,
    Unknown,
)
from lint_rules.symbolic.results import Action


def define(cls: SourceClass | None) -> Action:
    """Run a `class` statement that names the metaclass. None stands for one with no body."""
    return Action("build", _define, (cls,))


def _define(execution: ExecutionState, cls: SourceClass | None) -> None:
    meta = execution.cls
    if meta.find_source("__prepare__") or patches.may_gain_any(cls or meta):
        raise GaveUp("what the class's namespace holds cannot be determined")
    namespace = Map()
    names = [*filter(cls.own, cls.member_names), *(cls.slots or ())] if cls else []
    for name in "__module__", "__qualname__", *names:
        written = getattr(cls and cls.attribute(name), "value", None)
        value = Const(written.value) if isinstance(written, ast.Constant) else Unknown()
        mappings.put(execution, namespace, Const(name), value)
    if cls and cls.declarations:
        mappings.put(execution, namespace, Const("__annotations__"), Unknown(kind="dict"))
    bases = Seq("tuple", map(Ref, cls.bases if cls and cls.head.bases else ()))
    has_keywords = cls is not None and len(cls.head.keywords) > 1
    title = Const(cls.name) if cls else Unknown(kind="str")
    arguments = Arguments((title, bases, namespace), more_keywords=has_keywords)
    made = attributes.allocate(execution, meta, arguments)
    if not isinstance(made, Instance) or made.cls is not meta or made.fields.origin is None:
        raise GaveUp("`__new__` may give something of another class")
    execution.subject = made
    attributes.initialize(execution, made, arguments)
