"""A copy also recurses through `_parent`, which its state omits."""

import copy


class Scope:
    transient = {"_parent"}

    def __init__(self, values, parent=None):
        self._values = values
        self._parent = parent

    def __getstate__(self):
        return {key: value for key, value in vars(self).items() if key not in self.transient}

    def __getattr__(self, name):
        if name in self._values:
            return self._values[name]
        if name.startswith("__") or self._parent is None:
            raise AttributeError(name)
        return getattr(self._parent, name)


def works():
    assert Scope({"x": 1}, Scope({"y": 2})).y == 2


def witness():
    detached = copy.copy(Scope({"x": 1}))
    assert detached.x == 1
    assert not hasattr(detached, "y")
