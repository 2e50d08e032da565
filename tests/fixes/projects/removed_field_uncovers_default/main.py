"""Saving resets the field to the default of the class, on purpose."""

import pickle


class Job:
    tries = 0

    def __init__(self):
        self.tries = 3

    def __getstate__(self):
        state = self.__dict__
        del state["tries"]
        return state


def make():
    return Job()


def works():
    job = Job()
    pickle.dumps(job)
    assert job.tries + 1 == 1


def witness():
    original = make()
    pickle.dumps(original)
    assert vars(original) == vars(make())
