"""The subclass knows the class under the name that a third file gives it."""

import copy
import threading

from api import Proxy


class Engine:
    url = "db://one"

    def __deepcopy__(self, memo):
        return self


class Locked(Proxy):
    def __init__(self, inner):
        super().__init__(inner)
        self.lock = threading.Lock()


def works():
    assert copy.deepcopy(Locked(Engine())).url == "db://one"


def witness():
    copy.copy(Proxy(Engine()))
