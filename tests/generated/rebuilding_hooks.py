"""LW415: hooks that make the copy through the constructor, with arguments of their own choosing."""

import copy

from .observing import round_trip
from .writing import define, klass, lines, program

FIELDS = "width", "height", "depth"


def write(dice):
    stores = (f"self.{name} = {name}" for name in FIELDS)
    init = define("__init__(self, width, height=1, depth=1)", *stores)
    hook = dice.pick(reduced, copied, restored)(dice, arguments(dice))
    return program(
        dice.pick(
            *[klass("Subject", [], init, hook.replace("OWN", "Subject"))] * 2,
            lines(
                klass("Base", [], init, hook.replace("OWN", "Base")),
                klass("Subject", ["Base"], "unit = 'm'"),
            ),
        ),
        modules=["copy"],
    )


def arguments(dice):
    return dice.pick(
        *[FIELDS] * 4,
        ("width", "height"),
        ("width",),
        ("width", "depth"),
        ("height", "width", "depth"),
        ("width", "depth", "height"),
    )


def maker(dice):
    return dice.pick("type(self)", "self.__class__", "OWN")


def reduced(dice, names):
    given = "".join(f"self.{name}, " for name in names)
    state = dice.rarely(", self.__dict__", ", dict(vars(self))", one_in=4)
    signature = dice.pick("__reduce__(self)", "__reduce_ex__(self, protocol)")
    return define(signature, f"return {maker(dice)}, ({given}){state}")


def copied(dice, names):
    spelling = dice.pick("self.{0}", "copy.copy(self.{0})", "{0}=self.{0}")
    return define(
        dice.pick("__copy__(self)", "__deepcopy__(self, memo)"),
        f"new = {maker(dice)}({', '.join(map(spelling.format, names))})",
        dice.rarely("new.__dict__.update(self.__dict__)", one_in=4),
        dice.pick(*["return new"] * 7, ""),
    )


def restored(dice, names):
    saved = "".join(f"self.{name}, " for name in names)
    restores = ["self.__init__(*state)", "self.__dict__.update(vars(type(self)(*state)))"]
    if len(names) == len(FIELDS):
        restores.append("self.width, self.height, self.depth = state")
    return lines(
        define("__getstate__(self)", f"return {saved}"),
        define("__setstate__(self, state)", dice.pick(*restores)),
    )


def judge(module):
    original = module.Subject(2, 3, 4)
    copies = [duplicate(original) for duplicate in (round_trip, copy.copy, copy.deepcopy)]
    is_alike = all(type(new) is type(original) and vars(new) == vars(original) for new in copies)
    return {"LW415": not is_alike}
