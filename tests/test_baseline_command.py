import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from driving import HEALTHY, USES_MIXIN
from samples import MIXIN, WRAPPER, notebook

FILLER = "".join(f"def helper_{n}():\n    return {n}\n\n\n" for n in range(100))
NO_COLON = FILLER + WRAPPER.replace("Wrapper:", "Wrapper")


@pytest.fixture
def check(lintwrap):
    return lambda *arguments: lintwrap(
        "check", "--baseline", "known.json", "--output-format", "concise", *arguments
    )


@pytest.fixture(autouse=True)
def baseline(write, check):
    root = write({"a.py": WRAPPER, "pkg/b.py": WRAPPER, "c.ipynb": notebook(WRAPPER)})
    assert check("--update-baseline").returncode == 0
    return root / "known.json"


def files(baseline):
    return [entry["file"] for entry in json.loads(baseline.read_text())["findings"]]


def test_entries_outlive_moves_and_reformatting(write, check):
    reformatted = "import os\n\n" + WRAPPER.replace(
        "(self.wrapped, ", "(\nself.wrapped,\n"
    ).replace("    ", "\t")
    write({"a.py": reformatted, "c.ipynb": notebook("x = 1", reformatted)})
    result = check()
    assert (result.returncode, result.stdout) == (0, "")
    assert "hides 3 known findings" in result.stderr


def test_a_new_bug_in_the_same_file_is_reported(write, check):
    write({"a.py": WRAPPER.replace("Wrapper", "Newer") + WRAPPER})
    [line] = check().stdout.splitlines()
    assert line.startswith("a.py:6:24: LW101")


def test_stale_entries_are_counted_and_then_dropped(write, check, baseline):
    write({"a.py": ""})
    (baseline.parent / "c.ipynb").unlink()
    result = check()
    assert result.returncode == 0
    assert "2 stale findings" in result.stderr
    check("--update-baseline")
    assert files(baseline) == ["pkg/b.py"]


def test_updating_from_some_files_or_codes_keeps_the_rest(write, check, baseline):
    write({"a.py": "", "pkg/b.py": ""})
    check("--update-baseline", "--select", "LW401")
    assert files(baseline) == ["a.py", "c.ipynb", "pkg/b.py"]
    check("--update-baseline", "a.py")
    assert files(baseline) == ["c.ipynb", "pkg/b.py"]


def test_the_working_folder_does_not_matter(write, lintwrap):
    write({"pyproject.toml": '[tool.lintwrap]\nbaseline = "known.json"\n'})
    result = lintwrap("check", cwd="pkg")
    assert result.returncode == 0
    assert "hides 1 known finding" in result.stderr and "stale" not in result.stderr


@pytest.mark.parametrize("content", ['{"version": 1, "findi', '{"version": 3, "findings": []}'])
def test_a_baseline_that_cannot_be_used_is_never_overwritten(check, baseline, content):
    baseline.write_text(content)
    for result in check(), check("--update-baseline"):
        assert result.returncode == 2
        assert "known.json" in result.stderr
    assert baseline.read_text() == content


@pytest.mark.parametrize(
    ("broken", "flags"),
    [
        ({"a.py": NO_COLON}, ["--ignore", "LW001"]),
        ({"a.py": "class Wrapper\n    pass\n"}, []),
        ({"a.py": WRAPPER.replace("name):", "name:")}, ["--ignore", "LW001"]),
        ({"a.py": "# lintwrap: ignore-file[LW001]\n" + WRAPPER.replace("name):", "name:")}, []),
        ({"a.py": WRAPPER.encode("utf-16")}, ["--ignore", "LW001"]),
        ({"c.ipynb": notebook(NO_COLON)}, ["--ignore", "LW001"]),
        ({"c.ipynb": "{"}, ["--ignore", "LW001"]),
    ],
)
def test_a_file_that_does_not_parse_keeps_its_entries(write, check, baseline, broken, flags):
    before, [name] = baseline.read_bytes(), broken
    write(broken)
    for result in check(*flags), check("--update-baseline", *flags):
        assert f"warning: {name} was not fully checked" in result.stderr
        assert "stale" not in result.stderr
    assert baseline.read_bytes() == before


def test_a_mixin_that_does_not_parse_keeps_the_entries_of_its_users(write, check, baseline):
    write({"mixins.py": MIXIN, "user.py": USES_MIXIN})
    check("--update-baseline")
    write({"mixins.py": FILLER + MIXIN.replace("class", "clas"), "a.py": HEALTHY})
    assert "mixins.py:401: invalid syntax" in check("--update-baseline", "--ignore=LW001").stderr
    assert files(baseline) == ["c.ipynb", "pkg/b.py", "user.py"]


def test_stdin_is_what_has_to_parse(lintwrap, baseline):
    update = "check", "--baseline=known.json", "--update-baseline", "--stdin-filename=a.py"
    lintwrap(*update, stdin=NO_COLON)
    assert "a.py" in files(baseline)
    lintwrap(*update, stdin=HEALTHY)
    assert "a.py" not in files(baseline)


def test_updates_side_by_side_all_count(write, check, baseline):
    new = [f"new_{n}.py" for n in range(8)]
    write(dict.fromkeys(new, WRAPPER) | {"a.py": HEALTHY})
    with ThreadPoolExecutor(9) as pool:
        results = list(pool.map(lambda name: check("--update-baseline", name), ["a.py", *new]))
    assert {result.returncode for result in results} == {0}
    assert files(baseline) == ["c.ipynb", *new, "pkg/b.py"]
    assert not list(baseline.parent.glob("*.lock"))
