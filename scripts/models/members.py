"""What a class defines, and which of its methods call on `super()`, read from its source."""

import ast
import functools
import inspect
import sys
import types
from collections.abc import Iterator
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef
METHOD_TYPES = (
    types.FunctionType,
    types.BuiltinFunctionType,
    types.MethodDescriptorType,
    types.ClassMethodDescriptorType,
    types.WrapperDescriptorType,
    classmethod,
    staticmethod,
)
# Put there by the compiler, `abc`, `typing`, `copyreg`, `dataclasses` or zope.interface.
BOOKKEEPING = {
    "__abstractmethods__",
    "__annotations__",
    "__dataclass_fields__",
    "__dataclass_params__",
    "__dataclass_transform__",
    "__dict__",
    "__doc__",
    "__implemented__",
    "__match_args__",
    "__module__",
    "__orig_bases__",
    "__parameters__",
    "__providedBy__",
    "__provides__",
    "__slotnames__",
    "__slots__",
    "__weakref__",
    "_abc_impl",
}


def read_members(cls: type, ends: list[str]) -> dict[str, list[str]]:
    """`ends` names the methods that end the chain although they mention `super()`."""
    members: dict[str, set[str]] = {
        key: set() for key in ("ends", "cooperates", "stubs", "attributes", "fields")
    }
    declared = vars(cls).get("__annotations__", ()) if "__dataclass_fields__" in vars(cls) else ()
    members["fields"].update(declared)
    for name, value in vars(cls).items():
        if name in BOOKKEEPING or _is_patched_in(cls, value):
            continue
        if isinstance(value, property):
            members["attributes"].add(name)
            members["fields"].update(
                *(_fields(cls, _definition(part)) for part in (value.fget, value.fset))
            )
        elif _is_method(value) and name not in declared:
            members["ends" if name in ends else _kind(cls, name)].add(name)
            members["fields"].update(_fields(cls, _method(cls, name)))
        else:
            members["attributes"].add(name)
    if cls is object:
        members["attributes"] |= {"__doc__", "__module__"}
    return {key: sorted(names) for key, names in members.items()}


def _is_patched_in(cls: type, value: object) -> bool:
    """Frameworks add methods to standard classes, as transformers does to `logging.Logger`."""

    def is_standard(module: str) -> bool:
        return module.partition(".")[0] in sys.stdlib_module_names

    function = inspect.unwrap(value) if callable(value) else None
    is_foreign = inspect.isfunction(function) and not is_standard(function.__module__)
    return is_foreign and is_standard(cls.__module__)


def _is_method(value: object) -> bool:
    return isinstance(value, METHOD_TYPES) or inspect.isfunction(
        inspect.getattr_static(value, "__wrapped__", None)
    )


def _kind(cls: type, name: str) -> str:
    method = _method(cls, name)
    if method is None:
        return "ends"
    if _reaches_super(cls, method, name, seen={name}):
        return "cooperates"
    abstract = getattr(vars(cls)[name], "__isabstractmethod__", False)
    return "stubs" if abstract or all(map(_does_nothing, method.body)) else "ends"


def _reaches_super(cls: type, method: Function, name: str, seen: set[str]) -> bool:
    for node in ast.walk(method):
        match node:
            case ast.Attribute(ast.Call(ast.Name("super")), attribute) if attribute == name:
                return True
            case ast.Call(ast.Attribute(ast.Name("self" | "cls"), helper)) if (
                helper[0] == "_" and helper not in seen
            ):
                seen.add(helper)
                callee = _method(cls, helper)
                if callee and _reaches_super(cls, callee, name, seen):
                    return True
    return False


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
    return False


def _fields(cls: type, method: Function | None) -> Iterator[str]:
    for node in ast.walk(method) if method else ():
        match node:
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                private = name.startswith("__") and not name.endswith("__")
                if name not in ("__dict__", "__class__"):
                    yield f"_{cls.__name__.lstrip('_')}{name}" if private else name
            case (
                ast.Subscript(
                    ast.Attribute(ast.Name("self"), "__dict__"),
                    ast.Constant(str(name)),
                    ast.Store(),
                )
                | ast.Call(ast.Attribute(_, "__setattr__"), [ast.Constant(str(name)), _])
                | ast.Call(
                    ast.Attribute(_, "__setattr__") | ast.Name("setattr" | "_object_setattr"),
                    [ast.Name("self"), ast.Constant(str(name)), _],
                )
            ):
                if name != "__dict__":
                    yield name


def _method(cls: type, name: str) -> Function | None:
    """The `def` behind a member; None if it is written in C or generated."""
    value = vars(cls).get(name)
    return _definition(getattr(value, "__func__", value))


def _definition(function: object) -> Function | None:
    function = inspect.unwrap(function)
    if not inspect.isfunction(function):
        return None
    return _functions(function.__code__.co_filename, function.__module__).get(
        function.__code__.co_firstlineno
    )


@functools.cache
def _functions(filename: str, module: str) -> dict[int, Function]:
    """A file's functions by their first line, which is that of the first decorator."""
    if filename.startswith("<frozen "):
        filename = inspect.getfile(__import__(module))
    if filename.startswith("<"):
        return {}
    tree = ast.parse(Path(filename).read_bytes())
    return {
        [*node.decorator_list, node][0].lineno: node
        for node in ast.walk(tree)
        if isinstance(node, Function)
    }
