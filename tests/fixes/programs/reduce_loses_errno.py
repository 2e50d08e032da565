"""A subclass is also an OSError, whose `errno` is not in its dict."""

import copy
import errno


class StorageError(Exception):
    def __init__(self, bucket, key):
        super().__init__(f"{bucket}/{key}")
        self.bucket = bucket


class MissingObject(StorageError, FileNotFoundError):
    def __init__(self, bucket, key):
        super().__init__(bucket, key)
        self.errno = errno.ENOENT


def works():
    assert MissingObject("photos", "cat.png").errno == errno.ENOENT


def witness():
    assert copy.copy(StorageError("photos", "cat.png")).bucket == "photos"
    assert copy.copy(MissingObject("photos", "cat.png")).errno == errno.ENOENT
