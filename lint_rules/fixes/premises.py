"""Whether a file's code does what a safe fix takes for granted that no code does.

It goes by names alone, and so objects to too much rather than to too little.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lint_rules.finding import Premise
from lint_rules.syntax.trees import dotted_name, walk

_STATE_HOOKS = {"__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"}
_STATE_HOOKS |= {"__copy__", "__deepcopy__"}
_TYPE_TESTS = ("isinstance", "issubclass", "cast", "super")
_DICT_READERS = ("dict", "len", "list", "print", "repr", "set", "sorted", "update")


class Objection(NamedTuple):
    row: int
    words: str  # what the code there does


def words_of(premises: Iterable[Premise]) -> set[str]:
    """A file that holds none of these can give no objection."""
    return {premise.name for premise in premises if premise.name}


class Code:
    """One file's tree."""

    def __init__(self, tree: ast.Module) -> None:
        self._parents: dict[ast.AST, ast.AST] = {}
        self._by_name: dict[object, list[ast.expr | ast.alias]] = {}
        for node in walk(tree):
            self._parents.update(dict.fromkeys(ast.iter_child_nodes(node), node))
            if isinstance(node, ast.Name | ast.Attribute | ast.alias | ast.Constant):
                self._by_name.setdefault(_name_of(node), []).append(node)

    def objection(self, premises: tuple[Premise, ...], *, is_home: bool) -> Objection | None:
        """`is_home`: the class stands in this file, whose subclasses the fix has allowed for."""
        names = (premise.name for premise in premises if premise.kind == "class")
        is_user = is_home or any(name in self._by_name for name in names)
        found = (
            objection
            for premise in premises
            for objection in self._against(premise, is_user, is_home)
        )
        return next(found, None)

    def _against(self, premise: Premise, is_user: bool, is_home: bool) -> Iterator[Objection]:
        name, nodes = premise.name, self._by_name.get(premise.name, [])
        match premise.kind:
            case "class":
                for node in nodes:
                    if verb := self._misuse_of_class(node, is_home):
                        yield Objection(node.lineno, f"{verb} `{name}`")
            case "hook":
                for node in nodes:
                    if isinstance(node, ast.Attribute) and not self._is_in_state_hook(node):
                        yield Objection(node.lineno, f"calls `{name}` itself")
            case "field":
                for node in nodes:
                    if self._allows_for_absence(node, is_user) and not self._is_in_state_hook(node):
                        yield Objection(node.lineno, f"may count on `{name}` being cleared")
            case "dict" if is_user:
                for node in filter(self._shares_dict, self._dicts()):
                    yield Objection(node.lineno, "shares an instance dict")
            case "deepcopy" if name or (is_user and self._adds_fields()):
                for node in self._by_name.get("deepcopy", ()):
                    yield Objection(node.lineno, "makes a deep copy, which would take in more")

    def _misuse_of_class(self, node: ast.expr | ast.alias, is_home: bool) -> str:
        """Nothing, for a use that can neither make a subclass nor change the class."""
        if isinstance(node, ast.alias):
            return "renames" if node.asname not in (None, node.name) else ""
        above = list(self._above(node))
        for child, parent in zip([node, *above], above, strict=False):
            if isinstance(parent, ast.ClassDef) and child in parent.bases:
                return "" if is_home else "derives from"
            if child in (getattr(parent, "annotation", None), getattr(parent, "returns", None)):
                return ""
        match above[1:] if isinstance(above[0], ast.Tuple) else above:
            case [ast.Call(function), *_] if function is node or _name_of(function) in _TYPE_TESTS:
                return ""
            case [ast.Attribute(ctx=ast.Load()) | ast.Compare(), *_]:
                return ""
            case [ast.Attribute(), *_]:
                return "changes"
        return "" if isinstance(node, ast.Constant) else "hands on"

    def _allows_for_absence(self, node: ast.expr | ast.alias, is_user: bool) -> bool:
        """A file that does not name the class counts only where it plainly tests another object."""
        parent = self._parents[node]
        if isinstance(node, ast.Constant):
            match parent:
                case ast.Call(ast.Name("hasattr" | "getattr"), [owner, *_]):
                    return is_user or dotted_name(owner) != "self"
            return is_user and isinstance(parent, ast.Call | ast.Compare | ast.Subscript)
        if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load):
            return False
        if not is_user:
            is_tested = isinstance(parent, ast.Compare | ast.BoolOp | ast.UnaryOp)
            is_tested |= getattr(parent, "test", None) is node
            return is_tested and dotted_name(node.value) != "self"
        would_raise = isinstance(parent, ast.Attribute | ast.withitem | ast.For | ast.BinOp)
        would_raise |= isinstance(parent, ast.Call) and parent.func is node
        would_raise |= isinstance(parent, ast.Subscript) and parent.value is node
        return not would_raise or any(map(_catches_slips, self._above(node)))

    def _dicts(self) -> Iterator[ast.expr]:
        yield from (n for n in self._by_name.get("__dict__", ()) if isinstance(n, ast.Attribute))
        calls = (self._parents[node] for node in self._by_name.get("vars", ()))
        yield from (call for call in calls if isinstance(call, ast.Call))

    def _shares_dict(self, node: ast.expr) -> bool:
        match self._parents[node]:
            case ast.Attribute() | ast.Subscript() | ast.Compare() | ast.keyword(arg=None):
                return False
            case ast.For() | ast.comprehension() | ast.FormattedValue():
                return False
            case ast.Call(function) if _name_of(function) in _DICT_READERS:
                return False
        return not self._is_in_state_hook(node)

    def _adds_fields(self) -> bool:
        stores = (n for n in self._parents if type(n) is ast.Attribute and type(n.ctx) is ast.Store)
        return "setattr" in self._by_name or any(dotted_name(n.value) != "self" for n in stores)

    def _is_in_state_hook(self, node: ast.AST) -> bool:
        functions = (outer for outer in self._above(node) if isinstance(outer, ast.FunctionDef))
        return any(outer.name in _STATE_HOOKS for outer in functions)

    def _above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            yield (node := self._parents[node])


def _name_of(node: ast.AST) -> object:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.alias(name) | ast.Constant(str(name)):
            return name
    return None


def _catches_slips(node: ast.AST) -> bool:
    """Whether it handles what a missing field or a None raises."""
    match node:
        case ast.Try(handlers=handlers):
            caught = [handler.type or ast.Name("Exception") for handler in handlers]
        case ast.With(items):
            caught = [item.context_expr for item in items]
        case _:
            return False
    names = {_name_of(part) for kind in caught for part in walk(kind)}
    return not names.isdisjoint(("AttributeError", "TypeError", "Exception", "BaseException"))
