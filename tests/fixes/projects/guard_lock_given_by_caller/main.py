"""A deep copy that was forwarded would now take in the second argument."""

import copy
import threading

from handle import Handle


class Engine:
    url = "db://one"

    def __deepcopy__(self, memo):
        return self


def works():
    assert copy.deepcopy(Handle(Engine(), threading.Lock())).url == "db://one"


def witness():
    copy.copy(Handle(Engine(), None))
