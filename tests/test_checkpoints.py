"""LW503 pairs a load with a save anywhere in the project, and minds what the project requires."""

import pytest
from driving import codes
from samples import notebook

from lint_rules.semantic.requirements import keeps_below

SAVE = """\
import numpy, torch
def save(scores, path):
    torch.save({"best_score": %s}, path)
"""
REFUSED, PLAIN = SAVE % "numpy.mean(scores)", SAVE % "max(scores)"
LOAD = """\
import torch
def best(path):
    return torch.load(path)["best_score"]
"""


def test_the_cache_follows_a_save_that_the_load_never_imports(lintwrap, write, monkeypatch):
    monkeypatch.setattr("lint_rules.workspace.cache._FINE_TICK", 0)
    root = write({"pyproject.toml": "", "serve.py": LOAD})

    def found():
        first, again = (lintwrap("check", "serve.py") for _ in range(2))
        assert first.stdout == again.stdout
        return codes(first)

    assert found() == []
    write({"jobs/train.py": REFUSED})
    assert found() == ["LW503"]
    write({"requirements.txt": "torch==2.5.1\n"})
    assert found() == []
    write({"requirements.txt": "torch>=2.5.1\n"})
    assert found() == ["LW503"]
    write({"jobs/train.py": PLAIN})
    assert found() == []
    write({"jobs/train.py": REFUSED})
    (root / "jobs").rename(root / "tests")
    assert found() == []


@pytest.mark.parametrize(
    "other",
    [
        'import os\nos.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"\n',
        "import functools, torch\ntorch.load = functools.partial(torch.load, weights_only=False)\n",
    ],
)
def test_another_default_excuses_only_a_load_that_takes_the_default(lintwrap, write, other):
    strict = LOAD.replace("(path)[", "(path, weights_only=True)[")
    write({"pyproject.toml": "", "a.py": REFUSED, "b.py": other, "c.py": LOAD, "d.py": strict})
    assert (codes(lintwrap("check", "c.py")), codes(lintwrap("check", "d.py"))) == ([], ["LW503"])


def test_a_comment_silences_a_load_whose_save_is_elsewhere(lintwrap, write):
    write({"pyproject.toml": "", "a.py": REFUSED, "b.py": f"{LOAD[:-1]}  # noqa: LW503\n"})
    assert codes(lintwrap("check", "--extend-select=LW002")) == []


def test_a_notebook_is_paired_with_itself_alone(lintwrap, write):
    write({"a.ipynb": notebook(LOAD), "b.ipynb": notebook(REFUSED + LOAD)})
    assert (codes(lintwrap("check", "a.ipynb")), codes(lintwrap("check", "b.ipynb"))) == (
        [],
        ["LW503"],
    )


@pytest.mark.parametrize(
    "text",
    [
        "torch==2.5.1+cu121",
        "torch==2.1.*",
        "torch~=2.4.0",
        'dependencies = ["torch >=2.0, <2.6", "torchvision>=0.9"]',
        'torch = "^1.13"',
        'torch = "2.1.0"',
        "  - torch=1.12",
        "torch<=2.5.1  # torch>=2.6 breaks",
        "torch<2",
    ],
)
def test_a_requirement_keeps_torch_old(text):
    assert keeps_below([text], "torch", (2, 6))


@pytest.mark.parametrize(
    "text",
    [
        "torch",
        "torch>=2.1,!=2.3.*",
        "torch~=2.4",
        "torch==2.*",
        "torch==2.6.0",
        "torch<2.6.1",
        "torch<3",
        'torch = "^2.1"',
        "pytorch-lightning==1.9\ntorchvision==0.1",
        '"torch>=2.1"\n"torch<2.3"',
    ],
)
def test_a_requirement_allows_a_new_torch(text):
    assert not keeps_below([text], "torch", (2, 6))
