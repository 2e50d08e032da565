"""A `__reduce__` that rebuilds an exception without calling its `__init__`."""

from lint_rules.finding import Fix
from lint_rules.rules._writing import as_tuple, fix_of, write
from lint_rules.semantic import fields, usage
from lint_rules.semantic.classes import Class, SourceClass, builtin

_HEAD = 'def __reduce__(self) -> "str | tuple[object, ...]":\n'
_RETURN = "    return self.__class__.__new__, (self.__class__, *self.args), {}"
# `BaseException.__setstate__` assigns each entry, so the state can carry what is not in the dict.
_STATE = "    state = self.__dict__.copy()\n"
_KEEP = "    for name in ${}:\n        if {}:\n            state[name] = getattr(self, name)\n"
_SLOTS = _KEEP.format("slots", "hasattr(self, name)")
# To `OSError.__str__`, a field that was set to None is not the same as one that was never set.
_NATIVE = _KEEP.format("native", "getattr(self, name, None) is not None")
_NOT_SAVED = ("obj", "print_file_and_line", "characters_written")
_CHAIN = ("__cause__", "__context__")
_IN_THE_WAY = ("__new__", "__setattr__", "__setstate__", "args")


def add_reduce(cls: SourceClass) -> Fix | None:
    """It keeps `args`, the dict, slots and fields such as `errno`, of subclasses in sight too."""
    classes = [cls, *cls.subclasses]
    slots = list(dict.fromkeys(name for subclass in classes for name in fields.slots(subclass)))
    native = list(dict.fromkeys(name for subclass in classes for name in _native_fields(subclass)))
    kept = slots + native
    if cls.own("__reduce__") or not all(_can_inherit(subclass, cls, kept) for subclass in classes):
        return None
    loops = (_SLOTS if slots else "") + (_NATIVE if native else "")
    body = _STATE + loops + _RETURN.format("state") if kept else _RETURN.format("self.__dict__")
    names = {"slots": as_tuple(slots, "    "), "native": as_tuple(native, "    ")}
    edit = write(cls.body, "append", cls.head, _HEAD + body, **names)
    return fix_of("add a `__reduce__`", [edit])


def _native_fields(cls: SourceClass) -> list[str]:
    """Those that live in C. `OSError.__new__` leaves even `args` to `__init__`."""
    below = (base for base in cls.mro if base not in builtin("BaseException").mro)
    modelled = (base for base in below if not isinstance(base, SourceClass))
    members = (member for base in modelled for member in base.model.members.items())
    names = [name for name, kind in members if kind == "attributes" and name not in _NOT_SAVED]
    chain = [name for name in _CHAIN if fields.stores(cls, name)]
    return ["args", *names, *chain] if cls.derives_from("builtins.OSError") else names + chain


def _can_inherit(subclass: SourceClass, cls: SourceClass, kept: list[str]) -> bool:
    """Whether a blank instance can be made and filled, and no other reducer is disturbed."""
    if subclass.unknown_bases or subclass.derives_from("builtins.BaseExceptionGroup"):
        return False
    if any(map(subclass.find_source, _IN_THE_WAY)) or subclass.find_source("__reduce_ex__"):
        return False
    if any((base.record_options or {}).get("frozen") for base in subclass.lineage):
        return False
    members = filter(None, map(subclass.find, kept))
    if any(member.function or not _is_ours_or_built_in(member.owner) for member in members):
        return False  # it may be read-only
    reducer = subclass.find_source("__reduce__")
    if subclass is cls or reducer is None:
        return True
    comes_first = subclass.mro.index(reducer.owner) < subclass.mro.index(cls)
    return comes_first and not (reducer.function and usage.calls(reducer.function, "__reduce__"))


def _is_ours_or_built_in(cls: Class) -> bool:
    return isinstance(cls, SourceClass) or cls.qualified_name.startswith("builtins.")
