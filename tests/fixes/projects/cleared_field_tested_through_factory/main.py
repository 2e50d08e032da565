"""The caller never names the class, and sees by the field that it was saved."""

import pickle

from worker import make


def works():
    worker, saves = make(), 0
    for _ in range(2):
        if worker.session is not None:
            saves += len([pickle.dumps(worker)])
    assert saves == 1


def witness():
    original = make()
    pickle.dumps(original)
    assert vars(original) == vars(make())
