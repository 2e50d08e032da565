"""The calls that open a file, and those that pickle to or from an open one: `files.json`."""

from typing import NamedTuple

from lint_rules.models.value_models import read_rows


class Pickler(NamedTuple):
    position: int  # of the file among its arguments
    keyword: str
    does: str  # "read" or "write"


class Opener(NamedTuple):
    position: int  # of the mode
    default: str
    gives: str  # "text" or "bytes", for a mode that has neither `t` nor `b`

    def is_text(self, mode: str) -> bool:
        return "t" in mode or (self.gives == "text" and "b" not in mode)


_ROWS = read_rows("files.json")
PICKLERS = {name: Pickler(*row) for name, row in _ROWS["picklers"].items()}
OPENERS = {name: Opener(*row) for name, row in _ROWS["openers"].items()}
