"""A deep copy that was forwarded would now take in a field that the caller adds."""

import copy
import threading

from handle import Handle


class Engine:
    url = "db://one"

    def __deepcopy__(self, memo):
        return self


def works():
    handle = Handle(Engine())
    handle.lock = threading.Lock()
    assert copy.deepcopy(handle).url == "db://one"


def witness():
    copy.copy(Handle(Engine()))
