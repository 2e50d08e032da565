import pickle
import zlib


class History:
    def __init__(self):
        self._states = []

    def record(self, document):
        self._states.append(zlib.compress(pickle.dumps(document, protocol=5)))
