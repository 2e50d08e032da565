"""A subclass keeps the field as a torch child module."""
# needs: torch

import copy

from torch import nn


class Delegate:
    def __init__(self, model):
        self.model = model

    def __getattr__(self, name):
        inherited = getattr(super(), "__getattr__", None)
        if inherited is not None:
            try:
                return inherited(name)
            except AttributeError:
                pass
        return getattr(self.model, name)


class Averaged(Delegate, nn.Module):
    def __init__(self, model):
        nn.Module.__init__(self)
        Delegate.__init__(self, model)


def works():
    assert Averaged(nn.Linear(3, 2)).out_features == 2


def witness():
    assert copy.copy(Delegate("abc")).upper() == "ABC"
