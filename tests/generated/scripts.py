"""LW418: scripts that write a file, whose pickle may name `__main__`."""

import runpy
import sys
import tempfile
from pathlib import Path
from unittest import mock

from .writing import block, define, klass, lines, program

VALUES = ("Index()", "Index().words", "[1, Index()]", '{"index": Index()}', "vars(Index())", "3")
WRITING = (
    block('with open(path, "wb") as file', "pickle.dump(value, file)"),
    block('with open(path, "wb") as file', "pickle.Pickler(file).dump(value)"),
    "pathlib.Path(path).write_bytes(pickle.dumps(value))",
    "pickle.dump(value, io.BytesIO())",
)
REDUCER = define("__reduce__(self)", "return list, (self.words,)")


def write(dice):
    value, writing = dice.pick(*VALUES), dice.pick(*WRITING)
    straight = lines(f"value, path = {value}, sys.argv[1]", writing)
    helper, run = dice.pick(
        ("", straight),
        (define("main()", straight), "main()"),
        (define("save(value, path)", writing), f"save({value}, sys.argv[1])"),
    )
    return program(
        klass("Index", [], define("__init__(self)", "self.words = []"), dice.rarely(REDUCER)),
        helper,
        block('if __name__ == "__main__"', run),
        modules=["io", "pathlib", "pickle", "sys"],
    )


def judge(module):
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "saved")
        saved.touch()
        with mock.patch.object(sys, "argv", ["script", str(saved)]):
            runpy.run_path(module.__file__, run_name="__main__")
        return {"LW418": b"__main__" in saved.read_bytes()}
