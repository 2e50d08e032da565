import pickle

from . import models


def run(kind):
    item = getattr(models, kind.title())()
    return pickle.dumps({"kind": kind, "item": item})
