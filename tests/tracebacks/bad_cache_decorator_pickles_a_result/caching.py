import functools
import pickle

_BACKEND = {}


def cached(function):
    @functools.wraps(function)
    def wrapper(*args):
        key = function.__name__, args
        if key not in _BACKEND:
            value = function(*args)
            _BACKEND[key] = pickle.dumps(value)
        return pickle.loads(_BACKEND[key])

    return wrapper
