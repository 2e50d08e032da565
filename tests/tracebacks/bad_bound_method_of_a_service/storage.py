import sqlite3


class Store:
    def __init__(self, connection):
        self._db = connection

    def add(self, tokens):
        self._db.executemany("insert into words values (?)", [(word,) for word in tokens])


def open_store(path):
    connection = sqlite3.connect(path)  # cause
    connection.execute("create table words (word)")
    return Store(connection)
