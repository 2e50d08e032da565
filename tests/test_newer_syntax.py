"""Syntax of Python 3.12 to 3.14 gives the findings of its older spelling, under any Python."""

import ast
import subprocess

import pytest
from driving import STATE
from samples import WRAPPER

from lint_rules import check_source
from lint_rules.syntax.trees import parse

PADDING = "".join(f"def helper_{n}():\n    return {n}\n\n\n" for n in range(100))
READ = "return getattr(self.wrapped, name)"
NEWER = [
    WRAPPER.replace("Wrapper:", "Wrapper[T]:"),
    WRAPPER.replace("Wrapper:", "Wrapper[T: (int, list[str]), *Ts, **P = ...](object):"),
    WRAPPER.replace("Wrapper:", "Wrapper[\n    Größe,  # ]\n    U: ']',\n]:"),
    WRAPPER.replace("__getattr__(", "__getattr__[T] ("),
    "type Pair[T] = tuple[T, T]\ntype Plain = int\nif 1: type = 3\n" + WRAPPER,
    "type Many[\n    T,\n] = list[T]\n" + WRAPPER,
    WRAPPER.replace(READ, 'raise AttributeError(f"é {"a" + "\\n"!r:>{1}} {self.wrapped["k"]}")'),
    WRAPPER.replace(READ, 'raise AttributeError(f"{f"{f"{1}"}"} {{ {self.wrapped}")'),
    WRAPPER.replace(READ, 'raise AttributeError(f"""{1 # }\n} {"#".join(self.wrapped)}""")'),
    WRAPPER.replace(READ, 'print(f"{\n1}", self.wrapped)\n        raise AttributeError(name)'),
    WRAPPER.replace(READ, 'raise AttributeError(t"{name} in {self.wrapped}")'),
    WRAPPER.replace(READ, "raise AttributeError(Rt'\\d{self.wrapped:{name}}')"),
    WRAPPER.replace(
        READ,
        "try:\n            return self.wrapped[name]\n"
        "        except KeyError,IndexError:\n            raise AttributeError(name)",
    ),
]


@pytest.mark.parametrize("padding", ["", PADDING], ids=["parsed", "outlined"])
@pytest.mark.parametrize("text", NEWER, ids=range(len(NEWER)))
def test_the_finding_stands_on_the_read(text, padding):
    [finding] = check_source(padding + text, isolated=True)
    span, line = finding.span, finding.excerpt[-1]
    assert (finding.code, line[span.column - 1 : span.end_column - 1]) == ("LW101", "self.wrapped")


def test_the_newest_python_takes_these_programs(new_python):
    code = f"for text in {NEWER!r}: compile(text, '', 'exec')"
    assert subprocess.run([new_python, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "text", ["class A[T: pass", 'f"{a', "type X[T]", 'f"{"a}"', "except A, B:"]
)
def test_what_no_python_takes_is_still_refused(text):
    with pytest.raises(SyntaxError):
        parse(text)


def test_each_kind_of_a_handler_counts():
    [statement] = parse("try: pass\nexcept* a.A, B: pass\n").body
    assert ast.unparse(statement.handlers[0].type) == "(a.A, B)"


def test_it_is_fixed_too(write, lintwrap):
    text = "type Name = str\n" + STATE.replace("Job:", "Job[T]:")
    root = write({"a.py": text})
    assert lintwrap("check", "--fix").returncode == 0
    assert (root / "a.py").read_text() == text.replace("__dict__", "__dict__.copy()")
