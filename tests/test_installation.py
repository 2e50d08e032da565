"""What a user installs: a wheel, in an environment without the checkout or any framework."""

import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from driving import places

CHECKOUT = Path(__file__).parent.parent


def run_module(*arguments):
    run = subprocess.run(
        [sys.executable, "-m", *arguments], capture_output=True, text=True, timeout=600
    )
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """It is built from the source distribution, so that has to be whole too."""
    folder = tmp_path_factory.mktemp("wheel")
    run_module("build", "--outdir", folder, CHECKOUT)
    [built] = folder.glob("lintwrap-*.whl")
    return built


def test_the_wheel_holds_the_package_with_its_facts_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    sources = (
        path
        for pattern in ("*.py", "*.json", "py.typed")
        for package in ("lint_rules", "lintwrap")
        for path in (CHECKOUT / package).rglob(pattern)
    )
    assert shipped == {path.relative_to(CHECKOUT).as_posix() for path in sources}
    assert "lint_rules/models/classes/flax.json" in shipped


def test_the_installed_command_has_its_models_of_flax_and_of_pools(wheel, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    # A plain check needs none of the dependencies, so they are not waited for.
    python = environment / "bin" / "python"
    run_module("pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    for name in "flax_setup_mixin.py", "flax_setup_mixin_fixed.py":
        shutil.copy(CHECKOUT / "examples" / name, tmp_path)
    shutil.copytree(CHECKOUT / "examples" / "two_files", tmp_path, dirs_exist_ok=True)
    command = [environment / "bin" / "lintwrap", "check"]
    run = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True, timeout=300)
    assert run.returncode == 1, run.stderr
    assert [(file, code) for file, _, _, code in places(run.stdout)] == [
        ("flax_setup_mixin.py", "LW301"),
        ("jobs.py", "LW601"),
    ]
