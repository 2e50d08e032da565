"""`dict` is the parameter."""

import copy
import pickle


class Bookmark:
    def __init__(self, page):
        self.page = page

    def __setstate__(self, dict):
        self.__dict__ = dict


def works():
    assert pickle.loads(pickle.dumps(Bookmark(12))).page == 12


def witness():
    original = Bookmark(12)
    copy.copy(original).page = 40
    assert original.page == 12
