"""The shipped facts hold together, and agree with the CPython that runs the tests."""

import builtins
import copy
import json
import pkgutil
import sys
from pathlib import Path

import pytest

import lint_rules.models

FOLDER = Path(lint_rules.models.__file__).parent / "classes"
FILES = {path.stem: json.loads(path.read_text()) for path in FOLDER.glob("*.json")}
CLASSES = {
    name: facts for file in FILES.values() for name, facts in file.get("classes", {}).items()
}
ALIASES = {
    alias: name for file in FILES.values() for alias, name in file.get("aliases", {}).items()
}
MEMBERS = ("ends", "cooperates", "stubs", "attributes")
OTHER_KEYS = (
    "bases",
    "hooks",
    "harmless",
    "fields",
    "state",
    "saves",
    "numbers",
    "rebuild",
    "init_switch",
    "traits",
    "until",
)
TRAITS = {
    "c-proxy",
    "collects-attributes",
    "dataclass-subclasses",
    "needs-init",
    "no-dict",
    "uncopyable",
}
TRAITS |= {"keeps-children-apart", "replays-init", "wraps-methods"}


def names(facts, *keys):
    return {name for key in keys for name in facts.get(key, ())}


def running(name):
    return pkgutil.resolve_name(":".join(name.rsplit(".", 1)))


@pytest.mark.parametrize("module", sorted(FILES))
def test_a_file_names_its_release_and_holds_only_its_own_module(module):
    sections = dict(FILES[module])
    assert "==" in sections.pop("release")
    assert sections.pop("mirror_of", "lightning.").startswith("lightning.")
    assert sections.keys() <= {"aliases", "roles", "classes"}
    for entries in sections.values():
        assert list(entries) == sorted(entries)
        assert {name.partition(".")[0] for name in entries} == {module}


def test_aliases_lead_to_described_classes():
    assert set(ALIASES.values()) <= CLASSES.keys()
    assert not ALIASES.keys() & CLASSES.keys()


def test_every_class_has_described_bases_in_a_consistent_order():
    built = {}

    def build(name):
        if name not in built:
            built[name] = type(name, tuple(map(build, CLASSES[name].get("bases", ()))), {})
        return built[name]

    assert all(map(build, CLASSES))


def test_the_facts_about_a_class_agree_with_each_other():
    for name, facts in CLASSES.items():
        methods = names(facts, "ends", "cooperates", "stubs")
        assert facts.keys() <= {*MEMBERS, *OTHER_KEYS}, name
        assert len(names(facts, *MEMBERS)) == sum(len(facts.get(key, ())) for key in MEMBERS), name
        assert names(facts, "hooks") <= names(facts, "ends", "stubs"), name
        assert names(facts, "harmless") <= methods, name
        assert names(facts, "until") <= names(facts, "traits") <= TRAITS, name
        assert facts.get("init_switch") in {None, *names(facts, "attributes")}, name
        saves = "__getstate__" in methods and "uncopyable" not in names(facts, "traits")
        assert facts.get("state") in (("live", "copy", "envelope", "part") if saves else (None,)), (
            name
        )
        assert ("saves" in facts) == (facts.get("state") == "part"), name
        reduces = methods & {"__reduce__", "__reduce_ex__"}
        assert facts.get("rebuild") in (("init", "blank", "other") if reduces else (None,)), name


@pytest.mark.parametrize("name", FILES["builtins"]["classes"])
def test_a_builtin_is_as_described(name):
    facts, cls = CLASSES[name], running(name)
    assert [running(base) for base in facts.get("bases", ())] == [
        b for b in cls.__bases__ if b is not object
    ]
    assert ("no-dict" in names(facts, "traits")) == (cls.__dictoffset__ == 0)
    assert names(facts, *MEMBERS) - {"__module__"} <= {*dir(cls), *vars(cls)}
    if sys.version_info[:2] == (3, 11):  # later versions add members, and move some to a base
        assert vars(cls).keys() - names(facts, *MEMBERS) <= {
            *(
                "__abstractmethods__",
                "__annotations__",
                "__dict__",
                "__doc__",
                "__module__",
                "__slotnames__",
            ),
            "__weakref__",
        }


def test_every_builtin_class_is_known():
    present = {
        name for name, value in vars(builtins).items() if isinstance(value, type) and name[0] != "_"
    }
    unknown = {
        name for name in present if f"builtins.{name}" not in CLASSES.keys() | ALIASES.keys()
    }
    assert unknown <= {"PythonFinalizationError", "WindowsError"}
    for alias, name in FILES["builtins"]["aliases"].items():
        assert running(alias) is running(name)


@pytest.mark.parametrize(
    "name", ["builtins.property", "threading.local", "builtins.dict", "builtins.OSError"]
)
def test_copy_refuses_only_what_is_marked_uncopyable(name):
    instance = type("Subclass", (running(name),), {})()
    if "uncopyable" in names(CLASSES[name], "traits"):
        with pytest.raises(TypeError, match="cannot pickle"):
            copy.copy(instance)
    else:
        assert type(copy.copy(instance)) is type(instance)


def test_the_default_state_is_the_live_dict():
    instance = type("Plain", (), {})()
    instance.field = 1
    assert instance.__getstate__() is vars(instance)
    assert CLASSES["builtins.object"]["state"] == "live"


def test_a_standard_exception_is_as_described():
    def is_exception(name):
        bases = CLASSES[name].get("bases", ())
        return name == "builtins.BaseException" or any(map(is_exception, bases))

    compared = set()
    for spelling in CLASSES | ALIASES:
        name = ALIASES.get(spelling, spelling)
        if is_exception(name):
            try:
                cls = running(spelling)
            except (ImportError, AttributeError):  # not in this build or release
                continue
            assert cls is running(name)
            assert cls.__bases__ == (
                tuple(map(running, CLASSES[name].get("bases", ()))) or (object,)
            )
            compared.add(spelling)
    assert {"socket.timeout", "struct.error", "builtins.IOError"} <= compared


def test_no_framework_has_left_its_patches_on_a_standard_class():
    assert names(CLASSES["logging.Logger"], "ends") <= vars(running("logging.Logger")).keys()
