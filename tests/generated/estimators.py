"""LW502: constructors that keep a parameter in many ways, which `sklearn.clone` then judges."""

import pytest

from .observing import error_of
from .writing import define, klass, lines, program

# What is stored for the parameter, and an argument that shows whether it survives.
STORED = (
    ("value", "[1]"),
    ("list(value)", "[1]"),
    ("tuple(value)", "[1]"),
    ("dict(value)", "{1: 2}"),
    ("value or []", "None"),
    ("value or ()", "None"),
    ("[] if value is None else value", "None"),
    ("copy.deepcopy(value)", "[1]"),
    ("value.copy() if value else None", "[1]"),
    ("value.upper()", '"ab"'),
    ("float(value)", "1"),
    ("value * 2", "1.5"),
    ("[item for item in value]", "[1]"),
    ("[value] if isinstance(value, str) else value", '"ab"'),
    ("[value] if isinstance(value, str) else list(value)", '"ab"'),
)


def write(dice):
    pytest.importorskip("sklearn")
    stored, argument = dice.pick(*STORED)
    field = dice.rarely("_value", "value_", one_in=5) or "value"
    header, store = "__init__(self, value, rounds=1)", f"self.{field} = {stored}"
    body = dice.pick(
        define(header, store, "self.rounds = rounds"),
        define(header, f"value = {stored}", f"self.{field}, self.rounds = value, rounds"),
        lines(
            define(header, "self.rounds = rounds", "self.keep(value)"),
            define("keep(self, value)", store),
        ),
    )
    getter = dice.rarely(lines("@property", define("value(self)", f"return self.{field}")))
    own_way = dice.rarely(define("__sklearn_clone__(self)", "return self"), one_in=8)
    members = body, getter if field != "value" else "", own_way
    passing = define("__init__(self, value)", dice.pick(*_PASSING))
    return program(
        "from sklearn.base import BaseEstimator, clone",
        dice.pick(
            klass("Subject", ["BaseEstimator"], *members),
            lines(klass("Base", ["BaseEstimator"], *members), klass("Subject", ["Base"])),
            lines(klass("Base", ["BaseEstimator"], *members), klass("Subject", ["Base"], passing)),
        ),
        define("build()", f"return Subject({argument})"),
        modules=["copy"],
    )


_PASSING = ("super().__init__(value)", "Base.__init__(self, rounds=2, value=value)")


def judge(module):
    return {"LW502": bool(error_of(module.clone, module.build()))}
