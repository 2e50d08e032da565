"""LW416: how a `__deepcopy__` gets to copy its part, and what becomes of the memo on the way."""

import copy

from .writing import block, define, klass, lines, program

GIVEN = ("", "", ", memo", ", memo=memo", ", {}", ", None")
COPIES = (
    "new.parts = copy.deepcopy(self.parts{})",
    "new.parts = [copy.deepcopy(part{}) for part in self.parts]",
    "new.__dict__ = copy.deepcopy(self.__dict__{})",
    "parts = self.parts\nnew.parts = copy.deepcopy(parts{})",
    block("for name, value in vars(self).items()", "setattr(new, name, copy.deepcopy(value{}))"),
)
SHALLOW = "new.parts = list(self.parts)"


def write(dice):
    deep = dice.pick(*COPIES).format(dice.pick(*GIVEN))
    choice = dice.pick(deep, lines(block("if deep", deep), block("else", SHALLOW)))
    made = "new = type(self)([])"
    arguments = dice.pick("", "deep=True", "deep=False", "True, memo", "memo=memo")
    helper = lines(made, choice, "return new")
    method = define("clone(self, deep=True, memo=None)", helper)
    function, members, body = dice.pick(
        ("", "", lines(made, deep, "return new")),
        ("", "", lines("memo = {}", made, deep, "return new")),
        ("", method, f"return self.clone({arguments})"),
        (method, "", f"return clone(self, {arguments})"),
    )
    init, hook = (
        define("__init__(self, parts)", "self.parts = parts"),
        define("__deepcopy__(self, memo)", body),
    )
    classes = dice.pick(
        klass("Subject", [], init, members, hook),
        lines(klass("Base", [], members), klass("Subject", ["Base"], init, hook)),
    )
    return program(function, classes, modules=["copy"])


def judge(module):
    shared = []
    first, second = copy.deepcopy([module.Subject([shared]), module.Subject([shared])])
    return {"LW416": first.parts[0] is not second.parts[0]}
