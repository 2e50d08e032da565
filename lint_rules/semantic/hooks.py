"""The methods through which Python looks an attribute up, and copies or pickles an object."""

from lint_rules.semantic.classes import Class
from lint_rules.semantic.memo import memoised

PICKLE_HOOKS = ("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__")
HOOKS = {"__getattr__", "__getattribute__", "__setattr__", *PICKLE_HOOKS}
HOOKS |= {"__copy__", "__deepcopy__", "__getnewargs__"}


@memoised
def inherits_hooks(cls: Class) -> bool:
    """Whether it has hooks, and all of them from its bases."""
    return not _has_hooks(cls) and any(map(_has_hooks, cls.lineage))


@memoised
def _has_hooks(cls: Class) -> bool:
    return any(map(cls.own, HOOKS))
