"""`__getitem__` is the hook itself, so `get` and `in` need its KeyError."""

from collections.abc import Mapping


class Headers(Mapping):
    def __init__(self, **fields):
        self._fields = fields

    def __getattr__(self, name):
        return self.__dict__["_fields"][name.lower()]

    __getitem__ = __getattr__

    def __iter__(self):
        return iter(self._fields)

    def __len__(self):
        return len(self._fields)


def works():
    headers = Headers(host="example")
    assert headers.Host == "example"
    assert headers.get("etag", "none") == "none"
    assert "etag" not in headers


def witness():
    assert not hasattr(Headers(host="example"), "etag")
