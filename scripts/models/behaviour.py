"""How a class behaves under copy and pickle, measured on a subclass such as a user would write."""

import contextlib
import copy
import enum
import io
import pickle
import sys
import types
from typing import Any

from .names import load


def measure(cls: type, recipe: str | None) -> dict[str, Any]:
    """`recipe` is an expression that makes a `cls`, where neither `cls()` nor a blank will do."""
    model: dict[str, Any] = {"traits": ["no-dict"] if _lacks_dict(cls) else []}
    model["numbers"] = _numbers(cls) if issubclass(cls, BaseException) else []
    reduce = next((name for name in ("__reduce_ex__", "__reduce__") if name in vars(cls)), None)
    has_getstate = "__getstate__" in vars(cls)
    if not (reduce or has_getstate or _is_compiled(cls)) or issubclass(cls, type):
        return model
    sample = _sample(cls, recipe)
    if _is_refused(sample):
        model["traits"].append("uncopyable")
    elif has_getstate:
        model["state"] = _state(sample)
        model["saves"] = sorted(sample.__getstate__()) if model["state"] == "part" else []
    if reduce:
        model["rebuild"] = _rebuild(sample)
    return model


def _lacks_dict(cls: type) -> bool:
    # `threading.local` has a dict that its layout does not show.
    with contextlib.suppress(TypeError, RuntimeError):
        return not cls.__dictoffset__ and not hasattr(cls.__new__(cls), "__dict__")
    return not cls.__dictoffset__


def _numbers(cls: type[BaseException]) -> list[str]:
    def takes(name: str, value: object) -> bool:
        with contextlib.suppress(TypeError, AttributeError):
            setattr(cls.__new__(cls), name, value)
            return True
        return False

    members = vars(cls).items()
    in_c = (name for name, member in members if isinstance(member, types.MemberDescriptorType))
    return sorted(name for name in in_c if takes(name, 1) and not takes(name, "1"))


def _is_compiled(cls: type) -> bool:
    in_c = types.BuiltinFunctionType | types.WrapperDescriptorType
    return any(isinstance(vars(cls).get(name), in_c) for name in ("__new__", "__init__"))


def _sample(cls: type, recipe: str | None) -> Any:
    if recipe:
        return eval(recipe, {"cls": _subclass(cls), "io": io, "load": load})
    for base in cls, *cls.__subclasses__():  # an abstract C base is seen only through a subclass
        subclass = _subclass(base)
        with contextlib.suppress(Exception):
            return subclass()
        with contextlib.suppress(Exception):
            return subclass.__new__(subclass)
    sys.exit(f"cannot make a {cls.__name__}: give it a `sample` in catalogue.toml")


def _subclass(cls: type) -> type:
    members = {"__module__": __name__} | ({"MEMBER": 1} if issubclass(cls, enum.Enum) else {})
    try:
        return types.new_class(
            f"Sample{cls.__name__}", (cls,), exec_body=lambda body: body.update(members)
        )
    except (TypeError, RuntimeError):  # `bool` and a few more take no subclass
        return cls


def _is_refused(sample: Any) -> bool:
    try:
        copy.copy(sample)
    except Exception as error:
        return isinstance(error, TypeError) and "cannot pickle" in str(error)
    return False


def _state(sample: Any) -> str:
    live = vars(sample)
    live["marker"] = 1  # an empty dict is no state at all
    state = sample.__getstate__()
    if state is live:
        return "live"
    if isinstance(state, dict) and state.get("__dict__") is live:
        return "envelope"
    return (
        "part" if isinstance(state, dict) and state.keys() <= live.keys() - {"marker"} else "copy"
    )


def _rebuild(sample: Any) -> str:
    try:
        make, arguments, *rest = sample.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    except (TypeError, NotImplementedError, pickle.PicklingError):
        return "other"
    if isinstance(sample, enum.Enum):  # calling an enum looks a member up
        return "other"
    if make is type(sample):
        return "init"
    rebuilt = make(*arguments)
    return "blank" if rest and type(rebuilt) is type(sample) and rebuilt is not sample else "other"
