"""No limit on effort, and no mix of branches that cannot be, makes a finding up or hides one.

CPython judges each program: it has a finding if and only if it raises.
"""

import subprocess
import sys

import pytest

from lint_rules import check_source

HEAD = "import copy\nimport os\nimport pickle\nimport sys\nimport threading\n\n\n"


def fields(count):
    return "".join(f"        self.field_{number} = 0\n" for number in range(count))


def copied_field_by_field(count, left_out=""):
    return f"""\
class Settings:
    def __init__(self):
{fields(count)}
    def __deepcopy__(self, memo):
        new = Settings.__new__(Settings)
        for key, value in self.__dict__.items():
            if key != "{left_out}":
                setattr(new, key, copy.deepcopy(value, memo))
        return new

    def last(self):
        return self.field_{count - 1}


copy.deepcopy(Settings()).last()
"""


def restored_in_a_loop(count):
    return f"""\
class Row:
    NAMES = {tuple(f"field_{number}" for number in range(count))}

    def __init__(self):
{fields(count)}
    def __copy__(self):
        new, index = Row.__new__(Row), 0
        while index < len(self.NAMES):
            setattr(new, self.NAMES[index], getattr(self, self.NAMES[index]))
            index += 1
        return new

    def last(self):
        return self.field_{count - 1}


copy.copy(Row()).last()
"""


def reading_from(mapping):
    return f"""\
from collections import defaultdict


class Counts:
    def __init__(self, table):
        self.table = table

    def __getattr__(self, name):
        if name.startswith("_") or name == "table":
            raise AttributeError(name)
        return self.table[name]


hasattr(Counts({mapping}), "apples")
"""


def holding_a_lock(count, options=0):
    names = [f"option_{number}" for number in range(options)]
    tests = "".join(f"        if {name} is None:\n            self.{name} = 1\n" for name in names)
    return f"""\
class Client:
    def __init__(self, {"".join(f"{name}=None, " for name in names)}single=False):
{fields(count)}{tests}        if not single:
            self.lock = threading.Lock()

    def __getstate__(self):
        return {{key: value for key, value in self.__dict__.items() if key != "field_0"}}


pickle.dumps(Client())
"""


def asked_for_its_last_name(count):
    tests = "".join(f"        if name == 'n{n}':\n            return {n}\n" for n in range(count))
    return f"""\
class Shape:
    def __getattr__(self, name):
{tests}        if name == "width":
            return self.width
        raise AttributeError(name)


Shape().width
"""


def locked_if(made, dropped, values):
    return f"""\
class Loader:
    def __init__(self, x):
        self.x = x
        self.lock = threading.Lock() if {made} else None

    def __getstate__(self):
        state, x = dict(self.__dict__), self.x
        if {dropped}:
            state["lock"] = None
        return state


for each in {values}:
    pickle.dumps(Loader(each))
"""


SENT_IN_LAYERS = (
    f"from multiprocessing import Pool\n\nPool().apply(print, {'[' * 19}lambda: 1{']' * 19})\n"
)
COUNTS, MODES = "range(6)", "('r', 'w', 'wb', 'a')"
HEALTHY = {
    "61 fields": copied_field_by_field(61),
    "300 fields": copied_field_by_field(300),
    "more fields than the limit": copied_field_by_field(1100),
    "a counted loop": restored_in_a_loop(5),
    "a mapping with defaults": reading_from("defaultdict(int)"),
    "one bound": locked_if("x > 1", "x >= 2", COUNTS),
    "one bound, mirrored": locked_if("1 < x", "not x <= 1", COUNTS),
    "a wider bound": locked_if("x > 3", "x > 1", COUNTS),
    "a count and its truth": locked_if("x > 0", "x", COUNTS),
    "two values": locked_if("x == 'w'", "x != 'r'", MODES),
    "a value among several": locked_if("x == 'w'", "x in ['w', 'a']", MODES),
    "a length and its truth": locked_if("len(x) > 0", "x", "('', 'a')"),
    "one method": locked_if("x.startswith('w')", "x.startswith('w')", MODES),
    "two methods": locked_if("x.startswith('w')", "x.upper() != 'R'", MODES),
    "two types": locked_if("isinstance(x, bool)", "isinstance(x, int)", "(True, 1, '')"),
    "a remainder": locked_if("x % 2", "x % 2 == 1", COUNTS),
    "the platform": locked_if("sys.platform == 'linux'", "sys.platform != 'win32'", "[0]"),
    "a variable": locked_if("os.getenv('PATH')", "os.getenv('PATH')", "[0]"),
}
FAILING = {
    "the last of 200 fields": copied_field_by_field(200, "field_199"),
    "a lock after 200 fields": holding_a_lock(200),
    "a lock after 3 options": holding_a_lock(1, options=3),
    "a lock after 60 options": holding_a_lock(1, options=60),
    "the tenth name": asked_for_its_last_name(9),
    "the fortieth name": asked_for_its_last_name(39),
    "a plain mapping": reading_from("{}"),
    "a narrower bound": locked_if("x > 1", "x > 2", COUNTS),
    "a share": locked_if("0 < x < 1", "x >= 1", "[0.5]"),
    "another value": locked_if("x in ('w', 'a')", "x == 'w'", MODES),
}


@pytest.mark.parametrize("name", HEALTHY | FAILING)
def test_a_program_has_a_finding_if_it_fails(name):
    text = HEAD + (HEALTHY | FAILING)[name]
    run = subprocess.run([sys.executable, "-"], input=text, capture_output=True, text=True)
    assert bool(run.returncode) == bool(check_source(text, isolated=True)) == (name in FAILING)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (copied_field_by_field(1100), "a collection of more than 1,000 items"),
        (asked_for_its_last_name(200), "steps for its names"),
        (SENT_IN_LAYERS, "`Pool.apply`: what is sent is nested more than 16 deep"),
    ],
    ids=["items", "names", "nesting"],
)
def test_verbose_names_the_limit_that_was_reached(lintwrap, write, text, limit):
    write({"a.py": HEAD + text})
    assert limit in lintwrap("check", "--verbose").stderr


def test_the_names_that_prefixes_suggest_come_to_an_end(lintwrap, write):
    text = """\
class Table:
    def __getattr__(self, name):
        if name.startswith("get_") or name.startswith("set_"):
            return print
        raise AttributeError(name)
"""
    write({"a.py": text})
    report = lintwrap("check", "--verbose").stderr
    assert "1 file" in report and "steps" not in report
