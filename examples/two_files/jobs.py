"""A bound method takes its object along to the worker, with a lock that another file put there."""

from multiprocessing import Pool

from cache import Cache


def main():
    cache = Cache()
    with Pool(2) as pool:
        print(pool.map(cache.square, [1, 2, 3]))


if __name__ == "__main__":
    main()
