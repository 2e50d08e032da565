"""LW411: a class that is meant to be pickled, and the things that it holds."""

import pickle
import warnings

from .observing import error_of
from .writing import block, define, klass, lines, program

ON_PURPOSE = "cannot be saved"
# What comes first in the constructor, and the value.
VALUES = (
    ("", "[]"),
    ("", "lambda item: item"),
    ("", "scale"),
    ("", "self.describe"),
    ("", "functools.partial(scale, 2)"),
    ("", "functools.partial(lambda a, b: a, 2)"),
    ("", "operator.itemgetter(0)"),
    ("", "collections.defaultdict(list)"),
    ("", "collections.defaultdict(lambda: 0)"),
    (define("shift(item)", "return item + 1"), "shift"),
    (define("shift(item)", "return item + 1"), "shift(1)"),
    (klass("Local", []), "Local()"),
    ("", "threading.Lock()"),
    ("", "threading.RLock()"),
    ("", "threading.local()"),
    ("", "open(__file__)"),
    ("", "io.StringIO()"),
    ("", "(n for n in range(3))"),
    ("", "[n for n in range(3)]"),
    ("", "sorted([2, 1], key=lambda n: -n)"),
    ('table = {"a": 1}', "table.keys()"),
    ('table = {"a": 1}', "list(table.values())"),
    ("import json", "json"),
    ("import json", "json.dumps"),
    ("", "weakref.ref(scale)"),
    ("", "concurrent.futures.ThreadPoolExecutor()"),
)
MODULES = (
    *("collections", "concurrent.futures", "functools", "io"),
    *("operator", "pickle", "threading", "weakref"),
)


def write(dice):
    setup, value = dice.pick(*VALUES)
    holds = dice.pick(
        *[f"self.tool = {value}"] * 3,
        lines(f"made = {value}", "self.tool = made"),
        f"self.tool = [{value}]",
        f'self.tool = {{"main": {value}}}',
        lines("self.tool = []", f"self.tool.append({value})"),
        f"self.tool = ({value}) if fast else None",
        lines("self.tool = None", block("if fast", f"self.tool = {value}")),
        lines(f"self.tool = {value}", "self.tool = None"),
        lines(f"made = {value}", "self.tool = bool(made)"),
    )
    in_method = dice.one_in(4)
    members = lines(
        define(
            "__init__(self, fast=False)",
            "self.fast = fast",
            *(["self._prepare(fast)"] if in_method else [setup, holds]),
        ),
        in_method and define("_prepare(self, fast)", setup, holds),
        define("describe(self)", "return str(self.fast)") if "describe" in value else "",
    )
    start = "state = self.__dict__.copy()"
    hook = dice.pick(
        define("__getstate__(self)", "return dict(self.__dict__)"),
        "",
        "",
        define("__setstate__(self, state)", "self.__dict__.update(state)"),
        define("__getstate__(self)", start, 'state.pop("tool", None)', "return state"),
        define("__getstate__(self)", start, 'state["fast"] = False', "return state"),
        define("__getstate__(self)", 'return {**self.__dict__, "tool": None}'),
        define("__getstate__(self)", 'return {"fast": self.fast, "tool": self.tool}'),
        define("__reduce__(self)", "return type(self), (self.fast,)"),
        define("__reduce__(self)", "return type(self), (), self.__dict__"),
        define("__getstate__(self)", f'raise TypeError("{ON_PURPOSE}")'),
    )
    helper = define("scale(factor, item=1)", "return factor * item") if "scale" in value else ""
    method = caller = ""
    # Where only a sibling speaks for it, a generator does not count, nor a view on one branch.
    is_plain = " for " not in value and not ("keys" in value and " else " in holds)
    if not hook and is_plain and dice.one_in(3):
        sibling = define("__getstate__(self)", "return dict(self.__dict__)")
        return program(
            helper,
            klass("Base", []),
            klass("Sibling", ["Base"], sibling),
            klass("Subject", ["Base"], members),
            modules=MODULES,
        )
    if not hook and dice.pick(True, False):
        caller = dice.pick(
            define("save(fast)", "return pickle.dumps(Subject(fast))"),
            define("save(fast, file)", "subject = Subject(fast)", "pickle.dump(subject, file)"),
        )
    elif not hook:
        method = define("save(self, file)", "pickle.dump(self, file)")
    return program(
        helper,
        dice.pick(
            *[klass("Subject", [], members, hook, method)] * 2,
            lines(klass("Base", [], members), klass("Subject", ["Base"], hook, method)),
        ),
        caller,
        modules=MODULES,
    )


def judge(module):
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        subjects = [module.Subject(fast) for fast in (False, True)]
        errors = [str(error_of(pickle.dumps, subject) or "") for subject in subjects]
        for subject in subjects:  # a failure's traceback may keep it, and its file, alive
            vars(subject).clear()
    return {"LW411": any(error and ON_PURPOSE not in error for error in errors)}
