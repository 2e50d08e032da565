"""Ways to rewrite a program that keep its meaning, as far as the fixtures can tell.

A rewrite takes the text and a seeded `random.Random`. They compose in the order of `REWRITES`.
"""

import ast
import builtins
import codecs
import functools
import io
import itertools
import keyword
import random
import re
import tokenize
from pathlib import Path

FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef
DEFINITION = FUNCTION | ast.ClassDef
BUILTINS = {name for name, value in vars(builtins).items() if callable(value) and name[0] != "_"}
REMARK = (
    "__setstate__ __reduce__ copyreg.pickle setattr(self, x, y) super().__init__() "
    "__dict__ __slots__ hasattr"
)
PADDING = "".join(f"\n\ndef unused_{n}(value):\n    return value + {n}\n" for n in range(40))
# Each {} is one of the file's identifiers, {field} one of its attributes, {cls} one of its classes.
DECOYS = (
    "{} {} {}",
    "self.{field} = {}",
    "self.{field} = None",
    "del self.{field}",
    "self.{field}.append({})",
    "self.{field}[{}] = {}",
    "self.__dict__['{field}'] = {}",
    "self.__class__ = {cls}",
    "{field} = None",
    "{field}: ClassVar[int] = 0",
    "{cls}.{field} = {}",
    "setattr({cls}, {}, {})",
    "hasattr(self, '{field}')",
    "super().{field}()",
    "inspect.getsource({})",
    "yield {}",
    "global {}",
    "return {}",
    "return self.__dict__",
    "raise {cls}({})",
    "raise NotImplementedError",
    "except AttributeError:",
    "@abstractmethod",
    "@nn.compact",
    "@dataclass",
    "def {field}(self):",
    "def __getattr__(self, name):",
    "def __setstate__(self, state):",
    "def __reduce__(self):",
    "__slots__ = ('{field}',)",
    "class {cls}: pass",
    "class Sub({cls}, {cls}):",
    "copyreg.pickle({cls}, {})",
    "pickle.dumps({cls}())",
    "for base in type(self).__mro__:",
    "from {} import {cls}",
    "from {} import *",
    "if TYPE_CHECKING:",
    "it's ({}, [{}",
    '""" {} )',
)


def mix(dice):
    return dice.sample(REWRITES, dice.randint(3, 10))


def rewrite_program(program, choose, seed):
    """Applies the rewrites that `choose(dice)` picks to a staged fixture, and says which."""
    dice = random.Random(seed)
    rewrites = choose(dice)
    for file in sorted(program.parent.rglob("*.py")):
        file.write_bytes(rewritten(file.read_text(encoding="utf-8"), rewrites, dice).encode())
    return f"{program} after {', '.join(rewrite.__name__ for rewrite in rewrites)}"


def summary(program, findings):
    """What no rewrite may change. A subject can be a local variable, and follows its name."""
    return sorted(
        (
            Path(finding.span.path).relative_to(program.parent).as_posix(),
            finding.code,
            finding.symbol,
            undisguise(finding.subject),
        )
        for finding in findings
    )


def rewritten(text, rewrites, dice):
    text = _reformatted(text)  # the patterns below count on this layout
    for rewrite in sorted(rewrites, key=REWRITES.index):
        text = rewrite(text, dice)
    return text


def disguise(name):
    """A name that suggests nothing."""
    return f"q{codecs.encode(name, 'rot13')}_q"


def undisguise(text):
    return re.sub(r"\bq(\w+)_q\b", lambda match: codecs.decode(match[1], "rot13"), text)


# Rewrites of the tree


def on_tree(edit):
    @functools.wraps(edit)
    def rewrite(text, dice):
        tree = ast.parse(text)
        edit(tree, dice)
        return ast.unparse(ast.fix_missing_locations(tree)) + "\n"

    return rewrite


@on_tree
def reformat(tree, dice):
    """Parsing and printing it is all."""


@on_tree
def document(tree, dice):
    for node in _all(tree, DEFINITION):
        if not ast.get_docstring(node):
            node.body.insert(0, ast.Expr(ast.Constant(f"See {REMARK}.")))


@on_tree
def decoy_docstrings(tree, dice):
    decoys = _decoys(tree, dice)

    def docstring():
        lines = itertools.islice(decoys, dice.randint(1, 6))
        return ast.Expr(ast.Constant("".join(f"{line}\n" for line in lines)))

    for owner, block in _blocks(tree):
        if isinstance(owner, DEFINITION | ast.Module) and block:
            block[: ast.get_docstring(owner) is not None] = [docstring()]
        if block and dice.random() < 0.3:
            block.insert(dice.randint(max(1, _preamble(block)), len(block)), docstring())


@on_tree
def annotate_fields(tree, dice):
    for _, block in _blocks(tree):
        _annotate(block, lambda target: isinstance(target, ast.Attribute))


@on_tree
def annotate_names(tree, dice):
    """Not in a class whose annotations a decorator, a metaclass or a foreign base may read."""
    shared = {name for node in _all(tree, ast.Global | ast.Nonlocal) for name in node.names}
    plain = set(BUILTINS)
    scopes = [tree, *_all(tree, FUNCTION)]
    if "pydantic" not in ast.dump(tree):  # it reads those of plain mixins too
        for cls in _all(tree, ast.ClassDef):
            if not (cls.decorator_list or cls.keywords) and {*map(ast.unparse, cls.bases)} <= plain:
                plain.add(cls.name)
                scopes.append(cls)
    for scope in scopes:
        for _, block in _blocks(scope, stop=DEFINITION):
            _annotate(
                block, lambda target: isinstance(target, ast.Name) and target.id not in shared
            )


@on_tree
def rename_self(tree, dice):
    _rename(tree, {"self": "this"})


@on_tree
def rename_locals(tree, dice):
    """Parameters too, unless someone may pass them by name."""
    scopes = [tree, *_all(tree, ast.ClassDef)]
    kept = BUILTINS | {name for scope in scopes for name in _bound(scope, stop=DEFINITION)}
    kept |= {node.name for node in _all(tree, DEFINITION)}
    kept |= {_imported_as(alias) for alias in _all(tree, ast.alias)}
    kept |= {name for node in _all(tree, ast.Global) for name in node.names}
    keywords = {node.arg for node in _all(tree, ast.keyword)}
    for function in _all(tree, FUNCTION):
        positional = function.args.args
        optional = positional[len(positional) - len(function.args.defaults) :]
        kept |= {parameter.arg for parameter in optional + function.args.kwonlyargs}
        if None in keywords and function.name in ("__init__", "__new__"):  # cls(**fields)
            kept |= {parameter.arg for parameter in positional[1:]}
    _rename(tree, {name: disguise(name) for name in _bound(tree) - kept - keywords})


@on_tree
def import_members(tree, dice):
    """`import m` and `m.f` become `from m import f as g` and `g`."""
    rebound = _bound(tree)
    for statement in [node for node in tree.body if isinstance(node, ast.Import)]:
        for alias in statement.names:
            name = alias.asname or alias.name
            uses = [
                node
                for node in _all(tree, ast.Attribute)
                if isinstance(node.value, ast.Name) and node.value.id == name
            ]
            if uses and name not in rebound and all(type(use.ctx) is ast.Load for use in uses):
                members = {use.attr: disguise(f"{name}_{use.attr}") for use in uses}
                _replace(tree, {use: ast.Name(members[use.attr], ast.Load()) for use in uses})
                tree.body.insert(tree.body.index(statement) + 1, _import(alias.name, members))


@on_tree
def alias_imports(tree, dice):
    """A name that the file does not use is there for other files to import, and stays."""
    aliases = _all(tree, ast.alias)
    names = {node.id for node in _all(tree, ast.Name)} & set(map(_imported_as, aliases))
    names -= _bound(tree) | {node.name for node in _all(tree, DEFINITION)}
    names -= {_imported_as(alias) for alias in aliases if "." in alias.name and not alias.asname}
    for alias in aliases:
        if _imported_as(alias) in names:
            alias.asname = disguise(_imported_as(alias))
    _rename(tree, {name: disguise(name) for name in names})


@on_tree
def space_dots(tree, dice):
    for node in _all(tree, ast.Attribute):
        node.attr = " " + node.attr


# Rewrites of the layout


def try_imports(text, dice):
    one_line = r"try: \g<0>\nexcept ImportError: raise"
    return re.sub(r"(?m)^(?:from (?!__future__)\S+ )?import .*$", one_line, text)


def join_lines(text, dice):
    """Semicolons, and bodies on the line of their header."""
    code, edits = text.encode(), []
    extent = _extents(code)
    for owner, block in _blocks(ast.parse(text)):
        if dice.random() < 0.2:
            continue
        simple = [not hasattr(node, "body") and not isinstance(node, ast.Match) for node in block]
        for index, (first, second) in enumerate(itertools.pairwise(block)):
            if simple[index] and simple[index + 1]:
                edits.append((extent(first)[1], extent(second)[0], b"; "))
        if block and all(simple) and not isinstance(owner, ast.Module):
            start = extent(block[0])[0]
            edits.append((len(code[:start].rstrip()), start, b" "))
    return _edited(code, edits).decode()


def comment(text, dice):
    """A comment that names hooks and classes, at the top of every class and function."""
    uses = " ".join(f"{name}(1) class Sub({name}):" for name in re.findall(r"\bclass (\w+)", text))
    return re.sub(r"(?m)^( *)((?:class|def) .*:)$", rf"\1\2\n\1    # {REMARK} {uses}", text)


def spread_headers(text, dice):
    spread = r"\1(  # its bases (in order):\n\2\n):  # end"
    return re.sub(r"(?m)^( *class \w+)\((.+)\):$", spread, text)


def indent_with_tabs(text, dice):
    return re.sub(r"(?m)^(?:    )+", lambda match: "\t" * (len(match[0]) // 4), text)


def parenthesize(text, dice):
    """Parentheses around expressions, with line breaks in them and any indentation."""
    code, edits = text.encode(), []
    extent = _extents(code)
    kinds = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.Compare | ast.Constant
    tree = ast.parse(text)
    targets = {part for node in _all(tree, ast.AnnAssign) for part in ast.walk(node.target)}
    for node in _all(tree, kinds, stop=ast.JoinedStr | ast.pattern):
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and node not in targets
        if is_read and dice.random() < 0.3:
            start, end = extent(node)
            edits.append((start, start, f"(\n{_margin(dice)}".encode()))
            edits.append((end, end, f"\n{_margin(dice)})".encode()))
    return _edited(code, edits).decode()


def requote(text, dice):
    edits = []
    for kind, start, end in _tokens(text):
        if kind == tokenize.STRING and text[start] in "'\"":
            quote = dice.choice(["'", '"', "'''", '"""'])
            lines = ast.literal_eval(text[start:end]).split("\n")
            escaped = (line.encode("unicode_escape").decode() for line in lines)
            body = ("\n" if len(quote) == 3 else r"\n").join(escaped)
            body = body.replace(quote[0], "\\" + quote[0])
            prefix = dice.choice(["", "", "u", "" if "\\" in body else "r"])
            edits.append((start, end, prefix + quote + body + quote))
    return _edited(text, edits)


def squeeze(text, dice):
    """No space that can be left out: `from.m import*`, `x=[1,2]`, `return"a"`."""
    needed = re.compile(r"\w +\w|\d +\.")
    gaps = [(start, end) for start, end in _gaps(text) if not needed.match(text, start - 1)]
    return _edited(text, [(start, end, "") for start, end in gaps])


def backslashes(text, dice):
    gaps = [gap for gap in _gaps(text) if dice.random() < 0.2]
    return _edited(text, [(start, end, f" \\\n{_margin(dice)}") for start, end in gaps])


def decoy_comments(text, dice):
    decoys = _decoys(ast.parse(text), dice)
    edits = []
    for kind, start, end in _tokens(text):
        if kind in (tokenize.NEWLINE, tokenize.NL):
            if dice.random() < 0.5:
                edits.append((start, start, f"  # {next(decoys)}"))
            if dice.random() < 0.5:
                edits.append((start, end, f"\n{_margin(dice)}# {next(decoys)}\n"))
    return _edited(text, edits)


def pad(text, dice):
    """Long enough to be outlined rather than parsed whole."""
    return text + PADDING


def crlf(text, dice):
    return text.replace("\n", "\r\n")


OF_THE_TREE = [
    reformat,
    document,
    decoy_docstrings,
    annotate_fields,
    annotate_names,
    rename_self,
    rename_locals,
    import_members,
    alias_imports,
]
OF_THE_LAYOUT = [
    space_dots,
    try_imports,
    join_lines,
    comment,
    spread_headers,
    indent_with_tabs,
    parenthesize,
    requote,
    squeeze,
    backslashes,
    decoy_comments,
    pad,
    crlf,
]
REWRITES = OF_THE_TREE + OF_THE_LAYOUT


@functools.cache
def _reformatted(text):
    return reformat(text, None)


def _all(root, kind, stop=()):
    """The nodes of a kind, in the order of the text, without entering those of the kind `stop`."""
    found, pending = [], [root]
    while pending:
        node = pending.pop()
        if node is root or not isinstance(node, stop):
            if isinstance(node, kind):
                found.append(node)
            pending += reversed(list(ast.iter_child_nodes(node)))
    return found


def _blocks(root, stop=()):
    """Each list of statements, with the node that has it."""
    owners = _all(root, ast.Module | ast.stmt | ast.ExceptHandler | ast.match_case, stop)
    parts = itertools.product(owners, ("body", "orelse", "finalbody"))
    return [(owner, getattr(owner, part)) for owner, part in parts if hasattr(owner, part)]


def _preamble(block):
    """How many statements have to stay first: a docstring, and imports from `__future__`."""
    for index, statement in enumerate(block):
        match statement:
            case ast.Expr(ast.Constant()) | ast.ImportFrom("__future__"):
                continue
        return index
    return len(block)


def _bound(root, stop=()):
    """The names of variables and parameters."""
    names = set()
    for node in _all(root, ast.AST, stop):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.ExceptHandler(name=str(name)):
                names.add(name)
    return names


def _imported_as(alias):
    return alias.asname or alias.name.partition(".")[0]


def _import(module, aliases):
    return ast.ImportFrom(module, [ast.alias(*pair) for pair in aliases.items()], 0)


def _rename(tree, names):
    for node in ast.walk(tree):
        match node:
            case ast.Name(name):
                node.id = names.get(name, name)
            case ast.arg(name):
                node.arg = names.get(name, name)
            case ast.ExceptHandler(name=name) | ast.MatchAs(name=name):
                node.name = names.get(name, name)
            case ast.Nonlocal():
                node.names = [names.get(name, name) for name in node.names]


def _replace(tree, replacements):
    class Replacer(ast.NodeTransformer):
        def visit(self, node):
            return replacements.get(node) or self.generic_visit(node)

    Replacer().visit(tree)


def _annotate(block, is_wanted):
    for index, statement in enumerate(block):
        match statement:
            case ast.Assign([target], value) if is_wanted(target):
                is_name = isinstance(target, ast.Name)
                block[index] = ast.AnnAssign(target, ast.Name("object", ast.Load()), value, is_name)


def _decoys(tree, dice):
    """Endless lines that look like code of this very file."""
    words = {*re.findall(r"\b[A-Za-z_]\w*", ast.unparse(tree))}
    words = sorted(words.difference(keyword.kwlist)) or ["x"]
    fields = [node.attr for node in _all(tree, ast.Attribute)] or words
    classes = [node.name for node in _all(tree, ast.ClassDef)] or words
    while True:
        names = dice.choices(words, k=3)
        yield dice.choice(DECOYS).format(
            *names, field=dice.choice(fields), cls=dice.choice(classes)
        )


def _margin(dice):
    return " " * dice.choice([0, 0, 2, 4, 8, 12])


def _line_starts(text):
    return [0, *itertools.accumulate(map(len, text.splitlines(keepends=True)))]


def _extents(code):
    """A function from a node to where it starts and ends, in bytes."""
    starts = _line_starts(code)
    return lambda node: (
        starts[node.lineno - 1] + node.col_offset,
        starts[node.end_lineno - 1] + node.end_col_offset,
    )


def _tokens(text):
    """(kind, start, end) of each token. An f-string is one token, as it was before Python 3.12."""
    starts, opened = _line_starts(text), []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        start, end = (starts[row - 1] + column for row, column in (token.start, token.end))
        name = tokenize.tok_name[token.type]
        if name == "FSTRING_START":
            opened.append(start)
        elif name == "FSTRING_END":
            start = opened.pop()
        if not opened:
            yield tokenize.STRING if name == "FSTRING_END" else token.type, start, end


def _gaps(text):
    """(start, end) of the room between each two tokens of a line."""
    code = {tokenize.NAME, tokenize.OP, tokenize.NUMBER, tokenize.STRING}
    pairs = itertools.pairwise(_tokens(text))
    return [(start, end) for (left, _, start), (right, end, _) in pairs if {left, right} <= code]


def _edited(text, edits):
    """Applies (start, end, replacement) edits that do not overlap."""
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
