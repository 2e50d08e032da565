"""The outline never guesses: on any valid layout it agrees with Python, or says it is in doubt."""

import ast
import contextlib
from unicodedata import normalize

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from lint_rules.syntax.blocks import OutlineError, parsed_blocks
from lint_rules.syntax.outline import Outline
from lint_rules.syntax.text import Source
from lint_rules.syntax.trees import dotted_name

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=400,
    phases=[Phase.generate, Phase.shrink],
)

NAMES = ["a", "match", "case", "classy", "define", "import_", "iffy", "async_"]
FOREIGN_NAMES = ["größe", "類", "l·l", "ﬁle"]
DECOYS = [
    "class Fake:",
    "def fake(self):",
    "import fake",
    "else:",
    "@fake",
    "# ",
    "(",
    "]",
    ":",
    ";",
    "é",
    "\\\\",
    " ",
]
QUOTES = ['"', "'", '"""', "'''"]
MARGINS = ["", " ", "    ", "        ", "\t"]
INDENTS = ["    ", "    ", "  ", " ", "\t"]

# In a template, E is an expression, N a name, S a string, _ a space that may be a continuation,
# and ~ a place inside brackets where the line may break.
EXPRESSIONS = [
    *[
        "N",
        "S",
        "S",
        "1",
        "N.N",
        "(~E~)",
        "[~E,~E~]",
        "{~E~:~E~}",
        "N(~E,~N=E~)",
        "N[~E:~]",
        "(~S ~S~)",
        "E_+_E",
    ],
    *[
        "(E ~if E ~else E)",
        "[E ~for N in E ~if E]",
        "(lambda: E)",
        "(N := E)",
        "(E ~@N)",
        "(yield ~from N)",
    ],
    *["[E ~async for N in E]", "f'{a!r:>{a}}'"],
]
SIMPLE = [
    *[
        "pass",
        "S",
        "E",
        "N_=_E",
        "N: E = E",
        "N: E",
        "return_E",
        "del_N",
        "N = lambda N: E",
        "N += E",
        "match (E)",
    ],
    *[
        "import_N",
        "import N.N as N",
        "from_N_import_N",
        "from . import (~N,~N~)",
        "from .N import *",
        "from.import N",
    ],
    *["raise E _from N", "N = E _if E _else E", "N = E _@N", "match[E]: E"],
]
DEFINITIONS = [
    *[
        "class N",
        "class N(N)",
        "class N(~N.N,~N~)",
        "class N ()",
        "class N(~E,~N=E~)",
        "class N(N) ",
    ],
    *["def N()", "def N(~p: E = E,~*q~)_->_E", "async def N(p)", "def N (p=lambda: E)"],
]
DECORATORS = ["@N", "@N.N(~E~)", "@ N", "@(~E~)"]
# The clauses of a statement. Those after the first that begin with ? may be left out.
COMPOUNDS = [
    ["if_E", "?elif_E", "?elif(E)", "?else"],
    ["if N := E", "?else "],
    ["for N in_E", "?else"],
    ["async for N in E"],
    ["while_E", "?else"],
    ["with E as N"],
    ["async with (~E as N,~E~)"],
    ["try", "except E as N", "?except", "?else", "?finally"],
    ["try", "except* E"],
    ["try", "finally"],
]
MATCHES = ["match E", "match(E)", "match[E]", "match\tE", "match'a'", "match*N,"]
CASES = ["case 1", "case [~a,~*b~]", "case {'k':~a} if E", "case(1)"]


class Writer:
    """Writes a module that is awkward to outline."""

    def __init__(self, random):
        self.pick = random.choice
        self.count = random.randint

    def sometimes(self, odds=4):
        return self.count(1, odds) == odds

    def fill(self, template, depth=2):
        parts = {
            "E": lambda: self.fill(self.pick(EXPRESSIONS if depth else EXPRESSIONS[:2]), depth - 1),
            "N": lambda: self.pick(FOREIGN_NAMES if self.sometimes(12) else NAMES),
            "S": self.string,
            "_": lambda: f" \\\n{self.pick(MARGINS)} " if self.sometimes(12) else " ",
            "~": lambda: f"{self.comment()}\n{self.pick(MARGINS)}" if self.sometimes() else "",
        }
        return "".join(parts[mark]() if mark in parts else mark for mark in template)

    def string(self):
        quotes = self.pick(QUOTES)
        other = '"' if "'" in quotes else "'"
        breaks = [f"\n{margin}" if len(quotes) == 3 else f"\\\n{margin}" for margin in MARGINS]
        pieces = [*DECOYS, *breaks, other, other * 3, f"\\{quotes[0]}"]
        text = "".join(self.pick(pieces) for _ in range(self.count(0, 4)))
        return f"{self.pick(['', '', 'r', 'u'])}{quotes}{text}{quotes}"

    def comment(self):
        pieces = [*DECOYS, *QUOTES]
        return (
            " #" + "".join(self.pick(pieces) for _ in range(self.count(0, 3)))
            if self.sometimes()
            else ""
        )

    def line_end(self):
        spare = f"{self.pick(MARGINS)}{self.comment().lstrip()}\n" if self.sometimes() else ""
        return f"{self.comment()}\n{spare}"

    def simple_line(self):
        statements = [self.fill(self.pick(SIMPLE)) for _ in range(1 + self.sometimes())]
        return "; ".join(statements) + ";" * self.sometimes(10) + self.line_end()

    def clause(self, header, indent, depth):
        if self.sometimes():
            return f"{indent}{self.fill(header)}:{self.pick([' ', ''])}{self.simple_line()}"
        opening = f"{indent}{self.fill(header)}:{self.line_end()}"
        return opening + self.suite(indent + self.pick(INDENTS), depth - 1)

    def statement(self, indent, depth):
        kind = (
            self.pick(["simple", "definition", "definition", "compound", "match"])
            if depth > 0
            else "simple"
        )
        if kind == "definition":
            decorators = (self.fill(self.pick(DECORATORS)) for _ in range(self.pick([0, 0, 1, 2])))
            above = "".join(indent + decorator + self.line_end() for decorator in decorators)
            return above + self.clause(self.pick(DEFINITIONS), indent, depth)
        if kind == "compound":
            headers = [
                header for header in self.pick(COMPOUNDS) if header[0] != "?" or self.sometimes(2)
            ]
            return "".join(self.clause(header.lstrip("?"), indent, depth) for header in headers)
        if kind == "match":
            inner = indent + self.pick(INDENTS)
            cases = "".join(
                self.clause(self.pick(CASES), inner, depth) for _ in range(self.count(1, 2))
            )
            return f"{indent}{self.fill(self.pick(MATCHES))}:{self.line_end()}{cases}"
        return indent + self.simple_line()

    def suite(self, indent, depth):
        return "".join(self.statement(indent, depth) for _ in range(self.count(1, 2)))

    def module(self):
        text = self.suite("", 3)
        return text.rstrip("\n") if self.sometimes() else text


def dump(node):
    return ast.dump(node, include_attributes=True)


def contents(blocks):
    """What the model reads from blocks. Clauses are flattened: `else: if` and `elif` are alike."""
    for block in blocks:
        if block.name:
            bases = [dump(base) for base in getattr(block.head, "bases", ())]
            if block.keyword == "class" and block.plain_bases is not None:
                assert block.plain_bases == tuple(map(dotted_name, block.head.bases))
            assert bool(block.decorator_names) == bool(block.head.decorator_list)
            assert block.may_hold_classes or not any(
                inner.keyword == "class" for inner in block.body
            )
            yield (
                block.keyword,
                block.name,
                bases,
                [*map(dump, block.statements)],
                [*contents(block.body)],
            )
        elif block.keyword in ("", "import"):
            yield from map(dump, block.statements)
        else:
            if block.keyword in ("if", "elif"):
                yield ast.dump(block.head.test)
            yield from contents(block.body)


def normalized(name):
    return normalize("NFKC", name)


def assert_entry_lacks_nothing(source):
    entry = source.entry
    imports = {tuple(map(normalized, found)) for found in entry.imports()}
    classes = {
        (normalized(name), bases and tuple(map(normalized, bases)))
        for _, name, bases in entry.headers
    }
    for node in ast.walk(ast.parse(source.text)):
        match node:
            case ast.ClassDef(name, bases):
                named = (base.value if isinstance(base, ast.Subscript) else base for base in bases)
                spelled = tuple(map(dotted_name, named))
                assert {(name, spelled), (name, None)} & classes or "" in spelled
                assert entry.has_decorated_class or not node.decorator_list
            case ast.Import(aliases):
                assert {(alias.name, "", alias.asname or "") for alias in aliases} <= imports
            case ast.ImportFrom(module, aliases, level):
                origin = "." * level + (module or "")
                assert {(origin, alias.name, alias.asname or "") for alias in aliases} <= imports
            case ast.Assign([ast.Name(name), *_]) | ast.AnnAssign(ast.Name(name), _, ast.expr()):
                assert entry.may_assign(name) or name not in NAMES


def assert_agreement(text):
    """Returns False if the outline is in doubt, which is no disagreement."""
    source = Source("/project/a.py", text)
    expected = [*contents(parsed_blocks(source))]
    assert_entry_lacks_nothing(source)
    try:
        assert [*contents(Outline(source).blocks())] == expected
    except OutlineError:
        return False
    return True


@pytest.mark.parametrize(
    "text",
    [
        "class l·l: pass",
        "match'a':\n    case 1: pass",
        'while a: ("\\\n(")\nelse: pass',
    ],
)
def test_layouts_that_are_rarely_generated(text):
    assert_agreement(text)


def test_the_outline_agrees_with_the_parser_or_is_in_doubt():
    verdicts = []

    @seeded
    @given(st.randoms(use_true_random=True).map(lambda random: Writer(random).module()))
    def check(text):
        note(text)
        verdicts.append(assert_agreement(text))

    check()
    # An outline that is always in doubt would be no use.
    assert verdicts.count(True) > len(verdicts) / 3


def read_everything(blocks):
    for block in blocks:
        assert block.row > 0
        for part in (
            "statements",
            "plain_bases",
            *["head"] * (block.keyword in ("class", "def", "if", "elif", "for")),
        ):
            with contextlib.suppress(OutlineError):
                getattr(block, part)
        with contextlib.suppress(OutlineError):
            read_everything(block.body)


FRAGMENTS = [
    *DECOYS,
    *QUOTES,
    *MARGINS,
    *"\n\n\n\\\f\r\0)[{}#@",
    "class ",
    "def ",
    "if ",
    "elif ",
    "match ",
    "a",
    "for ",
]


@st.composite
def damaged_modules(draw):
    random = draw(st.randoms(use_true_random=True))
    text = Writer(random).module()
    cut = random.randrange(len(text))
    return text[:cut] + random.choice(FRAGMENTS) + text[cut + random.randrange(5) :]


@seeded
@given(
    st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join) | damaged_modules()
)
def test_any_text_raises_nothing_but_misread(text):
    with contextlib.suppress(OutlineError):
        read_everything(Outline(Source("/project/a.py", text)).blocks())
