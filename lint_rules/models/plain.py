"""What the standard library gives that is sure to survive: the lists of `plain.json`.

An *atom* never changes, and every pickler takes it. What is not listed is unknown.
"""

from lint_rules.models.value_models import read_rows

_ROWS = read_rows("plain.json")


def _by_name(key: str) -> dict[str, str]:
    return {name: group for group, names in _ROWS[key].items() for name in names}


TYPES = _by_name("types")
"""The kind of value that an annotation stands for."""
CONSTANTS = set(_ROWS["constants"])
ATOM_ATTRIBUTES = set(_ROWS["attributes of atoms"])

FUNCTIONS = _by_name("functions")
"""With what a call does, which `dataflow/proving/library.py` spells out."""
METHODS = {
    "atom": _by_name("methods of atoms"),
    "iterator": _by_name("methods of iterators"),
    **dict.fromkeys(("list", "tuple", "dict"), _by_name("methods of collections")),
}
METHODS["data"] = METHODS["atom"] | METHODS["list"]
OF_PROCESSES = set(_ROWS["methods of processes"])
"""Those of a `Process` that add nothing to what it takes along."""
CALLBACKS = set(_ROWS["callbacks"])
"""Keywords with which those calls run other code."""

HANDLES = _by_name("handles")
"""What can go to another process: only as it starts, or by any call of `multiprocessing`.

A "pair" is a tuple of two of the latter.
"""
BASES = _by_name("bases")
"""Those that keep nothing but their arguments, with the way by which they can travel."""
DECORATORS = set(_ROWS["decorators"])
"""Their result is pickled by the function's name."""

CONSTANT_MAKERS = set(_ROWS["makers of constants"])
"""For the same arguments they give the same in every process, and it never changes."""
STATELESS, STATEFUL = set(_ROWS["stateless"]), set(_ROWS["stateful"])


def is_stateless(name: str) -> bool:
    """Whether it does the same in a child, whatever the parent has set up."""
    parts = name.split(".")
    around = {".".join(parts[: length + 1]) for length in range(len(parts))}
    return bool(around & STATELESS) and not around & STATEFUL
