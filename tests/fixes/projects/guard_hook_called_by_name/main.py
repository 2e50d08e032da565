"""The caller counts on the forwarded `__deepcopy__`."""

import copy

import handle


class Engine:
    url = "db://one"

    def __deepcopy__(self, memo):
        return self


def works():
    assert handle.Handle(Engine()).__deepcopy__({}).url == "db://one"


def witness():
    copy.copy(handle.Handle(Engine()))
