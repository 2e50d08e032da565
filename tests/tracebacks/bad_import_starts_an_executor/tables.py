from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


def measure(words):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return list(pool.map(len, words))


SIZES = measure(["one", "three"])  # cause
