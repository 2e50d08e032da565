"""Whether a value is the one that an error names."""

import ast
import re
from enum import IntEnum

from lint_rules.dataflow import values
from lint_rules.dataflow.sources import ValueSource
from lint_rules.dataflow.tracer import Tracer
from lint_rules.models.value_models import (
    UNNAMED_CLASS,
    UNNAMED_INSTANCE,
    VALUE_MODELS,
    VIEW,
    ValueModel,
)
from lint_rules.output.explain.clues import Refusal
from lint_rules.output.explain.qualnames import LAMBDA, spells
from lint_rules.output.explain.traceback import Error
from lint_rules.semantic.scope import Definition, Module
from lint_rules.syntax.trees import last_name


class Likeness(IntEnum):
    NONE = 0
    SLIGHT = 1  # it is refused, but is known to be so in other words
    WORDED = 2  # it is refused in such words
    NAMED = 3


def model_of(source: ValueSource, user: Module) -> ValueModel | None:
    """An instance of a subclass is refused as its base is."""
    tracer = Tracer()
    bases = cls.mro if (cls := tracer.class_of(source)) else ()
    inherited = filter(None, (VALUE_MODELS.get(base.qualified_name) for base in bases))
    return values.model_of(tracer, source, user) or next(inherited, None)


def likeness(
    source: ValueSource, model: ValueModel | None, error: Error, refusal: Refusal
) -> Likeness:
    tracer = Tracer()
    code = source.symbol or tracer.class_of(source)
    if source.expression and isinstance(source.node, ast.Lambda):
        is_named = spells(refusal.code, source.expression.place.scope, LAMBDA)
        return Likeness.NAMED if is_named else Likeness.NONE
    if isinstance(code, Definition):
        if spells(refusal.code, code.scope, code.name) or code.name == _last(refusal.type):
            return Likeness.NAMED
        if model not in VALUE_MODELS.values():
            return Likeness.NONE
    maker = tracer.maker_of(source)
    wanted = _last(refusal.type or refusal.code.partition(".<")[0].removesuffix(".__init__"))
    if wanted and wanted == _last(maker) and "." in maker:
        return Likeness.NAMED
    if model is VIEW and isinstance(source.node, ast.Call):
        is_named = refusal.type.endswith(f"dict_{last_name(source.node.func)}")
        return Likeness.NAMED if is_named else Likeness.NONE
    if model:
        return _of_model(model, maker, error, refusal) if model.error else Likeness.NONE
    called = last_name(source.node.func) if isinstance(source.node, ast.Call) else ""
    is_own = isinstance(tracer.callee(source).symbol, Definition)
    is_made = called in (f"{verb}_{wanted.lower()}" for verb in ("create", "make", "new", "open"))
    return Likeness.WORDED if is_made and not is_own else Likeness.NONE  # loop.create_future()


def _last(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def _of_model(model: ValueModel, maker: str, error: Error, refusal: Refusal) -> Likeness:
    """An error of a model either quotes a type, or describes what it cannot know."""
    quoted = re.search(r"pickle '([\w.]+)'", model.error)
    if refusal.code:
        is_unnamed = model in (UNNAMED_CLASS, UNNAMED_INSTANCE) and "<" not in refusal.code
        is_within = "<locals>" in refusal.code and "local object" in model.error
        return Likeness.WORDED if is_unnamed else Likeness.SLIGHT if is_within else Likeness.NONE
    if refusal.type and _last(refusal.type) in re.findall(r"\w+", model.error.partition(":")[2]):
        return Likeness.WORDED
    if not model.error.startswith(error.kind):
        return Likeness.NONE
    is_of_package = "." in refusal.type and maker.startswith(refusal.type.lstrip("_").split(".")[0])
    # Only these descriptions stand for more than one type.
    is_open = not quoted and (not refusal.type or re.search("within it|shared", model.error))
    return Likeness.WORDED if is_of_package or is_open else Likeness.NONE
