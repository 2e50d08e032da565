import gzip
import itertools
import pickle
from collections import defaultdict


def _table(depth):
    if depth == 0:
        return 0
    return defaultdict(lambda: _table(depth - 1))  # cause


class Model:
    def __init__(self, order):
        self.counts = _table(order)

    def fit(self, words):
        for first, second in itertools.pairwise(words):
            self.counts[first][second] += 1

    def save(self, file):
        with gzip.open(file, "wb") as stream:
            pickle.dump(self.__dict__, stream)
