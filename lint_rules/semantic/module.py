"""A module of a project, and the imports that lead from it to others."""

import ast
import builtins
import os
import sys
from collections.abc import Callable

from lint_rules.semantic.bases import resolve_bases
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.cycles import Solver
from lint_rules.semantic.functions import Function
from lint_rules.semantic.layout import Layout
from lint_rules.semantic.modelled import ModelledClasses
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import External, Symbol, attribute_of
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.text import Source


class World:
    """What the modules of one project share."""

    def __init__(self, layout: Layout, plain: bool, load: Callable[[str, str], Symbol]) -> None:
        self.layout = layout
        self.plain = plain
        self.load = load  # a file, on behalf of another
        self.described = ModelledClasses(layout)
        self.solver = Solver()


class LoadedModule(Module):
    is_imported = False

    def __init__(self, world: World, source: Source, blocks: list[Block]) -> None:
        self._world = world
        self._layout = world.layout
        self.source = source
        self.path = source.path
        root, self.qualified_name = world.layout.locate(source.path)
        self.is_library = root in world.layout.libraries
        self.environment = world.layout.environment
        self.takes_shortcuts = not world.plain
        self.solver = world.solver
        self.memo = {}
        self.scope = Scope(self, blocks, None)
        self.is_package = os.path.basename(self.path) == "__init__.py"
        self._may_be_described = world.described.frameworks.covers(self.qualified_name)
        self._imports: dict[str, Symbol] = {}

    def dispose(self) -> None:
        """Break its cycles, which frees it several times faster than the collector would."""
        self.scope.dispose()
        vars(self).clear()

    def define(self, block: Block, scope: Scope) -> Definition:
        if block.keyword == "def":
            return Function(block, scope)
        cls, frameworks = SourceClass(block, scope, resolve_bases), self._world.described.frameworks
        if self._may_be_described and (name := frameworks.class_name(cls.qualified_name)):
            cls.model = frameworks.model(name)
        return cls

    def attribute(self, name: str) -> Symbol:
        binding = self.scope.own(name)
        if binding is None:
            if self.is_package and (child := self._child(os.path.dirname(self.path), name)):
                return child
            binding = self.scope.for_type_checkers(name)
        if binding is None:  # it may be made at run time, and a model may know it
            return External(f"{self.qualified_name}.{name}")
        symbol = binding.symbol
        if self.is_library and isinstance(symbol, SourceClass):
            return self._world.described.get(symbol.qualified_name, self.path) or symbol
        return symbol

    def imported(self, statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> Symbol:
        if isinstance(statement, ast.ImportFrom):
            return attribute_of(self._origin(statement), alias.name)
        return self._import(alias.name if alias.asname else alias.name.partition(".")[0])

    def import_star(self, statement: ast.ImportFrom, name: str) -> Symbol:
        origin = None if name.startswith("_") else self._origin(statement)
        if isinstance(origin, LoadedModule):
            cuts = self.solver.cuts
            symbol = origin.attribute(name) if origin._exports(name) else None
            is_half_run = self.solver.cuts > cuts and isinstance(symbol, External)
            return None if is_half_run and self.settle(symbol) == symbol else symbol
        if isinstance(origin, External) and not hasattr(builtins, name):
            candidate = External(f"{origin.qualified_name}.{name}")
            return None if self.settle(candidate) == candidate else candidate
        return None

    def words_behind(self, statement: ast.ImportFrom) -> set[str] | None:
        origin = self._origin(statement)
        if not isinstance(origin, LoadedModule) or origin.scope.has_star_imports:
            return None
        values = (
            getattr(statement, "value", None)
            for statement in origin.scope.statements_about("__all__")
        )
        listed = [item for value in values for item in getattr(value, "elts", ())]
        if not all(isinstance(item, ast.Constant) for item in listed):
            return None
        return {*origin.scope.words, *(str(item.value) for item in listed)}

    def _exports(self, name: str) -> bool:
        match list(self.scope.statements_about("__all__")):
            case [ast.Assign(value=listed) | ast.AnnAssign(value=listed)] if isinstance(
                listed, ast.List | ast.Tuple
            ):
                return any(
                    not isinstance(item, ast.Constant) or item.value == name for item in listed.elts
                )
        return self.scope.own(name) is not None

    def _import(self, dotted: str) -> Symbol:
        """The project's module of that name. One that is not the project's is not sought yet."""
        if dotted not in self._imports:
            top, *rest = dotted.split(".")
            found = self._find(self._layout.roots(self.path, top), top, rest)
            self._imports[dotted] = found or External(dotted)
        return self._imports[dotted]

    def settle(self, symbol: Symbol) -> Symbol:
        if not isinstance(symbol, External) or symbol.error:
            return symbol
        name, described = symbol.qualified_name, self._world.described

        def search() -> Symbol:
            is_shipped = described.frameworks.is_shipped(described.frameworks.class_name(name))
            found = None if is_shipped else self._in_libraries(name)
            is_found = found is not None and not isinstance(found, External)
            return found if is_found else described.get(name, self.path) or symbol

        cut: Symbol = symbol
        return self.solver.solve(self.memo, name, search, cut)

    def _in_libraries(self, name: str) -> Symbol:
        top, *rest = name.split(".")
        package = self._find(self._layout.libraries, top, [])
        if package is None and top not in sys.stdlib_module_names:
            self._layout.missing_packages.add(top)
        symbol = attribute_of(package, *rest)
        return self.settle(symbol) if symbol and len(symbol.qualified_name) < 200 else symbol

    def package(self, level: int) -> Symbol:
        return self._package(self._folder(level))

    def _folder(self, level: int) -> str:
        return os.path.normpath(os.path.join(self.path, *[os.pardir] * level))

    def _origin(self, statement: ast.ImportFrom) -> Symbol:
        if not statement.level:
            return self._import(statement.module or "")
        if not statement.module:
            return self.package(statement.level)
        folder = self._folder(statement.level)
        first, *rest = statement.module.split(".")
        parts = self.qualified_name.split(".")
        kept = parts[: len(parts) - statement.level + self.is_package]
        return self._find((folder,), first, rest) or External(".".join([*kept, first, *rest]))

    def _find(self, folders: tuple[str, ...], first: str, rest: list[str]) -> Symbol:
        """As in Python, a package or module anywhere beats the portions of a namespace package."""
        kinds = {folder: self._layout.probe(folder, first, self.path) for folder in folders}
        regular = [folder for folder, kind in kinds.items() if kind not in ("", "namespace")]
        homes = regular[:1] or [folder for folder, kind in kinds.items() if kind]
        if homes and rest:
            return self._find(tuple(os.path.join(home, first) for home in homes), rest[0], rest[1:])
        return self._child(homes[0], first) if homes else None

    def _child(self, folder: str, name: str) -> Symbol:
        kind, path = self._layout.probe(folder, name, self.path), os.path.join(folder, name)
        if kind == "module":
            return self._world.load(f"{path}.py", self.path)
        return self._package(path) if kind in ("package", "namespace") else None

    def _package(self, folder: str) -> Symbol:
        return self._world.load(os.path.join(folder, "__init__.py"), self.path)
