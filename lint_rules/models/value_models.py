"""Values that are tied to one process, or are more than plain data: the rows of `values.json`."""

import json
import os
from functools import cache
from typing import Any, Literal, NamedTuple

Transport = Literal["copy", "deepcopy", "pickle", "cloudpickle", "dill", "multiprocessing", "spawn"]
"""How a value travels. "multiprocessing" is that package's own pickler. "spawn" is the same while
it starts a process, so that under fork nothing is pickled."""


class ValueModel(NamedTuple):
    noun: str
    error: str = ""  # what pickle says of it; empty if it can be pickled
    taken_by: frozenset[Transport] = frozenset()  # in spite of that

    def is_refused_by(self, transport: Transport) -> bool:
        return bool(self.error) and transport != "copy" and transport not in self.taken_by

    @property
    def sign(self) -> str:
        """What every Python's message holds, when pickle refuses it."""
        if "local object" in self.error or "<lambda>" in self.error:
            return "<l"  # as in `<lambda>` and `<locals>`
        return "pickle" if "pickle" in self.error else "inheritance"


def read_rows(file_name: str) -> dict[str, dict[str, Any]]:
    with open(os.path.join(os.path.dirname(__file__), file_name), "rb") as file:
        rows: dict[str, dict[str, Any]] = json.load(file)
    return rows


_ROWS = read_rows("values.json")
_MODELS = {
    kind: ValueModel(row["noun"], row.get("error", ""), frozenset(row.get("taken_by", ())))
    for kind, row in _ROWS.items()
}
VALUE_MODELS = {
    maker: _MODELS[kind] for kind, row in _ROWS.items() for maker in row.get("made_by", ())
}
"""By the name of what is called to make one."""

# Those that syntax makes, or that the interpreter makes itself.
LAMBDA, GLOBAL_LAMBDA = _MODELS["lambda"], _MODELS["global lambda"]
LOCAL_FUNCTION, LOCAL_CLASS = _MODELS["local function"], _MODELS["local class"]
LOCAL_INSTANCE, GENERATOR = _MODELS["local instance"], _MODELS["generator"]
VIEW, MODULE, WEAK_DICTIONARY = _MODELS["dict view"], _MODELS["module"], _MODELS["weak dictionary"]
PROCESS_LOCK = _MODELS["process lock"]


@cache
def maker_words() -> tuple[str, ...]:
    """The last names of the callables that make what pickle refuses."""
    makers = (maker for maker, model in VALUE_MODELS.items() if model.error)
    return tuple(dict.fromkeys(maker.rpartition(".")[2] for maker in makers))


OPENERS = {"builtins.open", "io.open", "codecs.open", "gzip.open", "bz2.open", "lzma.open"}
OPENERS |= {"tarfile.open", "zipfile.ZipFile", "sqlite3.connect", "socket.create_connection"}
"""They fail in ordinary use, as when a file is not there."""

MAKE_SELF_COPYING = {"numpy.array", "numpy.asarray", "numpy.zeros", "numpy.ones", "re.compile"}
MAKE_SELF_COPYING |= {"torch.tensor", "torch.as_tensor", "torch.zeros", "torch.ones"}
"""Functions whose result has a `__deepcopy__`."""


REBUILT_WITH = {
    "builtins.set": 1,
    "builtins.frozenset": 1,
    "collections.OrderedDict": 0,
    "collections.defaultdict": 1,
    "collections.deque": 0,
    "datetime.date": 1,
    "datetime.timedelta": 3,
    "datetime.tzinfo": 0,
    "decimal.Decimal": 1,
    "types.SimpleNamespace": 0,
}
"""Bases whose reducer calls the class, and with how many arguments."""
_STATELESS = "datetime.date datetime.datetime datetime.time datetime.timedelta decimal.Decimal"
REDUCED_TO = {"collections.deque": 4, **dict.fromkeys(_STATELESS.split(), 2)}
"""How many values those reducers give that give neither three nor, for a dict, five."""
COPIED_WITH = {"collections.defaultdict": 2, "collections.deque": 1}
"""Bases whose `__copy__` calls the class, and with how many arguments at least."""

_CONTAINERS = "builtins.dict builtins.list builtins.set builtins.frozenset collections.deque"
_CONTAINERS += " collections.abc.Collection _collections_abc.Collection numpy.ndarray"
_VALUES = "builtins.tuple builtins.str builtins.bytes builtins.int builtins.float decimal.Decimal"
_VALUES += " datetime.date datetime.timedelta datetime.tzinfo types.SimpleNamespace"
PASSED_AROUND = {
    "builtins.BaseException": "exception",
    **dict.fromkeys(_CONTAINERS.split(), "container"),
    **dict.fromkeys(_VALUES.split(), "value type"),
}
"""Bases of what is handed about as data, and so ends up in copies and in other processes."""
