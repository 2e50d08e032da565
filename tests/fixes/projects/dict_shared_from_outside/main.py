"""Another file gives two objects one dict, which a pickle keeps as one."""

import copy
import pickle

from style import Style


def works():
    first, second = Style(), Style()
    second.__dict__ = first.__dict__
    first, second = pickle.loads(pickle.dumps((first, second)))
    first.width = 5
    assert second.width == 5


def witness():
    first = Style()
    copy.copy(first).width = 2
    assert first.width == 1
