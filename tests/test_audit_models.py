"""Each row of `plain.json`, tried on CPython."""

import collections
import copy
import functools
import importlib.util
import io
import itertools
import multiprocessing
import pickle
import pkgutil
import re
import threading
import typing
from multiprocessing.reduction import ForkingPickler
from pathlib import Path

import pytest

from lint_rules.models import plain

LOCK = threading.Lock()  # which stands for any item, and shows where it has gone
ATOMS = tuple(
    pkgutil.resolve_name(name)
    for name, kind in plain.TYPES.items()
    if kind == "atom" and not name.startswith("typing.")
)
ATOMS += type(None), pkgutil.resolve_name("logging.Logger")
SAMPLES = [
    "a b",
    b"a b",
    1,
    1.5,
    Path("file"),
    Path("."),
    re.compile("a"),
    pkgutil.resolve_name("datetime.date")(2000, 1, 1),
    pkgutil.resolve_name("datetime.timedelta")(1),
    pkgutil.resolve_name("logging.getLogger")("sample"),
]
ARGUMENTS = [(), ("a",), ("file",), (".",), (1,), (0,), ([1],), (["a"],), ("1",), (b"a",), (".a",)]
ARGUMENTS += [("a", "a"), (1, 2), (1, int), ([1], 1), (1, 1, 1), ("",)]
# Calls that need more than those.
SPECIAL = {
    "builtins.input": lambda call: call(),
    "json.dump": lambda call: _with_file("w", functools.partial(call, 1)),
    "pickle.dump": lambda call: _with_file("wb", functools.partial(call, 1)),
    "json.load": lambda call: _with_file("r", call, '{"a": [1]}'),
    "tomllib.load": lambda call: _with_file("rb", call, "a = [1]"),
    "builtins.open": lambda call: _with_file("r", lambda file: list(file)),
    "gzip.open": lambda call: _lines(call("file")),
    "tempfile.mkdtemp": lambda call: call(dir="."),
    "random.randrange": lambda call: call(2),
    "re.split": lambda call: call("a", "bab"),
    "time.sleep": lambda call: call(0),
}


def _with_file(mode, work, text="a\n"):
    Path("other").write_text(text)
    with open("other", mode) as file:
        return work(file)


def _lines(file):
    with file:
        return list(file)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("a\n"))
    monkeypatch.setattr("logging.root.handlers", [])


def resolved(name):
    if not importlib.util.find_spec(name.partition(".")[0]):
        pytest.skip(f"needs {name}")
    return pkgutil.resolve_name(name)


def results_of(function, arguments=ARGUMENTS):
    """For all the arguments that it takes."""
    for given in arguments:
        try:
            result = function(*given)
            is_lazy = isinstance(result, typing.Iterator) and not isinstance(result, io.IOBase)
            yield list(itertools.islice(result, 5)) if is_lazy else result
        except Exception:
            continue


def is_atom(value):
    return isinstance(value, ATOMS) and type(
        copy.deepcopy(pickle.loads(pickle.dumps(value)))
    ) is type(value)


def is_data(value):
    if isinstance(value, dict):
        return all(map(is_data, value.items()))
    return all(map(is_data, value)) if isinstance(value, list | tuple) else is_atom(value)


def holds_atoms(value):
    items = _lines(value) if hasattr(value, "readline") else value
    return all(map(is_atom, items))


GIVES = {"atom": is_atom, "number": is_atom, "either": is_atom, "data": is_data}
GIVES |= {"atoms": lambda value: is_data(value) and holds_atoms(value), "lines": holds_atoms}


def named(table, *effects):
    return [name for name, effect in table.items() if effect in effects]


@pytest.mark.parametrize("name", named(plain.FUNCTIONS, *GIVES))
def test_a_function_gives_atoms(name):
    function = resolved(name)
    results = [SPECIAL[name](function)] if name in SPECIAL else list(results_of(function))
    assert results and all(map(GIVES[plain.FUNCTIONS[name]], results)), results


def where(value, depth=0):
    """How deep in it the lock is."""
    if value is LOCK:
        return {depth}
    is_whole = isinstance(value, typing.Iterable) and not isinstance(value, ATOMS)
    items = [*value, *value.values()] if isinstance(value, dict) else value if is_whole else ()
    return {found for item in items for found in where(item, depth + 1)}


# For an effect: arguments that hold the lock, and how deep in the result it may then be.
PASSES_ON = {
    "item": ([([LOCK],), (iter([LOCK]),)], 0),
    "second": ([(int, LOCK)], 0),
    "list": ([([LOCK],), ([LOCK], 1), (b"a",)], 1),
    "tuple": ([([LOCK],)], 1),
    "dict": ([({"a": LOCK},)], 1),
    "defaults": ([(int, {"a": LOCK})], 1),
    "iterator": ([([LOCK],), ([LOCK], 1)], 1),
    "repeated": ([(LOCK,)], 1),
    "copy": ([([LOCK],)], 1),
    "zipped": ([([LOCK], [1])], 2),
    "numbered": ([([LOCK],)], 2),
    "grouped": ([([LOCK], 1)], 2),
}


@pytest.mark.parametrize("name", named(plain.FUNCTIONS, *PASSES_ON))
def test_a_function_passes_items_on(name):
    effect, function = plain.FUNCTIONS[name], resolved(name)
    arguments, depth = PASSES_ON[effect]
    arguments = [(iter([LOCK]),)] if function is next else arguments[: 1 if effect == "item" else 3]
    results = list(results_of(function, arguments))
    assert results and all(where(result) <= {depth} for result in results)
    if effect in ("list", "tuple", "dict"):  # which only their items can spoil
        assert pickle.dumps(next(results_of(function, [({1: 1},), ([1], 1)])))


@pytest.mark.parametrize("name", named(plain.FUNCTIONS, "holder", "partial"))
def test_a_holder_survives(name):
    holders = list(results_of(resolved(name), [(), ("a",), (len, 1)]))
    assert holders and all(type(pickle.loads(pickle.dumps(one))) is type(one) for one in holders)


def test_each_effect_is_tried():
    assert set(plain.FUNCTIONS.values()) == {*GIVES, *PASSES_ON, "holder", "partial", "deepcopy"}


@pytest.mark.parametrize("name", [*plain.FUNCTIONS, *sorted(plain.CONSTANTS)])
def test_what_is_named_can_be_sent(name):
    value = resolved(name)
    assert type(pickle.loads(pickle.dumps(value))) is type(copy.deepcopy(value))
    assert callable(value) if name in plain.FUNCTIONS else is_atom(value)


@pytest.mark.parametrize("name", named(plain.METHODS["atom"], *GIVES))
def test_a_method_of_an_atom_gives_atoms(name):
    methods = [getattr(sample, name) for sample in SAMPLES if hasattr(sample, name)]
    arguments = [(), ("*",)] if name in ("open", "glob", "rglob") else ARGUMENTS
    results = [result for method in methods for result in results_of(method, arguments)]
    assert results and all(map(GIVES[plain.METHODS["atom"][name]], results)), results


@pytest.mark.parametrize("name", sorted(plain.ATOM_ATTRIBUTES))
def test_an_attribute_of_an_atom_is_one(name):
    values = [getattr(sample, name) for sample in SAMPLES if hasattr(sample, name)]
    assert values and all(map(is_atom, values))


@pytest.mark.parametrize(("name", "effect"), plain.METHODS["list"].items())
def test_only_some_methods_add_to_a_collection(name, effect):
    adding, tried = effect in ("add", "extend", "update", "setdefault"), []
    for kind in list, set, collections.deque, dict:
        for given in (), (LOCK,), ([LOCK],), (0, LOCK), ({"a": LOCK},), (0,):
            whole = kind({0: 1})
            for result in results_of(getattr(whole, name, None), [given]):
                tried.append(bool(where(whole)))
                assert effect not in ("atom", "add", "extend", "update") or is_atom(result)
    assert tried and any(tried) == adding


@pytest.mark.parametrize("name", named(plain.TYPES, "list", "tuple", "dict"))
def test_a_collection_survives(name):
    kind = typing.get_origin(resolved(name)) or resolved(name)
    assert pickle.loads(pickle.dumps(kind({1: 2}))) == kind({1: 2})


@pytest.mark.parametrize(
    "name", sorted(plain.CONSTANT_MAKERS - {"typing.TypeVar", "dataclasses.field"})
)
def test_a_constant_is_the_same_each_time(name):
    first, second = (list(results_of(resolved(name))) for _ in range(2))
    assert first and set(first) == set(second)  # what can be hashed does not change


@pytest.mark.parametrize(
    "name", sorted({*plain.STATELESS, *plain.STATEFUL, *plain.BASES, *plain.TYPES})
)
def test_a_name_exists(name):
    assert resolved(name) is not None


def test_a_stateful_name_is_an_exception_from_its_module():
    assert plain.is_stateless("os.path.join") and plain.is_stateless("builtins.len")
    assert not any(map(plain.is_stateless, [*plain.STATEFUL, "os", "os.environ", "mathematics"]))


@functools.cache
def cached():
    pass


@functools.lru_cache
def lru_cached():
    pass


def test_a_cached_function_is_found_by_its_name():
    assert {"functools.cache", "functools.lru_cache"} == plain.DECORATORS
    assert pickle.loads(pickle.dumps([cached, lru_cached])) == [cached, lru_cached]


def test_handles_go_to_a_process_as_it_starts():
    context = multiprocessing.get_context("spawn")
    given = {"Value": ("i", 0), "Array": ("i", 1)}
    with context.Manager() as manager:
        handles = []
        for name, way in plain.HANDLES.items():
            word = name.rpartition(".")[2]
            handles.append(
                getattr(manager if "Manager" in name else context, word)(*given.get(word, ()))
            )
            if way == "multiprocessing":
                assert ForkingPickler.dumps(handles[-1])
        child = context.Process(target=len, args=(handles,))
        child.start()
        child.join()
    assert child.exitcode == 0
