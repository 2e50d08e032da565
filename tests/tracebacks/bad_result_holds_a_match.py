import multiprocessing
import re
from dataclasses import dataclass


@dataclass
class Hit:
    line: str
    found: object


def scan(line):
    return Hit(line, re.search(r"\d+", line))  # cause


def witness():
    with multiprocessing.Pool(1) as pool:
        for hit in pool.imap_unordered(scan, ["a1", "b2"]):
            print(hit)
