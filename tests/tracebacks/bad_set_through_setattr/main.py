import copy
import os

from options import Options


def witness():
    options = Options.parse({"log": os.devnull, "depth": 2})
    options.open_log()
    return [copy.deepcopy(options) for _ in range(2)]
