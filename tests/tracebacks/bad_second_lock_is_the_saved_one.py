import pickle
import threading


class Cache:
    def __init__(self):
        self.lock = threading.Lock()
        self.guards = {}

    def __getstate__(self):
        return {key: value for key, value in vars(self).items() if key != "lock"}

    def guard(self, key):
        if key not in self.guards:
            self.guards[key] = threading.Lock()  # cause
        return self.guards[key]


def warm(cache, keys):
    return [cache.guard(key) for key in keys]


def witness():
    cache = Cache()
    warm(cache, "ab")
    pickle.dumps(cache)
