"""LW503: a value, its way into a checkpoint, and a load, which torch then judges."""

import pickle

import pytest

from .observing import error_of
from .writing import define, klass, lines, program

VALUES = (
    "1.5",
    "torch.ones(1)",
    "numpy.mean([1, 2])",
    "float(numpy.mean([1, 2]))",
    "numpy.zeros(2).sum() / 2",
    "numpy.zeros(2).tolist()",
    "numpy.inf",
    "torch.ones(1).numpy()",
    "argparse.Namespace()",
    "vars(argparse.Namespace())",
    "collections.OrderedDict()",
    "collections.defaultdict(list)",
    "torch.nn.Linear(1, 1)",
    "torch.nn.Linear(1, 1).state_dict()",
    "Settings()",
)
# How a method keeps the value, and how the field begins.
KEEPING = (
    ("self.kept = value", "None"),
    ("self.kept.append(value)", "[]"),
    ('self.kept["last"] = [value]', "{}"),
    ('self.kept["all"].append((1, value))', '{"all": []}'),
    ("self.other = value", "None"),
)
SAVING = (
    'torch.save({"kept": self.kept}, file)',
    "torch.save(dict(epoch=1, kept=self.kept), file)",
    lines("state = {}", 'state["kept"] = self.kept', "torch.save(state, f=file)"),
    "torch.save(self.state(), file)",
    "write(self.state(), file)",
)
OPTIONS = ("", ', map_location="cpu"', ", weights_only=True", ", weights_only=False")


def write(dice):
    pytest.importorskip("torch")
    keep, start = dice.pick(*KEEPING)
    return program(
        klass("Settings", []),
        define("write(state, file)", "torch.save(state, file)"),
        klass(
            "Run",
            [],
            define("__init__(self)", f"self.kept = {start}"),
            define("note(self, value)", keep),
            define("state(self)", 'return {"kept": self.kept}'),
            define("save(self, file)", dice.pick(*SAVING)),
        ),
        define("resume(file)", f'return torch.load(file{dice.pick(*OPTIONS)})["kept"]'),
        define(
            "main()",
            "run, file = Run(), io.BytesIO()",
            f"run.note({dice.pick(*VALUES)})",
            "run.save(file)",
            "resume(io.BytesIO(file.getvalue()))",
        ),
        modules=["argparse", "collections", "io", "numpy", "torch"],
    )


def judge(module):
    error = error_of(module.main)
    return {"LW503": bool(error)} if isinstance(error, pickle.UnpicklingError | None) else {}
