import pickle

STEPS = {}


def register(name):
    def add(cls):
        STEPS[name] = cls
        return cls

    return add


class Pipeline:
    def __init__(self, steps):
        self.steps = steps

    @classmethod
    def from_config(cls, entries):
        return cls([STEPS[entry.pop("type")](**entry) for entry in entries])

    def save(self, file):
        pickle.dump(self, file)
