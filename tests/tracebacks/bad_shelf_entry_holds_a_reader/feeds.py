import csv
from typing import NamedTuple


class Feed(NamedTuple):
    name: str
    rows: object


def load(name, text):
    rows = csv.reader(text.splitlines())  # cause
    return Feed(name=name, rows=rows)
