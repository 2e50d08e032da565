import sqlite3


class Crawler:
    def __init__(self, name):
        self.name = name
        self.seen = sqlite3.connect(":memory:")  # cause


def fetch(crawler):
    return crawler.name
