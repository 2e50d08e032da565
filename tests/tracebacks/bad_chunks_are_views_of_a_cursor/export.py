import sqlite3
from itertools import repeat
from multiprocessing import Pool


def dump_table(cursor, table):
    return cursor.execute(f"select * from {table}").fetchall()


def export(path):
    with sqlite3.connect(path) as connection:
        cursor = connection.cursor()  # cause
        tables = ["users", "orders"]
        with Pool(1) as pool:
            return pool.starmap(dump_table, zip(repeat(cursor), tables))
