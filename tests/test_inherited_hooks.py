"""A subclass is simulated again where it changes what an inherited hook uses, and only there.

CPython judges each program: the base class works, and the subclass has a finding if it raises.
"""

import subprocess
import sys

import pytest

from lint_rules import check_source
from lint_rules.rules import problems

HEAD = "import copy\nimport io\nimport pickle\n"
LISTED = """\
class Base:
    def __init__(self):
        self.name = "a"

    def __getstate__(self):
        return {"name": self.name}
"""
WHOLE = LISTED.replace('{"name": self.name}', "dict(self.__dict__)")
FORWARDING = """\
class Base:
    def __init__(self):
        self.data = {}

    def __getattr__(self, name):
        return self.look_up(name)

    def look_up(self, name):
        raise AttributeError(name)
"""
FORWARDING_TO_DATA = """\
class Base:
    def __init__(self):
        self.data = {}

    def __getattr__(self, name):
        return getattr(self.data, name)

    def __reduce__(self):
        return type(self), ()
"""
RECORDING = """\
class Base:
    def __init__(self):
        object.__setattr__(self, "seen", [])

    def __setattr__(self, name, value):
        self.seen.append(name)
        object.__setattr__(self, name, value)
"""
RESTORING = """\
class Base:
    __slots__ = ()

    def __setattr__(self, name, value):
        object.__setattr__(self, name, value)

    def __setstate__(self, state):
        pass
"""
TAGGED = """\
class Base:
    names = ()

    @property
    def tag(self):
        return "base"

    def __copy__(self):
        return self.tag, self.text if "text" in self.names else ""
"""
SIZED = """\
    def __init__(self):
        super().__init__()
        self.size = 1

    def area(self):
        return self.size**2
"""
EARLY = "    def __init__(self):\n        self.size = 1\n        super().__init__()\n"
SKIPPING = "    def __init__(self):\n        self.size = 1\n"
ROUND_TRIP = "subject = pickle.loads(pickle.dumps(globals()['Subject']()))"

# The base, the body of the subclass, what is done with it, and the code if that fails.
CHANGING = {
    "a field that is not listed": (LISTED, SIZED, f"{ROUND_TRIP}\nsubject.area()", "LW407"),
    "a constructor that skips the base's": (
        FORWARDING_TO_DATA,
        SKIPPING,
        "hasattr(Subject(), 'a')",
        "LW101",
    ),
    "a method that the hook calls": (
        FORWARDING,
        "    def look_up(self, name):\n        return {}[name]\n",
        "hasattr(Subject(), 'size')",
        "LW102",
    ),
    "an assignment before the base's constructor": (RECORDING, EARLY, "Subject()", "LW104"),
    "a field that is not listed, and that the base reads": (
        f"{LISTED}\n    def area(self):\n        return self.size**2\n",
        SIZED.partition("\n\n")[0],
        f"{ROUND_TRIP}\nsubject.area()",
        "LW407",
    ),
    "a keyword that the reducer does not give": (
        "class Base:\n    def __reduce__(self):\n        return type(self), ()\n",
        "    def __init__(self, *, size):\n        self.size = size\n",
        "copy.copy(globals()['Subject'](size=1))",
        "LW409",
    ),
    "a signature": (
        "class Base:\n    def __reduce__(self):\n        return type(self), ()\n",
        "    def __init__(self, size):\n        self.size = size\n",
        "copy.copy(globals()['Subject'](1))",
        "LW409",
    ),
    "nothing, but its file copies it": (
        LISTED,
        "    kind = 1\n",
        "copy.copy(Subject())",
        "",
    ),
}
UNCHANGING = {
    "a field beside the whole dict": (WHOLE, SIZED, f"{ROUND_TRIP}\nsubject.area()", ""),
    "a method that the hook does not call": (
        FORWARDING,
        "    def area(self):\n        return 1\n",
        "hasattr(Subject(), 'size')",
        "",
    ),
    "a slot that `__setstate__` restores": (
        RESTORING,
        "    __slots__ = ('size',)\n",
        ROUND_TRIP,
        "",
    ),
    "a constant over a getter, without an optional field": (
        TAGGED,
        "    tag = 'subject'\n",
        "copy.copy(globals()['Subject']())",
        "",
    ),
    "an assignment after the base's constructor": (RECORDING, SIZED, "Subject()", ""),
}


@pytest.mark.parametrize("name", CHANGING | UNCHANGING)
def test_a_subclass_is_simulated_where_it_may_fail(name, monkeypatch):
    base, body, use, code = (CHANGING | UNCHANGING)[name]
    text = f"{HEAD}{base}\nclass Subject(Base):\n{body}\n{use}\n"
    run = subprocess.run([sys.executable, "-"], input=text, capture_output=True, text=True)
    assert bool(run.returncode) == bool(code), run.stderr

    handed, check = set(), problems._found

    def recording(cls, rule):
        handed.add((rule.code, cls.name))
        return check(cls, rule)

    monkeypatch.setattr(problems, "_found", recording)
    found = [(finding.code, finding.symbol) for finding in check_source(text, isolated=True)]
    assert found == ([(code, "Subject")] if code else [])
    # LW411 and LW415 have their own tests.
    others = {code for code, symbol in handed if symbol == "Subject"} - {"LW411", "LW415"}
    assert bool(others) == (name in CHANGING)
