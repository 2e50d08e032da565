"""What a proof takes for granted of the project's other code, and whether a file goes against it.

A proof reads only what its own file imports, and is cached. These are asked after it.
"""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lint_rules.dataflow.places import Place, imports, names
from lint_rules.dataflow.processes import effects, main_guard
from lint_rules.semantic import table, usage
from lint_rules.semantic.classes import SourceClass, classes_in
from lint_rules.semantic.scope import Module
from lint_rules.semantic.symbols import Symbol, name_of
from lint_rules.syntax.trees import last_name, parse_source, walk


class Premise(NamedTuple):
    """What no code does.

    attribute  set an attribute of that name, other than on `self`
    class      set any attribute of that class of `home`
    module     set any attribute of the module `home`, or hand it on
    base       derive from the class of that name
    private    import or use that name, in another file than `home`
    imported   import the module of that name
    guarded    get to that function or class of `home`, while a main module is imported
    """

    kind: Literal["attribute", "class", "module", "base", "private", "imported", "guarded"]
    word: str
    home: str = ""


def unchanged(owner: SourceClass | Module) -> Premise:
    module = owner if isinstance(owner, Module) else owner.module
    return Premise("module" if owner is module else "class", word_of(owner), module.source.path)


def word_of(symbol: Symbol) -> str:
    return name_of(symbol).rpartition(".")[2]


def objection(premise: Premise, module: Module) -> str:
    """What the file does, if anything. It goes by names, and so rather objects to too much."""
    kind, word, home = premise
    match kind:
        case "attribute" if usage.sets_on_others(module, word):
            return f"may set `{word}`"
        case "module" if module.source.path == home and _is_open(module):
            return "may set its own names without spelling them"
        case "class" | "module" if _changes(module, premise):
            return f"may change `{word}`"
        case "base" if any(word in map(word_of, cls.mro[1:]) for cls in classes_in(module)):
            return f"derives from `{word}`"
        case "private" if module.source.path != home and _uses(module, word):
            return f"uses `{word}` too"
        case "imported" if imports(module, word):
            return f"imports `{word}`"
    return ""


def _is_open(module: Module) -> bool:
    return any(names(module, word) for word in ("globals", "exec", "modules"))


def _changes(module: Module, premise: Premise) -> bool:
    for spelling in module.spellings(premise.word):
        for scope, part in usage.parts_with(module.scope, spelling):
            nodes = [node for node in walk(part) if isinstance(node, ast.expr)]
            stored = {store.owner for store in table.assignments(walk(part))}
            dotted = {node.value for node in nodes if isinstance(node, ast.Attribute)}
            for node in (node for node in nodes if last_name(node) == spelling):
                is_risky = node in stored or (premise.kind == "module" and node not in dotted)
                symbol = scope.resolve(node) if is_risky else None
                if isinstance(symbol, SourceClass | Module) and unchanged(symbol) == premise:
                    return True
    return False


def _uses(module: Module, word: str) -> bool:
    for node in walk(parse_source(module.source)):
        match node:
            case ast.Attribute(attr=name) | ast.Constant(str(name)) if name == word:
                return True
            case ast.Name(name) if name == word and module.scope.has_star_imports:
                return True
    return imports(module, word)


def leading_to(module: Module, words: set[str]) -> tuple[set[str], bool]:
    """Its names that may lead to those, and whether a child that imports it may call one."""
    words = set(module.spellings(*words))
    places = [] if main_guard.is_package_main(module) else list(effects.statements(module.scope))
    places = [place for place in places if not main_guard.is_guarded(place)]
    while near := [place for place in places if _names_one(place, words)]:
        for place in near:
            places.remove(place)
            for tree in _run_at_once(place.block.statements[0] if place.block.name else place.part):
                nodes = list(walk(tree))
                if ast.Call in map(type, nodes) and not words.isdisjoint(map(last_name, nodes)):
                    return words, True
            words.update(_bound_by(place))
    return words, False


def _names_one(place: Place, words: set[str]) -> bool:
    block = place.block
    if block.name in words:
        return True
    trees = (
        (block.statements if block.name else [place.part])
        if any(map(block.mentions, words))
        else []
    )
    return any(last_name(node) in words for tree in trees for node in walk(tree))


def _run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        yield from filter(None, (*node.args.defaults, *node.args.kw_defaults))
    elif isinstance(node, ast.ClassDef):
        yield from (tree for part in node.body for tree in _run_at_once(part))
    else:
        yield node


def _bound_by(place: Place) -> Iterator[str]:
    """A decorator may keep a function, as `@app.command()` does for `app()`."""
    if place.block.name:
        yield place.block.name
        yield from filter(None, (name.partition(".")[0] for name in place.block.decorator_names))
    stores = (node for node in walk(place.part) if type(getattr(node, "ctx", None)) is ast.Store)
    yield from filter(None, (last_name(getattr(node, "value", node)) for node in stores))
