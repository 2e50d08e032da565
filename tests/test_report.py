import io
import json
import os
import re
from xml.etree import ElementTree

import pytest
from samples import finding, valid_sarif

from lint_rules.finding import Finding, Fix, Span, Step
from lint_rules.output.formats import FORMATS, progress, render, statistics, terminal
from lint_rules.output.formats.summary import summarize
from lint_rules.workspace.check import Result

HOSTILE = "\x1b[2J\r\n::error::x ##[error]<a b='&'>%0A\0\x9b\u202e\ufffe\udcff"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("CI_PROJECT_DIR", "GITHUB_WORKSPACE", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")


@pytest.fixture
def recursion(project):
    span = Span(os.path.abspath("src/wrapper.py"), 13, 24, 13, 36)
    hops = [
        '__getattr__("__setstate__")',
        "self.wrapped",
        '__getattr__("wrapped")',
        "self.wrapped",
        "RecursionError",
    ]
    return Finding(
        "LW101",
        "getattr-recursion",
        "`__getattr__` reads `self.wrapped`",
        span,
        (Step("copy and pickle skip `__init__`"), *(Step(hop, span, hop=True) for hop in hops)),
        "begin with a guard",
        Fix("add a guard", True, ()),
        excerpt=("    def __getattr__(self, name):", "        return getattr(self.wrapped, name)"),
    )


def show(format, *findings, **options):
    return render(format, findings, **{"color": False} | options)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_full(recursion):
    assert show("full", recursion) == (
        "src/wrapper.py:13:24: LW101 `__getattr__` reads `self.wrapped`\n"
        "   |\n"
        "12 |     def __getattr__(self, name):\n"
        "13 |         return getattr(self.wrapped, name)\n"
        "   |                        ^^^^^^^^^^^^\n"
        "   = copy and pickle skip `__init__`\n"
        '   = __getattr__("__setstate__") -> self.wrapped -> __getattr__("wrapped")'
        " -> self.wrapped -> RecursionError\n"
        "   = fix: begin with a guard\n"
        "\n"
    )


@pytest.mark.parametrize(
    ("before", "encoding", "indent"),
    [
        ("\t\t", "utf-8", 8),
        ("世界", "utf-8", 4),
        ("e\u0301", "utf-8", 1),
        ("\f", "utf-8", 4),
        ("é", "ascii", 4),
    ],
)
def test_carets_stand_under_the_code(before, encoding, indent):
    span = Span("/a.py", 1, len(before) + 1, 1, len(before) + 4)
    text = show("full", finding(span=span, excerpt=(f"{before}bug()",)), encoding=encoding)
    assert text.splitlines()[3] == f"  | {' ' * indent}^^^"


def test_a_span_of_several_lines_is_marked_to_the_end_of_the_first():
    assert "  |   ^^^^\n" in show(
        "full", finding(span=Span("/a.py", 1, 3, 4, 2), excerpt=("  f(a,  ",))
    )


def test_a_long_line_is_cut_around_the_carets():
    long = finding(span=Span("/a.py", 1, 5001, 1, 5004), excerpt=("a" * 5000 + "BUG" + "z" * 5000,))
    source, carets = show("full", long).splitlines()[2:4]
    assert re.fullmatch(r"1 \| \.\.\.a{40}BUGz{77}\.\.\.", source)
    assert carets.index("^^^") == source.index("BUG")


def test_a_long_path_is_wrapped_before_an_arrow():
    hops = [f"self.attribute_{number}" for number in range(20)]
    lines = show("full", finding(steps=tuple(Step(hop, hop=True) for hop in hops))).splitlines()[
        1:-1
    ]
    assert max(map(len, lines)) <= 120
    assert " ".join(line.strip() for line in lines) == "= " + " -> ".join(hops)


def test_a_step_in_another_file_or_cell_says_where():
    path = os.path.abspath("a.ipynb")
    steps = (
        Step("base", Span(os.path.abspath("b.py"), 7, 1, 7, 2)),
        Step("mixin", Span(path, 2, 1, 2, 2, 1)),
    )
    text = show("full", finding(span=Span(path, 3, 1, 3, 2, 4), steps=steps))
    assert (
        text == "a.ipynb:cell 4:3:1: LW101 it recurses\n  = base (b.py:7)\n  = mixin (cell 1:2)\n\n"
    )


def test_a_path_outside_the_working_folder_stays_absolute():
    sibling = os.getcwd() + "-sibling/a.py"
    assert show("concise", finding(sibling)) == f"{sibling}:1:1: LW101 it recurses\n"


def test_colour_adds_nothing_but_colour(recursion):
    colored = show("full", recursion, color=True)
    assert "\x1b[" in colored
    assert re.sub("\x1b\\[[0-9;]*m", "", colored) == show("full", recursion)


def test_json(recursion):
    assert json.loads(show("json", recursion._replace(steps=recursion.steps[:2]))) == [
        {
            "code": "LW101",
            "name": "getattr-recursion",
            "severity": "error",
            "message": recursion.message,
            "filename": "src/wrapper.py",
            "cell": None,
            "location": {"row": 13, "column": 24},
            "end_location": {"row": 13, "column": 36},
            "steps": [
                {
                    "message": "copy and pickle skip `__init__`",
                    "filename": None,
                    "cell": None,
                    "location": None,
                },
                {
                    "message": '__getattr__("__setstate__")',
                    "filename": "src/wrapper.py",
                    "cell": None,
                    "location": {"row": 13, "column": 24},
                },
            ],
            "advice": "begin with a guard",
            "fix": {"applicability": "safe", "message": "add a guard"},
        }
    ]


def test_sarif(recursion):
    run = valid_sarif(show("sarif", recursion))
    [rule], [result] = run["tool"]["driver"]["rules"], run["results"]
    assert (rule["id"], rule["name"], result["ruleId"]) == ("LW101", "getattr-recursion", "LW101")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/wrapper.py"},
        "region": {"startLine": 13, "startColumn": 24, "endLine": 13, "endColumn": 36},
    }
    flow = result["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [step["location"]["message"]["text"] for step in flow] == [
        step.message for step in recursion.steps
    ]


def test_sarif_escapes_uris_links_and_placeholders():
    odd = finding(os.path.abspath("a b#:é\udcff.py"), message="{0} [a](b)")
    results = valid_sarif(show("sarif", odd, finding("/else where/a.py")))["results"]
    uris = [
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results
    ]
    assert uris == ["a%20b%23%3A%C3%A9%FF.py", "file:///else%20where/a.py"]
    assert results[0]["message"]["text"] == r"{{0}} \[a\](b)"


def test_github(monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", "/project")
    assert show("github", finding("/project/a,b:c%.py", 3, advice="guard it")) == (
        "::error title=lintwrap (LW101),file=a%2Cb%3Ac%25.py,line=3,endLine=3,col=1,endColumn=2"
        "::/project/a,b:c%25.py:3:1: LW101 it recurses%0A= fix: guard it\n"
    )


def test_gitlab_fingerprints_are_unique_and_outlive_moves(monkeypatch):
    def issues(root, *rows):
        monkeypatch.setenv("CI_PROJECT_DIR", root)
        return json.loads(
            show("gitlab", *(finding(f"{root}/src/a.py", row, message=str(row)) for row in rows))
        )

    before, after = issues("/builds/1", 1, 2), issues("/builds/2", 11, 12)
    assert before[1]["location"] == {"path": "src/a.py", "lines": {"begin": 2, "end": 2}}
    assert (
        before[0]["fingerprint"]
        == after[0]["fingerprint"]
        != before[1]["fingerprint"]
        == after[1]["fingerprint"]
    )


@pytest.mark.parametrize("format", ["sarif", "github", "gitlab"])
def test_code_hosts_get_the_cell_in_the_message(format):
    text = show(format, finding(span=Span("/a.ipynb", 77, 1, 77, 2, cell=4)))
    assert re.search(r"cell 4(, line |:)77", text)
    assert len(re.findall(r"\b77\b", text)) == 1


def test_junit(recursion):
    root = ElementTree.fromstring(
        show("junit", recursion, finding("/é.py", 1), finding("/é.py", 2))
    )
    assert (root.get("tests"), root.get("failures")) == ("3", "3")
    assert [(suite.get("name"), len(suite)) for suite in root] == [
        ("src/wrapper.py", 1),
        ("/é.py", 2),
    ]
    assert root.find(".//failure").text == show("full", recursion).rstrip()
    clean = ElementTree.fromstring(show("junit"))
    assert (clean.get("tests"), clean.get("failures"), clean.find(".//failure")) == ("1", "0", None)


@pytest.mark.parametrize("format", FORMATS)
def test_text_from_a_checked_file_stays_text(format):
    path = os.path.abspath(f"::warning::{HOSTILE.replace(chr(0), '')}.py")
    steps = (Step(HOSTILE, Span(f"{path}i", 1, 1, 1, 2)), Step(HOSTILE, hop=True))
    text = show(
        format, finding(path, message=HOSTILE, steps=steps, excerpt=(HOSTILE,), symbol=HOSTILE)
    )
    assert text.replace("\n", "").isprintable()
    assert "##[" not in text
    assert len(re.findall(r"(?m)^\s*::", text)) == (format == "github")
    if format == "junit":
        assert "<a b='&'>" in ElementTree.fromstring(text).find(".//failure").get("message")
    elif format in ("json", "sarif", "gitlab"):
        assert rb"\\xff" in json.dumps(json.loads(text), ensure_ascii=False).encode()


def test_statistics():
    findings = [finding(code="LW401", name="b")] * 10 + [finding(name="a")]
    assert statistics.render(findings, "full") == "10  LW401  b\n 1  LW101  a\n"
    assert json.loads(statistics.render(findings, "json"))[0] == {
        "code": "LW401",
        "name": "b",
        "count": 10,
    }


def test_summary():
    def summary(*findings, unsafe_fixes=False, **counts):
        result = Result()
        vars(result).update(counts, findings=findings)
        return list(summarize(result, unsafe_fixes))

    safe, unsafe = finding(fix=Fix("", True, ())), finding(fix=Fix("", False, ()))
    assert summary() == ["All checks passed!"]
    assert summary(safe) == ["1 finding.", "1 fixable with `--fix`.", "1 error, 0 warnings."]
    assert (
        summary(safe, unsafe)[1]
        == "1 fixable with `--fix`, and 1 more with `--fix --unsafe-fixes`."
    )
    assert summary(safe, unsafe, unsafe_fixes=True)[1] == "2 fixable with `--fix --unsafe-fixes`."
    assert summary(finding(), fixed=2, baselined=1, stale=4, strict_extra=5) == [
        "3 findings (2 fixed, 1 remaining).",
        "1 error, 0 warnings.",
        "The baseline hides 1 known finding.",
        "The baseline lists 4 stale findings: `--prune-baseline` drops what is gone.",
        "`--strict` would add 5 findings.",
    ]


@pytest.mark.parametrize(
    ("choice", "stream", "variables", "wanted"),
    [
        ("auto", Terminal, {}, True),
        ("auto", io.StringIO, {}, False),
        ("auto", Terminal, {"TERM": "dumb"}, False),
        ("auto", Terminal, {"NO_COLOR": "1", "FORCE_COLOR": "1"}, False),
        ("auto", Terminal, {"NO_COLOR": ""}, True),
        ("auto", io.StringIO, {"FORCE_COLOR": "1"}, True),
        ("always", io.StringIO, {"NO_COLOR": "1"}, True),
        ("never", Terminal, {"FORCE_COLOR": "1"}, False),
    ],
)
def test_when_colour_is_wanted(monkeypatch, choice, stream, variables, wanted):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert terminal.wants_color(choice, stream()) is wanted


def test_writing_to_an_ascii_stream():
    stream = io.TextIOWrapper(io.BytesIO(), "ascii")
    terminal.write(stream, "é界")
    assert stream.buffer.getvalue() == rb"\xe9\u754c"


@pytest.mark.parametrize(
    ("kind", "seconds", "drawn"),
    [(Terminal, 2, True), (Terminal, 0.9, False), (io.StringIO, 2, False)],
)
def test_progress_needs_a_terminal_and_a_second(monkeypatch, kind, seconds, drawn):
    stream = kind()
    monkeypatch.setattr(progress, "monotonic", lambda: 0)
    with progress.progress_bar(10, stream) as advance:
        monkeypatch.setattr(progress, "monotonic", lambda: seconds)
        advance(3)
    assert "3/10 files" in stream.getvalue() if drawn else stream.getvalue() == ""
