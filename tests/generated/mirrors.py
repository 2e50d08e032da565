"""LW109: a mapping with attribute access, which may keep a value in two places."""

from .writing import block, define, klass, lines, program

AS_ATTRIBUTE = (
    "super().__setattr__(name, value)",
    "object.__setattr__(self, name, value)",
    "self.__dict__[name] = value",
)


def write(dice):
    as_item = "super().__setitem__(name, value)"
    stores = [dice.pick(*AS_ATTRIBUTE, ""), dice.pick(as_item, "self[name] = value")]
    storing = lines(*dice.pick(stores, stores[::-1]))
    if dice.pick(True, False):
        storing = lines(block('if name.startswith("_")', AS_ATTRIBUTE[0], "return"), storing)
    keeping_up = dice.pick(*AS_ATTRIBUTE, "self.__dict__.pop(name, None)", "pass", "pass")
    return program(
        klass(
            "Subject",
            [dice.pick("dict", "collections.OrderedDict")],
            define("__setattr__(self, name, value)", storing),
            dice.pick("", define("__setitem__(self, name, value)", as_item, keeping_up)),
            define(
                "__getattr__(self, name)",
                block("if name in self", "return self[name]"),
                "raise AttributeError(name)",
            ),
        ),
        modules=["collections"],
    )


def judge(module):
    subject = module.Subject()
    subject.rate = 1
    subject["rate"] = 2
    return {"LW109": subject.rate != 2}
