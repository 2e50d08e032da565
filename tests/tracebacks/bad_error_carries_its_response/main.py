from multiprocessing import Pool

from client import fetch


def witness():
    with Pool(1) as pool:
        pool.map(fetch, ["/a"])
