"""Beside the field that it clears, the hook counts the saves on the object."""

import pickle


class Job:
    def __init__(self):
        self.session = "open"
        self.saves = 0

    def __getstate__(self):
        state = self.__dict__
        state["session"] = None
        state["saves"] += 1
        return state


def make():
    return Job()


def works():
    job = Job()
    pickle.dumps(job)
    assert job.saves + 1 == 2


def witness():
    original = make()
    pickle.dumps(original)
    assert vars(original) == vars(make())
