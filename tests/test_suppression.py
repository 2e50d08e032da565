import ast
import io
import tokenize

import pytest
from flake8.violation import Violation
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import finding

from lint_rules.syntax.lexing import comments
from lint_rules.syntax.suppression import apply_suppressions
from lint_rules.syntax.text import Source

CHECKED = frozenset({"LW001", "LW002", "LW101", "LW401"})
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def apply(text, findings, checked=CHECKED):
    return apply_suppressions(Source("/project/a.py", text), findings, checked)


def silenced(text, row=1):
    return not apply(text, [finding(row=row)])[0]


def unused(text, *findings, checked=CHECKED):
    return [
        (span.row, span.column, span.end_column, code)
        for span, code in apply(text, list(findings), checked)[1]
    ]


@pytest.mark.parametrize(
    "comment",
    [
        "# noqa",
        "# NOQA",
        "# noqa:LW101",
        "# NoQA: E501,LW101",
        "# noqa: E501 LW101",
        "# noqa: E501, LW101 - the proxy is never copied",
        "# noqa: LW1",
        "# type: ignore # noqa: LW101",
        "# lintwrap: ignore[LW101]",
        "#lintwrap:ignore[ LW401, LW101 ] never copied",
        "# lintwrap: ignore[LW1]",
        "# noqa: E501  # lintwrap: ignore[LW101]",
    ],
)
def test_a_comment_silences_its_own_line_only(comment):
    text = f"a = 1\nb = 2  {comment}\nc = 3\n"
    assert [silenced(text, row) for row in (1, 2, 3)] == [False, True, False]


@pytest.mark.parametrize(
    "line",
    [
        "x  # noqa: E501",
        "x  # noqa: LW1011",
        "x  # lintwrap: ignore[LW401]",
        "x  # lintwrap: ignore[]",
        "x  # lintwrap: ignore",
        "x  # lintwrap: ignore[LW101",
        "x  # flake8: noqa",
        "x = '# noqa'",
        "x = 'it\\'s # noqa'",
        "x = '''\n# flake8: noqa\n# lintwrap: ignore-file[LW101]\n'''",
        "x\n# flake8: noqa: E501",
        "x\n# lintwrap: ignore-file[LW401]",
    ],
)
def test_what_silences_nothing(line):
    assert not silenced(line)


@pytest.mark.parametrize(
    "comment",
    [
        "# flake8: noqa",
        "  # FLAKE8=noqa",
        "# flake8: noqa: LW101",
        "# lintwrap: ignore-file[LW101]",
    ],
)
def test_a_comment_for_the_whole_file(comment):
    assert silenced(f"a = 1\n{comment}\nb = 2\n", row=1)


def test_strings_and_backslashes_join_rows_and_brackets_do_not():
    assert silenced('f(self.x, """\ntext\n""")  # noqa')
    assert silenced("a = self.x + \\\n    1  # noqa")
    assert not silenced("f(self.x,\n  1)  # noqa")


@pytest.mark.parametrize("broken", ["x = 'unclosed", "def f(:", "  x\n y", "\0", "print 'a' $"])
def test_a_file_that_does_not_tokenize(broken):
    assert silenced(f"x  # noqa\n{broken}\n")
    assert silenced(f"{broken}\n# lintwrap: ignore-file[LW101]\n")


def test_unused_codes_are_located():
    text = "é  # noqa: E501,LW401,LW101\n# lintwrap: ignore-file[LW101]\n"
    text += "b  # lintwrap: ignore[LW101]\n"
    assert unused(text, finding(row=1)) == [(1, 17, 22, "LW401"), (3, 23, 28, "LW101")]


def test_what_is_never_called_unused():
    assert unused("a  # noqa\nb  # noqa: LW1\nc  # noqa: LW901\nd  # noqa: LW101, LW002\n") == []
    assert unused("a  # noqa: LW101\n(", finding(row=2, code="LW001")) == []
    assert unused("a  # noqa: LW101\n", checked=frozenset({"LW101"})) == []


def glued(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@seeded
@given(
    st.sampled_from(["noqa", "NoQA", " noqa"]),
    glued(":", ": ", " ", ",", "\t", "LW101", "lw101", "LW", "1", "E5", "-"),
)
def test_noqa_is_read_as_flake8_reads_it(word, rest):
    line = f"x  # {word}{rest}"
    assert silenced(line) == Violation("LW101", "a.py", 1, 1, "", line).is_inline_ignored(
        disable_noqa=False
    )


STRINGS = st.tuples(
    st.sampled_from(["", "r", "b"]),
    st.sampled_from(["'", '"', "'''", '"""']),
    glued("#", "\\\\", "\\\n", "'", '"', "\n", "a"),
).map(lambda parts: f"{parts[0]}{parts[1]}{parts[2]}{parts[1]}")


def parses(text):
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True


@seeded
@given(
    st.lists(
        st.tuples(
            STRINGS.filter(parses), st.sampled_from(["", " # it's", ' #"""', " \\\n + 1 # \\"])
        )
    )
)
def test_comments_are_those_that_tokenize_finds(statements):
    text = "".join(f"é = {string}{tail}\n" for string, tail in statements)
    if parses(text):
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        expected = [
            (each.string, each.start[0], each.start[1] + 1)
            for each in tokens
            if each.type == tokenize.COMMENT
        ]
        assert [comment[:3] for comment in comments(text)] == expected


@seeded
@given(
    glued(
        "# noqa",
        ": LW401",
        "# lintwrap: ignore",
        "-file",
        "[LW401]",
        "[",
        "'",
        '"""',
        "\\",
        "\n",
        "\r",
        "\0",
        "界",
    )
)
def test_any_text_gives_spans_that_point_at_their_codes(text):
    source = Source("/project/a.py", text)
    remaining, idle = apply_suppressions(source, [finding()], CHECKED)
    assert remaining == [finding()] or "# noqa" in text
    assert all(
        source.line(span.row)[span.column - 1 : span.end_column - 1] == code for span, code in idle
    )
