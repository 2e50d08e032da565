"""The hook under the real pre-commit, which installs it where there is no framework."""

import os
import shutil
from pathlib import Path
from subprocess import CalledProcessError

import pytest
from driving import USES_MIXIN, git, places
from samples import JOB, LOCKED_JOB, MIXIN, SENDS, WAYS_TO_A_JOB, WRAPPER, notebook

CHECKOUT = Path(__file__).parent.parent
FLAX_MIXIN = """\
import flax.linen as nn

class NormMixin:
    def setup(self):
        self.norm = nn.LayerNorm()
"""
FLAX_MODULE = """\
import flax.linen as nn
from app.norm import NormMixin

class Block(nn.Module, NormMixin):
    def __call__(self, x):
        return self.norm(x)
"""
DJANGO_VIEW = """\
from django.contrib.auth.mixins import LoginRequiredMixin
from django.views import View

class Account(View, LoginRequiredMixin):
    pass
"""


@pytest.fixture(scope="module")
def hook(tmp_path_factory):
    """A repository with the present work tree, its revision, and a home for pre-commit."""
    repository = tmp_path_factory.mktemp("hook")
    for package in "lint_rules", "lintwrap":
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / package, repository / package, ignore=ignore)
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, repository)
    git(repository, "init")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "Copy the work tree")
    return (
        repository,
        git(repository, "rev-parse", "HEAD").strip(),
        tmp_path_factory.mktemp("pre-commit"),
    )


@pytest.fixture
def commit(hook, tool, write, tmp_path):
    """Stages files and runs the hook on them."""
    repository, revision, home = hook
    git(tmp_path, "init")

    def run(staged, args=()):
        hooks = f"hooks:\n  - id: lintwrap\n    args: {list(args)}"
        config = f"repos:\n- repo: {repository}\n  rev: '{revision}'\n  {hooks}"
        write(staged | {".pre-commit-config.yaml": config})
        git(tmp_path, "add", ".")
        return tool("pre-commit", "run", "--color=never", env={"PRE_COMMIT_HOME": str(home)})

    return run


def found(run):
    assert run.returncode == 1, run.stdout + run.stderr
    return [(file, code) for file, _, _, code in places(run.stdout)]


def test_mixin_bugs_are_found_in_a_commit_that_touches_only_the_subclass(commit, tmp_path):
    first = commit({"src/app/__init__.py": "", "src/app/norm.py": FLAX_MIXIN})
    assert first.returncode == 0, first.stdout
    git(tmp_path, "commit", "-m", "Add a mixin")
    run = commit({"tests/block.py": FLAX_MODULE, "src/app/views.py": DJANGO_VIEW})
    assert found(run) == [("src/app/views.py", "LW301"), ("tests/block.py", "LW301")]
    assert ".lintwrap_cache" not in git(tmp_path, "status", "--short")


def test_git_refuses_a_commit_that_adds_a_lock_to_a_class_which_other_files_send(
    commit, tool, write, tmp_path, hook, monkeypatch
):
    senders = {}
    for name in "re-export", "subclass", "helper":
        package = name.replace("-", "_")
        for path, text in {"app/__init__.py": "", **WAYS_TO_A_JOB[name]}.items():
            text = text.replace("from .model", "from model").replace("from app", f"from {package}")
            senders[path.replace("app", package)] = text
    direct = SENDS.format("from model import Job", "Job()")
    others = {"vendor/run.py": direct, "broken.py": direct, "known.py": direct + WRAPPER}
    settings = 'extend-exclude = ["vendor"]\nbaseline = "known.json"'
    write(others | {"lintwrap.toml": settings, "model.py": LOCKED_JOB})
    tool("lintwrap", "check", "--update-baseline", "known.py")
    assert commit(senders | {"model.py": JOB}).returncode == 0
    write({"broken.py": direct.replace("def run():", "def run(:"), "more.py": direct + WRAPPER})
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Send jobs")

    monkeypatch.setenv("PRE_COMMIT_HOME", str(hook[2]))
    assert tool("pre-commit", "install").returncode == 0
    write({"model.py": LOCKED_JOB})
    for is_cold in False, True:
        if is_cold:
            shutil.rmtree(tmp_path / ".lintwrap_cache")
        with pytest.raises(CalledProcessError) as refusal:
            git(tmp_path, "commit", "-am", "Add a lock")
        blamed = {(file, code) for file, _, _, code in places(refusal.value.stderr)}
        names = "more.py", "re_export/run.py", "subclass/run.py", "helper/run.py"
        assert blamed == {(name, "LW601") for name in names}
    assert len(found(commit({}, args=["--no-cache", "--fix"]))) == 4
    assert (tmp_path / "more.py").read_text() == direct + WRAPPER


def test_the_projects_environment_is_read_and_not_the_hooks(commit):
    installed = {".venv/lib/python3.12/site-packages/mixins.py": MIXIN, ".venv/.gitignore": "*"}
    assert found(commit(installed | {"a.py": USES_MIXIN})) == [("a.py", "LW301")]


def test_odd_names_are_checked_and_excluded_files_are_not(commit, write, tmp_path):
    write(
        {
            "script": "#!/usr/bin/env python\n" + WRAPPER,
            "lintwrap.toml": "extend-exclude = ['vendor']",
        }
    )
    (tmp_path / "script").chmod(0o755)
    run = commit({"-dash.py": WRAPPER, "vendor/a.py": WRAPPER, "study.ipynb": notebook(WRAPPER)})
    assert found(run)[:2] == [("-dash.py", "LW101"), ("script", "LW101")]
    assert "study.ipynb" in run.stdout
    assert "vendor" not in run.stdout


def test_fix_in_args(commit, tmp_path):
    run = commit({"-a.py": WRAPPER}, args=["--fix"])
    assert "files were modified by this hook" in run.stdout
    assert "raise AttributeError(name)" in (tmp_path / "-a.py").read_text()
    assert commit({}, args=["--fix"]).returncode == 0


def test_the_environment_that_was_active_is_read(commit, write, tmp_path, monkeypatch):
    write({"env/lib/python3.12/site-packages/mixins.py": MIXIN, "env/.gitignore": "*"})
    write({"env/pyvenv.cfg": ""})
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "env"))
    monkeypatch.setenv("PATH", str(tmp_path / "env" / "bin"), prepend=os.pathsep)
    assert found(commit({"a.py": USES_MIXIN})) == [("a.py", "LW301")]
