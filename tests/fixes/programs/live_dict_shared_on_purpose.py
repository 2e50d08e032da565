"""Two views share one dict on purpose, and pickle keeps it shared."""

import pickle


class View:
    def __init__(self, model):
        self.__dict__ = model

    def __getstate__(self):
        return self.__dict__

    def __setstate__(self, state):
        self.__dict__ = state


class Toolbar:
    def __init__(self, tool):
        self.tool = tool

    def __getstate__(self):
        return self.__dict__


def works():
    model = {"zoom": 1}
    left, right = pickle.loads(pickle.dumps([View(model), View(model)]))
    left.zoom = 4
    assert right.zoom == 4


def witness():
    toolbar = Toolbar("pen")
    snapshot = toolbar.__getstate__()
    toolbar.tool = "eraser"
    assert snapshot["tool"] == "pen"
