import importlib


class Codec:
    def __init__(self, backend):
        self.backend = backend  # cause

    @classmethod
    def named(cls, name):
        return cls(importlib.import_module(name))  # cause
