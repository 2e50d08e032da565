"""The command: describe every class in the catalogue, in one file for each top-level module."""

import argparse
import importlib.metadata
import json
import os
import platform
import sys
import tomllib
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

from . import __doc__ as manual
from .behaviour import measure
from .members import read_members
from .names import Names, as_class, classes_in, compiled_exceptions_in, load, top_level

HERE = Path(__file__).parent
OUTPUT = HERE.parents[1] / "lint_rules" / "models" / "classes"
Table = dict[str, Any]


def require_pinned_releases() -> None:
    if sys.version_info[:2] != (3, 11):
        sys.exit("the models describe Python 3.11: run this under it")
    for line in (HERE / "requirements.txt").read_text().splitlines():
        name, _, version = line.partition("==")
        if version and installed_version(name) != version:
            sys.exit(f"{line} is not installed: pip install -r {HERE / 'requirements.txt'}")


def installed_version(distribution: str) -> str | None:
    try:
        return importlib.metadata.version(distribution).partition("+")[0]
    except importlib.metadata.PackageNotFoundError:
        return None


def prepare_frameworks() -> None:
    """Keras needs a backend before it is imported, and Django's models need settings."""
    os.environ["KERAS_BACKEND"] = "jax"
    import django
    from django.conf import settings

    apps = [f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes")]
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
    settings.configure(INSTALLED_APPS=[*apps, __package__], DATABASES={"default": database})
    django.setup()


def is_described(cls: type) -> bool:
    """lintwrap reads `collections.abc` as text, which tells it more than a model would."""
    return cls.__module__ != "collections.abc"


def describe(cls: type, curated: Table, names: Names) -> Table:
    model: Table = {
        "bases": [
            names.of(base) for base in cls.__bases__ if base is not object and is_described(base)
        ]
    }
    model |= read_members(cls, ends=curated.get("ends", []))
    model |= measure(cls, curated.get("sample"))
    model["traits"] = sorted(model["traits"] + curated.get("traits", []))
    for key, among in ("hooks", ["ends", "stubs"]), ("harmless", ["ends", "cooperates"]):
        model[key] = sorted(curated.get(key, []))
        if strays := set(model[key]).difference(*(model[kind] for kind in among)):
            sys.exit(
                f"{names.of(cls)}: the {key} {sorted(strays)} "
                f"are not among its {' or '.join(among)}"
            )
    model |= {key: curated.get(key) for key in ("init_switch", "until")}
    return {key: value for key, value in model.items() if value}


def gather(catalogue: Table) -> dict[str, Table]:
    """The content of every file, by top-level module."""
    listed = [*catalogue["plain"], *catalogue["classes"]]
    for module, base in catalogue["every"].items():
        listed += classes_in(module, load(base))
    for module in catalogue["exceptions"]:
        listed += compiled_exceptions_in(module)
    curated = {as_class(name): entry for name, entry in catalogue["classes"].items()}
    classes = {
        ancestor for name in listed for ancestor in as_class(name).__mro__ if is_described(ancestor)
    }
    functions = {name: role for role, members in catalogue["roles"].items() for name in members}
    names = Names(
        {name: as_class(name) for name in listed} | {name: load(name) for name in functions},
        classes,
    )

    files: dict[str, Table] = defaultdict(lambda: defaultdict(dict))

    def record(section: str, spelling: str, value: object, origin: str) -> None:
        file = files[top_level(spelling)]
        if "release" not in file or top_level(spelling) == top_level(origin):
            file["release"] = release_of(top_level(origin), catalogue["distributions"])
        file[section][spelling] = value

    for cls in sorted(classes, key=names.of):
        name, entry = names.of(cls), curated.get(cls, {})
        record("classes", name, describe(cls, entry, names), name)
        spellings = names.spellings(cls).union(entry.get("aliases", []))
        for alias in with_mirrors(spellings, catalogue["mirrors"]) - {name}:
            record("aliases", alias, name, name)
    for name, role in functions.items():
        for spelling in names.spellings(load(name)):
            record("roles", spelling, role, name)
    for mirror in files.keys() & catalogue["mirrors"]:
        files[mirror]["mirror_of"] = catalogue["mirrors"][mirror]
    return files


def with_mirrors(spellings: set[str], mirrors: dict[str, str]) -> set[str]:
    return spellings | {
        mirror + spelling.removeprefix(original)
        for spelling in spellings
        for mirror, original in mirrors.items()
        if spelling.startswith(f"{original}.") and ".src." not in spelling
    }


def release_of(module: str, distributions: dict[str, str]) -> str:
    if module in sys.stdlib_module_names:
        return f"python=={platform.python_version()}"
    distribution = distributions.get(module, module)
    return f"{distribution}=={installed_version(distribution)}"


def render(file: Table) -> str:
    """JSON with one entry a line, so that a new release gives a readable diff."""
    parts = [f'"{key}":{json.dumps(file[key])}' for key in ("release", "mirror_of") if key in file]
    for section in "aliases", "roles", "classes":
        lines = [
            f'"{key}":{json.dumps(value, separators=(",", ":"))}'
            for key, value in sorted(file[section].items())
        ]
        if lines:
            parts.append(f'"{section}":{{\n' + ",\n".join(lines) + "\n}")
    return "{\n" + ",\n".join(parts) + "\n}\n"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=manual, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and exit 1 if a file is out of date"
    )
    options = parser.parse_args()
    require_pinned_releases()
    warnings.simplefilter("ignore")
    prepare_frameworks()
    files = gather(tomllib.loads((HERE / "catalogue.toml").read_text()))
    new = {OUTPUT / f"{module}.json": render(file) for module, file in files.items()}
    old = {path: path.read_text() for path in OUTPUT.glob("*.json")}
    changed = sorted(path for path in new | old if new.get(path) != old.get(path))
    for path in changed:
        print("out of date:" if options.check else "updating", path.name)
        if options.check:
            continue
        if path in new:
            path.write_text(new[path])
        else:
            path.unlink()
    return int(options.check and bool(changed))


if __name__ == "__main__":
    sys.exit(main())
