import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import finding, markdown, notebook

from lint_rules.finding import Fix, Span, Step
from lint_rules.syntax.notebook import parse_notebook
from lint_rules.syntax.text import Unreadable

PATH = "/project/a.ipynb"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
pytestmark = pytest.mark.filterwarnings("ignore:invalid escape sequence")


def parse(*cells, **metadata):
    return parse_notebook(PATH, notebook(*cells, **metadata))


def classes(parsed):
    """Where each class is said to be: its name, cell, row and column."""
    for node in ast.walk(ast.parse(parsed.text)):
        if isinstance(node, ast.ClassDef):
            span = parsed.span(node.lineno, node.col_offset, node.lineno, node.col_offset + 5)
            located = parsed.locate(finding(span=span)).span
            yield node.name, located.cell, located.row, located.column


@pytest.mark.parametrize(
    "line",
    [
        "%matplotlib inline",
        "!echo it's (open",
        "!pip install \\\n  flax",
        "files = !ls -la",
        "a, b.c = %time f(",
        "found['a=b'] = \\\n  !ls",
        "np.sum?",
        "np.*load*??",
        "?np",
        "pip install flax",
        "cd ..",
        "ls -la /tmp",
        "for name in names:\n    !rm {name}",
        "%%time",
        "%%capture out",
        "await fetch()",
    ],
)
def test_ipython_syntax_is_tolerated(line):
    parsed = parse(f"{line}\nclass A: pass")
    assert list(classes(parsed)) == [("A", 1, line.count("\n") + 2, 1)]
    assert parsed.broken_cells == []


@pytest.mark.parametrize(
    "code",
    [
        "x = (7\n% 2)",
        "x = a \\\n  != b",
        "x = '''\n!ls\n%%bash\n'''",
        "x = 1  # why?",
        "time = 3",
        "print('loss=%f' % x)",
        "x = 'why?'",
        "run (1,\n2)",
    ],
)
def test_python_that_looks_like_a_magic_is_kept(code):
    assert parse(code).text == code + "\n"


def test_a_margin_is_dropped_and_columns_are_kept():
    parsed = parse(
        "    class A:\n        pass", ">>> class B:\n...     pass", "%%time\n  class C: pass"
    )
    assert list(classes(parsed)) == [("A", 1, 1, 5), ("B", 2, 1, 5), ("C", 3, 2, 3)]


def test_cells_of_other_kinds_are_skipped_and_counted():
    sql = {
        "cell_type": "code",
        "metadata": {"vscode": {"languageId": "sql"}},
        "source": "class S: pass",
    }
    parsed = parse(
        markdown("class M: pass"), "\n%%bash\nclass B: pass", sql, "", "x = 1\r\nclass A: pass\r\n"
    )
    assert list(classes(parsed)) == [("A", 5, 2, 1)]


@pytest.mark.parametrize(
    "metadata", [{"kernelspec": {"language": "R"}}, {"language_info": {"name": "julia"}}]
)
def test_another_kernel_has_no_code(metadata):
    assert parse("class A: pass", **metadata).text == ""


@pytest.mark.parametrize(
    "broken",
    ["def f(:", "x = '''", "x = (", "x = \\", "\0", "'\ud800'", "(" * 5000, "1+" * 200_000 + "1"],
    ids=range(8),
)
def test_a_broken_cell_costs_no_other(broken):
    parsed = parse("class A: pass", broken, "class B(A): pass")
    assert list(classes(parsed)) == [("A", 1, 1, 1), ("B", 3, 1, 1)]
    assert [cell.error.row for cell in parsed.broken_cells] == [2]


def test_locating_maps_steps_trims_the_excerpt_and_keeps_the_fix():
    parsed = parse("a = 1", "%time f()\nb = 2")
    elsewhere = Span("/project/base.py", 3, 1, 3, 2)
    steps = (Step("here", Span(PATH, 1, 1, 1, 2)), Step("there", elsewhere), Step("nowhere"))
    located = parsed.locate(
        finding(PATH, 3, steps=steps, excerpt=("a = 1", "pass", "b = 2"), fix=Fix("", True, ()))
    )
    assert located.span == Span(PATH, 2, 1, 2, 2, cell=2)
    assert [step.span for step in located.steps] == [
        Span(PATH, 1, 1, 1, 2, cell=1),
        elsewhere,
        None,
    ]
    assert located.excerpt == ("%time f()", "b = 2")
    assert located.fix == Fix("", True, ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_that_editors_write(encoding):
    assert parse_notebook(PATH, notebook("é = 1").decode().encode(encoding)).text == "é = 1\n"


def test_an_empty_file_is_an_empty_notebook():
    assert parse_notebook(PATH, b"").text == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"cells": [', "not valid JSON"),
        (b'{"cells": "\xe9"}', "byte 0xe9"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[]", "no list of `cells`"),
        (b'{"worksheets": [], "nbformat": 3}', "older than 4"),
        (b'{"cells": [3]}', "`cell_type` of cell 1"),
        (b'{"cells": [{"cell_type": "Code", "source": ""}]}', "`cell_type` of cell 1"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "`source` of cell 1"),
    ],
    ids=range(8),
)
def test_a_broken_notebook_says_what_is_wrong(content, cause):
    with pytest.raises(Unreadable) as raised:
        parse_notebook(PATH, content)
    assert cause in raised.value.cause


def test_too_much_code_is_refused():
    with pytest.raises(Unreadable, match="its code is larger than the limit"):
        parse("#" * 10_000_001)


PIECES = [
    "%",
    "%%time",
    "!",
    "?",
    "x",
    " = ",
    "if x:",
    "else:",
    "@x",
    "cd ",
    ">>> ",
    "(",
    ")",
    "'",
    '"""',
    "#",
    "\\",
]
CELLS = st.lists(
    st.sampled_from([*PIECES, "\n", "\n", "\r", " ", "\t", "\f", "\0", "\ud800", "界"]), max_size=10
)


@seeded
@given(st.lists(CELLS.map("".join), max_size=4))
def test_no_cell_hides_or_moves_the_class_after_it(cells):
    parsed = parse(*cells, "class A: pass")
    assert list(classes(parsed)) == [("A", len(cells) + 1, 1, 1)]
    assert isinstance(ast.parse(parsed.text).body[-1], ast.ClassDef)


KEYS = st.sampled_from(
    ["cells", "cell_type", "source", "metadata", "kernelspec", "language", "vscode"]
)
VALUES = st.recursive(
    st.sampled_from([None, 1, "code", "python", "x = 1", "("]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)
ANY_CELL = (
    st.fixed_dictionaries({"cell_type": st.just("code"), "source": VALUES, "metadata": VALUES})
    | VALUES
)


@seeded
@given(
    VALUES | st.fixed_dictionaries({"cells": st.lists(ANY_CELL, max_size=3), "metadata": VALUES})
)
def test_any_json_is_read_or_refused(document):
    try:
        assert ast.parse(parse_notebook(PATH, json.dumps(document).encode()).text)
    except Unreadable as error:
        assert error.path == PATH
