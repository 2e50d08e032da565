import os

import pytest
from driving import HARMLESS_MIXIN, STATE, STRICT, USES_MIXIN, places
from samples import MIXIN, WRAPPER

import lint_rules
from lint_rules import UsageError, check_paths, check_source


def codes(findings):
    return [finding.code for finding in findings]


def test_the_api_is_small():
    assert lint_rules.__all__ == [
        "Finding",
        "Span",
        "Step",
        "UsageError",
        "__version__",
        "check_paths",
        "check_source",
    ]


def test_check_paths_agrees_with_the_command_and_writes_nothing(lintwrap, write, tmp_path):
    write({"a.py": WRAPPER + STATE + STRICT, "lintwrap.toml": "strict = true"})
    found = [
        ("a.py", finding.span.row, finding.span.column, finding.code)
        for finding in check_paths([tmp_path])
    ]
    assert sorted(os.listdir(tmp_path)) == ["a.py", "lintwrap.toml"]
    assert len(found) == 3
    assert found == places(lintwrap("check").stdout)


def test_options_are_those_of_the_command(write, tmp_path):
    write(
        {
            "a.py": WRAPPER + STATE + STRICT,
            "lintwrap.toml": "ignore = ['LW1']",
            "other.toml": "select = ['LW1']",
        }
    )
    assert codes(check_paths(str(tmp_path))) == ["LW401"]
    assert codes(check_paths(tmp_path, select=["LW1"], strict=True)) == ["LW101", "LW902"]
    assert codes(check_paths(tmp_path, isolated=True, ignore="LW401", extend_select=["LW902"])) == [
        "LW101",
        "LW902",
    ]
    assert codes(check_paths(tmp_path, config=tmp_path / "other.toml")) == ["LW101"]


def test_check_source_takes_text_or_bytes_and_sees_each_edit(write, tmp_path):
    assert (
        codes(check_source(WRAPPER))
        == codes(check_source(WRAPPER.encode("utf-8-sig")))
        == ["LW101"]
    )
    write({"mixins.py": MIXIN})
    assert codes(check_source(USES_MIXIN, tmp_path / "new.py")) == ["LW301"]
    write({"mixins.py": HARMLESS_MIXIN})
    assert check_source(USES_MIXIN, tmp_path / "new.py") == []


def test_errors(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="No such file"):
        check_paths(tmp_path / "gone.py")
    with pytest.raises(UsageError, match="LW777"):
        check_source("", select=["LW777"])
    monkeypatch.setattr("lint_rules.workspace.checker.check_source", None)
    with pytest.raises(RuntimeError, match=r"a\.py: internal error"):
        check_source(WRAPPER, tmp_path / "a.py")


def test_python_and_exclude(write, tmp_path, monkeypatch):
    write({"env/lib/python3.12/site-packages/mixins.py": MIXIN, "a.py": USES_MIXIN, "b.py": STATE})
    monkeypatch.chdir(tmp_path)
    found = lint_rules.check_paths(".", python=tmp_path / "env", exclude=["b.py", "env"])
    assert [each.code for each in found] == ["LW301"]
    assert [each.code for each in lint_rules.check_source(USES_MIXIN, python="env")] == ["LW301"]
    write({"bad/lintwrap.toml": "stirct = true", "bad/c.py": ""})
    with pytest.raises(lint_rules.UsageError, match="stirct"):
        lint_rules.check_paths(".")


def test_the_package_has_the_name_of_the_command_too(tool, write):
    import lintwrap

    assert lintwrap.__all__ == lint_rules.__all__
    assert all(getattr(lintwrap, name) is getattr(lint_rules, name) for name in lintwrap.__all__)
    mark = "open('mark', 'w')"
    folder = write({"a.py": STATE, "lint_rules.py": mark, "argparse.py": mark})
    assert places(tool("python", "-m", "lintwrap", "check").stdout) == [("a.py", 4, 13, "LW401")]
    assert not (folder / "mark").exists()
