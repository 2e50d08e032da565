"""A subclass in the same file writes to its object through the state."""

import pickle


class Model:
    def __getstate__(self):
        return self.__dict__


class Stamped(Model):
    def __getstate__(self):
        state = super().__getstate__()
        state["was_saved"] = True
        return state


def works():
    model = Stamped()
    pickle.dumps(model)
    assert vars(model) == {"was_saved": True}


def witness():
    model = Model()
    assert model.__reduce_ex__(4)[2] is not vars(model)
