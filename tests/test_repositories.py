"""Environments, workspaces, and settings that are spread over many folders."""

import os

import pytest
from driving import HARMLESS_MIXIN, STATE, STRICT, USES_MIXIN, codes, files
from samples import MIXIN, WRAPPER

from lint_rules import UsageError, check_paths
from lint_rules.workspace.settings.finder import SettingsFinder
from lint_rules.workspace.settings.options import Options

SITE = "lib/python3.12/site-packages"


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def found(*paths, **options):
    findings = check_paths(paths or ".", **options)
    return [f"{os.path.relpath(each.span.path)} {each.code}" for each in findings]


def project(name, *lines):
    return "\n".join([f"[project]\nname = '{name}'\nversion = '1'", *lines])


@pytest.mark.parametrize(
    ("flag", "setting", "variables", "expected"),
    [
        ("flag", "set", "VIRTUAL_ENV=active", "flag"),
        (None, "set", "VIRTUAL_ENV=active", "set"),
        (None, None, "VIRTUAL_ENV=active CONDA_PREFIX=conda", "active"),
        (None, None, "CONDA_PREFIX=conda", "conda"),
        (None, None, "CONDA_PREFIX=conda CONDA_DEFAULT_ENV=base", ".venv"),
        (None, None, "VIRTUAL_ENV=deleted", ".venv"),
        (None, None, "VIRTUAL_ENV=hook", ".venv"),
        (None, None, "VIRTUAL_ENV=hook CONDA_PREFIX=conda", "conda"),
        (None, None, "VIRTUAL_ENV=active PRE_COMMIT=1", "active"),
    ],
)
def test_the_order_of_environments(write, monkeypatch, flag, setting, variables, expected):
    names = "flag", "set", "active", "conda", "hook", ".venv"
    root = write({f"{name}/{SITE}/x.py": "" for name in names} | {"hook/.install_state_v2": ""})
    write({"lintwrap.toml": f"python = '{setting}'" if setting else ""})
    for variable in variables.split():
        monkeypatch.setenv(*variable.split("="))
    environment = SettingsFinder(Options(python=flag)).for_folder(str(root)).environment
    assert environment.site_packages == (str(root / expected / SITE),)


def test_a_python_that_is_not_there_is_refused(lintwrap, write):
    write({"a.py": WRAPPER})
    run = lintwrap("check", "--python", "nowhere")
    assert (run.returncode, run.stdout) == (2, "")
    assert "--python: nowhere does not exist" in run.stderr


def test_a_conda_environment_in_the_tree_is_neither_checked_nor_fixed(lintwrap, write):
    root = write({"env/conda-meta/history": "", "env/lib/python3.12/a.py": STATE, "b.py": STATE})
    assert "1 fixed, 0 remaining" in lintwrap("check", "--fix").stderr
    assert (root / "env/lib/python3.12/a.py").read_text() == STATE


@pytest.mark.parametrize("settings", ["", "[tool.lintwrap]\n"])
def test_a_workspace_that_uv_made(tool, write, tmp_path, settings):
    def uv(*arguments):
        offline = {"UV_OFFLINE": "1", "UV_NO_CACHE": "1", "UV_PYTHON_DOWNLOADS": "never"}
        run = tool("uv", *arguments, env=offline)
        assert run.returncode == 0, run.stderr

    uv("init", "--bare", "--name", "top")
    uv("init", "--lib", "packages/mixins")
    uv("init", "--lib", "packages/app")
    write({"pyproject.toml": (tmp_path / "pyproject.toml").read_text() + settings})
    write({"packages/mixins/src/mixins/__init__.py": MIXIN})
    write({"packages/app/src/app/a.py": USES_MIXIN, "top.py": USES_MIXIN})
    assert found() == ["packages/app/src/app/a.py LW301", "top.py LW301"]


def test_a_folder_that_the_workspace_excludes_is_no_member(write):
    workspace = "[tool.uv.workspace]\nmembers = ['libs/*']\nexclude = ['libs/old']"
    write({"pyproject.toml": workspace, "a.py": USES_MIXIN})
    write({"libs/old/pyproject.toml": project("old"), "libs/old/mixins.py": MIXIN})
    assert found() == []


@pytest.mark.parametrize("top", ["lintwrap.toml", ".git/HEAD"])
@pytest.mark.parametrize(
    ("lines", "is_found"),
    [
        ("dependencies = ['Acme_Base[x] >= 1']", True),
        ("[dependency-groups]\ntest = ['acme-base', {include-group = 'other'}]", True),
        ("dependencies = ['middle']", True),
        ("[tool.uv.sources]\nother = {path = '../base'}", True),
        ("[tool.poetry.dependencies]\nother = {path = '../base'}", True),
        ("dependencies = ['other @ file:///${PROJECT_ROOT}/../base']", True),
        ("dependencies = ['other @ {root:uri}/../base']", True),
        ("dependencies = ['acme']", False),
        ("dependencies = 5", False),
        ("dependencies = ['acme-base'", False),
    ],
)
def test_siblings_that_a_project_depends_on(write, top, lines, is_found):
    write({"app/pyproject.toml": project("app", lines), "app/src/a.py": USES_MIXIN, top: ""})
    write({"base/pyproject.toml": project("acme.base"), "base/src/mixins.py": MIXIN})
    write({"middle/pyproject.toml": project("middle", "dependencies = ['acme-base', 'app']")})
    write({"another/pyproject.toml": project("another"), "another/mixins.py": HARMLESS_MIXIN})
    assert found() == ["app/src/a.py LW301"] * is_found


@pytest.mark.parametrize(
    "layout",
    [
        "[tool.uv.build-backend]\nmodule-root = 'lib'",
        "[tool.setuptools]\npackage-dir = {'' = 'lib'}",
        "[tool.hatch.build.targets.wheel]\npackages = ['lib/mixins']",
        "[tool.poetry]\npackages = [{include = 'mixins', from = 'lib'}]",
    ],
)
def test_a_sibling_may_say_where_its_code_is(write, layout):
    write({"app/pyproject.toml": project("app", "dependencies = ['base']"), "app/a.py": USES_MIXIN})
    write({"base/pyproject.toml": project("base", layout), "base/lib/mixins/__init__.py": MIXIN})
    assert found() == ["app/a.py LW301"]
    write({"app/.git/HEAD": ""})  # what is cloned beside a repository is chance
    assert found() == []


@pytest.mark.parametrize(
    ("base", "own", "expected"),
    [
        ("ignore = ['LW1']", "", "LW401"),
        ("ignore = ['LW1']", "ignore = ['LW4']", ""),
        ("ignore = ['LW1']", "select = ['LW1']", "LW101"),
        ("ignore = ['LW1']", "extend-select = ['LW1']", "LW101 LW401"),
        ("strict = true", "", "LW101 LW401 LW902"),
        ("strict = true", "strict = false", "LW101 LW401"),
        ("strict = true\nignore = ['LW9']", "", "LW101 LW401"),
        ("extend-exclude = ['b.py']", "extend-exclude = ['c.py']", ""),
        ("exclude = ['b.py']", "exclude = ['c.py']", "LW101"),
        ("per-file-ignores = {'../app/b*' = ['LW1']}", "", "LW401"),
        ("extend = '../top.toml'", "", "LW101"),
    ],
)
def test_extend(write, base, own, expected):
    write({"app/b.py": WRAPPER, "app/c.py": STATE, "app/d.py": STRICT})
    write({"top.toml": "ignore = ['LW4']", "lint/pyproject.toml": f"[tool.lintwrap]\n{base}"})
    write({"app/lintwrap.toml": f"extend = '../lint/pyproject.toml'\n{own}"})
    assert [each.split()[1] for each in found("app")] == expected.split()


def test_paths_start_from_the_file_that_they_stand_in(write):
    write({"base.toml": "src = ['lib']", "lib/mixins.py": MIXIN, "app/a.py": USES_MIXIN})
    write({"app/lintwrap.toml": "extend = '../base.toml'"})
    assert found("app") == ["app/a.py LW301"]


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("extend = 'gone.toml'", "base.toml: `extend`: gone.toml does not exist"),
        ("extend = '.'", "is not a file"),
        ("extend = 'lintwrap.toml'", "base.toml: `extend` leads back to lintwrap.toml"),
        ("stirct = true", "base.toml: unknown key `stirct`"),
        ("python = 'gone'", "base.toml: `python`: gone does not exist"),
    ],
)
def test_an_error_names_the_extended_file(write, base, message):
    write({"lintwrap.toml": "extend = 'base.toml'", "base.toml": base, "a.py": ""})
    with pytest.raises(UsageError, match=message):
        found()


def test_force_exclude_as_a_setting(lintwrap, write):
    write({"lintwrap.toml": "force-exclude = true\nexclude = ['gen']", "gen/a.py": WRAPPER})
    assert files(lintwrap("check", "gen/a.py")) == []
    assert files(lintwrap("check", "--stdin-filename=gen/a.py", stdin=WRAPPER)) == []
    assert files(lintwrap("check", "gen/a.py", "--no-force-exclude")) == ["gen/a.py"]


@pytest.mark.parametrize("bad", ["stirct = true", "python = 'gone'"])
@pytest.mark.parametrize("paths", ["", "bad good", "--force-exclude bad/a.py bad/b.py good/a.py"])
def test_bad_settings_leave_the_other_folders_in_the_report(lintwrap, write, bad, paths):
    write({"bad/lintwrap.toml": bad, "bad/a.py": STATE, "bad/b.py": STATE, "good/a.py": WRAPPER})
    run = lintwrap("check", "--output-format=concise", *paths.split())
    assert run.returncode == 2
    assert [line.split(":")[0] for line in run.stdout.splitlines()] == ["good/a.py"]
    assert run.stderr.count("error: bad/lintwrap.toml") == 1


def test_a_declared_base_that_nothing_derives_from_is_named(lintwrap, write):
    entries = "acme.Plugn", "acme.core.Job", "own.Base"
    settings = "".join(f'[frameworks."{name}"]\nhooks = ["run"]\n' for name in entries)
    write({"lintwrap.toml": settings.replace('Job"]', 'Job"]\naliases = ["acme.Job"]')})
    write({"own.py": "class Base: ...\nclass Middle(Base): ..."})
    write({"a.py": "import acme\nclass A(acme.Plugin): ...\nclass B(acme.Job): ..."})
    assert "frameworks" not in lintwrap("check").stderr
    run = lintwrap("check", "--verbose")
    assert codes(run) == []
    assert [line for line in run.stderr.splitlines() if line.startswith("frameworks")] == [
        "frameworks: no checked class derives from `acme.Plugn`; did you mean `acme.Plugin`?"
    ]
