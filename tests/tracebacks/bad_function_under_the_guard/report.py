from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

if __name__ == "__main__":

    def total(row):  # cause
        return sum(row)

    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        print(list(pool.map(total, [[1, 2]])))
