import copy
import math

DEFAULTS = {"language": "en"}


class Site:
    def __init__(self, settings):
        self.context = {**DEFAULTS, **settings}
        self.context.update(math=math, pages=[])  # cause

    def build(self, names):
        for name in names:
            local = copy.deepcopy(self.context)
            local["name"] = name
