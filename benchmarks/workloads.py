"""What the speed benchmark runs. Each function fills an empty folder and returns a comparison."""

import random
import subprocess
import sys
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.commands import installed
from benchmarks.releases import CORPUS, OTHERS, copy_of
from benchmarks.timing import Command, measure

# flake8 has no switch to leave out an installed plugin, so both sides start it this way.
_FLAKE8 = """
import sys
from flake8.main.cli import main
from flake8.plugins import finder
find, hidden = finder.find_plugins, sys.argv.pop(1)
finder.find_plugins = lambda *given: [each for each in find(*given) if each.package != hidden]
sys.exit(main())
"""
PROXY = """
class Proxy{0}{1}:
    def __init__(self, wrapped):
        self.wrapped{0} = wrapped

    def __getattr__(self, name):
        return getattr(self.wrapped{0}, name)
"""
_COMMITS = {  # within Django's package
    "commands": [
        f"core/management/commands/{name}.py"
        for name in ("dumpdata", "flush", "loaddata", "shell", "showmigrations")
    ],
    "auth": [
        f"contrib/auth/{name}.py" for name in ("admin", "backends", "forms", "tokens", "views")
    ],
    "widely used": [
        "db/models/base.py",
        "db/models/query.py",
        "forms/fields.py",
        "http/request.py",
        "utils/functional.py",
    ],
}


class Comparison(NamedTuple):
    """The others are compared with the first command. `limits` caps the ratios, by label."""

    title: str
    commands: list[Command]
    rounds: int
    limits: dict[str, float]
    max_memory: float | None = None  # in MB, for the commands that have a limit
    measure: str = "wall"  # or "cpu": the time that the limits are for


def corpus(folder: Path, pins: list[str] = CORPUS) -> Comparison:
    """The whole corpus, without the cache and with it."""
    size = lay_out(pins, folder)
    cached = lintwrap("lintwrap, cached", folder, cache=True)
    measure(cached)
    commands = [_ruff(folder), lintwrap("lintwrap", folder), cached]
    return Comparison(
        f"{len(pins)} releases, {size}",
        commands,
        3,
        {"lintwrap": 2.5, cached.label: 0.1},
        max_memory=200,
    )


def others(folder: Path) -> Comparison:
    """The same on 20 other releases."""
    return corpus(folder, OTHERS)


def untuned(folder: Path) -> Comparison:
    """The same on releases whose speed nobody has worked on."""
    rounds = map(str.split, Path(__file__).with_name("precision.txt").read_text().splitlines())
    return corpus(folder, [pin for number, pin in rounds if number == "2"][::2])


def small(folder: Path) -> Comparison:
    """One small file with a finding, checked as in an editor or a hook."""
    (folder / "proxy.py").write_text(PROXY.format("", ""))
    check = Command(
        "lintwrap", folder, [installed("lintwrap"), "check", "--no-cache", "proxy.py"], exits=(1,)
    )
    measure(check)  # writes lintwrap's bytecode, as an installation does
    python = Command("python -c pass", folder, [sys.executable, "-c", "pass"])
    return Comparison("one small file with a finding", [python, check], 40, {check.label: 4})


def hook(folder: Path) -> Comparison:
    """The pre-commit hook with a warm cache, on five files of Django that have just been edited."""
    one_file = small(folder).commands[1]
    root = copy_of(pins_of("django")[0], folder)
    (root / "pyproject.toml").touch()
    package = root / "django"
    commits = {label: [package / name for name in names] for label, names in _COMMITS.items()}
    # Most of the smaller ones are empty, or hold a locale's formats.
    modules = [path for path in sorted(package.rglob("*.py")) if path.stat().st_size > 2_000]
    commits |= {f"random {seed}": random.Random(seed).sample(modules, 5) for seed in (1, 2, 3, 4)}
    words = [installed("lintwrap"), "check", "--force-exclude", "--with-dependents"]
    hooks = [
        Command(label, root, [*words, *map(str, paths)], prepare=partial(_edit, paths))
        for label, paths in commits.items()
    ]
    measure(Command("the whole project", root, words))
    measure(hooks[0])  # which makes the index
    title = "one small file, and commits of five files of Django"
    return Comparison(title, [one_file, *hooks], 5, dict.fromkeys(commits, 4))


def _edit(paths: list[Path]) -> None:
    for path in paths:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n\ndef added_{time.time_ns()}(rows):\n    return sorted(rows)\n")
    time.sleep(0.05)  # as before a commit: the cache does not trust a file that is any newer


def plugin(folder: Path) -> Comparison:
    """flake8 with the plugin and without, on a part."""
    size = lay_out(pins_of("flax", "scrapy", "werkzeug"), folder)
    commands = [flake8(folder, plugin=False), flake8(folder, plugin=True)]
    return Comparison(f"flax, scrapy and werkzeug, {size}", commands, 5, {commands[1].label: 1.1})


def linters(folder: Path) -> Comparison:
    """All four linters, on a part small enough for pylint."""
    size = lay_out(pins_of("werkzeug"), folder)
    (root,) = folder.iterdir()
    arguments = [
        installed("pylint"),
        "--rcfile=/dev/null",
        "--persistent=n",
        "--jobs=0",
        "--exit-zero",
        "werkzeug",
    ]
    commands = [_ruff(root), lintwrap("lintwrap", root), flake8(root, plugin=False)]
    return Comparison(
        f"werkzeug, {size}", [*commands, Command("pylint", root, arguments, exits=(0,))], 3, {}
    )


def slow(folder: Path) -> Comparison:
    """flake8 on the whole corpus, which takes it many minutes. Runs only when named."""
    size = lay_out(CORPUS, folder)
    commands = [_ruff(folder), lintwrap("lintwrap", folder), flake8(folder, plugin=False)]
    return Comparison(f"the corpus, {size}", commands, 1, {})


def pins_of(*names: str) -> list[str]:
    return [pin for pin in CORPUS if pin.partition("==")[0] in names]


def lay_out(pins: Iterable[str], folder: Path) -> str:
    """Copies the releases, and says how large they are."""
    paths = [path for pin in pins for path in copy_of(pin, folder).rglob("*.py")]
    lines = sum(path.read_bytes().count(b"\n") for path in paths)
    return f"{len(paths):,} files, {lines:,} lines"


def lintwrap(
    label: str, folder: Path, path: str = ".", *, cache: bool = False, isolated: bool = True
) -> Command:
    options = [
        *(["--isolated"] if isolated else []),
        "--output-format=concise",
        "--exclude=.lintwrap_cache",
        *([] if cache else ["--no-cache"]),
    ]
    return Command(label, folder, [installed("lintwrap"), "check", *options, path])


def _ruff(folder: Path) -> Command:
    options = ["--isolated", "--output-format=concise", "--exclude=.lintwrap_cache", "--no-cache"]
    arguments = [installed("ruff"), "check", *options, "--no-respect-gitignore", "."]
    listed = subprocess.run(
        [*arguments, "--show-files"], cwd=folder, capture_output=True, text=True, check=True
    )
    if skipped := {str(path) for path in folder.rglob("*.py")} - set(listed.stdout.splitlines()):
        raise SystemExit(f"ruff would skip {len(skipped)} files, such as {min(skipped)}")
    return Command("ruff", folder, arguments)


def flake8(folder: Path, *, plugin: bool) -> Command:
    arguments = [sys.executable, "-P", "-c", _FLAKE8, "" if plugin else "lintwrap", "--isolated"]
    loaded = subprocess.run([*arguments, "--version"], capture_output=True, text=True)
    if loaded.returncode or ("lintwrap" in loaded.stdout) != plugin:
        raise SystemExit(
            f"flake8 does not load the plugins that it should:\n{loaded.stdout}{loaded.stderr}"
        )
    return Command("flake8 with lintwrap" if plugin else "flake8", folder, [*arguments, "."])
