"""A module of a project, and the imports that lead from it to others."""

import ast
import builtins
from collections.abc import Callable

from lint_rules.semantic.bases import resolve_bases
from lint_rules.semantic.classes import SourceClass
from lint_rules.semantic.cycles import Solver
from lint_rules.semantic.finder import Finder
from lint_rules.semantic.functions import Function
from lint_rules.semantic.layout import Layout
from lint_rules.semantic.modelled import ModelledClasses
from lint_rules.semantic.origins import Origins
from lint_rules.semantic.scope import Definition, Module, Scope
from lint_rules.semantic.symbols import External, Symbol, attribute_of
from lint_rules.syntax.blocks import Block
from lint_rules.syntax.text import Source


class World:
    """What the modules of one project share."""

    def __init__(
        self, layout: Layout, plain: bool, load: Callable[[str, str], Symbol], origins: Origins
    ) -> None:
        self.origins = origins
        self.layout = layout
        self.plain = plain
        self.load = load  # a file, on behalf of another
        self.described = ModelledClasses(layout)
        self.solver = Solver()


class LoadedModule(Module):
    def __init__(self, world: World, source: Source, blocks: list[Block]) -> None:
        self._world = world
        self._finder = Finder(world.layout, source.path)
        self.source = source
        self.path = source.path
        root, self.qualified_name = world.layout.locate(source.path)
        self.is_library = root in world.layout.libraries
        self.environment = world.layout.environment
        self.takes_shortcuts = not world.plain
        self.solver = world.solver
        self.origins = world.origins
        self.memo = {}
        self.scope = Scope(self, blocks, None)
        self.is_package = self._finder.is_package
        self._may_be_described = world.described.frameworks.covers(self.qualified_name)
        self._imports: dict[tuple[str, int], Symbol] = {}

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
            if child := self._load(self._finder.submodule(name)):
                return child
            binding = self.scope.for_type_checkers(name)
        if binding is None:  # it may be made at run time, and a model may know it
            return External(f"{self.qualified_name}.{name}")
        return self._as_described(binding.symbol)

    def _as_described(self, symbol: Symbol) -> Symbol:
        """A model stands for a library's class in the library too, or an MRO could hold both."""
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

    def _origin(self, statement: ast.ImportFrom) -> Symbol:
        return self._import(statement.module or "", statement.level)

    def _import(self, dotted: str, level: int = 0) -> Symbol:
        """The project's module of that name. One that is not the project's is not sought yet."""
        if (dotted, level) not in self._imports:
            found = self._load(self._finder.module(dotted, level))
            self._imports[dotted, level] = found or External(self._finder.absolute(dotted, level))
        return self._imports[dotted, level]

    def _load(self, path: str | None) -> Symbol:
        return self._world.load(path, self.path) if path else None

    def settle(self, symbol: Symbol) -> Symbol:
        if not isinstance(symbol, External) or symbol.error:
            return self._as_described(symbol)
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
        symbol = attribute_of(self._load(self._finder.library(top)), *rest)
        return self.settle(symbol) if symbol and len(symbol.qualified_name) < 200 else symbol

    def package(self, level: int) -> Symbol:
        return self._import("", level)
