"""The settings of each file: its nearest settings file, overruled by the caller's options."""

import functools
import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from lint_rules.finding import Finding
from lint_rules.models.libraries import DeclaredBase
from lint_rules.models.sink_models import DeclaredSink
from lint_rules.rules.catalogue import EAGER
from lint_rules.semantic.environment import DEFAULT_TARGET, START_METHODS, Environment, Version
from lint_rules.semantic.files import upwards
from lint_rules.workspace.settings.errors import UsageError
from lint_rules.workspace.settings.folders import holds, repository_of, shown
from lint_rules.workspace.settings.globs import Globs
from lint_rules.workspace.settings.layers import Layer, read_layers
from lint_rules.workspace.settings.neighbours import Neighbours
from lint_rules.workspace.settings.options import (
    SEVERITIES,
    SEVERITY,
    START_METHOD,
    VERSION,
    Options,
    Selection,
    is_version,
)
from lint_rules.workspace.settings.selection import matching, require_known, selected_codes
from lint_rules.workspace.settings.severities import overrides_in
from lint_rules.workspace.settings.site_packages import (
    default_site_packages,
    has_environment,
    site_packages_of,
)
from lint_rules.workspace.settings.target import named_target, required_target

SETTINGS_FILES = ("lintwrap.toml", "pyproject.toml")
DEFAULT_EXCLUDE = """
    .bzr .direnv .eggs .git .git-rewrite .hg .ipynb_checkpoints .lintwrap_cache .mypy_cache .nox
    .pants.d .pyenv .pytest_cache .pytype .ruff_cache .svn .tox .venv .vscode __pycache__
    __pypackages__ _build buck-out dist node_modules site-packages venv
""".split()  # noqa: SIM905


class Settings:
    """One project's settings: `layers`, each overruling those before it."""

    def __init__(
        self, root: str, layers: Sequence[Layer], options: Options, neighbours: Neighbours
    ) -> None:
        self.root = root
        self.file = layers[-1].file if layers else None
        self.layers = layers
        self._table = table = {key: value for layer in layers for key, value in layer.table.items()}
        self._options = options
        self._neighbours = neighbours
        self.project = root  # or one further down, that has no settings

        selections = [_selection(layer.table) for layer in layers]
        strict = table.get("strict", False)
        self.codes = selected_codes(selections, options.selection, strict)
        with_strict = selected_codes(selections, options.selection._replace(strict=True), strict)
        # A rule that looks at every file would cost more than the hint is worth.
        self._counted = with_strict - self.codes - EAGER if options.count_strict else frozenset()
        self._per_file_ignores = [
            (self._globs("per-file-ignores", [glob.removeprefix("!")]), glob[:1], matching(codes))
            for glob, codes in table.get("per-file-ignores", {}).items()
        ]

        flags = (*(options.exclude or ()), *options.extend_exclude)
        exclude = table.get("exclude", DEFAULT_EXCLUDE) if options.exclude is None else ()
        excludes = (
            self._globs("exclude", exclude),
            *(
                self._globs("extend-exclude", layer.table.get("extend-exclude", ()), layer)
                for layer in layers
            ),
            _globs(flags, os.getcwd(), "--exclude or --extend-exclude"),
        )
        self._excludes = [globs for globs in excludes if not globs.is_empty]
        self.force_exclude: bool = table.get("force-exclude", False)
        self.hides_warnings = (options.min_severity or table.get("min-severity")) == "error"
        self.fail_on: str = options.fail_on or table.get("fail-on", "warning")
        self.overrides = overrides_in(layer.table.get("severity", {}) for layer in layers)

        self.baseline = self._path("baseline") if "baseline" in table else None
        if options.baseline:
            self.baseline = os.path.abspath(options.baseline)

    def within(self, project: str) -> "Settings":
        """The same for a project further down, which may import from other folders."""
        inner = Settings(self.root, self.layers, self._options, self._neighbours)
        inner.project = project
        return self if set(inner._src) == set(self._src) else inner

    def extent(self, path: str) -> str:
        """The folder that holds all the code which may use a file."""
        return self._neighbours.workspace_of(self.project) or self.root

    def excludes(self, path: str) -> bool:
        for globs in self._excludes:  # noqa: SIM110, as this runs for every file
            if globs.match(path):
                return True
        return False

    def codes_for(self, path: str) -> tuple[frozenset[str], frozenset[str]]:
        """The codes to report in a file, and those only to count."""
        rules = self._per_file_ignores
        ignored = [codes for globs, sign, codes in rules if globs.match(path) != (sign == "!")]
        if not ignored:  # shared sets are sent to a worker only once
            return self.codes, self._counted
        return self.codes.difference(*ignored), self._counted.difference(*ignored)

    def rated(self, finding: Finding) -> Finding:
        """With the severity that the settings give it. The cache holds it without."""
        override = self.overrides.get(finding.code)
        return override.apply(finding) if override else finding

    @functools.cached_property
    def environment(self) -> Environment:
        declared = (layer.table.get("frameworks", {}).items() for layer in self.layers)
        frameworks = tuple(
            DeclaredBase(name, **{key: tuple(names) for key, names in declaration.items()})
            for name, declaration in dict(chain(*declared)).items()
        )
        # An editable install does not turn the project's own code into a library.
        libraries = tuple(folder for folder in self._site_packages() if folder not in self._src)
        rows = dict(chain(*(layer.table.get("sinks", {}).items() for layer in self.layers)))
        sinks = tuple(
            DeclaredSink(name, tuple(row["arguments"]), row["by"]) for name, row in rows.items()
        )
        picklable = tuple(self._table.get("picklable", ()))
        target, method = self._target(), self._start_method()
        return Environment(self._src, libraries, frameworks, target, sinks, picklable, method)

    def fingerprint(self) -> str:
        """Differs whenever the same files could get different findings."""
        per_file = self._table.get("per-file-ignores"), self._origin("per-file-ignores").root
        return repr((sorted(self.codes), sorted(self._counted), per_file, self.environment))

    def _start_method(self) -> str:
        return self._options.start_method or str(self._table.get("start-method", "any"))

    def _target(self) -> Version:
        if name := self._options.target_version or self._table.get("target-version"):
            return named_target(name)
        return self._required_target()

    def _required_target(self) -> Version:
        return DEFAULT_TARGET if self._options.isolated else required_target(self.root, self.file)

    @functools.cached_property
    def _src(self) -> tuple[str, ...]:
        folders, origin = [], self._origin("src")
        for entry in self._table.get("src", (".", "src")):
            if set(entry).isdisjoint("*?["):
                folders.append(origin.path(entry))
            else:
                from glob import glob

                found = glob(entry, root_dir=origin.root, recursive=True)
                folders += sorted(map(origin.path, found))
        for home in dict.fromkeys([self.project, self.root]):
            for project in self._neighbours.of(home) or [home]:
                if project != self.root or "src" not in self._table:
                    folders += self._neighbours.import_roots(project)
        return tuple(filter(os.path.isdir, dict.fromkeys(folders)))

    def _site_packages(self) -> tuple[str, ...]:
        if self._options.python is not None:
            where, python = "--python", os.path.abspath(os.path.expanduser(self._options.python))
        elif "python" in self._table:
            where, python = self._origin("python").where("python"), self._path("python")
        else:
            return default_site_packages(self._homes())
        if found := site_packages_of(python):
            return found
        problem = "has no site-packages folder" if os.path.exists(python) else "does not exist"
        advice = "name an environment or its interpreter"
        raise UsageError(f"{where}: {shown(python)} {problem}; {advice}")

    def _homes(self) -> Iterable[str]:
        """The folders that may hold its virtual environment."""
        workspace = self._neighbours.workspace_of(self.project)
        homes = self.project, self.root, workspace, repository_of(self.root)
        return dict.fromkeys(filter(None, homes))

    def _origin(self, key: str) -> Layer:
        """The layer that has the last word on a key."""
        having = (layer for layer in reversed(self.layers) if key in layer.table)
        return next(having, Layer(self.root, "", {}))

    def _path(self, key: str) -> str:
        return self._origin(key).path(self._table[key])

    def _globs(self, key: str, patterns: Iterable[str], origin: Layer | None = None) -> Globs:
        origin = origin or self._origin(key)
        return _globs(tuple(patterns), origin.root, origin.where(key))


class LooseSettings(Settings):
    """For files in no project. The working folder holds their cache, and decides nothing else."""

    def __init__(self, home: str | None, options: Options, neighbours: Neighbours) -> None:
        super().__init__(os.getcwd(), [], options, neighbours)
        self._home = home  # the nearest folder above them with a virtual environment

    @functools.cached_property
    def environment(self) -> Environment:
        libraries, method = self._site_packages(), self._start_method()
        return Environment((), libraries, (), self._target(), start_method=method, is_loose=True)

    def extent(self, path: str) -> str:
        """As far as can be guessed: the working folder, or else the one above its package."""
        folders = list(upwards(os.path.dirname(path)))
        tops = (folder for folder in folders if not holds(folder, "__init__.py"))
        top = next(tops, folders[0])
        return self.root if self.root in upwards(top) and self.root != folders[-1] else top

    def _required_target(self) -> Version:
        return DEFAULT_TARGET

    def _homes(self) -> Iterable[str]:
        return filter(None, [self._home])


def _selection(table: dict[str, Any]) -> Selection:
    lists = table.get("select"), table.get("extend-select", ()), table.get("ignore", ())
    return Selection.parse(*lists, table.get("strict", False))


@functools.lru_cache(maxsize=256)  # under flake8, settings are made afresh for each file
def _globs(patterns: tuple[str, ...], root: str, where: str) -> Globs:
    try:
        return Globs(patterns, root)
    except re.error as error:
        if len(patterns) > 1:
            for pattern in patterns:  # to name the one at fault
                _globs((pattern,), root, where)
        problem = "is not a valid pattern: check its brackets and braces"
        raise UsageError(f"{where}: `{patterns[0]}` {problem}") from error


class SettingsFinder:
    """Finds each folder's settings, and remembers them for the length of one run."""

    def __init__(self, options: Options) -> None:
        flags = options.selection
        require_known(flags.select or (), "--select")
        require_known(flags.extend_select, "--extend-select")
        require_known(flags.ignore, "--ignore")
        if (version := options.target_version) is not None and not is_version(version):
            raise UsageError(f"--target-version must be {VERSION}, not {version!r:.80}")
        if (least := options.min_severity) not in (None, *SEVERITIES):
            raise UsageError(f"--min-severity must be {SEVERITY}, not {least!r:.80}")
        if (method := options.start_method) not in (None, *START_METHODS):
            raise UsageError(f"--start-method must be {START_METHOD}, not {method!r:.80}")
        if options.config and options.isolated:
            raise UsageError("--config cannot be combined with --isolated, which reads no settings")
        self.options = options
        self._by_folder: dict[str, Settings] = {}
        self._neighbours = Neighbours()
        layers = []
        if options.config:
            file, root = os.path.abspath(options.config), os.getcwd()
            layers = read_layers(file, root) or [Layer(root, file, {})]
        self.fallback = self._settings(os.getcwd(), layers)

    def for_file(self, path: str) -> Settings:
        return self.for_folder(os.path.dirname(path))

    def for_folder(self, folder: str) -> Settings:
        if self.options.config or self.options.isolated:
            return self.fallback
        if folder not in self._by_folder:
            unseen, settings = [], None
            for above in upwards(folder):
                if above in self._by_folder:
                    settings = self._by_folder[above]
                    break
                if settings := self._declared_in(above):
                    self._by_folder[above] = settings
                    break
                unseen.append(above)
            for below in reversed(unseen):
                settings = self._by_folder[below] = self._undeclared(below, settings)
        return self._by_folder[folder]

    def _undeclared(self, folder: str, outer: Settings | None) -> Settings:
        """A project with no settings still has a root, for its `src` and its environment."""
        has_manifest = holds(folder, "pyproject.toml")
        if not (outer and outer.file) and (has_manifest or holds(folder, ".git")):
            return self._settings(folder, [])
        if outer and not isinstance(outer, LooseSettings):
            return outer.within(folder) if has_manifest or _has_setup(folder) else outer
        if _has_setup(folder):
            return self._settings(folder, [])
        home = folder if has_environment(folder) else None
        return outer if outer and not home else LooseSettings(home, self.options, self._neighbours)

    def _declared_in(self, folder: str) -> Settings | None:
        for name in SETTINGS_FILES:
            file = os.path.join(folder, name)
            if os.path.isfile(file) and (layers := read_layers(file)):
                return self._settings(folder, layers)
        return None

    def _settings(self, root: str, layers: list[Layer]) -> Settings:
        return Settings(root, layers, self.options, self._neighbours)


def _has_setup(folder: str) -> bool:
    """Inside a package, `setup.py` is a module like any other."""
    has_setup = holds(folder, "setup.py") or holds(folder, "setup.cfg")
    return has_setup and not holds(folder, "__init__.py")
