from collections import defaultdict


class Vocab:
    def __init__(self):
        self.ids = defaultdict(lambda: 0)  # cause


def build():
    return Vocab()
