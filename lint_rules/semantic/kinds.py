"""What kind of thing a class's instances are: values, functions or resources."""

import ast
from collections.abc import Iterator

from lint_rules.finding import Span
from lint_rules.models.value_models import ARRAY_PACKAGES
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import Class, SourceClass
from lint_rules.semantic.symbols import name_of
from lint_rules.syntax.search import WORD_START
from lint_rules.syntax.trees import dotted_name

_OF_VALUE = {
    "__eq__": "is compared by value",
    "__deepcopy__": "is made to be copied",
    "__len__": "is a container",
    "__getitem__": "is a container",
    "__iter__": "is a container",
    "get_params": "has parameters as an estimator has",
}
_OF_ARRAY = ("shape", "ndim", "reshape")
_OF_RESOURCE = {"__del__", "__aenter__", "__await__", "__get__", "__next__"}
_OF_RESOURCE |= {"fileno", "start", "stop", "shutdown", "connect", "rollback", "read", "write"}


def why_value(cls: SourceClass) -> str:
    if cls.record_options is not None:
        return "is a record"
    return next((reason for name, reason in _OF_VALUE.items() if cls.find_source(name)), "")


def why_function(cls: SourceClass) -> str:
    return "is callable" if cls.find_source("__call__") else ""


def why_numerical(cls: SourceClass) -> str:
    """Its file imports a library of arrays, and it calls that or asks for an array's shape."""
    bindings = cls.module.source.entry.bindings
    words = [word for word in bindings if any(_is_of_arrays(one.module) for one in bindings[word])]
    imported = [word for word in words if _is_of_arrays(name_of(cls.scope.lookup(word)))]
    nodes = (node for word in imported for node in usage.nodes_with(cls, word, WORD_START))
    called = (dotted_name(node.func) for node in nodes if isinstance(node, ast.Call))
    is_calling = any(name.partition(".")[0] in imported for name in called)
    is_asking = imported and any(usage.uses(cls, name) for name in _OF_ARRAY)
    return "computes with arrays" if is_calling or is_asking else ""


def _is_of_arrays(dotted: str) -> bool:
    return dotted.partition(".")[0] in ARRAY_PACKAGES


def is_resource(cls: SourceClass) -> bool:
    """Whether it is tied to a process, or to the class on which it stands."""
    is_tied = any(map(cls.find_source, _OF_RESOURCE))
    return is_tied or (not cls.is_frozen and cls.any_base(_is_asynchronous))


def _is_asynchronous(cls: SourceClass) -> bool:
    methods = (method for method in cls.methods if method.block.mentions("async"))
    return any(isinstance(method.block.head, ast.AsyncFunctionDef) for method in methods)


def fields_holding(holder: SourceClass, classes: list[Class]) -> Iterator[tuple[str, Span]]:
    """Those in which its constructor keeps an argument that is annotated as one of the classes."""
    init = holder.own_method("__init__")
    for _, field, value, _ in fields.stored_by(init) if init else ():
        if init and isinstance(value, ast.Name) and init.annotation_of(value.id) in classes:
            yield field, holder.module.span(value)
