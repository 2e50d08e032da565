import contextlib
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from samples import WRAPPER, valid_sarif

from lint_rules.output.formats import FORMATS


@pytest.fixture(autouse=True)
def project(write):
    return write({"src/wrapper.py": WRAPPER, "clean.py": ""})


@pytest.fixture
def report(lintwrap):
    def run(format, *arguments, **options):
        result = lintwrap("check", "--output-format", format, *arguments, **options)
        assert result.returncode == 1, result.stderr
        return result.stdout

    return run


@pytest.fixture
def on_terminal(project):
    """What the command sends to a terminal, were its progress bar due after `delay` seconds."""
    pty = pytest.importorskip("pty")

    def run(*arguments, delay, **variables):
        script = (
            "from lint_rules.frontends.cli import main as cli;"
            "from lint_rules.output.formats import progress;"
            f"progress.DELAY = {delay}; cli.main()"
        )
        environment = {
            name: value for name, value in os.environ.items() if not name.endswith("_COLOR")
        }
        environment |= {"TERM": "xterm", "COLUMNS": "80"} | variables
        screen, terminal = pty.openpty()
        command = [sys.executable, "-c", script, "check", "--no-cache", *arguments]
        with subprocess.Popen(
            command, cwd=project, env=environment, stdout=terminal, stderr=terminal
        ):
            os.close(terminal)
            output = b""
            with (
                open(screen, "rb", buffering=0) as file,
                contextlib.suppress(OSError),
            ):  # Linux ends it with EIO
                while chunk := file.read(4096):
                    output += chunk
        return output.decode()

    return run


def test_full_explains_and_the_summary_goes_to_stderr(lintwrap):
    result = lintwrap("check")
    lines = result.stdout.splitlines()
    assert lines[0].startswith("src/wrapper.py:6:24: LW101 ")
    carets = lines.index("6 |         return getattr(self.wrapped, name)") + 1
    assert lines[carets] == "  |                        ^^^^^^^^^^^^"
    assert any(line.endswith("RecursionError") and " -> " in line for line in lines)
    assert lines[-2].startswith("  = fix: ")
    assert result.stderr.splitlines()[:2] == ["1 finding.", "1 fixable with `--fix`."]


def test_json(report):
    [found] = json.loads(report("json"))
    assert (found["filename"], found["location"]) == ("src/wrapper.py", {"row": 6, "column": 24})
    assert found["fix"]["applicability"] == "safe"
    assert found["steps"]


def test_sarif(report):
    [result] = valid_sarif(report("sarif"))["results"]
    assert result["ruleId"] == "LW101"
    assert len(result["codeFlows"][0]["threadFlows"][0]["locations"]) > 1


def test_code_hosts_get_paths_from_the_root_of_the_repository(report, project):
    annotation = report("github", cwd="src", env={"GITHUB_WORKSPACE": str(project)})
    assert annotation.startswith(
        "::warning title=lintwrap (LW101),file=src/wrapper.py,line=6,endLine=6,col=24,"
    )
    [issue] = json.loads(report("gitlab", cwd="src", env={"CI_PROJECT_DIR": str(project)}))
    assert issue["location"] == {"path": "src/wrapper.py", "lines": {"begin": 6, "end": 6}}


def test_junit(report):
    [case] = ElementTree.fromstring(report("junit")).iter("testcase")
    assert (case.get("file"), case.get("line"), case[0].get("type")) == (
        "src/wrapper.py",
        "6",
        "LW101",
    )


def test_a_clean_run_is_still_a_document(lintwrap):
    def clean(format):
        return lintwrap("check", "clean.py", "--output-format", format).stdout

    assert (
        json.loads(clean("json"))
        == json.loads(clean("gitlab"))
        == valid_sarif(clean("sarif"))["results"]
        == []
    )
    assert ElementTree.fromstring(clean("junit")).get("failures") == "0"
    assert clean("full") == clean("concise") == clean("github") == ""


def test_statistics(report):
    assert report("full", "--statistics") == "1  LW101  getattr-recursion\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a file name")
@pytest.mark.parametrize("format", FORMATS)
def test_odd_names_and_text_on_an_ascii_terminal(report, write, format):
    write({"odd/é\x1b[31m\n<&>\udcff.py": WRAPPER.replace("name)\n", "name)  # 界\x1b[2J\n")})
    text = report(format, "odd", env={"PYTHONIOENCODING": "ascii"})
    assert "LW101" in text
    assert text.isascii() and text.replace("\n", "").isprintable()


def test_carets_on_an_ascii_terminal(report, write):
    write({"src/wrapper.py": WRAPPER.replace("return ", "界 = 1; return ")})
    lines = report("full", env={"PYTHONIOENCODING": "ascii"}).splitlines()
    row = next(row for row, line in enumerate(lines) if "^" in line)
    assert lines[row].index("^") == lines[row - 1].index("self.wrapped")


def test_colour(report, on_terminal):
    assert "\x1b[" not in report("full")
    assert "\x1b[" in report("full", env={"FORCE_COLOR": "1"})
    assert "\x1b[" in report("full", "--color", "always")
    assert "\x1b[" in on_terminal(delay=1e9)
    assert "\x1b[" not in on_terminal(delay=1e9, NO_COLOR="1")


def test_the_progress_bar_makes_way_for_the_findings(on_terminal):
    before, _, after = on_terminal(delay=0).partition("\x1b[?25h")  # the cursor is shown again
    assert "/2 files" in before
    assert "LW101" in after and "Checking" not in after


def test_a_short_or_quiet_run_has_no_progress_bar(on_terminal):
    assert "Checking" not in on_terminal(delay=1e9) + on_terminal("--quiet", delay=0)
