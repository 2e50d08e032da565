"""Values that are tied to one process, or are more than plain data: the rows of `values.json`."""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from lint_rules.syntax.entry import Entry
from lint_rules.syntax.memo import memoised

Transport = Literal["copy", "deepcopy", "pickle", "cloudpickle", "dill", "multiprocessing", "spawn"]
"""How a value travels. "multiprocessing" is that package's own pickler. "spawn" is the same while
it starts a process, so that under fork nothing is pickled."""

_LOCAL = "AttributeError: Can't pickle local object"


class ValueModel(NamedTuple):
    noun: str
    error: str = ""  # what pickle says of it; empty if it can be pickled
    taken_by: tuple[Transport, ...] = ()  # in spite of that
    copy_error: str = ""  # what `deepcopy` and the lenient picklers say, if that differs
    deepcopy_error: str = ""  # what `deepcopy` says, if that differs again
    cure: str = ""  # a key of "cures"
    since: tuple[int, ...] = ()  # the first Python that refuses it, if not all do
    until: tuple[int, ...] = ()  # the last
    fails_on_load: bool = False
    may_be_none: bool = False  # what makes it gives None at times
    mode: tuple[Any, ...] = ()  # of a file: that argument's position and default
    unless_named: tuple[str, ...] = ()  # words with which the code around may avert it
    unless_given: str = ""  # a keyword with which its makers give something else
    is_needless: bool = False  # a class that keeps it is no resource for that
    methods: tuple[str, ...] = ()  # that are sent as tasks, and take it along

    def is_refused_by(self, transport: Transport, target: tuple[int, ...] = ()) -> bool:
        """On some Python from the target on. With no target, on all."""
        if not target:
            is_refused = not (self.since or self.until or self.may_be_none)
        else:
            is_refused = target <= (self.until or target)
        return is_refused and bool(self.error) and transport not in ("copy", *self.taken_by)

    def error_under(self, transport: Transport) -> str:
        """`deepcopy` and the lenient picklers get past local names, and fail further in."""
        if transport == "deepcopy" and self.deepcopy_error:
            return self.deepcopy_error
        is_lenient = transport in ("deepcopy", "cloudpickle", "dill")
        return (is_lenient and self.copy_error) or self.error

    def raised_by(self, transport: Transport) -> str:
        """The error's class, and on which Pythons."""
        error = self.error_under(transport)
        name = error.partition(":")[0]
        if self.versions:
            return f"{name} {self.versions}"
        return f"{name} (PicklingError from Python 3.14)" if error == _LOCAL else name

    @property
    def versions(self) -> str:
        """Empty if every Python refuses it."""
        version = ".".join(map(str, self.since or self.until))
        return version and f"{'from' if self.since else 'up to'} Python {version}"

    @property
    def advice(self) -> str:
        """Empty for a handle, for which it depends on where it is held."""
        return str(_ROWS["cures"].get(self.cure, ""))

    @property
    def sign(self) -> str:
        """What every Python's message holds, when pickle refuses it."""
        if "local object" in self.error or "<lambda>" in self.error:
            return "<l"  # as in `<lambda>` and `<locals>`
        return next((word for word in ("pickle", "inheritance") if word in self.error), "")


class Holder(NamedTuple):
    """A library's object that keeps its arguments: the keywords, and so many positional ones."""

    positional: int | None = None
    takes_items: bool = False  # it keeps the items of its first argument instead
    why_pickled: str = ""  # if such an object is, as a rule


def read_rows(file_name: str) -> dict[str, dict[str, Any]]:
    with open(os.path.join(os.path.dirname(__file__), file_name), "rb") as file:
        rows: dict[str, dict[str, Any]] = json.load(file)
    return rows


def _model(made_by: Sequence[str] = (), named: Sequence[str] = (), **row: Any) -> ValueModel:
    row |= {key: tuple(value) for key, value in row.items() if isinstance(value, list)}
    return ValueModel(**row)


_ROWS = read_rows("values.json")
KINDS = {kind: _model(**row) for kind, row in _ROWS["values"].items()}


def _listed_under(key: str) -> dict[str, ValueModel]:
    return {name: KINDS[kind] for kind, row in _ROWS["values"].items() for name in row.get(key, ())}


VALUE_MODELS = _listed_under("made_by")
"""By the name of what is called to make one. A method stands after what made its object."""
NAMED_VALUES = _listed_under("named")
IN_MEMORY, DESCRIPTORS = _ROWS["state"]["in_memory"], _ROWS["state"]["descriptors"]
"""What makes a container of the process's own, and what gives and takes a file descriptor."""

ARRAY_PACKAGES = frozenset(_ROWS["state"]["array_packages"])
"""Code that imports one of these is numerical."""

# Those that syntax makes, or that the interpreter makes itself.
LAMBDA, GLOBAL_LAMBDA = KINDS["lambda"], KINDS["global lambda"]
LOCAL_FUNCTION, LOCAL_CLASS = KINDS["local function"], KINDS["local class"]
LOCAL_INSTANCE, GENERATOR = KINDS["local instance"], KINDS["generator"]
VIEW, MODULE, WEAK_DICTIONARY = KINDS["dict view"], KINDS["module"], KINDS["weak dictionary"]
UNNAMED_CLASS, UNNAMED_INSTANCE = KINDS["unnamed class"], KINDS["unnamed instance"]

MODULE_WORDS = frozenset(
    name.rpartition(".")[2] for name in NAMED_VALUES if NAMED_VALUES[name] is MODULE
)
HOOK_TABLES: dict[str, str] = _ROWS["state"]["hook_tables"]
"""The methods by which a torch module takes a hook, each with the field in which it keeps that."""

CLASS_FACTORIES = {"collections.namedtuple", "typing.NamedTuple", "builtins.type"}
CLASS_FACTORIES |= {f"enum.{name}" for name in ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag")}
"""They are given the name of the class that they make."""
CACHERS = {"functools.cache", "functools.lru_cache", "functools.lru_cache.__call__"}


def made_by(maker: str, constants: Mapping[Any, object]) -> ValueModel | None:
    """`constants` has a call's arguments, by position and keyword, and None for an unknown one."""
    model = VALUE_MODELS.get(maker)
    if model is None or model.unless_given in constants:
        return None
    if not model.mode:
        return model
    position, default = model.mode
    mode = str(constants.get("mode", constants.get(position, default)))
    kind = "Random" if "+" in mode else "Reader" if "r" in mode else "Writer"
    error = model.error.replace("TextIOWrapper", f"Buffered{kind}") if "b" in mode else model.error
    is_read_as_text = mode in ("r", "rt", "None")  # which cloudpickle turns into a `StringIO`
    return model._replace(error=error, taken_by=model.taken_by if is_read_as_text else ("dill",))


@cache
def holder(maker: str) -> Holder | None:
    """A row that ends in `*` stands for the classes of a package."""
    rows, parts = _ROWS["holders"], maker.split(".")
    packages = (".".join([*parts[:end], "*"]) for end in range(1, len(parts)))
    keys = maker, *(packages if parts[-1][:1].isupper() else ())
    return next((Holder(**rows[key]) for key in keys if key in rows), None)


_SENT_HOLDERS = [name.split(".") for name, row in _ROWS["holders"].items() if "why_pickled" in row]


def sent_holders(entry: Entry) -> set[str]:
    """The last names of the holders that are pickled as a rule, as far as a file may call them."""
    imported = (last for package, *_, last in _SENT_HOLDERS if package in entry.imported_words)
    return set(filter(entry.may_name, imported))


@memoised
def maker_words(entry: Entry) -> frozenset[str]:
    """The last names of what makes, or is, a refused value, as far as the file imports it."""
    by_word, imported = _maker_words(), entry.imported_words
    near = by_word if entry.has_star_import else ("builtins", *(by_word.keys() & imported))
    return frozenset().union(*map(by_word.__getitem__, near))


@cache
def _maker_words() -> dict[str, set[str]]:
    """For each package, its makers. A class's name says enough by itself, so it is always there."""
    models = VALUE_MODELS | NAMED_VALUES
    makers = *(maker for maker in models if models[maker].error), *CLASS_FACTORIES, *CACHERS
    found: dict[str, set[str]] = {}
    for package, *_, last in (maker.split(".") for maker in makers):
        if last not in ("__call__", "type"):
            found.setdefault("builtins" if last[0].isupper() else package, set()).add(last)
    return found


OPENERS = {"builtins.open", "io.open", "codecs.open", "gzip.open", "bz2.open", "lzma.open"}
OPENERS |= {"tarfile.open", "zipfile.ZipFile", "sqlite3.connect", "socket.create_connection"}
"""They fail in ordinary use, as when a file is not there."""

MAKE_SELF_COPYING = {"numpy.array", "numpy.asarray", "numpy.zeros", "numpy.ones", "re.compile"}
MAKE_SELF_COPYING |= {"torch.tensor", "torch.as_tensor", "torch.zeros", "torch.ones"}
"""Functions whose result has a `__deepcopy__`."""


REBUILT_WITH = {
    "builtins.bytearray": 1,
    "builtins.set": 1,
    "builtins.frozenset": 1,
    "collections.OrderedDict": 0,
    "collections.defaultdict": 1,
    "collections.deque": 0,
    "datetime.date": 1,
    "datetime.datetime": 1,
    "datetime.time": 1,
    "datetime.timedelta": 3,
    "datetime.tzinfo": 0,
    "decimal.Decimal": 1,
    "functools.partial": 1,
    "types.SimpleNamespace": 0,
}
"""Bases whose reducer calls the class, and with how many arguments."""
_STATELESS = "datetime.date datetime.datetime datetime.time datetime.timedelta decimal.Decimal"
REDUCED_TO = {"collections.deque": 4, **dict.fromkeys(_STATELESS.split(), 2)}
"""How many values those reducers give that give neither three nor, for a dict, five."""
COPIED_WITH = {"collections.defaultdict": 2, "collections.deque": 1}
"""Bases whose `__copy__` calls the class, and with how many arguments at least."""
