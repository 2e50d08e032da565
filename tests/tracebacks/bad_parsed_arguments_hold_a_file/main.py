import os

import cli


def witness():
    cli.run(["--output", os.devnull, "3", "4"])
