"""A generated class is fixed, and CPython judges whether both promises were kept."""

import copy
import inspect
import random
import types

import pytest

from lint_rules.fixes.verification import fix_file
from lint_rules.rules.catalogue import RULES
from lint_rules.rules.checking import check_source
from lint_rules.semantic.environment import Environment
from lint_rules.semantic.project import Project
from lint_rules.syntax.text import read_source

from . import exceptions
from .observing import MISSING, round_trip
from .trial import FAMILIES, SERIAL, ask_cpython
from .writing import Dice

DEFAULT = frozenset(code for code, rule in RULES.items() if rule.default)
FIXED = [
    "getattr_hooks",
    "setattr_hooks",
    "getattribute_hooks",
    "state",
    "exceptions",
    "containers",
]
ARGUMENTS = [(), ({"colour": "red"},), (True,), (3,)]


def fill(instance):
    if isinstance(instance, list):
        instance.extend([1])
    elif isinstance(instance, dict):
        instance["key"] = 1
    return instance


USES = {
    "make": lambda instance: None,
    "read": lambda instance: plain(instance.colour),
    "probe": lambda instance: hasattr(instance, MISSING),
    "assign": lambda instance: setattr(instance, "shade", 1),
    "fill": lambda instance: plain(fill(instance)),
    "copy": lambda instance: is_alike(instance, copy.copy(fill(instance))),
    "deepcopy": lambda instance: is_alike(instance, copy.deepcopy(fill(instance))),
    "pickle": lambda instance: is_alike(instance, round_trip(fill(instance))),
}


def plain(value):
    """What can be compared between two imports of a program."""
    for kind, unpack in (dict, dict.items), (list, list.__iter__):
        if issubclass(type(value), kind):
            return len(list(unpack(value)))
    return value if type(value) in (str, int, bool) else None


def is_alike(original, twin):
    assert type(twin) is type(original)
    assert plain(twin) == plain(original)
    if issubclass(type(twin), BaseException):
        assert (str(twin), vars(twin)) == (str(original), vars(original))
    return True


def makers(cls):
    if issubclass(cls, BaseException):
        count = len(list(exceptions.instances(cls)))
        return [lambda at=at: list(exceptions.instances(cls))[at] for at in range(count)]
    return [lambda given=given: cls(*copy.deepcopy(given)) for given in ARGUMENTS]


def what_works(module):
    """The result of each use that does not raise."""
    results = {}
    for name, cls in list(vars(module).items()):
        if inspect.isclass(cls) and not name.startswith("_"):
            for use_name, use in USES.items():
                for number in range(len(ARGUMENTS)):
                    try:
                        results[name, number, use_name] = use(makers(cls)[number]())
                    except Exception:
                        continue
    return results


def observe(family, path, content):
    path.write_bytes(content)
    return ask_cpython(family, path), ask_cpython(types.SimpleNamespace(judge=what_works), path)


def findings(path, content):
    return check_source(Project(Environment()), read_source(str(path), content), DEFAULT).findings


@pytest.mark.parametrize("count", [30, pytest.param(300, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", FIXED)
def test_cpython_finds_both_promises_kept(name, count, tmp_path):
    family, dice, changed = FAMILIES[name], Dice(random.Random(1).randrange), 0
    for _ in range(count):
        path, content = tmp_path / f"fixed_{next(SERIAL)}.py", family.write(dice).encode()
        path.write_bytes(content)
        fixed = fix_file(str(path), content, lambda new, at=path: findings(at, new), unsafe=True)
        if fixed.content == content:
            continue
        changed += 1
        (_, worked), (broken, works) = (
            observe(family, path, each) for each in (content, fixed.content)
        )
        text = fixed.content.decode()
        assert {key: works.get(key, "raises") for key in worked} == worked, text
        assert findings(path, fixed.content) or not any(broken.values()), f"{broken} in:\n{text}"
    assert changed >= 3
