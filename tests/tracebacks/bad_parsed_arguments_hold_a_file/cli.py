import argparse
from functools import partial
from multiprocessing import Pool


def scale(options, number):
    return number * options.factor


def run(words):
    parser = argparse.ArgumentParser()
    parser.add_argument("numbers", type=int, nargs="+")
    parser.add_argument("--factor", type=int, default=2)
    parser.add_argument("--output", type=argparse.FileType("w"))  # cause
    options = parser.parse_args(words)
    with Pool(1) as pool:
        print(pool.map(partial(scale, options), options.numbers), file=options.output)
