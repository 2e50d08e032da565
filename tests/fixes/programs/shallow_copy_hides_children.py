"""Saving strips the original's nested hooks, even through a copy of the dict."""

import pickle


def drop_callables(tree):
    for key, value in list(tree.items()):
        if isinstance(value, dict):
            drop_callables(value)
        elif callable(value):
            del tree[key]


class Pipeline:
    def __init__(self, hooks, log):
        self.hooks = hooks
        self.log = log

    def run(self, value):
        self.log(value)
        return self.hooks["before"](value)

    def __getstate__(self):
        state = self.__dict__
        del state["log"]
        drop_callables(state)
        return state


def build():
    return Pipeline({"before": lambda value: value + 1}, lambda value: None)


def works():
    assert build().run(1) == 2


def witness():
    pipeline = build()
    pickle.dumps(pipeline)
    assert pipeline.run(1) == 2
