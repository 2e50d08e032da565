"""A subclass with slots pickles well as it is."""

import pickle


class HttpError(Exception):
    def __init__(self, status, reason):
        super().__init__(f"{status} {reason}")


class Throttled(HttpError):
    __slots__ = ("retry_after",)

    def __init__(self, retry_after):
        Exception.__init__(self, retry_after)
        self.retry_after = retry_after


def works():
    assert pickle.loads(pickle.dumps(Throttled(30))).retry_after == 30


def witness():
    assert str(pickle.loads(pickle.dumps(HttpError(502, "Bad Gateway")))) == "502 Bad Gateway"
