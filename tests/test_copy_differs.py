"""LW415 across files, and with the library bases that it knows without reading them."""

import copy
import pickle
import pkgutil

import pytest
from driving import places

from lint_rules.models.libraries import shipped_model
from lint_rules.models.rebuilders import DROPS_SUBCLASS, REPLAYING

ENVIRONMENT = """\
from {package}.utils import EzPickle
from physics import Simulation


class Pendulum(Simulation, EzPickle):
    def __init__(self, gravity=9.8, frames=2):
        EzPickle.__init__(self, {recorded})
        Simulation.__init__(self, frames)
        self.gravity = gravity
"""
BASE = """\
class Path:
    def __init__(self, points):
        self.points = points

    def __copy__(self):
        return Path(self.points)
"""
SUBCLASSES = """\
from paths import Path


class Loop(Path):
    is_closed = True


class Circle(Loop):
    radius = 1


class Arc(Path):
    angle = 90
"""
COPIERS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda value: pickle.loads(pickle.dumps(value)),
}


@pytest.mark.parametrize("package", ["gym", "gymnasium"])
@pytest.mark.parametrize(
    ("recorded", "wrong"),
    [
        ("gravity, frames", ""),
        ("frames=frames, gravity=gravity", ""),
        ("frames=frames", "`gravity`"),
        ("gravity", "`frames`"),
        ("", "`frames` and `gravity`"),
    ],
)
def test_ezpickle_is_known_without_its_source(package, recorded, wrong, write, lintwrap):
    write({"pendulum.py": ENVIRONMENT.format(package=package, recorded=recorded)})
    said = lintwrap("check", "--output-format=concise").stdout.splitlines()[:1]
    message = f"a copied or unpickled `Pendulum` is back at the default for {wrong}"
    assert said == ([f"pendulum.py:7:9: LW415 {message}"] if wrong else [])


def test_the_first_subclass_in_another_file_has_the_finding(write, lintwrap):
    write({"paths.py": BASE, "loops.py": SUBCLASSES})
    found = places(lintwrap("check", "--output-format=concise").stdout)
    assert [(file, int(row), code) for file, row, _, code in found] == [("loops.py", 4, "LW415")]


@pytest.mark.parametrize("name", REPLAYING)
def test_a_base_that_replays_its_arguments_is_modelled_so(name):
    model = shipped_model(name)
    assert "replays-init" in model.traits
    assert model.saves == ["_ezpickle_args", "_ezpickle_kwargs"]


@pytest.mark.parametrize("name", DROPS_SUBCLASS)
def test_a_library_class_drops_its_subclass_as_listed(name, monkeypatch):
    pytest.importorskip(name.partition(".")[0])
    base = pkgutil.resolve_name(":".join(name.rsplit(".", 1)))
    subclass = type("Subclass", (base,), {"__module__": __name__})
    monkeypatch.setitem(globals(), "Subclass", subclass)
    if name == "array.array":
        original = subclass("i")
    elif name.startswith("numpy") and name.endswith("Generator"):
        original = subclass(pkgutil.resolve_name("numpy.random:PCG64")(0))
    else:
        original = subclass()
    dropping = {by for by, duplicate in COPIERS.items() if type(duplicate(original)) is base}
    assert dropping == set(DROPS_SUBCLASS[name])


def test_a_hook_with_more_branches_than_are_run_gives_no_finding(write, lintwrap):
    names = [f"option_{number}" for number in range(60)]
    parameters = ", ".join(f"{name}=0" for name in names)
    stores = "".join(f"        self.{name} = {name}\n" for name in names)
    text = f"""\
def changed(style):
    return {{name: getattr(style, name) for name in {names} if getattr(style, name) == 1}} | {{
        name: getattr(style, name) for name in {names} if getattr(style, name) not in (0, 1)
    }}


class Style:
    def __init__(self, {parameters}):
{stores}
    def __copy__(self):
        return Style(**changed(self))
"""
    write({"style.py": text})
    assert lintwrap("check", "--select=LW415").returncode == 0
