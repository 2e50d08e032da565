"""A loop of the module has rebound `type`."""

import pickle

EXTENSIONS = {}
for type, suffixes in [("image", ["png", "jpg"]), ("text", ["txt"])]:
    for suffix in suffixes:
        EXTENSIONS[suffix] = type


class UnsupportedUpload(Exception):
    def __init__(self, filename, suffix):
        super().__init__(f"{filename}: cannot accept .{suffix}")


def works():
    assert EXTENSIONS["png"] == "image"
    assert str(UnsupportedUpload("a.exe", "exe")) == "a.exe: cannot accept .exe"


def witness():
    error = pickle.loads(pickle.dumps(UnsupportedUpload("a.exe", "exe")))
    assert str(error) == "a.exe: cannot accept .exe"
